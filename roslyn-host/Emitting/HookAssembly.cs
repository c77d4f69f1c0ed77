using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Text;

namespace Fuse.Host.Emitting;

/// <summary>
/// Compiles the folder <c>TestHook</c>, which is embedded as text, for any runtime that tests may use.
/// </summary>
internal static class HookAssembly
{
    public static string PathIn(Places places)
    {
        var host = typeof(HookAssembly).Assembly;
        var path = Path.Combine(Places.FolderOf(host.Location), "Fuse.TestHook.dll");
        if (File.Exists(path))
        {
            return path;
        }

        var compilation = CSharpCompilation.Create(
            Path.GetFileNameWithoutExtension(path),
            host.GetManifestResourceNames()
                .Where(name => name.EndsWith(".cs", StringComparison.Ordinal))
                .Select(name => CSharpSyntaxTree.ParseText(SourceText.From(host.GetManifestResourceStream(name)!))),
            [MetadataReference.CreateFromFile(Path.Combine(places.Sdk, "ref", "netstandard.dll"))],
            new CSharpCompilationOptions(
                OutputKind.DynamicallyLinkedLibrary,
                optimizationLevel: OptimizationLevel.Release));
        using var image = new MemoryStream();
        if (compilation.Emit(image) is { Success: false } failed)
        {
            throw new InvalidOperationException(
                $"the test hook does not compile: {failed.Diagnostics.MaxBy(each => each.Severity)}");
        }

        OutputFiles.Replace(path, image.ToArray());
        return path;
    }
}
