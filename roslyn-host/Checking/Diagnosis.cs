using Fuse.Host.Compiling;
using Fuse.Host.Projects;
using Fuse.Host.Protocol;

namespace Fuse.Host.Checking;

/// <summary>What <c>csc</c> would print for a target, each state worked out from the one before it.</summary>
internal static class Diagnosis
{
    public static IEnumerable<Issue> Of(SolutionView view, Target target, bool analyzers)
    {
        var compiled = view.Get(target);
        var issues = Compiler(view, target).Issues.Concat(Issue.From(compiled.GeneratorDiagnostics.Concat(target.Arguments.Errors), Phase.Plugin))
            .Concat(AbsentSources(compiled, view.Solution.Places));
        return analyzers && Analyzers(view, target) is var found ? issues.Concat(found.ByFile).Concat(found.ByProject) : issues;
    }

    public static CompilerLedger Compiler(SolutionView view, Target target) => view.Beneath is { } beneath
        ? CompilerLedger.Of(view.Get(target), Compiler(beneath, target), view.Cancellation)
        : target.Ledger = CompilerLedger.Of(view.Get(target), target.Ledger, view.Cancellation);

    public static AnalyzerLedger Analyzers(SolutionView view, Target target) => view.Beneath is { } beneath
        ? AnalyzerLedger.Of(view.Get(target), Analyzers(beneath, target), view.Cancellation)
        : target.AnalyzerLedger = AnalyzerLedger.Of(view.Get(target), target.AnalyzerLedger, view.Cancellation);

    /// <summary>What keeps a project's issues from being the real build's.</summary>
    public static Missing[] MissingFor(LoadedProject project, SolutionView view)
    {
        var solution = view.Solution;
        var failures = project.Targets.SelectMany(target => target.Upstream(solution).Prepend(target)).SelectMany(target => view.Get(target).PluginFailures);
        return project.MissingIn(solution) is { Length: > 0 } missing ? missing
            : [.. failures.Distinct().Select(failure => new Missing(failure, $"dotnet build {Shell.Quote(solution.Places.Display(project.Model.Path))}"))];
    }

    /// <summary>One row for an issue, however many of the project's frameworks have it.</summary>
    public static Finding[] Findings(LoadedProject project, Places places, IEnumerable<(Issue Issue, Target Target)> found, Func<Issue, Target, Repair[]>? repairs = null) =>
    [
        .. from pair in found
           group pair by (pair.Issue.Id, pair.Issue.IsError, pair.Issue.Shown, pair.Issue.Message) into same
           let issue = same.First().Issue
           let path = places.Display(string.IsNullOrEmpty(issue.Shown.Path) ? project.Model.Path : issue.Shown.Path)
           select new Finding(
               issue.Id,
               issue.IsError ? "error" : "warning",
               path,
               issue.Shown.StartLinePosition.Line + 1,
               issue.Shown.StartLinePosition.Character + 1,
               issue.Message,
               project.Targets.Length > 1 ? [.. same.Select(pair => pair.Target.Model.Framework).Distinct()] : [],
               Places.Digest(issue.Place),
               repairs?.Invoke(issue, same.First().Target) ?? []),
    ];

    // The compiler's driver reports these, and no compilation does.
    private static IEnumerable<Issue> AbsentSources(Compiled compiled, Places places) =>
        from path in compiled.Target.NamedSources
        where !compiled.Sources.ContainsKey(path) && !Places.IsUnder(path, places.Cache)
        select new Issue(Phase.Plugin, "CS2001", true, $"Source file '{places.Display(path)}' could not be found.", null, default, default, "");
}
