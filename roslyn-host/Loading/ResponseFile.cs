using System.Text.RegularExpressions;

namespace Fuse.Host.Loading;

/// <summary>The properties that <c>Directory.Build.rsp</c> gives every command-line build.</summary>
internal static class ResponseFile
{
    public const string Name = "Directory.Build.rsp";

    public static IEnumerable<(string Name, string Value)> PropertiesFor(string project)
    {
        var file = Inputs.InEveryParent(Places.FolderOf(project), Name).FirstOrDefault(File.Exists);
        var lines = file is null ? [] : File.ReadAllLines(file).Where(line => !line.TrimStart().StartsWith('#'));
        foreach (var word in lines.SelectMany(line => Regex.Matches(line, "(?:[^\\s\"]|\"[^\"]*\")+"))
            .Select(match => match.Value))
        {
            var parts = word.TrimStart('-', '/').Split(':', 2);
            var value = parts.ElementAtOrDefault(1)?.Replace("\"", "")
                .Replace("%MSBuildThisFileDirectory%", Places.FolderOf(file ?? "") + Path.DirectorySeparatorChar);
            IEnumerable<string[]> pairs = (parts[0].ToLowerInvariant(), value) switch
            {
                ("p" or "property", not null) => Regex.Split(value, "[;,](?=\\w+=)").Select(pair => pair.Split('=', 2)),
                ("warnaserror" or "err", null) => [["MSBuildTreatWarningsAsErrors", "true"]],
                ("warnaserror" or "err", _) => [["MSBuildWarningsAsErrors", value]],
                _ => [],
            };
            foreach (var pair in pairs.Where(pair => pair.Length == 2))
            {
                yield return (pair[0], pair[1]);
            }
        }
    }
}
