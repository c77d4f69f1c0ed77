using System.Collections.Concurrent;
using Microsoft.Build.Evaluation;
using NuGet.Frameworks;

namespace Fuse.Host.Loading;

/// <summary>Evaluates projects on demand, and follows the references between them.</summary>
/// <param name="known">Those that need no new evaluation.</param>
internal sealed class ProjectGraph(Places places, Dictionary<string, string> solutions, List<EvaluatedProject> known)
    : IDisposable
{
    private readonly ConcurrentDictionary<string, EvaluatedProject> evaluated =
        new(known.Select(project => KeyValuePair.Create(project.Path, project)), Places.PathComparer);

    public Builds Builds { get; } = new(places, solutions);

    public IEnumerable<EvaluatedProject> Evaluated => evaluated.Values;

    public EvaluatedProject this[string path] =>
        evaluated.TryGetValue(path, out var project)
            ? project
            : evaluated[path] = EvaluatedProject.Evaluate(path, Builds, new Inputs(places));

    /// <summary>
    /// Evaluates projects and those beneath them several at once, which is quicker than as they are asked for.
    /// </summary>
    public void Prepare(IEnumerable<string> paths)
    {
        var pending = paths.Where(path => !evaluated.ContainsKey(path)).Distinct(Places.PathComparer).ToList();
        if (pending.Count > 0)
        {
            pending.AsParallel().ForAll(path => _ = this[path]);
            Prepare(pending.SelectMany(path => this[path].References));
        }
    }

    /// <summary>A project, then every project that it references, directly or not.</summary>
    public List<EvaluatedProject> Closure(string path)
    {
        var seen = new HashSet<string>(Places.PathComparer) { path };
        List<EvaluatedProject> closure = [this[path]];
        for (var next = 0; next < closure.Count; next++)
        {
            closure.AddRange([.. closure[next].References.Where(seen.Add).Select(reference => this[reference])]);
        }

        return closure;
    }

    /// <summary>The target of a referenced project that NuGet would pick.</summary>
    public Project? Nearest(string path, Project consumer)
    {
        var targets = this[path].Targets;
        return NuGetFrameworkUtility.GetNearest(targets, FrameworkOf(consumer), FrameworkOf) ?? targets.LastOrDefault();
    }

    public void Dispose() => Builds.Dispose();

    private static NuGetFramework FrameworkOf(Project target) =>
        NuGetFramework.Parse(EvaluatedProject.FrameworkOf(target));
}
