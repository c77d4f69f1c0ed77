using System.Globalization;
using Fuse.Host.Protocol;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Fuse.Host.Checking;

/// <summary>The step of a build that reports an issue, which decides when it must be looked for again.</summary>
internal enum Phase
{
    Syntax,
    Declaration,
    Body,

    /// <summary>Fields, events and parameters that no code uses.</summary>
    Unused,

    /// <summary>Generators, analyzers and the command line.</summary>
    Plugin,
}

/// <summary>A diagnostic that does not keep its compilation alive.</summary>
/// <param name="File">The path of its syntax tree, if it has one.</param>
/// <param name="Shown">Where the compiler prints it, after <c>#line</c> directives.</param>
/// <param name="Place">Its members and statement, so that mending one error and making the same one elsewhere still counts as new.</param>
internal sealed record Issue(Phase Phase, string Id, bool IsError, string Message, string? File, TextSpan Span, FileLinePositionSpan Shown, string Place)
{
    /// <summary>The same wherever its lines move.</summary>
    public (string Id, bool IsError, string Path, string Message, string Place) Identity => (Id, IsError, Shown.Path ?? "", Message, Place);

    public static bool IsPrinted(Diagnostic diagnostic) => diagnostic is { Severity: >= DiagnosticSeverity.Warning, IsSuppressed: false };

    public static IEnumerable<Issue> From(IEnumerable<Diagnostic> diagnostics, Phase phase) => diagnostics.Where(IsPrinted).Select(diagnostic => new Issue(
        phase == Phase.Body && UnusedState.Ids.Contains(diagnostic.Id) ? Phase.Unused : phase,
        diagnostic.Id,
        diagnostic.Severity == DiagnosticSeverity.Error,
        diagnostic.GetMessage(CultureInfo.InvariantCulture),
        diagnostic.Location.SourceTree?.FilePath,
        diagnostic.Location.SourceSpan,
        diagnostic.Location.GetMappedLineSpan(),
        PlaceOf(diagnostic.Location)));

    /// <summary>Tells the issues that an edit introduces from those that were there.</summary>
    public static (List<Issue> Introduced, List<Issue> Kept) Compare(IEnumerable<Issue> before, IEnumerable<Issue> after)
    {
        var unmatched = before.GroupBy(issue => issue.Identity).ToDictionary(group => group.Key, group => group.Count());
        var (introduced, kept) = (new List<Issue>(), new List<Issue>());
        foreach (var issue in after.OrderBy(issue => issue.Span.Start))
        {
            var left = unmatched.GetValueOrDefault(issue.Identity);
            unmatched[issue.Identity] = left - 1;
            (left > 0 ? kept : introduced).Add(issue);
        }

        return (introduced, kept);
    }

    public Finding ToFinding(string project, string[] frameworks, Repair[] repairs, Places places) => new(
        Id,
        IsError ? "error" : "warning",
        places.Display(string.IsNullOrEmpty(Shown.Path) ? project : Shown.Path),
        Shown.StartLinePosition.Line + 1,
        Shown.StartLinePosition.Character + 1,
        Message,
        frameworks,
        Places.Digest(Place),
        repairs);

    public Issue MovedBy(int distance, SyntaxTree tree)
    {
        var span = new TextSpan(Span.Start + distance, Span.Length);
        return this with { Span = span, Shown = tree.GetMappedLineSpan(span) };
    }

    private static string PlaceOf(Location location)
    {
        var token = location.SourceTree?.GetRoot().FindToken(location.SourceSpan.Start);
        var around = token?.Parent?.AncestorsAndSelf().ToList() ?? [];
        var members = around.OfType<MemberDeclarationSyntax>().Select(member => member.ChildTokens().FirstOrDefault(name => name.IsKind(SyntaxKind.IdentifierToken)).Text);
        var statement = around.OfType<StatementSyntax>().FirstOrDefault()?.DescendantTokens(child => child is not BlockSyntax).Select(each => each.Text) ?? [];
        return string.Join(' ', members.Concat(statement));
    }
}
