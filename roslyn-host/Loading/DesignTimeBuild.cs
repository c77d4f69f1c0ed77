using Fuse.Host.Protocol;
using Microsoft.Build.Evaluation;
using Microsoft.Build.Execution;

namespace Fuse.Host.Loading;

internal sealed record CommandLine(string[] Arguments, ProjectLink[] Links);

/// <summary>Asks MSBuild for the command line that it would give the compiler.</summary>
internal sealed class DesignTimeBuild(Places places, ProjectGraph graph)
{
    /// <summary>The command line, or null; whatever keeps it from being the real one is added to <paramref name="missing"/>.</summary>
    public CommandLine? Run(Project target, Inputs inputs, List<Missing> missing)
    {
        var remedy = $"dotnet build {Shell.Quote(places.Display(target.FullPath))}";
        var (result, error) = graph.Builds.Run(new BuildRequestData(
            target.FullPath, target.GlobalProperties!, null, ["Compile"], null, BuildRequestDataFlags.ProvideProjectStateAfterBuild));
        var arguments = result.ProjectStateAfterBuild?.GetItems("CscCommandLineArgs").Select(item => item.EvaluatedInclude).ToList() ?? [];
        if (error is not null || result.ProjectStateAfterBuild is not { } state || arguments.Count == 0)
        {
            missing.Add(new Missing($"the design-time build failed: {error ?? "it gave no compiler command line"}", remedy));
            return null;
        }

        // A missing reference pack gives no error, only no references.
        if (state.GetItems("ResolvedTargetingPack").FirstOrDefault(pack => !Directory.Exists(pack.GetMetadataValue("Path"))) is { } pack)
        {
            missing.Add(new Missing($"the reference pack {pack.EvaluatedInclude} is not on this machine", remedy));
            return null;
        }

        missing.AddRange(Prerequisites.SkippedSourceTargets(target, name => graph.Builds.Ran(target.FullPath, name), places)
            .Select(name => new Missing($"the target {name} adds C# files only in a real build", remedy)));

        var links = new List<ProjectLink>();
        var kept = new List<string>();
        foreach (var argument in arguments)
        {
            var (option, path, aliases) = FileOption(argument, target.DirectoryPath);
            if (option is "/reference" or "/analyzer" && Producer(target, path) is { } producer)
            {
                links.Add(new ProjectLink(producer.FullPath, EvaluatedProject.FrameworkOf(producer), option == "/analyzer", aliases));
                continue;
            }

            if (option is not null)
            {
                inputs.Read(path);
                if (!File.Exists(path))
                {
                    missing.Add(new Missing($"{places.Display(path)} does not exist", remedy));
                    continue;
                }
            }

            kept.Add(argument);
        }

        // Their assemblies exist only after a real build, and may be older than their sources.
        missing.AddRange(graph.Closure(target.FullPath)
            .Where(member => !EvaluatedProject.IsCSharp(member.Path) && state.GetItems("ReferencePath").Any(item => item.GetMetadataValue("MSBuildSourceProjectFile") == member.Path))
            .Select(member => new Missing($"it references {places.Display(member.Path)}, which is not a C# project", remedy)));
        return new CommandLine([.. kept], [.. links]);
    }

    private Project? Producer(Project consumer, string output) => !Places.IsUnder(output, places.Cache) ? null : graph.Closure(consumer.FullPath)
        .SelectMany(member => member.Targets)
        .FirstOrDefault(target => target.GetPropertyValue("FuseOutput") is { Length: > 0 } folder && Places.IsUnder(output, Path.GetFullPath(folder)));

    /// <summary>Splits an option that names an input file, such as <c>/reference:Alias="path"</c>.</summary>
    private static (string? Option, string Path, string[] Aliases) FileOption(string argument, string folder)
    {
        if (argument.Split(':', 2) is not [("/reference" or "/analyzer" or "/analyzerconfig" or "/ruleset" or "/keyfile") and var option, var value])
        {
            return (null, "", []);
        }

        string[] aliases = [];
        if (option == "/reference" && value.Split('=', 2) is [var alias, var rest] && alias.All(c => char.IsLetterOrDigit(c) || c == '_'))
        {
            (aliases, value) = ([alias], rest);
        }

        return (option, Path.GetFullPath(value.Trim('"'), folder), aliases);
    }
}
