namespace Fuse.Host.Loading;

/// <summary>The state of one input when a project was loaded.</summary>
/// <param name="ExistenceOnly">MSBuild only asked whether the path exists.</param>
internal sealed record Stamp(string Path, bool ExistenceOnly, string State)
{
    private const long LargestHashedBytes = 256 << 10;

    /// <summary>Stamps an input; one written after <paramref name="readSince"/> may have been read in another state, and never matches.</summary>
    public static Stamp Take(string path, bool existenceOnly, DateTime readSince)
    {
        var state = StateOf(path, existenceOnly);
        var written = File.GetLastWriteTimeUtc(path);
        var unsettled = File.Exists(path) && written >= readSince && written <= DateTime.UtcNow;
        return new Stamp(path, existenceOnly, unsettled ? "unsettled" : state);
    }

    public static string StateOf(string path, bool existenceOnly)
    {
        try
        {
            var file = new FileInfo(path);
            if (!file.Exists)
            {
                return Directory.Exists(path) ? "folder" : "absent";
            }

            if (existenceOnly)
            {
                return "file";
            }

            // Text is hashed, because an edit can keep both size and time stamp.
            return file.Length > LargestHashedBytes || file.Extension == ".dll"
                ? $"{file.Length}@{file.LastWriteTimeUtc.Ticks}"
                : Places.Digest(File.ReadAllBytes(path));
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException or ArgumentException)
        {
            return "unreadable";
        }
    }
}
