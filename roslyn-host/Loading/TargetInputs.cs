using System.Text.RegularExpressions;
using Microsoft.Build.Construction;
using Microsoft.Build.Evaluation;

namespace Fuse.Host.Loading;

/// <summary>
/// The files that a project's own MSBuild code may read on the way to the compiler, without their being items or
/// imports.
/// </summary>
internal static class TargetInputs
{
    private static readonly char[] Separators =
    [
        ';', ',', '"', '\'', '<', '>', '|', '(', ')', '=', '`', '\n', '\r', '\t',
    ];
    private static readonly string[] NoInputs = ["**/*.cs", "**/bin/**", "**/obj/**", "**/node_modules/**", "**/.*/**"];

    /// <summary>Adds the files that are named, and gives the patterns that find the others.</summary>
    /// <param name="ran">The custom targets that the design-time build ran.</param>
    /// <param name="runsProgram">Whether one of them may read anything.</param>
    public static IEnumerable<FilePattern> Find(
        Project project,
        List<ProjectTargetElement> ran,
        bool runsProgram,
        Inputs inputs,
        Places places)
    {
        var evaluated = Prerequisites.OwnFiles(project, places)
            .SelectMany(file => file.AllChildren)
            .Where(element => element is ProjectPropertyElement or ProjectItemElement)
            .Where(element => element.OuterElement.Contains("System.IO.File", StringComparison.OrdinalIgnoreCase));
        var named = ran.Concat(evaluated)
            .SelectMany(element => PathsIn(element, project))
            .Distinct()
            .Where(path => !Places.IsUnder(path, places.Cache) || Places.IsUnder(path, places.Root))
            .ToList();
        named.Where(File.Exists)
            .Where(path => !Places.IsUnder(path, places.DotnetRoot) && Path.GetExtension(path) != ".cs")
            .ToList()
            .ForEach(path => inputs.Add(path, Use.Built));
        named.Where(path =>
            !File.Exists(places.Real(path)) && Regex.IsMatch(path, @"[^*]\.[a-z]+$") && !path.Contains('*'))
            .ToList()
            .ForEach(path => inputs.Probe(path));
        var folders = named.Append(project.DirectoryPath)
            .Where(path => runsProgram && Directory.Exists(path) && Places.IsUnder(path, places.Root));
        var wildcards = named.Where(path => path.Contains('*') && Places.IsUnder(path, places.Root));
        return wildcards.Concat(folders.Select(folder => Path.Combine(folder, "**", "*"))).Distinct()
            .Select(include =>
                new FilePattern(include, [.. NoInputs.Select(exclude => Path.Combine(places.Root, exclude))]));
    }

    private static IEnumerable<string> PathsIn(ProjectElement element, Project project)
    {
        var text = element.OuterElement.Replace("&quot;", "\"")
            .Replace(
                "$(MSBuildThisFileDirectory)",
                element.ContainingProject.DirectoryPath + "/",
                StringComparison.OrdinalIgnoreCase);
        // Only plain properties, since a function could fail or read a file itself.
        var expanded = Regex.Replace(
            text,
            @"\$\((\w+)\)",
            property => project.GetPropertyValue(property.Groups[1].Value)).Replace('\\', '/');
        var phrases = Regex.Replace(expanded, @"</|/>", "<")
            .Split(Separators, StringSplitOptions.RemoveEmptyEntries | StringSplitOptions.TrimEntries);
        return phrases.Concat(phrases.SelectMany(phrase => phrase.Split(' ', StringSplitOptions.RemoveEmptyEntries)))
            .Where(word => !word.Contains('\0') && word.Length < 1_000)
            .Select(word => Path.GetFullPath(word, project.DirectoryPath));
    }
}
