using System.Text.Json.Nodes;
using Fuse.Host.Protocol;
using Microsoft.Build.Evaluation;
using Microsoft.Build.Execution;

namespace Fuse.Host.Loading;

/// <summary>
/// Restores projects into the cache from the packages already on the machine. The assets in the
/// user's <c>obj</c> are never built on, because nothing shows that they still match the project.
/// </summary>
internal sealed class OfflineRestore(Places places, ProjectGraph graph)
{
    private const string Assets = "project.assets.json";
    private const int NamesShown = 3;

    private readonly Dictionary<string, Missing?> outcomes = new(Places.PathComparer);

    /// <summary>Whether any restore ran, after which earlier evaluations lack the packages' imports.</summary>
    public bool Ran { get; private set; }

    public static string AssetsOf(Project project) => Path.Combine(project.GetPropertyValue("FuseProjectCache"), Assets);

    public Missing? MissingFor(string path) => outcomes.GetValueOrDefault(path);

    public void Restore(IEnumerable<string> projects)
    {
        // A restore covers the project's references, so the widest go first.
        foreach (var closure in projects.Select(graph.Closure).OrderByDescending(closure => closure.Count))
        {
            var project = closure[0];
            if (outcomes.ContainsKey(project.Path) || project.Targets is not [var first, ..] || !IsRestorable(first))
            {
                continue;
            }

            var folder = Packages.Folder(first);
            var wanted = closure.SelectMany(member => member.Targets).SelectMany(Packages.Referenced).Distinct(StringComparer.OrdinalIgnoreCase).ToList();
            var absent = wanted.Where(id => !Directory.Exists(project.Inputs.Probe(Path.Combine(folder, id.ToLowerInvariant())))).ToList();
            if (absent.Count > 0 && absent.Count == wanted.Count)
            {
                Forget(first);
                outcomes[project.Path] = NotOnMachine(project, absent);
                continue;
            }

            var members = closure.Where(member => member.Targets.Length > 0 && !outcomes.ContainsKey(member.Path)).ToList();
            members.ForEach(member => Prepare(member.Targets[0]));
            var error = Run(project.Path, folder);
            foreach (var member in members.Where(member => member == project || File.Exists(AssetsOf(member.Targets[0]))))
            {
                outcomes[member.Path] = Judge(member, folder, error);
            }
        }
    }

    /// <summary>Makes a restore by the user, which may bring the missing packages, reload the project.</summary>
    public static void NoticeUserRestores(EvaluatedProject project)
    {
        if (project.Targets is [var first, ..])
        {
            project.Inputs.Read(UserAssets(first));
        }
    }

    private static bool IsRestorable(Project project) =>
        project.GetPropertyValue("UsingMicrosoftNETSdk") == "true" && project.GetPropertyValue("FuseOutput") != "";

    private static string UserAssets(Project project) =>
        Path.GetFullPath(Path.Combine(project.GetPropertyValue("FuseUserIntermediate").Replace('\\', '/'), Assets), project.DirectoryPath);

    private static void Forget(Project project)
    {
        var cache = Places.FolderOf(AssetsOf(project));
        if (Path.IsPathRooted(cache))
        {
            Array.ForEach(Directory.CreateDirectory(cache).GetFiles(), file => file.Delete());
        }
    }

    private static void Prepare(Project project)
    {
        Forget(project);
        // NuGet rewrites a lock file, so it gets a copy.
        var lockFile = Path.Combine(project.DirectoryPath, "packages.lock.json");
        if (IsRestorable(project) && File.Exists(lockFile))
        {
            File.Copy(lockFile, project.GetPropertyValue("NuGetLockFilePath"), overwrite: true);
        }
    }

    private string? Run(string path, string packages)
    {
        Ran = true;
        var properties = graph.Builds.Properties(path);
        var source = Directory.Exists(packages) ? packages : Directory.CreateDirectory(Path.Combine(places.Cache, "no-packages")).FullName;
        properties["RestoreConfigFile"] = ProjectCollection.Escape(BuildSetup.NuGetConfig(places));
        properties["RestoreSources"] = ProjectCollection.Escape(source);
        properties["RestorePackagesPath"] = ProjectCollection.Escape(packages);
        properties["RestoreAdditionalProjectSources"] = "";
        properties["RestoreUseStaticGraphEvaluation"] = "false";
        properties["NuGetAudit"] = "false";
        properties["MSBuildIsRestoring"] = "true";
        properties["ExcludeRestorePackageImports"] = "true";
        const BuildRequestDataFlags flags = BuildRequestDataFlags.SkipNonexistentTargets | BuildRequestDataFlags.IgnoreMissingEmptyAndInvalidImports;
        return graph.Builds.Run(new BuildRequestData(path, properties!, null, ["Restore"], null, flags)).Error;
    }

    // A failed restore still writes assets that load, and a missing version is replaced with only a warning.
    private Missing? Judge(EvaluatedProject project, string packages, string? error)
    {
        project.Inputs.Read(Path.Combine(Places.FolderOf(project.Path), "packages.lock.json"));
        if (Read(AssetsOf(project.Targets[0])) is not { } assets)
        {
            return new Missing($"restore failed: {error}", Remedy(project));
        }

        var logs = assets["logs"]?.AsArray().OfType<JsonNode>().ToList() ?? [];
        var sameAsUsers = Libraries(assets).SequenceEqual(Libraries(Read(UserAssets(project.Targets[0]))));
        var faults = logs.Where(log => (string?)log["code"] is "NU1601" or "NU1603" ? !sameAsUsers : (string?)log["level"] == "Error").ToList();
        var absent = faults.Where(log => (string?)log["code"] is "NU1100" or "NU1101" or "NU1102" or "NU1103" or "NU1601" or "NU1603")
            .Select(log => (string?)log["libraryId"]).OfType<string>().Distinct().ToList();
        // A folder's time stamp is not tracked, so each version that arrives is noticed through the user's assets.
        absent.ForEach(id => project.Inputs.Probe(Path.Combine(packages, id.ToLowerInvariant())));
        return absent.Count > 0 ? NotOnMachine(project, absent)
            : faults is [var fault, ..] ? new Missing($"restore failed: {fault["code"]} {fault["message"]}", Remedy(project))
            : null;
    }

    private Missing NotOnMachine(EvaluatedProject project, List<string> packages)
    {
        var more = packages.Count > NamesShown ? $" and {packages.Count - NamesShown} more" : "";
        return new Missing($"packages not restored: {string.Join(", ", packages.Take(NamesShown))}{more}", Remedy(project));
    }

    private string Remedy(EvaluatedProject project) => $"dotnet restore {Shell.Quote(places.Display(project.Path))}";

    private static JsonNode? Read(string path)
    {
        try
        {
            return JsonNode.Parse(File.ReadAllText(path));
        }
        catch (Exception error) when (error is IOException or System.Text.Json.JsonException)
        {
            return null;
        }
    }

    private static IEnumerable<string> Libraries(JsonNode? assets) => assets?["libraries"]?.AsObject().Select(library => library.Key) ?? [];
}
