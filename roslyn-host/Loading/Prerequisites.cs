using Fuse.Host.Protocol;
using Microsoft.Build.Construction;
using Microsoft.Build.Evaluation;

namespace Fuse.Host.Loading;

/// <summary>What evaluation alone shows to stand between a project and its real command line.</summary>
internal static class Prerequisites
{
    public static IEnumerable<Missing> MissingFrom(EvaluatedProject project, ProjectGraph graph, Places places)
    {
        var shown = Shell.Quote(places.Display(project.Path));
        if (project.Failure is not null)
        {
            yield return new Missing($"the project file does not load: {project.Failure}", $"dotnet build {shown} shows where");
        }

        foreach (var reference in project.References.Where(path => graph[path].Failure is not null))
        {
            yield return new Missing($"the referenced project {places.Display(reference)} does not load", $"dotnet build {shown} shows why");
        }

        foreach (var target in project.Targets)
        {
            foreach (var sdk in target.GetItems(OfflineSdkResolver.MissingItem))
            {
                project.Inputs.Probe(sdk.GetMetadataValue("Folder"));
                yield return new Missing($"the project SDK {sdk.EvaluatedInclude} is not on this machine", $"dotnet restore {shown}");
            }

            if (target.GetPropertyValue("UsingMicrosoftNETSdk") != "true")
            {
                yield return new Missing("not an SDK-style project", "build it with its own tools, or convert it to <Project Sdk=\"Microsoft.NET.Sdk\">");
            }
            else if (!IsRedirected(target, places))
            {
                yield return new Missing("its build cannot be kept from writing into the working tree", $"dotnet build {shown}");
            }
        }
    }

    /// <summary>The project's own targets that add C# files, but did not run in the design-time build.</summary>
    public static IEnumerable<string> SkippedSourceTargets(Project project, Func<string, bool> ran, Places places) =>
        OwnFiles(project, places).SelectMany(file => file.Targets).Where(target => !ran(target.Name) && IsHooked(target, project) && AddsSources(target)).Select(target => target.Name);

    private static IEnumerable<ProjectRootElement> OwnFiles(Project project, Places places) =>
        project.Imports.Select(import => import.ImportedProject).Where(file => Places.IsUnder(file.FullPath, places.Root) && !Places.IsUnder(file.FullPath, places.Cache)).Append(project.Xml);

    private static bool IsHooked(ProjectTargetElement target, Project project) =>
        target.BeforeTargets != "" || target.AfterTargets != "" || target.Name is "BeforeBuild" or "BeforeCompile"
        || project.GetPropertyValue("BuildDependsOn").Contains(target.Name) || project.GetPropertyValue("CoreBuildDependsOn").Contains(target.Name);

    private static bool AddsSources(ProjectTargetElement target) =>
        target.ItemGroups.SelectMany(group => group.Items).Any(item => item.ItemType == "Compile" && item.Include != "")
        || target.Tasks.Any(task => task.Outputs.Any(output => output.ItemType == "Compile")
            || (task.Name == "WriteLinesToFile" && task.GetParameter("File").EndsWith(".cs", StringComparison.OrdinalIgnoreCase)));

    private static bool IsRedirected(Project target, Places places) =>
        new[] { "IntermediateOutputPath", "OutDir" }.All(name => Places.IsUnder(Path.GetFullPath(target.GetPropertyValue(name), target.DirectoryPath), places.Cache))
        && !OwnFiles(target, places).SelectMany(file => file.Properties).Any(property => property.Name == BuildSetup.TargetsHook);
}
