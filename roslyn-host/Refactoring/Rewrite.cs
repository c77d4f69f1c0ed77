using System.Text;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Text;

namespace Fuse.Host.Refactoring;

/// <summary>New text, or a stretch of the old text with the changes inside it.</summary>
internal readonly record struct Piece(string? Text, TextSpan Span)
{
    public static implicit operator Piece(string text) => new(text, default);

    public static implicit operator Piece(TextSpan span) => new(null, span);
}

/// <summary>The changes to one file. They may nest, as a call does among another's arguments.</summary>
internal sealed class Rewrite(SourceText original)
{
    private readonly Dictionary<TextSpan, Piece[]> changes = [];
    private readonly List<(TextSpan Old, int Start)> landings = [];
    private string? result;

    public string Result
    {
        get
        {
            if (result is null)
            {
                var text = new StringBuilder();
                Write(
                    new TextSpan(0, original.Length),
                    [
                        .. changes.Keys.OrderBy(span => span.Start)
                            .ThenByDescending(span => span.IsEmpty)
                            .ThenByDescending(span => span.Length),
                    ],
                    text);
                result = text.ToString();
            }

            return result;
        }
    }

    /// <summary>Several targets find the same place, and the first stands.</summary>
    public void Replace(TextSpan span, params Piece[] pieces)
    {
        changes.TryAdd(span, pieces);
        landings.Clear();
        result = null;
    }

    /// <summary>Takes a node away with its comments and its lines, but leaves the directives above it.</summary>
    public void Remove(SyntaxNode node)
    {
        var start = StartOf(node);
        // The first of a block leaves no blank line at the block's start.
        var isFirst = start == node.FullSpan.Start
            && node.GetFirstToken().GetPreviousToken().Kind() is SyntaxKind.OpenBraceToken or SyntaxKind.None;
        Replace(TextSpan.FromBounds(start, isFirst ? PastBlankLines(node.FullSpan.End) : node.FullSpan.End));
    }

    /// <summary>Where a node begins with its comments, below any directive.</summary>
    public static int StartOf(SyntaxNode node) =>
        node.GetLeadingTrivia().LastOrDefault(trivia => trivia.IsDirective) is { RawKind: not 0 } directive
            ? directive.FullSpan.End
            : node.FullSpan.Start;

    public int PastBlankLines(int position)
    {
        while (position < original.Length
            && original.Lines.GetLineFromPosition(position) is var line
            && string.IsNullOrWhiteSpace(line.ToString()))
        {
            position = line.EndIncludingLineBreak;
        }

        return position;
    }

    /// <summary>Where the text at an old position now stands; null if it is gone.</summary>
    public int? Landing(int position) =>
        Result is not null && landings.FindIndex(each => each.Old.Contains(position)) is >= 0 and var at
            ? landings[at].Start + position - landings[at].Old.Start
            : null;

    private void Write(TextSpan span, List<TextSpan> inside, StringBuilder text)
    {
        var next = span.Start;
        void Copy(int end)
        {
            landings.Add((TextSpan.FromBounds(next, end), text.Length));
            text.Append(original.ToString(landings[^1].Old));
        }

        // Of two removals that share blank lines, the second begins where the first ends.
        foreach (var change in inside.Where(change =>
            change.Start >= next || (change.End > next && changes[change] is [])))
        {
            Copy(Math.Max(next, change.Start));
            if (changes[change] is [{ Text: not null }] && !change.IsEmpty)
            {
                // A name lands where the one that replaces it does.
                landings.Add((new TextSpan(change.Start, 1), text.Length));
            }

            foreach (var piece in changes[change])
            {
                if (piece.Text is null)
                {
                    Write(piece.Span, inside.FindAll(inner => inner != change && piece.Span.Contains(inner)), text);
                }

                text.Append(piece.Text);
            }

            next = change.End;
        }

        Copy(span.End);
    }
}
