using System.Text.Json;
using Fuse.Host.Loading;
using Fuse.Host.Protocol;

namespace Fuse.Host.Projects;

/// <summary>Keeps project models between runs of the host. Damage is a miss.</summary>
internal sealed class ModelCache(Places places)
{
    // Named after this build of the host, whose models may mean something else than another's.
    private readonly string folder =
        Path.Combine(places.Cache, "models", typeof(ModelCache).Module.ModuleVersionId.ToString("N"));

    public ProjectModel? Read(string project)
    {
        try
        {
            var model = JsonSerializer.Deserialize<ProjectModel>(File.ReadAllBytes(FileOf(project)), FrameStream.Json);
            return model is { Targets: not null, Missing: not null, Messages: not null, Inputs: not null }
                ? model
                : null;
        }
        catch (Exception error) when (error is IOException or JsonException)
        {
            return null;
        }
    }

    public void Write(ProjectModel model)
    {
        try
        {
            Directory.CreateDirectory(folder);
            File.WriteAllBytes(FileOf(model.Path), JsonSerializer.SerializeToUtf8Bytes(model, FrameStream.Json));
        }
        catch (IOException error)
        {
            Console.Error.WriteLine($"the model of {model.Path} was not saved: {error.Message}");
        }
    }

    private string FileOf(string project) => Path.Combine(folder, Places.Digest(project) + ".json");
}
