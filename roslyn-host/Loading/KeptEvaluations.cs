namespace Fuse.Host.Loading;

/// <summary>
/// The evaluations of earlier loads. A project that is loaded again needs those of all that it references, which seldom
/// changed.
/// </summary>
internal sealed class KeptEvaluations
{
    // By the project's path in the workspace or in a mirror.
    private readonly Dictionary<string, (Guid Version, EvaluatedProject Project)> kept = new(Places.PathComparer);

    /// <param name="versions">By project, the version of its model, for those whose models hold.</param>
    public List<EvaluatedProject> Holding(Dictionary<string, Guid> versions, Places places) =>
        [
            .. versions.Select(now =>
                kept.TryGetValue(places.Mirrored(now.Key), out var then) && then.Version == now.Value
                    ? then.Project
                    : null).OfType<EvaluatedProject>(),
        ];

    public void Keep(ProjectGraph restored, Dictionary<string, Guid> versions, Places places)
    {
        foreach (var project in restored.Evaluated)
        {
            if (versions.TryGetValue(places.Real(project.Path), out var version))
            {
                kept[project.Path] = (version, project);
            }
        }
    }
}
