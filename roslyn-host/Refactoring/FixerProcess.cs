using Fuse.Host.Protocol;

namespace Fuse.Host.Refactoring;

/// <param name="Project">With <paramref name="Framework"/>, the target in which the file is fixed.</param>
internal sealed record FixRequest(
    string Project,
    string Framework,
    string Path,
    string DiagnosticId,
    Dictionary<string, string> Solutions);

internal sealed record FixReply(FileText[] Files, string? Refusal);

/// <summary>
/// Code fixes need Roslyn's workspace layer. The SDK has it only in <c>dotnet format</c>, with a compiler of its own
/// that
/// may be of another version; so fixing runs in a process of its own, and its result is verified in this one.
/// </summary>
internal static class FixerProcess
{
    public static void Serve(FrameStream frames, Places places) =>
        Helper.Serve<FixRequest, FixReply>(
            frames,
            request => [new Fixer(places, request).Run().GetAwaiter().GetResult()]);

    public static void Run(Job job)
    {
        var (solution, places) = (job.Disk.Solution, job.Disk.Solution.Places);
        var path = places.Absolute(job.Request.Path);
        var text = solution.Texts.Get(path)?.ToString()
            ?? throw new ArgumentException($"{places.Display(path)} does not exist");
        var target = job.Exact(
            job.Targets.FirstOrDefault(each => each.Reads(path, solution))
                ?? throw new Refusal("no project compiles that file")).Target;
        var request = new FixRequest(
            target.Project.Model.Path,
            target.Model.Framework,
            path,
            job.Request.DiagnosticId.Trim().ToUpperInvariant(),
            solution.SolutionFiles);
        if (Usings.Rules.Contains(request.DiagnosticId))
        {
            job.Files[path] = Usings.WithoutUnneeded(job, path, text) is var tidied && tidied != text
                ? tidied
                : throw new Refusal("the file has no using directive that is safe to remove");
            return;
        }

        FixReply? reply = null;
        Helper.Ask<FixRequest, FixReply>(
            Helper.Command("fix", places),
            request,
            answer => reply = answer,
            job.Disk.Cancellation);
        foreach (var file in reply is { Refusal: null }
            ? reply.Files
            : throw new Refusal(reply?.Refusal ?? "the code fix crashed; fusectl daemon logs shows why"))
        {
            job.Files[file.Path] = file.Text;
        }
    }
}
