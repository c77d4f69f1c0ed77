using Microsoft.Build.Evaluation;
using NuGet.Configuration;

namespace Fuse.Host.Loading;

/// <summary>The packages that are already on this machine.</summary>
internal static class Packages
{
    private static readonly Dictionary<string, string> Folders = [];

    /// <summary>The global packages folder, as NuGet's configuration has it for a project's folder.</summary>
    public static string Folder(string projectFolder)
    {
        lock (Folders)
        {
            if (!Folders.TryGetValue(projectFolder, out var folder))
            {
                try
                {
                    folder = SettingsUtility.GetGlobalPackagesFolder(Settings.LoadDefaultSettings(projectFolder));
                }
                catch (NuGetConfigurationException)
                {
                    folder = SettingsUtility.GetGlobalPackagesFolder(NullSettings.Instance);
                }

                Folders[projectFolder] = folder;
            }

            return folder;
        }
    }

    public static string Folder(Project project) => project.GetPropertyValue("RestorePackagesPath") is { Length: > 0 } own
        ? Path.GetFullPath(own.Replace('\\', '/'), project.DirectoryPath)
        : Folder(project.DirectoryPath);

    /// <summary>The packages that a project asks for by name.</summary>
    public static IEnumerable<string> Referenced(Project project) =>
        project.GetItems("PackageReference").Select(item => item.EvaluatedInclude);
}
