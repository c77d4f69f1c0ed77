using System.IO.Enumeration;

namespace Fuse.Host.Loading;

/// <summary>
/// An item pattern with <c>*</c>, <c>?</c> and <c>**</c>. MSBuild's own class compiles a regular expression for
/// each, which for a large solution takes longer than evaluating it.
/// </summary>
internal sealed class Glob
{
    private readonly string[] wild;

    public Glob(string projectFolder, string pattern)
    {
        var parts = pattern.Replace('\\', '/').Split('/');
        var firstWild = Array.FindIndex(parts, part => part.AsSpan().ContainsAny('*', '?'));
        var fixedCount = firstWild < 0 ? parts.Length - 1 : firstWild;
        var start = Uri.UnescapeDataString(string.Concat(parts[..fixedCount].Select(part => part + "/")));
        Root = Path.TrimEndingDirectorySeparator(Path.GetFullPath(Path.Combine(projectFolder, start)));
        wild =
        [
            .. parts[fixedCount..].Where(part => part != "")
                .Select(part => part == "*.*" ? "*" : Uri.UnescapeDataString(part)),
        ];
    }

    /// <summary>The folder that every match lies in.</summary>
    public string Root { get; }

    public bool ReachesSubfolders => wild is ["**"] or { Length: > 1 };

    public bool IsMatch(string path) => Places.IsUnder(path, Root) && Matches(0, path.AsSpan(Root.Length + 1));

    private bool Matches(int position, ReadOnlySpan<char> rest)
    {
        if (position == wild.Length || rest.IsEmpty)
        {
            return position == wild.Length && rest.IsEmpty;
        }

        var end = rest.IndexOf(Path.DirectorySeparatorChar);
        var below = end < 0 ? [] : rest[(end + 1)..];
        return wild[position] == "**"
            ? position == wild.Length - 1 || Matches(position + 1, rest) || Matches(position, below)
            : FileSystemName.MatchesSimpleExpression(wild[position], end < 0 ? rest : rest[..end])
                && Matches(position + 1, below);
    }
}
