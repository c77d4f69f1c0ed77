using Fuse.Host.Compiling;
using Fuse.Host.Projects;
using Fuse.Host.Protocol;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Fuse.Host.Checking;

/// <summary>Compiles proposed edits in every target that they can break, and writes nothing.</summary>
internal sealed class Checker(Solution solution, CancellationToken cancellation)
{
    public CheckResult Check(CheckParams check)
    {
        solution.Confirm(force: false, cancellation);
        var places = solution.Places;
        var edits = check.Edits.ToDictionary(edit => places.Absolute(edit.Path), edit => edit.Text is null ? null : Texts.From(edit.Text), Places.PathComparer);
        var disk = new SolutionView(solution, cancellation);
        var proposed = new SolutionView(disk, edits);

        var targets = solution.Owned.SelectMany(project => project.Targets).ToDictionary(target => target, target => target.Upstream(solution));
        var all = targets.Keys.Concat(targets.Values.SelectMany(upstream => upstream)).Distinct().ToList();
        var readers = edits.Keys.ToDictionary(path => path, path => all.Where(target => target.Reads(path, solution)).ToList());
        var edited = readers.Values.SelectMany(found => found).ToHashSet();
        var reshaped = edited.Where(target => !HaveSameSurface(disk.Get(target), proposed.Get(target))).ToHashSet();
        // Any change to a generator can change what it generates.
        reshaped.UnionWith(all.Where(target => target.Model.Links.Where(link => link.IsAnalyzer).Select(solution.Find).OfType<Target>()
            .Any(plugin => edited.Contains(plugin) || plugin.Upstream(solution).Any(edited.Contains))));

        var affected = targets.Where(pair => edited.Contains(pair.Key) || reshaped.Contains(pair.Key) || pair.Value.Any(reshaped.Contains)).Select(pair => pair.Key);
        return new CheckResult(
            [.. affected.GroupBy(target => target.Project).Select(project => Judge(project.Key, [.. project], disk, proposed, edits.Keys, check.Analyzers))],
            [.. readers.Where(pair => pair.Value.Count == 0).Select(pair => places.Display(pair.Key))],
            [.. reshaped.Select(target => places.Display(target.Project.Model.Path)).Distinct()],
            [.. solution.Owned.Where(project => project.Targets.Length == 0).Select(project => project.Report(solution))]);
    }

    /// <summary>Whether only member bodies differ, which no other project can see.</summary>
    private static bool HaveSameSurface(Compiled before, Compiled after) =>
        before.Compilation.SyntaxTrees.Length == after.Compilation.SyntaxTrees.Length
        && before.Compilation.SyntaxTrees.Zip(after.Compilation.SyntaxTrees)
            .All(pair => pair.First == pair.Second || (pair.First.IsEquivalentTo(pair.Second, topLevel: true) && StructFields(before, pair.First).SequenceEqual(StructFields(after, pair.Second))));

    /// <summary>A body gives a struct a field by using a primary constructor's parameter, or <c>field</c>.</summary>
    private static IEnumerable<string> StructFields(Compiled compiled, SyntaxTree tree) => tree.GetRoot()
        .DescendantNodes(node => node is not (BlockSyntax or ArrowExpressionClauseSyntax)).OfType<TypeDeclarationSyntax>()
        .Select(declaration => compiled.Compilation.GetSemanticModel(tree).GetDeclaredSymbol(declaration)).OfType<INamedTypeSymbol>().Where(type => type.IsValueType)
        .SelectMany(type => type.GetMembers().OfType<IFieldSymbol>()).Select(field => field.Name);

    private ProjectVerdict Judge(LoadedProject project, Target[] targets, SolutionView disk, SolutionView proposed, ICollection<string> edited, bool analyzers)
    {
        var missing = project.MissingIn(solution).ToList();
        var (introduced, preexisting) = (new List<(Diagnostic, Target)>(), new List<(Diagnostic, Target)>());
        foreach (var target in targets)
        {
            missing.AddRange(target.Upstream(solution).Prepend(target).SelectMany(member => proposed.Get(member).PluginFailures)
                .Select(failure => new Missing(failure, $"dotnet build {Shell.Quote(solution.Places.Display(project.Model.Path))}")));
            IEnumerable<Diagnostic> Diagnose(SolutionView view) =>
                missing.Count == 0 ? BuildDiagnostics.Of(view.Get(target), analyzers, cancellation) : Advise(view.Get(target), edited);

            var after = Diagnose(proposed).ToList();
            var (added, kept) = DiagnosticDelta.Between(after.Count == 0 ? [] : Diagnose(disk), after);
            introduced.AddRange(added.Select(diagnostic => (diagnostic, target)));
            preexisting.AddRange(kept.Where(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error).Select(diagnostic => (diagnostic, target)));
        }

        return new ProjectVerdict(
            solution.Places.Display(project.Model.Path), project.TierGiven(missing), [.. missing.Distinct()], Findings(project, introduced), Findings(project, preexisting));
    }

    /// <summary>An approximate compilation can only advise, so it is asked about the edited files alone.</summary>
    private IEnumerable<Diagnostic> Advise(Compiled compiled, ICollection<string> edited) => edited
        .Select(compiled.Sources.GetValueOrDefault).OfType<SourceFile>()
        .SelectMany(source => compiled.Compilation.GetSemanticModel(source.Tree).GetDiagnostics(cancellationToken: cancellation))
        .Where(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error);

    private Finding[] Findings(LoadedProject project, List<(Diagnostic Diagnostic, Target Target)> found) =>
    [
        .. from pair in found
           let span = pair.Diagnostic.Location.GetMappedLineSpan()
           let path = string.IsNullOrEmpty(span.Path) ? project.Model.Path : span.Path
           group pair.Target.Model.Framework by new Finding(
               pair.Diagnostic.Id,
               pair.Diagnostic.Severity == DiagnosticSeverity.Error ? "error" : "warning",
               solution.Places.Display(path),
               span.StartLinePosition.Line + 1,
               span.StartLinePosition.Character + 1,
               DiagnosticDelta.MessageOf(pair.Diagnostic),
               Array.Empty<string>()) into frameworks
           select frameworks.Key with { Frameworks = project.Targets.Length > 1 ? [.. frameworks.Distinct()] : [] },
    ];
}
