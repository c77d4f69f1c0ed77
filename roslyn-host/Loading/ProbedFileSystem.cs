using Microsoft.Build.FileSystem;

namespace Fuse.Host.Loading;

/// <summary>
/// MSBuild's file system during evaluation, which learns of imports that are absent today and may exist tomorrow.
/// </summary>
internal sealed class ProbedFileSystem : MSBuildFileSystemBase
{
    private static readonly ThreadLocal<Inputs?> Current = new();

    /// <summary>The manifest of the project that this thread evaluates.</summary>
    public static Inputs? Recorder
    {
        get => Current.Value;
        set => Current.Value = value;
    }

    public override bool FileExists(string path) => File.Exists(Recorder?.Probe(path) ?? path);

    public override bool DirectoryExists(string path) => Directory.Exists(path);

    public override bool FileOrDirectoryExists(string path) => Path.Exists(Recorder?.Probe(path) ?? path);
}
