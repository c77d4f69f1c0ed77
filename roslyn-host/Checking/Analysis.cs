using Fuse.Host.Compiling;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Fuse.Host.Checking;

/// <summary>Sets analyzers up as the compiler does.</summary>
internal static class Analysis
{
    /// <summary>The suppressors that may take away a diagnostic with one of these ids.</summary>
    public static List<DiagnosticSuppressor> SuppressorsOf(Compiled compiled, IEnumerable<string> ids)
    {
        var wanted = ids.ToHashSet();
        return wanted.Count == 0
            ? []
            : [.. compiled.Plugins.SelectMany(plugin => plugin.Analyzers).OfType<DiagnosticSuppressor>()
                .Where(suppressor =>
                    suppressor.SupportedSuppressions.Any(rule => wanted.Contains(rule.SuppressedDiagnosticId)))];
    }

    public static CompilationWithAnalyzers With(Compiled compiled, IEnumerable<DiagnosticAnalyzer> analyzers) =>
        compiled.Compilation.WithAnalyzers(
            [.. analyzers],
            new CompilationWithAnalyzersOptions(
                new AnalyzerOptions(compiled.AdditionalFiles, compiled.Config.Options),
                onAnalyzerException: null,
                concurrentAnalysis: true,
                logAnalyzerExecutionTime: false,
                reportSuppressedDiagnostics: true));
}
