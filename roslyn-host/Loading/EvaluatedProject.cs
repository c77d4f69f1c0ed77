using Microsoft.Build.Evaluation;
using Microsoft.Build.Exceptions;

namespace Fuse.Host.Loading;

/// <summary>A project evaluated once for each of its target frameworks.</summary>
/// <param name="Failure">Why there are no targets.</param>
internal sealed record EvaluatedProject(string Path, Project[] Targets, Inputs Inputs, string? Failure)
{
    public static EvaluatedProject Evaluate(string path, Builds builds, Inputs inputs)
    {
        inputs.Read(path);
        try
        {
            var outer = builds.Evaluate(path, null, inputs);
            var frameworks = outer.GetPropertyValue("TargetFrameworks").Split(';', StringSplitOptions.RemoveEmptyEntries | StringSplitOptions.TrimEntries);
            return outer.GetPropertyValue("TargetFramework") != "" || frameworks.Length == 0
                ? new(path, [outer], inputs, null)
                : new(path, [.. frameworks.Distinct().Select(framework => builds.Evaluate(path, framework, inputs))], inputs, null);
        }
        catch (Exception error) when (error is InvalidProjectFileException or IOException or UnauthorizedAccessException)
        {
            // The fault may lie in an import, which no finished evaluation lists.
            foreach (var name in new[] { "Directory.Build.props", "Directory.Build.targets", "Directory.Packages.props", "global.json", ResponseFile.Name })
            {
                Inputs.InEveryParent(Places.FolderOf(path), name).ToList().ForEach(inputs.Read);
            }

            if (error is InvalidProjectFileException { ProjectFile.Length: > 0 } invalid)
            {
                inputs.Read(invalid.ProjectFile);
            }

            return new(path, [], inputs, (error is InvalidProjectFileException known ? known.BaseMessage : error.Message).Split('\n')[0].Trim());
        }
    }

    public IEnumerable<string> References => Targets.SelectMany(target => target.GetItems("ProjectReference")).Select(PathOf).Distinct();

    public static string PathOf(ProjectItem item) => System.IO.Path.GetFullPath(item.EvaluatedInclude.Replace('\\', '/'), item.Project.DirectoryPath);

    public static string FrameworkOf(Project target) => target.GetPropertyValue("TargetFramework") is { Length: > 0 } name
        ? name
        : "net" + target.GetPropertyValue("TargetFrameworkVersion").Replace("v", "").Replace(".", "");

    public static bool IsCSharp(string path) => path.EndsWith(".csproj", StringComparison.OrdinalIgnoreCase);
}
