using System.Collections.Concurrent;
using Microsoft.Build.Evaluation;
using Microsoft.Build.FileSystem;

namespace Fuse.Host.Loading;

/// <summary>
/// Collects one project's manifest: everything that loading it read or looked for. As MSBuild's
/// file system, it also learns of imports that are absent today and may exist tomorrow.
/// </summary>
internal sealed class Inputs(Places places) : MSBuildFileSystemBase
{
    // Items that never shape the compiler's command line through their content.
    private static readonly HashSet<string> PassiveItems = new(StringComparer.OrdinalIgnoreCase)
    {
        "Compile", "None", "Content", "AdditionalFiles", "ProjectReference", "Watch", "UpToDateCheckInput",
    };

    private readonly ConcurrentDictionary<string, bool> existenceOnly = new(Places.PathComparer);

    public static IEnumerable<string> InEveryParent(string folder, string name)
    {
        for (var current = folder; current is not null; current = Path.GetDirectoryName(current))
        {
            yield return Path.Combine(current, name);
        }
    }

    public override bool FileExists(string path) => File.Exists(Probe(path));

    public override bool DirectoryExists(string path) => Directory.Exists(path);

    public override bool FileOrDirectoryExists(string path) => Path.Exists(Probe(path));

    public string Probe(string path)
    {
        if (Path.IsPathFullyQualified(path) && !path.Contains('*'))
        {
            existenceOnly.TryAdd(Path.GetFullPath(path), true);
        }

        return path;
    }

    public void Read(string path) => existenceOnly[Path.GetFullPath(path)] = false;

    public void Add(Project project)
    {
        Read(project.FullPath);
        foreach (var import in project.Imports)
        {
            Read(import.ImportedProject.FullPath);
        }

        string[] settings = ["global.json", ResponseFile.Name, "nuget.config", "NuGet.Config", "NuGet.config", ".editorconfig", ".globalconfig"];
        foreach (var path in settings.SelectMany(name => InEveryParent(project.DirectoryPath, name)))
        {
            Read(path);
        }

        // Targets turn such files (.proto, .resx, .xaml) into C#.
        foreach (var item in project.Items.Where(item => !PassiveItems.Contains(item.ItemType) && !item.ItemType.StartsWith('_')))
        {
            var path = Path.Combine(project.DirectoryPath, item.EvaluatedInclude.Replace('\\', '/'));
            var embeddedAsIs = item.ItemType == "EmbeddedResource" && Path.GetExtension(path) != ".resx";
            if (!embeddedAsIs && Path.GetExtension(path) is not (".cs" or ".razor" or ".cshtml") && File.Exists(path))
            {
                Read(path);
            }
        }
    }

    public void Add(Inputs other)
    {
        foreach (var (path, onlyExistence) in other.existenceOnly)
        {
            existenceOnly.AddOrUpdate(path, onlyExistence, (_, known) => known && onlyExistence);
        }
    }

    /// <summary>The SDK's files and our own do not change under a running host.</summary>
    public Stamp[] Stamps(DateTime readSince) =>
    [
        .. existenceOnly
            .Where(input => !Places.IsUnder(input.Key, places.DotnetRoot) && !Places.IsUnder(input.Key, places.Cache))
            .Select(input => Stamp.Take(input.Key, input.Value, readSince))
            .OrderBy(stamp => stamp.Path, StringComparer.Ordinal),
    ];
}
