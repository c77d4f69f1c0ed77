using System.Collections.Concurrent;
using System.Diagnostics.CodeAnalysis;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Fuse.Host.Compiling;

/// <summary>
/// Serves a target's <c>.editorconfig</c> and global configuration files to the compiler and its plug-ins.
/// </summary>
internal sealed class EditorConfig
{
    private readonly AnalyzerConfigSet set;
    private readonly ConcurrentDictionary<string, AnalyzerConfigOptionsResult> byPath = new();

    public EditorConfig(List<(string Path, string Text)> files)
    {
        Files = files;
        set = AnalyzerConfigSet.Create(files.Select(file => AnalyzerConfig.Parse(file.Text, file.Path)).ToList());
        Severities = new SeverityProvider(this);
        Options = new OptionsProvider(this);
    }

    public List<(string Path, string Text)> Files { get; }

    public SyntaxTreeOptionsProvider Severities { get; }

    public AnalyzerConfigOptionsProvider Options { get; }

    public AnalyzerConfigOptionsResult Global => set.GlobalConfigOptions;

    // Generated files have no place on disk, and get the global options alone.
    public AnalyzerConfigOptionsResult For(string path) =>
        Path.IsPathRooted(path) ? byPath.GetOrAdd(path, set.GetOptionsForSourcePath) : Global;

    public static bool IsNamed(string path) => Path.GetFileName(path) == ".editorconfig";

    /// <summary>Whether another configuration says the same of these files.</summary>
    public bool AgreesWith(EditorConfig other, IEnumerable<string> paths) =>
        other == this || paths.Select(path => (Ours: For(path), Theirs: other.For(path)))
            .Append((Ours: Global, Theirs: other.Global))
            .DistinctBy(pair =>
                (
                    pair.Ours.AnalyzerOptions,
                    pair.Ours.TreeOptions,
                    pair.Theirs.AnalyzerOptions,
                    pair.Theirs.TreeOptions))
            .All(pair =>
                AreEqual(pair.Ours.TreeOptions, pair.Theirs.TreeOptions)
                    && AreEqual(pair.Ours.AnalyzerOptions, pair.Theirs.AnalyzerOptions));

    private static bool AreEqual<T>(ImmutableDictionary<string, T> one, ImmutableDictionary<string, T> other) =>
        one.Count == other.Count && one.All(other.Contains);

    private sealed class SeverityProvider(EditorConfig config) : SyntaxTreeOptionsProvider
    {
        public override GeneratedKind IsGenerated(SyntaxTree tree, CancellationToken cancellationToken) =>
            config.For(tree.FilePath).AnalyzerOptions.TryGetValue("generated_code", out var value)
                && bool.TryParse(value, out var generated)
                ? generated ? GeneratedKind.MarkedGenerated : GeneratedKind.NotGenerated
                : GeneratedKind.Unknown;

        public override bool TryGetDiagnosticValue(
            SyntaxTree tree,
            string diagnosticId,
            CancellationToken cancellationToken,
            out ReportDiagnostic severity) =>
                config.For(tree.FilePath).TreeOptions.TryGetValue(diagnosticId, out severity);

        public override bool TryGetGlobalDiagnosticValue(
            string diagnosticId,
            CancellationToken cancellationToken,
            out ReportDiagnostic severity) =>
                config.Global.TreeOptions.TryGetValue(diagnosticId, out severity);
    }

    private sealed class OptionsProvider(EditorConfig config) : AnalyzerConfigOptionsProvider
    {
        public override AnalyzerConfigOptions GlobalOptions { get; } = new Values(config.Global.AnalyzerOptions);

        public override AnalyzerConfigOptions GetOptions(SyntaxTree tree) =>
            new Values(config.For(tree.FilePath).AnalyzerOptions);

        public override AnalyzerConfigOptions GetOptions(AdditionalText textFile) =>
            new Values(config.For(textFile.Path).AnalyzerOptions);
    }

    private sealed class Values(ImmutableDictionary<string, string> values) : AnalyzerConfigOptions
    {
        public override IEnumerable<string> Keys => values.Keys;

        public override bool TryGetValue(string key, [NotNullWhen(true)] out string? value) =>
            values.TryGetValue(key, out value);
    }
}
