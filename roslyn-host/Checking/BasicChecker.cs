using System.Runtime.CompilerServices;
using Fuse.Host.Compiling;
using Fuse.Host.Loading;
using Fuse.Host.Projects;
using Fuse.Host.Protocol;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Fuse.Host.Checking;

/// <summary>Judges edits of sources in the projects of Visual Basic whose builds do nothing but compile.</summary>
internal sealed class BasicChecker
{
    private static readonly ConditionalWeakTable<BasicCompiled, List<DiagnosticData>?[]> Known = [];

    private readonly Solution solution;
    private readonly BasicParams request;
    private readonly Overlay edits;
    private readonly BasicCompiler before;
    private readonly BasicCompiler after;
    private readonly CancellationToken cancellation;

    private BasicChecker(Solution solution, BasicParams request, CancellationToken cancellation)
    {
        (this.solution, this.request, this.cancellation) = (solution, request, cancellation);
        var disk = new SolutionView(solution, cancellation);
        edits = new Overlay(solution.Places, request.Edits);
        (before, after) = (new BasicCompiler(disk), new BasicCompiler(disk.With(request.Edits)));
    }

    public static BasicResult Run(Solution solution, BasicParams request, CancellationToken cancellation) =>
        new BasicChecker(solution, request, cancellation).Check();

    private BasicResult Check()
    {
        var all = request.Projects.Paths.Select(path => solution.Find(solution.Places.Absolute(path))).ToList();
        var (verdicts, unreached, alike) = (new List<ProjectVerdict>(), new List<string>(), new List<LoadedProject>());
        foreach (var project in all.OfType<LoadedProject>().Where(IsPlain))
        {
            var states = project.Targets.Select(each => (Target: each, Old: before.Get(each), New: after.Get(each)))
                .ToList();
            if (states.Any(state => state.Old is null || state.New is null))
            {
                continue;
            }

            if (states.All(state => state.Old!.Inputs == state.New!.Inputs))
            {
                unreached.Add(solution.Places.Display(project.Model.Path));
                alike.Add(project);
            }
            else if (Judge(project) is { } verdict)
            {
                verdicts.Add(verdict);
                var keepsSurface = states.All(state =>
                    before.DigestOf(state.Old!.Compilation) is { } old
                        && old == after.DigestOf(state.New!.Compilation));
                alike.AddRange(keepsSurface ? [project] : []);
            }
        }

        bool MayRead(LoadedProject? project, string path) =>
            project is not { Model.Missing: [] } || project.Targets.Any(target => target.Reads(path, solution));
        var inert = edits.Paths.Where(path => Path.GetExtension(path) == ".vb"
            && all.Where(project => MayRead(project, path)).ToList() is [_, ..] readers
            && readers.All(reader => reader is not null && alike.Contains(reader)));
        return new BasicResult([.. verdicts], [.. unreached], [.. inert.Select(solution.Places.Display)]);
    }

    private bool IsPlain(LoadedProject project) =>
        project is { Targets: [_, ..], IsStopped: false }
            && project.MissingIn(solution).Length == 0
            && solution.UnreadableFor(project) is null
            && !project.OwnInputs.Any(stamp =>
                Path.GetExtension(stamp.Path) is ".xaml" or ".axaml" && File.Exists(stamp.Path))
            && project.WithUpstream(solution).Append(project).All(each =>
                OnlyCompiles(each)
                    && !each.IsOutdatedBy(edits)
                    && edits.Paths.All(path => each.UseOf(path) != Use.Built));

    private static bool OnlyCompiles(LoadedProject project) => project.Model.Targets.All(target =>
        target is { Steps: { OnAssembly: [], RunsProgram: false, Own: [] } }
            && !(EvaluatedProject.IsBasic(project.Model.Path) && target.Links.Any(link => link.IsAnalyzer)));

    /// <summary>Null if it has errors without the edits, since those may come from how it is compiled here.</summary>
    private ProjectVerdict? Judge(LoadedProject project)
    {
        var introduced = new List<(DiagnosticData, Target)>();
        foreach (var target in project.Targets)
        {
            var old = DiagnosticsOf(before.Get(target)!);
            if (old.Any(diagnostic => diagnostic.IsError))
            {
                return null;
            }

            var found = DiagnosticData.Compare(old, DiagnosticsOf(after.Get(target)!)).Introduced;
            introduced.AddRange(found.Select(diagnostic => (diagnostic, target)));
        }

        var path = solution.Places.Display(project.Model.Path);
        return new ProjectVerdict(path, "exact", [], Diagnosis.Reported(project, solution.Places, introduced), [], []);
    }

    private List<DiagnosticData> DiagnosticsOf(BasicCompiled compiled) =>
        Known.GetValue(compiled, _ => new List<DiagnosticData>?[2])[request.Analyzers ? 1 : 0] ??=
            [.. DiagnosticData.From(Compile(compiled).Concat(compiled.Diagnostics), Phase.Plugin)];

    private ImmutableArray<Diagnostic> Compile(BasicCompiled compiled)
    {
        var compilation = compiled.Compilation;
        // Like the compiler, stop at the first stage that fails.
        foreach (var stage in new[] { compilation.GetParseDiagnostics, compilation.GetDeclarationDiagnostics })
        {
            var early = stage(cancellation);
            if (early.Any(diagnostic => diagnostic.DefaultSeverity == DiagnosticSeverity.Error))
            {
                return early;
            }
        }

        var sources = compilation.SyntaxTrees.Select(tree => tree.FilePath);
        var canWarn =
            AnalyzerSelection.RulesAtLeast(DiagnosticSeverity.Warning, compilation.Options, compiled.Config, sources);
        ImmutableArray<DiagnosticAnalyzer> analyzers =
        [
            .. compiled.Plugins.SelectMany(plugin => plugin.Analyzers).Where(analyzer =>
                analyzer is DiagnosticSuppressor || (request.Analyzers && analyzer.SupportedDiagnostics.Any(canWarn))),
        ];
        var found = analyzers.IsEmpty
            ? compilation.GetDiagnostics(cancellation)
            : compilation
                .WithAnalyzers(analyzers, new AnalyzerOptions(compiled.AdditionalFiles, compiled.Config.Options))
                .GetAllDiagnosticsAsync(cancellation).GetAwaiter().GetResult();
        if (found.Any(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error))
        {
            return found;
        }

        // Some errors show only when code is emitted.
        using var image = new MemoryStream();
        var late = compilation.Emit(image, cancellationToken: cancellation).Diagnostics;
        return [.. found, .. late.Where(diagnostic => diagnostic.DefaultSeverity == DiagnosticSeverity.Error)];
    }
}
