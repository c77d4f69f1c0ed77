using System.Text.Json.Nodes;
using Fuse.Host.Protocol;
using Microsoft.Build.Evaluation;

namespace Fuse.Host.Loading;

/// <summary>What an offline restore says of one project.</summary>
/// <param name="Messages">Those that the user's own restore would print too.</param>
internal sealed record RestoreOutcome(Missing? Missing, BuildMessage[] Messages)
{
    private const int NamesShown = 3;

    public static string LockFileOf(Project project) => Path.Combine(project.DirectoryPath, "packages.lock.json");

    /// <summary>
    /// A failed restore still writes assets that load, and a missing version is replaced with only a warning.
    /// </summary>
    /// <param name="errors">What the restore of this project, or of one above it, printed.</param>
    public static RestoreOutcome Of(
        EvaluatedProject project,
        Assets? ours,
        Assets? users,
        BuildMessage[] errors,
        Places places)
    {
        var first = project.Targets[0];
        if (ours is null)
        {
            return Failed(
                [.. errors.Where(error => error.Code is ['N', 'U', '1', '0', _, _] && error.File == project.Path)],
                errors,
                places);
        }

        var hasRemoteFeed = Packages.Sources(first).Any(source => source.IsHttp);
        // A remote feed may have the very version that was asked for, unless the user's restore also went without it.
        bool IsAbsent(JsonNode log) => (string?)log["code"] switch
        {
            "NU1100" or "NU1101" or "NU1102" or "NU1103" => true,
            "NU1601" or "NU1603" => hasRemoteFeed && !(users?.Logs.Any(other => SaysTheSame(log, other)) ?? false),
            _ => false,
        };
        var absent =
            ours.Logs.Where(IsAbsent).Select(log => (string?)log["libraryId"]).OfType<string>().Distinct().ToList();
        if (absent.Count > 0)
        {
            // A folder's time stamp is not tracked, so each version that arrives is noticed through the user's assets.
            absent.ForEach(id =>
                project.Inputs.Probe(Path.Combine(places.Real(Packages.Folder(first)), id.ToLowerInvariant())));
            return NotOnMachine(project, absent, places);
        }

        BuildMessage[] messages =
        [
            .. ours.Logs.Select(log =>
                new BuildMessage(
                    (string?)log["code"] ?? "",
                    (string?)log["level"] == "Error",
                    project.Path,
                    0,
                    0,
                    (string?)log["message"] ?? "")),
            .. OutdatedLockFile(first, places),
        ];
        return messages.Any(message => message.IsError)
            ? Failed(messages, errors, places)
            : new RestoreOutcome(null, messages);
    }

    public static RestoreOutcome NotOnMachine(EvaluatedProject project, List<string> packages, Places places)
    {
        var more = packages.Count > NamesShown ? $" and {packages.Count - NamesShown} more" : "";
        var cause = $"packages not restored: {string.Join(", ", packages.Take(NamesShown))}{more}";
        return new RestoreOutcome(
            new Missing(cause, $"dotnet restore {Shell.Quote(places.Display(project.Path))}"),
            []);
    }

    private static RestoreOutcome Failed(BuildMessage[] certain, BuildMessage[] printed, Places places) =>
        certain.FirstOrDefault(message => message.IsError) is { } error
            ? new(new Missing($"restore failed: {error.Summary()}", $"mend {places.Display(error.File)}"), certain)
            : new(Missing.UntilBuilt($"restore failed: {printed.FirstOrDefault()?.Summary()}"), []);

    private static bool SaysTheSame(JsonNode log, JsonNode other) =>
        (string?)log["message"] is { } text && (string?)other["message"] is { } otherText
            && text.Replace("Warning As Error: ", "") == otherText.Replace("Warning As Error: ", "");

    private static IEnumerable<BuildMessage> OutdatedLockFile(Project project, Places places)
    {
        var (kept, rewritten) =
            (Assets.ReadJson(LockFileOf(project)), Assets.ReadJson(project.GetPropertyValue("NuGetLockFilePath")));
        if (kept is not null && rewritten is not null && !JsonNode.DeepEquals(kept, rewritten))
        {
            var restore = $"dotnet restore {Shell.Quote(places.Display(project.FullPath))}";
            yield return new BuildMessage(
                "lock-file",
                false,
                LockFileOf(project),
                0,
                0,
                $"it no longer matches the project; `{restore}` rewrites it");
        }
    }
}
