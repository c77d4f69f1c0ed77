using Fuse.Host.Compiling;
using Fuse.Host.Loading;
using Fuse.Host.Protocol;

namespace Fuse.Host.Projects;

/// <summary>The projects that this host answers for, and those they reference, kept equal to the disk.</summary>
internal sealed class Solution(Places places)
{
    // Each round loads what the last one referenced, or what changed while it ran.
    private const int MostLoadRounds = 8;

    private readonly Dictionary<string, LoadedProject> projects = new(Places.PathComparer);
    private readonly ModelCache cache = new(places);
    private string[] owned = [];

    public Places Places => places;

    public Texts Texts { get; } = new();

    public FolderListings Listings { get; } = new();

    public Assemblies Assemblies { get; } = new(places);

    public IEnumerable<LoadedProject> Owned => owned.Select(projects.GetValueOrDefault).OfType<LoadedProject>();

    public void Own(IEnumerable<string> paths) => owned = [.. paths];

    public Target? Find(ProjectLink link) =>
        projects.GetValueOrDefault(link.Path)?.Targets.FirstOrDefault(target => target.Model.Framework == link.Framework);

    public IEnumerable<string> Inputs()
    {
        var sources = projects.Values.SelectMany(project => project.Targets).SelectMany(target => target.Sources(this));
        var manifests = projects.Values.SelectMany(project => project.Model.Inputs).Select(stamp => stamp.Path);
        return manifests.Concat(sources.Where(path => !Places.IsUnder(path, places.Root))).Distinct(Places.PathComparer);
    }

    /// <summary>Checks every project's manifest against the disk, and reloads those that no longer match.</summary>
    public void Confirm(bool force, CancellationToken cancellation)
    {
        for (var round = 0; round < MostLoadRounds; round++)
        {
            Listings.BeginRequest();
            var stale = Stale(force && round == 0);
            if (stale.Count == 0)
            {
                return;
            }

            LoaderProcess.Load(places, [.. stale], model =>
            {
                stale.Remove(model.Path);
                cache.Write(model);
                projects[model.Path] = new LoadedProject(model, projects.GetValueOrDefault(model.Path));
            }, cancellation);

            // The loader died on the first of these; the others get another round.
            if (stale is [var fatal, ..])
            {
                var missing = new Missing("MSBuild ended while loading it", "fusectl daemon logs shows why; fusectl doctor --refresh tries again");
                projects[fatal] = new LoadedProject(new ProjectModel(fatal, [], [missing], [Stamp.Take(fatal, false, DateTime.MaxValue)]), null);
            }
        }

        throw new InvalidOperationException("the project files kept changing while they were loaded");
    }

    private List<string> Stale(bool force)
    {
        var states = new Dictionary<(string, bool), string>();
        bool Holds(Stamp stamp) =>
            stamp.State == (states.TryGetValue((stamp.Path, stamp.ExistenceOnly), out var state)
                ? state
                : states[(stamp.Path, stamp.ExistenceOnly)] = Stamp.StateOf(stamp.Path, stamp.ExistenceOnly));

        var stale = new List<string>();
        var wanted = new HashSet<string>(owned, Places.PathComparer);
        var pending = new Queue<string>(owned);
        while (pending.TryDequeue(out var path))
        {
            if (!projects.TryGetValue(path, out var project) && cache.Read(path) is { } model)
            {
                projects[path] = project = new LoadedProject(model, null);
            }

            if (force || project is null || !project.Model.Inputs.All(Holds) || !project.Targets.All(target => target.OtherFilesHold(this)))
            {
                stale.Add(path);
            }

            foreach (var link in project?.Model.Targets.SelectMany(target => target.Links).Where(link => wanted.Add(link.Path)) ?? [])
            {
                pending.Enqueue(link.Path);
            }
        }

        foreach (var gone in projects.Keys.Where(path => !wanted.Contains(path)).ToList())
        {
            projects.Remove(gone);
        }

        return stale;
    }
}
