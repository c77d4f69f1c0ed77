using System.Text.Json;
using Microsoft.Build.Framework;

namespace Fuse.Host.Loading;

/// <summary>
/// Finds project SDKs that come as packages without NuGet's resolver, which would download them.
/// One that is not on the machine is replaced by <c>Microsoft.NET.Sdk</c>.
/// </summary>
public sealed class OfflineSdkResolver : SdkResolver
{
    /// <summary>The item that names an SDK which was replaced; its <c>Folder</c> is where it belongs.</summary>
    internal const string MissingItem = "FuseMissingSdk";

    public override string Name => "Fuse";

    public override int Priority => 9000;

    public override SdkResult? Resolve(SdkReference sdk, SdkResolverContext context, SdkResultFactory factory)
    {
        var bundled = Environment.GetEnvironmentVariable("MSBuildSDKsPath") ?? "";
        if (Directory.Exists(Path.Combine(bundled, sdk.Name))
            || sdk.Name.StartsWith("Microsoft.NET.SDK.Workload", StringComparison.OrdinalIgnoreCase))
        {
            return null;
        }

        var folder = Places.FolderOf(context.ProjectFilePath);
        var version = string.IsNullOrEmpty(sdk.Version) ? PinnedVersion(folder, sdk.Name) : sdk.Version;
        var package =
            Path.Combine(Packages.Folder(folder), sdk.Name.ToLowerInvariant(), version?.ToLowerInvariant() ?? "");
        if (new[] { "Sdk", "sdk" }.Select(name => Path.Combine(package, name))
            .FirstOrDefault(Directory.Exists) is { } found)
        {
            return factory.IndicateSuccess(found, version);
        }

        var item =
            new SdkResultItem($"{sdk.Name} {version}".Trim(), new Dictionary<string, string> { ["Folder"] = package });
        return factory.IndicateSuccess(
            Path.Combine(bundled, "Microsoft.NET.Sdk", "Sdk"),
            version,
            null,
            new Dictionary<string, SdkResultItem> { [MissingItem] = item },
            null);
    }

    private static string? PinnedVersion(string folder, string name)
    {
        if (Inputs.InEveryParent(folder, "global.json").FirstOrDefault(File.Exists) is not { } file)
        {
            return null;
        }

        try
        {
            var options =
                new JsonDocumentOptions { CommentHandling = JsonCommentHandling.Skip, AllowTrailingCommas = true };
            using var json = JsonDocument.Parse(File.ReadAllText(file), options);
            return json.RootElement.TryGetProperty("msbuild-sdks", out var sdks)
                && sdks.TryGetProperty(name, out var version)
                ? version.GetString()
                : null;
        }
        catch (Exception error) when (error is JsonException or InvalidOperationException)
        {
            return null;
        }
    }
}
