using System.Runtime.Loader;

namespace Fuse.Host;

/// <summary>Finds Roslyn, MSBuild and NuGet in the SDK, so that verdicts come from the build's own compiler.</summary>
internal static class SdkAssemblies
{
    public static void Install(Places places, bool withWorkspaces)
    {
        var compiler = withWorkspaces
            ? Path.Combine(places.Sdk, "DotnetTools", "dotnet-format")
            : Path.Combine(places.Sdk, "Roslyn", "bincore");
        var msbuild = new AssemblyDependencyResolver(Path.Combine(places.Sdk, "MSBuild.dll"));
        AssemblyLoadContext.Default.Resolving += (context, name) =>
        {
            string?[] candidates =
            [
                Path.Combine(compiler, name.Name + ".dll"),
                msbuild.ResolveAssemblyToPath(name),
                Path.Combine(places.Sdk, name.Name + ".dll"),
            ];
            return candidates.FirstOrDefault(File.Exists) is { } path ? context.LoadFromAssemblyPath(path) : null;
        };
    }
}
