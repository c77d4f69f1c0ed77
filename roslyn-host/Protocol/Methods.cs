using System.Text.Json;
using Fuse.Host.Checking;
using Fuse.Host.Projects;

namespace Fuse.Host.Protocol;

/// <summary>What the daemon can ask.</summary>
internal sealed class Methods(Places places)
{
    private readonly Solution solution = new(places);

    /// <summary>The revision of the text that the daemon last sent.</summary>
    public long Revision { get; private set; }

    public object Call(string method, JsonElement parameters, CancellationToken cancellation) => method switch
    {
        "sync" => Sync(Parse<SyncParams>(parameters)),
        "load" => Load(Parse<LoadParams>(parameters), cancellation),
        "check" => new Checker(solution, cancellation).Check(Parse<CheckParams>(parameters)),
        _ => throw new InvalidOperationException($"unknown method {method}"),
    };

    private static T Parse<T>(JsonElement parameters) =>
        parameters.Deserialize<T>(FrameStream.Json) ?? throw new InvalidOperationException("the request has no parameters");

    private bool Sync(SyncParams sync)
    {
        solution.Own(sync.Projects.Select(places.Absolute));
        foreach (var file in sync.Files)
        {
            solution.Texts.Set(places.Absolute(file.Path), file.Text);
        }

        Revision = sync.Revision;
        return true;
    }

    private LoadResult Load(LoadParams load, CancellationToken cancellation)
    {
        solution.Confirm(load.Force, cancellation);
        return new LoadResult([.. solution.Owned.Select(project => project.Report(solution))]);
    }
}
