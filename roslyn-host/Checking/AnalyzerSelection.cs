using Fuse.Host.Compiling;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Fuse.Host.Checking;

/// <summary>Leaves out the analyzers that can only give hints, which is most of them and most of the time.</summary>
internal static class AnalyzerSelection
{
    private const string BulkPrefix = "dotnet_analyzer_diagnostic.";

    public static List<DiagnosticAnalyzer> ThatCanWarn(Compiled compiled)
    {
        if (compiled.Target.Arguments.SkipAnalyzers)
        {
            return [];
        }

        var configs = compiled.Sources.Keys.Select(compiled.Config.For).Append(compiled.Config.Global).DistinctBy(config => (config.TreeOptions, config.AnalyzerOptions)).ToList();
        var raised = configs.SelectMany(config => config.TreeOptions).Concat(compiled.Compilation.Options.SpecificDiagnosticOptions)
            .Where(rule => rule.Value is ReportDiagnostic.Warn or ReportDiagnostic.Error).Select(rule => rule.Key).ToHashSet(StringComparer.OrdinalIgnoreCase);
        var options = configs.SelectMany(config => config.AnalyzerOptions).Distinct().ToList();
        var raisedInBulk = options.Where(option => option.Key.StartsWith(BulkPrefix, StringComparison.OrdinalIgnoreCase) && IsLoud(option.Value))
            .Select(option => option.Key[BulkPrefix.Length..]).ToHashSet(StringComparer.OrdinalIgnoreCase);
        // Style rules can carry their severity in the option, as in "true:warning".
        var styleIsRaised = options.Any(option => !option.Key.StartsWith(BulkPrefix, StringComparison.OrdinalIgnoreCase) && IsLoud(option.Value.Split(':')[^1].Trim()));

        bool CanWarn(DiagnosticDescriptor rule) =>
            raised.Contains(rule.Id)
            || (styleIsRaised && rule.Category == "Style")
            || (rule.IsEnabledByDefault && (rule.DefaultSeverity >= DiagnosticSeverity.Warning || raisedInBulk.Contains("severity") || raisedInBulk.Contains($"category-{rule.Category}.severity")));

        return [.. compiled.Plugins.SelectMany(plugin => plugin.Analyzers).Where(analyzer => analyzer is not DiagnosticSuppressor && analyzer.SupportedDiagnostics.Any(CanWarn))];
    }

    private static bool IsLoud(string severity) => severity.ToLowerInvariant() is "warning" or "error";
}
