namespace Fuse.Host.Loading;

/// <summary>Applies a project's item patterns, so that a new file needs no reload.</summary>
internal sealed class FileMatcher(string projectFolder, FilePattern[] patterns)
{
    private readonly (Glob Include, Glob[] Excludes)[] globs =
        [
            .. patterns.Select(pattern =>
                (
                    new Glob(projectFolder, pattern.Include),
                    pattern.Excludes.Select(exclude => new Glob(projectFolder, exclude)).ToArray())),
        ];

    private readonly Dictionary<string, bool> files = new(Places.PathComparer);
    private readonly Dictionary<string, bool> folders = new(Places.PathComparer);
    private readonly List<(string Folder, Listing Listing)> searched = [];
    private SortedSet<string>? lastFound;

    public bool Matches(string path) => files.TryGetValue(path, out var known)
        ? known
        : files[path] =
            globs.Any(glob => glob.Include.IsMatch(path) && !glob.Excludes.Any(exclude => exclude.IsMatch(path)));

    /// <summary>The same object for as long as no folder changes.</summary>
    public SortedSet<string> Find(FolderListings listings)
    {
        if (lastFound is not null
            && searched.TrueForAll(each => ReferenceEquals(listings.Of(each.Folder), each.Listing)))
        {
            return lastFound;
        }

        searched.Clear();
        var found = new SortedSet<string>(Places.PathComparer);
        var pending = new Stack<string>(globs.Select(glob => glob.Include.Root).Distinct());
        while (pending.TryPop(out var folder))
        {
            var listing = listings.Of(folder);
            searched.Add((folder, listing));
            found.UnionWith(listing.Files.Where(Matches));
            foreach (var child in listing.Folders.Where(MayHoldMatches))
            {
                pending.Push(child);
            }
        }

        return lastFound = found;
    }

    private bool MayHoldMatches(string folder)
    {
        if (!folders.TryGetValue(folder, out var may))
        {
            var anyFile = Path.Combine(folder, "any", "any");
            folders[folder] = may = globs.Any(glob =>
                glob.Include.ReachesSubfolders && !glob.Excludes.Any(exclude => exclude.IsMatch(anyFile)));
        }

        return may;
    }
}
