using Fuse.Host.Loading;
using Fuse.Host.Protocol;

namespace Fuse.Host.Checking;

/// <summary>
/// Like a build, a check begins with the edited projects, and does not load many more if those already fail.
/// </summary>
internal static class StagedCheck
{
    // A second load has a cost of its own.
    private const int FewestTargetsPutOff = 3;

    public static CheckResult Run(Solution onDisk, CheckParams check, CancellationToken cancellation)
    {
        var edits = new Overlay(onDisk.Places, check.Edits);
        var outdated = onDisk.Owned.Where(project => project.IsOutdatedBy(edits)).ToList();
        var holders = onDisk.Owned.Where(project => edits.Paths.Any(project.Holds)).ToList();
        var lowest = outdated.Where(project => !project.WithUpstream(onDisk).Skip(1).Any(outdated.Contains));
        var first = (holders.Count > 0 ? holders : lowest)
            .SelectMany(project => project.WithUpstream(onDisk))
            .Intersect(onDisk.Owned)
            .ToList();
        if (outdated.Except(first).Sum(project => project.Targets.Length) >= FewestTargetsPutOff)
        {
            var paths = first.Select(project => project.Model.Path)
                .Where(path => check.Projects?.Paths.Contains(onDisk.Places.Display(path)) ?? true);
            var projects = new ProjectSet([.. paths], check.Projects?.Solutions ?? onDisk.SolutionFiles);
            var result = new Checker(onDisk, check with { Projects = projects }, cancellation).Check();
            if (result.Projects.Any(verdict => verdict.HasNewError()))
            {
                return result with { Unread = [] };
            }
        }

        return new Checker(onDisk, check, cancellation).Check();
    }
}
