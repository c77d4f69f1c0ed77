using Fuse.Host.Compiling;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Fuse.Host.Binding;

/// <summary>A Razor file, and the code that was generated from it.</summary>
internal sealed class RazorSource(string path, SourceText text, SyntaxTree generated)
{
    public string Path => path;

    public SyntaxTree Generated => generated;

    public static IEnumerable<RazorSource> Among(Compiled compiled, IReadOnlySet<string> paths)
    {
        var texts = compiled.AdditionalFiles.Where(file => paths.Contains(file.Path)).ToLookup(file => file.Path);
        return from tree in texts.Count == 0 ? [] : compiled.Compilation.SyntaxTrees
               let path = PathOf(tree)
               let text = texts[path ?? ""].FirstOrDefault()?.GetText()
               where text is not null
               select new RazorSource(path, text, tree);
    }

    /// <summary>The Razor file that a tree was generated from, which its first line names.</summary>
    public static string? PathOf(SyntaxTree tree) =>
        tree.GetRoot().GetLeadingTrivia() is [{ RawKind: (int)SyntaxKind.PragmaChecksumDirectiveTrivia } first, ..]
            && ((PragmaChecksumDirectiveTriviaSyntax)first.GetStructure()!).File.Text.Trim('"') is var file
            && System.IO.Path.GetExtension(file) is ".razor" or ".cshtml"
            ? file
            : null;

    /// <summary>Where the token at a position of the generated code stands in the Razor file, if it does.</summary>
    public int? OffsetOf(int position)
    {
        var mapped = generated.GetMappedLineSpan(new TextSpan(position, 0));
        if (!mapped.HasMappedPath || mapped.Path != path || mapped.StartLinePosition.Line >= text.Lines.Count)
        {
            return null;
        }

        var token = generated.GetRoot().FindToken(position).Text;
        var line = text.Lines[mapped.StartLinePosition.Line];
        var offset = line.Start + mapped.StartLinePosition.Character;
        return offset + token.Length <= line.End && text.ToString(new TextSpan(offset, token.Length)) == token
            ? offset
            : null;
    }
}
