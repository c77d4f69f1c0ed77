using System.Text.RegularExpressions;
using Fuse.Host.Writing;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Fuse.Host.Refactoring;

/// <summary>
/// The compiler warns of a parameter that lacks the documentation which the others have, and of documentation for none.
/// </summary>
internal static class ParameterTags
{
    private const string Tag =
        """(?ms)^[ \t]*///[ \t]*<param\s+name\s*=\s*["']@?(\w+)["']\s*(?:/>|>.*?</param>)[ \t]*\r?\n""";

    public static void Rearrange(
        Job job,
        MemberDeclarationSyntax declaration,
        ParameterListSyntax list,
        int[] order,
        NewParameter? added)
    {
        var (text, rewrite) = (declaration.SyntaxTree.GetText(), job.RewriteOf(declaration));
        var comments = TextSpan.FromBounds(declaration.FullSpan.Start, declaration.SpanStart);
        var tags = Regex.Matches(text.ToString(comments), Tag)
            .Select(tag =>
                (
                    At: list.Parameters.IndexOf(parameter => parameter.Identifier.ValueText == tag.Groups[1].Value),
                    Span: new TextSpan(comments.Start + tag.Index, tag.Length)))
            .Where(tag => tag.At >= 0).ToList();
        if (added is not null && tags.Count > 0)
        {
            var position = tags.FindLast(tag => tag.At < Array.IndexOf(order, Signature.Added))
                is { Span.Length: > 0 } earlier ? earlier.Span.End : tags[0].Span.Start;
            var line = $"/// <param name=\"{added.Name.TrimStart('@')}\">{added.Description}</param>\n";
            rewrite?.Replace(new TextSpan(position, 0), Layout.IndentOf(declaration) + line);
        }
        else if (order.Length < list.Parameters.Count)
        {
            tags.FindAll(tag => !order.Contains(tag.At)).ForEach(tag => rewrite?.Replace(tag.Span));
        }
        else
        {
            foreach (var (place, tag) in tags.Zip(tags.OrderBy(tag => Array.IndexOf(order, tag.At))))
            {
                rewrite?.Replace(place.Span, text.ToString(tag.Span));
            }
        }
    }
}
