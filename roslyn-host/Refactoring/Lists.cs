using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;

namespace Fuse.Host.Refactoring;

internal static class Lists
{
    /// <summary>Puts new items between a list's brackets, in the layout that it has.</summary>
    public static void Rearrange<T>(Job job, SyntaxNode list, SeparatedSyntaxList<T> old, IEnumerable<Piece[]> items)
        where T : SyntaxNode
    {
        if (list.DescendantTrivia().Any(trivia => trivia.IsDirective && list.Span.Contains(trivia.Span)))
        {
            throw new Refusal(
                "a preprocessor directive stands inside a list that must change",
                [job.SiteOf(list, "#if in the list")]);
        }

        var (text, now) = (list.SyntaxTree.GetText(), items.ToList());
        TextSpan Gap(int after) => TextSpan.FromBounds(old[after].Span.End, old[after + 1].SpanStart);
        var opening = TextSpan.FromBounds(list.SpanStart, old.Count == 0 ? list.SpanStart + 1 : old[0].SpanStart);
        var model = text.ToString(old.Count > 1 ? Gap(old.Count - 2) : opening);
        var separator = model.Contains('\n') ? "," + model[model.LastIndexOf('\n')..] : ", ";
        List<Piece> pieces = [now.Count == 0 ? text.ToString(new TextSpan(list.SpanStart, 1)) : text.ToString(opening)];
        for (var at = 0; at < now.Count; at++)
        {
            pieces.AddRange(at == 0 ? now[at] : [at < old.Count ? text.ToString(Gap(at - 1)) : separator, .. now[at]]);
        }

        pieces.Add(
            text.ToString(
                TextSpan.FromBounds(
                    old.Count == 0 || now.Count == 0 ? list.Span.End - 1 : old[^1].Span.End,
                    list.Span.End)));
        job.RewriteOf(list)?.Replace(list.Span, [.. pieces]);
    }
}
