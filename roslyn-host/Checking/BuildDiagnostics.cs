using Fuse.Host.Compiling;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Fuse.Host.Checking;

/// <summary>The warnings and errors that <c>csc</c> would print for a whole compilation.</summary>
internal static class BuildDiagnostics
{
    public static ImmutableArray<Diagnostic> Of(Compiled compiled, bool analyzers, CancellationToken cancellation)
    {
        if (!compiled.Diagnostics.TryGetValue(analyzers, out var known))
        {
            var found = analyzers
                ? Of(compiled, false, cancellation).Concat(FromAnalyzers(compiled, cancellation))
                : FromCompiler(compiled, cancellation).Concat(compiled.GeneratorDiagnostics).Concat(compiled.Target.Arguments.Errors);
            compiled.Diagnostics[analyzers] = known = [.. found.Where(IsPrinted)];
        }

        return known;
    }

    public static bool IsPrinted(Diagnostic diagnostic) => diagnostic is { Severity: >= DiagnosticSeverity.Warning, IsSuppressed: false };

    private static IEnumerable<Diagnostic> FromCompiler(Compiled compiled, CancellationToken cancellation)
    {
        // Emitting finds errors that binding does not, but stops at the first stage that has any.
        var arguments = compiled.Target.Arguments;
        using var image = new MemoryStream();
        using var documentation = arguments.DocumentationPath is null ? null : new MemoryStream();
        var emitted = compiled.Compilation.Emit(image, xmlDocumentationStream: documentation, cancellationToken: cancellation);
        var found = emitted.Success ? emitted.Diagnostics : [.. compiled.Compilation.GetDiagnostics(cancellation).Union(emitted.Diagnostics)];

        // Suppressors are part of the verdict even when analyzers are not asked for.
        var ids = found.Where(IsPrinted).Select(diagnostic => diagnostic.Id).ToHashSet();
        var suppressors = Suppressors(compiled).Where(suppressor => suppressor.SupportedSuppressions.Any(rule => ids.Contains(rule.SuppressedDiagnosticId))).ToList();
        if (suppressors.Count == 0)
        {
            return found;
        }

        var suppressed = Run(compiled, suppressors).GetAllDiagnosticsAsync(cancellation).GetAwaiter().GetResult()
            .Where(diagnostic => diagnostic.IsSuppressed).Select(diagnostic => (diagnostic.Id, diagnostic.Location)).ToHashSet();
        return found.Where(diagnostic => !suppressed.Contains((diagnostic.Id, diagnostic.Location)));
    }

    private static IEnumerable<Diagnostic> FromAnalyzers(Compiled compiled, CancellationToken cancellation)
    {
        var printing = AnalyzerSelection.ThatCanWarn(compiled);
        return printing.Count == 0 ? [] : Run(compiled, [.. printing, .. Suppressors(compiled)]).GetAnalyzerDiagnosticsAsync(cancellation).GetAwaiter().GetResult();
    }

    private static IEnumerable<DiagnosticSuppressor> Suppressors(Compiled compiled) =>
        compiled.Plugins.SelectMany(plugin => plugin.Analyzers).OfType<DiagnosticSuppressor>();

    private static CompilationWithAnalyzers Run(Compiled compiled, IEnumerable<DiagnosticAnalyzer> analyzers) => compiled.Compilation.WithAnalyzers(
        [.. analyzers],
        new CompilationWithAnalyzersOptions(
            new AnalyzerOptions(compiled.AdditionalFiles, compiled.Config.Options),
            onAnalyzerException: null,
            concurrentAnalysis: true,
            logAnalyzerExecutionTime: false,
            reportSuppressedDiagnostics: true));
}
