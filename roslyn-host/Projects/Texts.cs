using System.Text;
using Microsoft.CodeAnalysis.Text;

namespace Fuse.Host.Projects;

/// <summary>
/// The text of every file: as the daemon sent it, or from disk for those it does not index.
/// Unchanged text is always the same object, which is how compilations tell what to redo.
/// </summary>
internal sealed class Texts
{
    private readonly Dictionary<string, SourceText> sent = new(Places.PathComparer);
    private readonly Dictionary<string, (byte[] Bytes, SourceText Text)> read = new(Places.PathComparer);

    public static SourceText From(string text) => SourceText.From(text, Encoding.UTF8, SourceHashAlgorithm.Sha256);

    public void Set(string path, string? text)
    {
        if (text is null)
        {
            sent.Remove(path);
        }
        else
        {
            sent[path] = From(text);
        }
    }

    public SourceText? Get(string path)
    {
        if (sent.TryGetValue(path, out var text))
        {
            return text;
        }

        try
        {
            var bytes = File.ReadAllBytes(path);
            if (!read.TryGetValue(path, out var known) || !known.Bytes.AsSpan().SequenceEqual(bytes))
            {
                using var reader = new StreamReader(new MemoryStream(bytes));
                read[path] = known = (bytes, From(reader.ReadToEnd()));
            }

            return known.Text;
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            read.Remove(path);
            return null;
        }
    }
}
