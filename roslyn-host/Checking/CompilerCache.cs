using Fuse.Host.Compiling;
using Fuse.Host.Outlines;
using Microsoft.CodeAnalysis;

namespace Fuse.Host.Checking;

/// <summary>Every warning and error that the compiler itself has for one state of a target.</summary>
/// <param name="WasLowered">
/// False if other errors kept the compiler from its last step, which finds errors of its own.
/// </param>
internal sealed record CompilerCache(Shape Shape, ImmutableArray<DiagnosticData> Diagnostics, bool WasLowered)
{
    /// <summary>Null if only the parts that an edit reaches were bound.</summary>
    public FullCompilationReason? CompiledWhole { get; init; }

    public static CompilerCache Of(Compiled compiled, CompilerCache? basis, CancellationToken cancellation)
    {
        if (compiled.CompilerCache is { } known)
        {
            return known;
        }

        var (updated, reason) = basis is null
            ? (null, FullCompilationReason.NoEarlierState)
            : new Rebinding(basis, compiled, cancellation).Try();
        return compiled.CompilerCache =
            updated ?? FromWholeCompilation(compiled, cancellation) with { CompiledWhole = reason };
    }

    /// <summary>
    /// A build never emits against wrong declarations, and the compiler can crash when it is made to.
    /// </summary>
    public static bool BuildsOnErrors(Compiled compiled, CancellationToken cancellation) =>
        compiled.Upstream.Any(upstream =>
            upstream.CompilerCache?.Diagnostics.Any(diagnostic =>
                diagnostic is { IsError: true, Phase: Phase.Syntax or Phase.Declaration })
            ?? upstream.Compilation.GetDeclarationDiagnostics(cancellation)
                .Any(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error));

    private static CompilerCache FromWholeCompilation(Compiled compiled, CancellationToken cancellation)
    {
        // Emitting finds errors that binding does not, but stops at the first stage that has any.
        var compilation = compiled.Compilation;
        using var documentation = compiled.Target.Arguments.DocumentationPath is null ? null : new MemoryStream();
        var emitted = BuildsOnErrors(compiled, cancellation)
            ? null
            : compilation.Emit(
                new MemoryStream(),
                xmlDocumentationStream: documentation,
                cancellationToken: cancellation);
        var all = (emitted is { Success: true }
            ? emitted.Diagnostics
            : compilation.GetDiagnostics(cancellation).Union(emitted?.Diagnostics ?? []))
            .Where(DiagnosticData.IsPrinted)
            .ToList();
        var (syntax, declarations) =
            (compilation.GetParseDiagnostics(cancellation), compilation.GetDeclarationDiagnostics(cancellation));

        // Suppressors are part of the verdict even when analyzers are not asked for.
        var suppressors = Analysis.SuppressorsOf(compiled, all.Select(diagnostic => diagnostic.Id));
        var suppressed = suppressors.Count == 0
            ? []
            : Analysis.With(compiled, suppressors).GetAllDiagnosticsAsync(cancellation).GetAwaiter().GetResult()
                .Where(diagnostic => diagnostic.IsSuppressed)
                .Select(diagnostic => (diagnostic.Id, diagnostic.Location))
                .ToHashSet();
        IEnumerable<DiagnosticData> Kept(IEnumerable<Diagnostic> found, Phase phase) =>
            DiagnosticData.From(
                found.Where(diagnostic => !suppressed.Contains((diagnostic.Id, diagnostic.Location))),
                phase);
        return new CompilerCache(
            compiled.Shape,
            [
                .. Kept(syntax, Phase.Syntax),
                .. Kept(declarations, Phase.Declaration),
                .. Kept(all.Except(syntax).Except(declarations), Phase.Body),
            ],
            emitted is not null
                && !syntax.Concat(declarations).Any(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error));
    }
}
