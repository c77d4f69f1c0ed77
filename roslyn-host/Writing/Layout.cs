using Microsoft.CodeAnalysis;

namespace Fuse.Host.Repairing;

internal static class Layout
{
    /// <summary>The white space at the start of the line on which a node begins.</summary>
    public static string IndentOf(SyntaxNode node) =>
        string.Concat(node.SyntaxTree.GetText().Lines.GetLineFromPosition(node.SpanStart).ToString().TakeWhile(char.IsWhiteSpace));
}
