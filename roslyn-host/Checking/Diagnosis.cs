using Fuse.Host.Compiling;
using Fuse.Host.Projects;
using Fuse.Host.Protocol;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;

namespace Fuse.Host.Checking;

/// <summary>What <c>csc</c> would print for a target, each state worked out from the one before it.</summary>
internal static class Diagnosis
{
    public static IEnumerable<DiagnosticData> Of(SolutionView view, Target target, bool analyzers)
    {
        var compiled = view.Get(target);
        var diagnostics = Compiler(view, target).Diagnostics
            .Concat(DiagnosticData.From(compiled.GeneratorDiagnostics.Concat(target.Arguments.Errors), Phase.Plugin))
            .Concat(AbsentSources(compiled, view.Solution.Places))
            .Concat(AbsentFiles(view, target))
            .Concat(OfMSBuild(target.Project));
        return analyzers && Analyzers(view, target) is var found
            ? diagnostics.Concat(found.ByFile).Concat(found.ByProject)
            : diagnostics;
    }

    public static CompilerCache Compiler(SolutionView view, Target target)
    {
        var basis = view.Introduces(target) ? target.CompilerCache : null;
        basis ??= view.BasisOf(target) is { } beneath ? Compiler(view.Beneath!, beneath) : null;
        var cache = CompilerCache.Of(view.Get(target), basis, view.Cancellation);
        return view.Introduces(target) ? target.CompilerCache = cache : cache;
    }

    public static AnalyzerCache Analyzers(SolutionView view, Target target)
    {
        var basis = view.Introduces(target) ? target.AnalyzerCache : null;
        basis ??= view.BasisOf(target) is { } beneath ? Analyzers(view.Beneath!, beneath) : null;
        var cache = AnalyzerCache.Of(view.Get(target), basis, view.Cancellation);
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
            "");

    /// <summary>What keeps a project's diagnostics from being the real build's.</summary>
    public static Missing[] MissingFor(LoadedProject project, SolutionView view)
    {
        var solution = view.Solution;
        var failures = project.Targets.SelectMany(target => target.Upstream(solution).Prepend(target))
            .SelectMany(target => view.Get(target).PluginFailures);
        return project.MissingIn(solution) is { Length: > 0 } missing ? missing
            : [.. failures.Distinct().Select(Missing.UntilBuilt)];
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

    // The compiler's driver reports these, and no compilation does.
    private static IEnumerable<DiagnosticData> AbsentSources(Compiled compiled, Places places) =>
        from path in compiled.Target.NamedSources
        where !compiled.Sources.ContainsKey(path) && !Places.IsUnder(path, places.Cache)
        select new DiagnosticData(
            Phase.Plugin,
            "CS2001",
            true,
            $"Source file '{places.Display(path)}' could not be found.",
            null,
            default,
            default,
            "");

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
            "");
}
