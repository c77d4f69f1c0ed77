using Fuse.Host.Protocol;
using Microsoft.Build.Evaluation;

namespace Fuse.Host.Loading;

/// <summary>Turns project files into models: exact where the design-time build succeeds, else approximate.</summary>
internal sealed class Loader(Places places)
{
    private readonly DateTime started = DateTime.UtcNow;

    public IEnumerable<ProjectModel> Load(string[] paths)
    {
        using var unrestored = new ProjectGraph(places);
        unrestored.Prepare(paths);
        var restore = new OfflineRestore(places, unrestored);
        restore.Restore(paths);
        if (restore.Ran)
        {
            // One build manager at a time may own the in-process node.
            unrestored.Builds.End();
        }

        using var restored = new ProjectGraph(places);
        var graph = restore.Ran ? restored : unrestored;
        graph.Prepare(paths);
        foreach (var path in paths)
        {
            var project = graph[path];
            // A referenced project's packages and frameworks shape this one's command line.
            foreach (var member in unrestored.Closure(path))
            {
                OfflineRestore.NoticeUserRestores(member);
                project.Inputs.Add(member.Inputs);
            }

            yield return Model(project, graph, restore.MissingFor(path));
        }
    }

    private ProjectModel Model(EvaluatedProject project, ProjectGraph graph, Missing? unrestored)
    {
        var missing = new List<Missing>(Prerequisites.MissingFrom(project, graph, places));
        if (unrestored is not null)
        {
            missing.Add(unrestored);
        }

        var buildable = missing.Count == 0;
        var targets = new List<TargetModel>();
        foreach (var target in project.Targets)
        {
            var commandLine = (buildable ? new DesignTimeBuild(places, graph).Run(target, project.Inputs, missing) : null)
                ?? new ApproximateCommandLine(places, graph).For(target);
            var others = Search(target, OtherPatterns(target));
            // The build lists only those above an existing source, but a proposed file may be the first in its folder.
            var configs = others.Found.Where(path => Path.GetFileName(path) == ".editorconfig").ToList();
            configs.ForEach(project.Inputs.Read);
            string[] arguments = [.. commandLine.Arguments, .. configs.Select(path => $"/analyzerconfig:\"{path}\"")];
            targets.Add(new TargetModel(EvaluatedProject.FrameworkOf(target), arguments, commandLine.Links, Search(target, SourcePatterns(target)), others, Packages.Folder(target)));
        }

        return new ProjectModel(project.Path, [.. targets], [.. missing.Distinct()], project.Inputs.Stamps(started));
    }

    private static FilePattern[] SourcePatterns(Project target) => Patterns(target, "Compile");

    private FilePattern[] OtherPatterns(Project target)
    {
        string[] excludes = [.. target.GetPropertyValue("DefaultItemExcludes").Split(';', StringSplitOptions.RemoveEmptyEntries | StringSplitOptions.TrimEntries), "**/.*/**"];
        string[] shaping = ["**/*.razor", "**/*.cshtml", "**/*.resx", "**/*.xaml", "**/.editorconfig", "**/.globalconfig"];
        string[] itemTypes = ["AdditionalFiles", "Protobuf", "Reference", "ProjectReference", "Analyzer"];
        return [.. itemTypes.SelectMany(type => Patterns(target, type)), .. ImportPatterns(target), .. shaping.Select(include => new FilePattern(include, excludes))];
    }

    private IEnumerable<FilePattern> ImportPatterns(Project target) =>
        from file in target.Imports.Select(import => import.ImportedProject).Prepend(target.Xml)
        where !Places.IsUnder(file.FullPath, places.DotnetRoot) && !Places.IsUnder(file.FullPath, places.Cache)
        from import in file.Imports
        from written in target.ExpandString(import.Project.Replace("$(MSBuildThisFileDirectory)", file.DirectoryPath + "/", StringComparison.OrdinalIgnoreCase)).Split(';')
        let pattern = Path.Combine(file.DirectoryPath, written.Trim().Replace('\\', '/'))
        // A property that is not set leaves a pattern at the root of the disk.
        where pattern.Contains('*') && !pattern.StartsWith("/*", StringComparison.Ordinal)
        select new FilePattern(pattern, []);

    private static FilePattern[] Patterns(Project target, string itemType) =>
        [.. target.GetAllGlobs(itemType).SelectMany(glob => glob.IncludeGlobs.Select(include => new FilePattern(include, [.. glob.Excludes, .. glob.Removes])))];

    // A file that appeared during the load is left out, so that it is seen as new afterwards.
    private FileSearch Search(Project target, FilePattern[] patterns) =>
        new(patterns, [.. new FileMatcher(target.DirectoryPath, patterns).Find(new FolderListings()).Where(path => !AppearedDuringLoad(path))]);

    private bool AppearedDuringLoad(string path) => File.GetCreationTimeUtc(path) is var created && created >= started && created <= DateTime.UtcNow;
}
