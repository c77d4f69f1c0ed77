using System.Text.Json;
using System.Text.Json.Nodes;

namespace Fuse.Host.Loading;

/// <summary>A <c>project.assets.json</c>: what a restore was asked for, and what it chose.</summary>
internal sealed class Assets(JsonNode json)
{
    public const string Name = "project.assets.json";

    /// <summary>Each as <c>Id/Version</c>.</summary>
    public IEnumerable<string> Libraries => Entries(json["libraries"]).Select(library => library.Key);

    public IEnumerable<JsonNode> Logs => json["logs"]?.AsArray().OfType<JsonNode>() ?? [];

    /// <summary>Everything that the project and those beneath it ask for.</summary>
    public string Request => string.Join('\n', Entries(json["targets"]).SelectMany(target => Entries(target.Value))
        .Where(library => (string?)library.Value?["type"] == "project")
        .Select(library => $"{library.Key} {library.Value?["dependencies"]?.ToJsonString()}")
        .Append(json["project"]?["frameworks"]?.ToJsonString()));

    /// <summary>Whether the restore succeeded, and every package that it chose is still there.</summary>
    public bool IsUsable => !Logs.Any(log => (string?)log["level"] == "Error") && Entries(json["libraries"])
        .Where(library => (string?)library.Value?["type"] == "package")
        .All(library =>
            Entries(json["packageFolders"])
                .Any(folder => Directory.Exists(Path.Combine(folder.Key, (string?)library.Value?["path"] ?? ""))));

    public static Assets? Read(string path) => ReadJson(path) is { } json ? new Assets(json) : null;

    public static JsonNode? ReadJson(string path)
    {
        try
        {
            return JsonNode.Parse(File.ReadAllText(path));
        }
        catch (Exception error) when (error is IOException or JsonException)
        {
            return null;
        }
    }

    private static IEnumerable<KeyValuePair<string, JsonNode?>> Entries(JsonNode? node) => node as JsonObject ?? [];
}
