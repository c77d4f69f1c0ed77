namespace Fuse.Host;

internal static class Shell
{
    /// <summary>A path as one word of a command that the user may paste.</summary>
    public static string Quote(string word) =>
        word.All(c => char.IsLetterOrDigit(c) || "./_-".Contains(c)) ? word
        : OperatingSystem.IsWindows() ? $"\"{word}\""
        : $"'{word.Replace("'", "'\\''")}'";
}
