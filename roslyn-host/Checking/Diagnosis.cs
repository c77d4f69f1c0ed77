using Fuse.Host.Compiling;
using Fuse.Host.Outlines;
using Fuse.Host.Projects;
using Fuse.Host.Protocol;
using Fuse.Host.Storing;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;

namespace Fuse.Host.Checking;

/// <summary>What <c>csc</c> would print for a target, each state worked out from the one before it.</summary>
internal static class Diagnosis
{
    public static IEnumerable<DiagnosticData> Of(SolutionView view, Target target, bool analyzers) =>
        OfCode(Source(view, target), target, analyzers)
            .Concat(AbsentSources(view, target))
            .Concat(AbsentFiles(view, target))
            .Concat(OfMSBuild(target.Project));

    public static IEnumerable<DiagnosticData> OfGenerators(Compiled compiled) =>
        DiagnosticData.From(compiled.GeneratorDiagnostics.Concat(compiled.Target.Arguments.Errors), Phase.Plugin);

    public static string[] SkippedRules(SolutionView view, Target target) =>
        view.StandInFor(target)?.SkippedRules ?? Analyzers(Source(view, target), target).Selection.Skipped;

    public static CompilerCache Compiler(SolutionView view, Target target)
    {
        var compiled = view.Get(target);
        var basis = view.Introduces(target) ? target.CompilerCache : null;
        basis ??= view.BasisOf(target) is { } beneath ? Compiler(view.Beneath!, beneath) : null;
        if (compiled.CompilerCache is null && Stored(view, compiled, basis?.Shape) is { } stored)
        {
            compiled.CompilerCache =
                new(compiled.Shape, StoredDiagnostic.Restored(stored.OfCompiler), WasLowered: true);
        }

        var cache = compiled.CompilerCache
            ?? Exclusive.Run(compiled, view.Cancellation, () => CompilerCache.Of(compiled, basis, view.Cancellation));
        return view.Introduces(target) ? target.CompilerCache = cache : cache;
    }

    public static AnalyzerCache Analyzers(SolutionView view, Target target)
    {
        var compiled = view.Get(target);
        var basis = view.Introduces(target) ? target.AnalyzerCache : null;
        basis ??= view.BasisOf(target) is { } beneath ? Analyzers(view.Beneath!, beneath) : null;
        if (compiled.AnalyzerCache is null && Stored(view, compiled, basis?.Shape) is { } stored)
        {
            compiled.AnalyzerCache = new(
                compiled.Shape,
                AnalyzerSelection.For(compiled, view.Cancellation),
                StoredDiagnostic.Restored(stored.ByFile),
                StoredDiagnostic.Restored(stored.ByProject));
        }

        var cache = compiled.AnalyzerCache
            ?? Exclusive.Run(compiled, view.Cancellation, () => AnalyzerCache.Of(compiled, basis, view.Cancellation));
        return view.Introduces(target) ? target.AnalyzerCache = cache : cache;
    }

    /// <summary>What a build prints for a project before it compiles.</summary>
    public static IEnumerable<DiagnosticData> OfMSBuild(LoadedProject? project) =>
        from message in project?.Model.Messages ?? []
        let position = new LinePosition(Math.Max(0, message.Line - 1), Math.Max(0, message.Column - 1))
        let shown = new FileLinePositionSpan(message.File, position, position)
        select new DiagnosticData(
            Phase.Plugin,
            message.Code == "" ? "MSBuild" : message.Code,
            message.IsError,
            message.Text,
            null,
            default,
            shown,
            DiagnosticData.NoContext);

    /// <summary>What keeps a project's diagnostics from being the real build's.</summary>
    public static Missing[] MissingFor(LoadedProject project, SolutionView view)
    {
        var solution = view.Solution;
        if (project.MissingIn(solution) is { Length: > 0 } missing)
        {
            return missing;
        }

        if (solution.UnreadableFor(project) is { } path)
        {
            return [new Missing($"{solution.Places.Display(path)} cannot be read", "make it readable")];
        }

        var failures = project.Targets.SelectMany(target => target.Upstream(solution).Prepend(target))
            .Where(target => view.StandInFor(target) is null)
            .SelectMany(target => Source(view, target).Get(target).PluginFailures);
        return [.. failures.Distinct().Select(Missing.UntilBuilt)];
    }

    /// <summary>One row for a diagnostic, however many of the project's frameworks have it.</summary>
    public static ReportedDiagnostic[] Reported(
        LoadedProject project,
        Places places,
        IEnumerable<(DiagnosticData DiagnosticData, Target Target)> found,
        Func<DiagnosticData, Target, Repair[]>? repairs = null) =>
        [
            .. from pair in found
               group pair by (
                   pair.DiagnosticData.Id,
                   pair.DiagnosticData.IsError,
                   pair.DiagnosticData.Shown,
                   pair.DiagnosticData.Message) into same
                   let diagnostic = same.First().DiagnosticData
                   let frameworks = project.Targets.Length > 1
                       ? same.Select(pair => pair.Target.Model.Framework).Distinct().ToArray()
                       : []
                   select diagnostic.Reported(
                       project.Model.Path,
                       frameworks,
                       repairs?.Invoke(diagnostic, same.First().Target) ?? [],
                       places),
        ];

    /// <summary>The view that has a target's results.</summary>
    private static SolutionView Source(SolutionView view, Target target) =>
        view.IsSpared(target) ? view.Beneath! : view;

    private static IEnumerable<DiagnosticData> OfCode(SolutionView view, Target target, bool analyzers)
    {
        if (view.StandInFor(target) is { } stored)
        {
            var ofAnalyzers = analyzers ? stored.ByFile.Concat(stored.ByProject) : [];
            return StoredDiagnostic.Restored([.. stored.OfCompiler, .. stored.OfGenerators, .. ofAnalyzers]);
        }

        var diagnostics = Compiler(view, target).Diagnostics.Concat(OfGenerators(view.Get(target)));
        return analyzers && Analyzers(view, target) is var found
            ? diagnostics.Concat(found.ByFile).Concat(found.ByProject)
            : diagnostics;
    }

    /// <summary>The stored results, where the other way is to compile everything.</summary>
    private static Summary? Stored(SolutionView view, Compiled compiled, Shape? basis) =>
        view.Summaries is { } summaries && (basis is null || compiled.Since(basis).Plan.ReachesEverything is not null)
            ? summaries.Of(compiled.Target)
            : null;

    // The compiler's driver reports these, and no compilation does.
    private static IEnumerable<DiagnosticData> AbsentSources(SolutionView view, Target target) =>
        from path in target.NamedSources
        let places = view.Solution.Places
        where !Places.IsUnder(path, places.Cache) && view.TextOf(target, path) is null
        select new DiagnosticData(
            Phase.Plugin,
            "CS2001",
            true,
            $"Source file '{places.Display(path)}' could not be found.",
            null,
            default,
            default,
            DiagnosticData.NoContext);

    private static IEnumerable<DiagnosticData> AbsentFiles(SolutionView view, Target target) =>
        from file in target.Model.Required
        where !view.Exists(file.Path)
        select new DiagnosticData(
            Phase.Plugin,
            file.Code,
            true,
            $"The project names '{view.Solution.Places.Display(file.Path)}', which does not exist.",
            null,
            default,
            default,
            DiagnosticData.NoContext);
}
