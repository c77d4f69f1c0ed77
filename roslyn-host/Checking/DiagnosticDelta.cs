using System.Globalization;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Fuse.Host.Checking;

/// <summary>Tells the diagnostics that an edit introduces from those that were there, wherever their lines moved.</summary>
internal static class DiagnosticDelta
{
    public static (List<Diagnostic> Introduced, List<Diagnostic> Kept) Between(IEnumerable<Diagnostic> before, IEnumerable<Diagnostic> after)
    {
        var unmatched = before.GroupBy(Identity).ToDictionary(group => group.Key, group => group.Count());
        var (introduced, kept) = (new List<Diagnostic>(), new List<Diagnostic>());
        foreach (var diagnostic in after.OrderBy(diagnostic => diagnostic.Location.SourceSpan.Start))
        {
            var identity = Identity(diagnostic);
            var left = unmatched.GetValueOrDefault(identity);
            unmatched[identity] = left - 1;
            (left > 0 ? kept : introduced).Add(diagnostic);
        }

        return (introduced, kept);
    }

    public static string MessageOf(Diagnostic diagnostic) => diagnostic.GetMessage(CultureInfo.InvariantCulture);

    // With its member and statement, mending one error and making the same one elsewhere still counts as new.
    private static (string Id, DiagnosticSeverity Severity, string Path, string Message, string Place) Identity(Diagnostic diagnostic)
    {
        var location = diagnostic.Location;
        var token = location.SourceTree?.GetRoot().FindToken(location.SourceSpan.Start);
        var around = token?.Parent?.AncestorsAndSelf().ToList() ?? [];
        var members = around.OfType<MemberDeclarationSyntax>().Select(member => member.ChildTokens().FirstOrDefault(name => name.IsKind(SyntaxKind.IdentifierToken)).Text);
        var statement = around.OfType<StatementSyntax>().FirstOrDefault()?.DescendantTokens(child => child is not BlockSyntax).Select(each => each.Text) ?? [];
        return (diagnostic.Id, diagnostic.Severity, location.GetMappedLineSpan().Path ?? "", MessageOf(diagnostic), string.Join(' ', members.Concat(statement)));
    }
}
