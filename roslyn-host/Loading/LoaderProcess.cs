using System.Diagnostics;
using Fuse.Host.Protocol;

namespace Fuse.Host.Loading;

/// <summary>Both ends of the process that runs MSBuild: a list of projects goes in, their models come out.</summary>
internal static class LoaderProcess
{
    public static void Load(Places places, string[] projects, Action<ProjectModel> loaded, CancellationToken cancellation)
    {
        var start = new ProcessStartInfo(places.Dotnet, [typeof(LoaderProcess).Assembly.Location, "load", places.Sdk, places.Root, places.Cache])
        {
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
            WorkingDirectory = places.Cache,
        };
        BuildSetup.Prepare(places, start.Environment);
        using var process = Process.Start(start) ?? throw new IOException("the project loader did not start");
        using var ending = cancellation.Register(() => process.Kill(entireProcessTree: true));
        var frames = new FrameStream(process.StandardOutput.BaseStream, process.StandardInput.BaseStream);
        frames.Write(projects);
        while (frames.Read<ProjectModel>() is { } model)
        {
            loaded(model);
        }

        process.WaitForExit();
        cancellation.ThrowIfCancellationRequested();
    }

    public static void Serve(FrameStream frames, Places places)
    {
        var projects = frames.Read<string[]>() ?? [];
        new Thread(() => EndWithParent(frames)) { IsBackground = true }.Start();
        foreach (var model in new Loader(places).Load(projects))
        {
            frames.Write(model);
        }

        Environment.Exit(0);
    }

    // The parent holds our input open for as long as it lives.
    private static void EndWithParent(FrameStream frames)
    {
        frames.Read<string[]>();
        Environment.Exit(1);
    }
}
