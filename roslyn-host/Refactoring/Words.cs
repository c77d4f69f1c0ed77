using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Text;

namespace Fuse.Host.Refactoring;

internal static class Words
{
    private const int MostQuotedCharacters = 60;

    /// <summary>Code on one short line.</summary>
    public static string Quoted(SyntaxNode code)
    {
        var options = StringSplitOptions.RemoveEmptyEntries | StringSplitOptions.TrimEntries;
        var line = string.Join(' ', code.ToString().Split(['\r', '\n'], options));
        if (line.Length <= MostQuotedCharacters)
        {
            return $"`{line}`";
        }

        var end = char.IsLowSurrogate(line[MostQuotedCharacters]) ? MostQuotedCharacters - 1 : MostQuotedCharacters;
        return $"`{line[..end]}…`";
    }

    /// <summary>Where a word stands on its own.</summary>
    public static IEnumerable<int> In(SourceText source, string word)
    {
        var text = source.ToString();
        bool IsLetter(int at) => at >= 0 && at < text.Length && SyntaxFacts.IsIdentifierPartCharacter(text[at]);
        for (var at = text.IndexOf(word, StringComparison.Ordinal); at >= 0 && word != ""; at =
            text.IndexOf(word, at + 1, StringComparison.Ordinal))
        {
            if (!IsLetter(at - 1) && !IsLetter(at + word.Length))
            {
                yield return at;
            }
        }
    }
}
