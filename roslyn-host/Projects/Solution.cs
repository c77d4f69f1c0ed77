using System.Collections.Concurrent;
using Fuse.Host.Compiling;
using Fuse.Host.Loading;
using Fuse.Host.Protocol;

namespace Fuse.Host.Projects;

/// <summary>What the daemon had sent when it made a request, and what came with that.</summary>
internal sealed record RequestState(ProjectSet Projects, Texts Texts, Mirror? Mirror = null);

/// <summary>
/// The projects that this host answers for, and those they reference, as one request sees them: on disk, or as edits
/// would leave them.
/// </summary>
internal sealed class Solution
{
    private readonly ConcurrentDictionary<Target, string?> unreadable = [];

    public Solution(
        ProjectSystem system,
        RequestState state,
        Wanted wanted,
        LoadedProjects projects,
        FolderListings listings)
    {
        (System, State, Projects, Listings, SolutionFiles) = (system, state, projects, listings, wanted.Solutions);
        Owned = [.. wanted.Owned.Select(Find).OfType<LoadedProject>()];
        All = [.. projects.ByPath.Values.Where(each => !EvaluatedProject.IsBasic(each.Model.Path))];
    }

    public ProjectSystem System { get; }

    public RequestState State { get; }

    public LoadedProjects Projects { get; }

    public FolderListings Listings { get; }

    /// <summary>By project, the solution file that builds it.</summary>
    public Dictionary<string, string> SolutionFiles { get; }

    public LoadedProject[] Owned { get; }

    /// <summary>Without those of Visual Basic.</summary>
    public LoadedProject[] All { get; }

    public Places Places => System.Places;

    public Texts Texts => State.Texts;

    public Assemblies Assemblies => System.Assemblies;

    public LoadedProject? Find(string path) => Projects.ByPath.GetValueOrDefault(path);

    public Target? Find(ProjectLink link) => Projects.Find(link.Path, link.Framework);

    /// <summary>This solution's target of the same project and framework as another's.</summary>
    public Target? Counterpart(Target target) => Projects.Find(target.Project.Model.Path, target.Model.Framework);

    /// <summary>A file that the compiler would need for a project, and that is there but cannot be read.</summary>
    public string? UnreadableFor(LoadedProject project) =>
        project.Targets.SelectMany(target => target.Upstream(this).Prepend(target))
            .Select(target => unreadable.GetOrAdd(target, FirstUnreadable))
            .FirstOrDefault(path => path is not null);

    private string? FirstUnreadable(Target target) =>
        target.Sources(this).Concat(target.Files.Additional).Concat(target.Files.Configurations).FirstOrDefault(path =>
            !target.Model.Generated.ContainsKey(path) && Texts.HashOf(path) is null && File.Exists(path));

    public IEnumerable<string> Inputs()
    {
        var projects = Projects.ByPath.Values;
        var sources = projects.SelectMany(project => project.Targets).SelectMany(target => target.Sources(this));
        return projects.SelectMany(project => project.Manifests).Distinct()
            .SelectMany(manifest => manifest.Stamps)
            .Select(stamp => stamp.Path)
            .Concat(sources.Where(path => !Places.IsUnder(path, Places.Root) && !Places.IsUnder(path, Places.Cache)))
            .Distinct(Places.PathComparer);
    }

    /// <summary>
    /// The solution as edits would leave it. Only the projects whose inputs they change are loaded again.
    /// </summary>
    public Solution With(Overlay edits, ProjectSet? set, CancellationToken cancellation) =>
        System.With(this, edits, set, cancellation);
}
