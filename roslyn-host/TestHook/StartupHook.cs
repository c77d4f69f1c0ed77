using System;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using Fuse.TestHook;

/// <summary>
/// Holds a test process before its <c>Main</c>, until the daemon has tests for it. The runtime finds this class by its
/// name. The files of this folder are also compiled alone, for .NET Standard 2.0.
/// </summary>
internal static class StartupHook
{
    private const string PortVariable = "FUSE_HOOK_PORT";
    private const string HooksVariable = "DOTNET_STARTUP_HOOKS";

    public static void Initialize()
    {
        var port = int.Parse(Environment.GetEnvironmentVariable(PortVariable)!);
        Hide();
        using var daemon = new TcpClient();
        daemon.Connect(IPAddress.Loopback, port);
        var lines = new StreamReader(daemon.GetStream());
        string Next()
        {
            if (lines.ReadLine() is { } line)
            {
                return line;
            }

            Environment.Exit(1);
            return "";
        }

        var profile = Next();
        var ownAssemblies = Next().Split('/');
        if (File.Exists(profile))
        {
            JitProfile.Play(profile);
        }

        // The hits come first, since both are written as the process ends.
        Recorder.Start(hitsFile: Next());
        if (!File.Exists(profile))
        {
            JitProfile.Record(profile, ownAssemblies);
        }
    }

    // The tests, and the programs that they start, see the caller's environment.
    private static void Hide()
    {
        var others = Environment.GetEnvironmentVariable(HooksVariable)!.Split(Path.PathSeparator).Skip(1).ToList();
        Environment.SetEnvironmentVariable(
            HooksVariable,
            others.Count == 0 ? null : string.Join(Path.PathSeparator.ToString(), others));
        Environment.SetEnvironmentVariable(PortVariable, null);
    }
}
