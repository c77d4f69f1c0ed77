using System.Collections.Concurrent;
using Microsoft.Build.Evaluation;
using NuGet.Configuration;

namespace Fuse.Host.Loading;

/// <summary>The packages that are already on this machine.</summary>
internal static class Packages
{
    private static readonly ConcurrentDictionary<string, ISettings> Known = [];

    /// <summary>Makes the next load read NuGet's configuration again.</summary>
    public static void Forget() => Known.Clear();

    /// <summary>The global packages folder, as NuGet's configuration has it for a project's folder.</summary>
    public static string Folder(string projectFolder) =>
        SettingsUtility.GetGlobalPackagesFolder(SettingsOf(projectFolder));

    /// <summary>The feeds and fallback folders that the project's own restore would use.</summary>
    public static IEnumerable<PackageSource> Sources(Project project)
    {
        var settings = SettingsOf(project.DirectoryPath);
        string[] properties = ["RestoreSources", "RestoreFallbackFolders", "RestoreAdditionalProjectFallbackFolders"];
        var named = properties.SelectMany(name => EvaluatedProject.Split(project.GetPropertyValue(name)));
        return SettingsUtility.GetEnabledSources(settings)
            .Concat(
                named.Concat(SettingsUtility.GetFallbackPackageFolders(settings))
                    .Select(source => new PackageSource(source)));
    }

    public static string Folder(Project project) =>
        project.GetPropertyValue("RestorePackagesPath") is { Length: > 0 } own
            ? Path.GetFullPath(own.Replace('\\', '/'), project.DirectoryPath)
            : Folder(project.DirectoryPath);

    /// <summary>The packages that a project asks for by name.</summary>
    public static IEnumerable<string> Referenced(Project project) =>
        project.GetItems("PackageReference").Select(item => item.EvaluatedInclude);

    private static ISettings SettingsOf(string projectFolder) => Known.GetOrAdd(projectFolder, folder =>
    {
        try
        {
            return NuGet.Configuration.Settings.LoadDefaultSettings(folder);
        }
        catch (NuGetConfigurationException)
        {
            // The restore reports it.
            return NullSettings.Instance;
        }
    });
}
