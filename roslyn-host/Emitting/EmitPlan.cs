using Fuse.Host.Loading;
using Fuse.Host.Projects;
using Fuse.Host.Protocol;

namespace Fuse.Host.Emitting;

/// <summary>
/// Which of a test assembly's targets the compiler alone makes, and whether the changed files concern only those.
/// </summary>
internal sealed class EmitPlan
{
    // Unless a project copies or embeds files of such a kind, no build reads them.
    private static readonly string[] Notes = [".md", ".log", ".trx", ".binlog", ".swp", ".orig", ".rej", ".bak"];
    private static readonly string[] Snapshots = [".verified.", ".approved.", ".received."];

    private readonly EmitGoal goal;
    private readonly Solution solution;
    private readonly Places mirror;
    private readonly Dictionary<EmitTarget, Target?> models;

    // The targets that stay as the real build made them, and why.
    private readonly Dictionary<EmitTarget, string> kept = [];
    private readonly Dictionary<EmitTarget, Replay> replays;

    public EmitPlan(EmitGoal goal, Solution solution, Places mirror, Func<EmitTarget, Replay> replayOf)
    {
        (this.goal, this.solution, this.mirror) = (goal, solution, mirror);
        models = goal.Targets.ToDictionary(
            target => target,
            target => solution.Find(mirror.Real(target.Project))?.Targets
                .FirstOrDefault(each => each.Model.Framework == target.Framework));
        // What a step takes from the targets beneath it must stay as that step saw it.
        foreach (var target in goal.Targets.AsEnumerable().Reverse())
        {
            if ((kept.GetValueOrDefault(target) ?? WhyKept(target)) is { } reason)
            {
                kept[target] = reason;
                Array.ForEach(target.Upstream, at => kept.TryAdd(goal.Targets[at], reason));
            }
        }

        replays = goal.Targets.Where(target => !kept.ContainsKey(target)).ToDictionary(target => target, replayOf);
    }

    /// <summary>
    /// Changes when a project is loaded again, as it is after any change of what MSBuild read for it.
    /// </summary>
    public string Fingerprint => Places.Digest(string.Join(' ', models.Values.Select(model => model?.Project.Version)));

    /// <summary>Lowest first.</summary>
    public IEnumerable<(EmitTarget, Replay)> Emitted =>
        goal.Targets.Where(replays.ContainsKey).Select(target => (target, replays[target]));

    /// <summary>
    /// The changed files that a build would copy, each with a place that it goes to. A project's output folder may be
    /// its own, and a file is not copied onto itself.
    /// </summary>
    public IEnumerable<(string From, string To)> Copies =>
        from item in goal.Items
        where File.Exists(item.Key)
        from copy in item.Value
        where !Places.PathComparer.Equals(Path.GetFullPath(copy), item.Key)
        select (item.Key, copy);

    /// <summary>
    /// The targets in which the changes may have brought an error that only analyzers or warnings show.
    /// </summary>
    public TargetName[] Affected
    {
        get
        {
            var affected = new HashSet<EmitTarget>();
            affected.UnionWith(goal.Targets.Where(target =>
                replays.ContainsKey(target)
                    && (goal.Changed.Any(path => Compiles(target, path))
                        || target.Upstream.Any(at => affected.Contains(goal.Targets[at])))));
            return [.. affected.Select(target => new TargetName(mirror.Real(target.Project), target.Framework))];
        }
    }

    public string? WhyBuild()
    {
        // The build has only just run.
        if (goal.Fingerprint is null)
        {
            return null;
        }

        var program = models.Values.SelectMany(model => model?.Model.Steps.OwnPrograms ?? []).FirstOrDefault();
        return program is not null ? $"the step {program} runs a program"
            : models.ContainsValue(null) ? kept[models.First(model => model.Value is null).Key]
            : goal.Changed.Select(WhyBuildFor).FirstOrDefault(reason => reason is not null)
                ?? (goal.Fingerprint == Fingerprint ? null : "a project was loaded again");
    }

    /// <summary>Those of the command line, with the files that have come or gone since.</summary>
    public List<string> SourcesOf(EmitTarget target)
    {
        var sources = replays[target].Sources.ToList();
        foreach (var path in goal.Changed.Where(path => Compiles(target, path) && Path.GetExtension(path) == ".cs"))
        {
            if (!File.Exists(path))
            {
                sources.Remove(path);
            }
            else if (!sources.Contains(path))
            {
                // MSBuild sorts what a pattern finds, and the order is that of the types in the assembly.
                var before = sources.FindLastIndex(known =>
                    models[target]!.Matches(mirror.Real(known))
                        && StringComparer.OrdinalIgnoreCase.Compare(known, path) < 0);
                sources.Insert(before + 1, path);
            }
        }

        return sources;
    }

    private string? WhyKept(EmitTarget target)
    {
        var name = Path.GetFileName(target.Project);
        if (models[target] is not { } model
            || model.Project.MissingIn(solution).Length > 0
            || solution.UnreadableFor(model.Project) is not null)
        {
            return $"the resident compiler does not have {name} exactly";
        }

        var isPlugin = models.Values.SelectMany(each => each?.Model.Links ?? [])
            .Any(link => link.IsAnalyzer && solution.Find(link) == model);
        return model.Model.Steps.BeyondCompiler is [var step, ..] ? $"the build of {name} has the step {step}"
            : isPlugin ? $"{name} runs in the compiler"
            : target.IsRewritten || !File.Exists(target.Arguments) ? $"the build of {name} does more than compile it"
            : null;
    }

    private string? WhyBuildFor(string path)
    {
        var (real, name, extension) = (mirror.Real(path), Path.GetFileName(path), Path.GetExtension(path));
        var changed = $"{solution.Places.Display(real)} changed";
        var readers = goal.Targets.Where(target => Compiles(target, path)).ToList();
        if (readers.Select(kept.GetValueOrDefault).OfType<string>().FirstOrDefault() is { } reason)
        {
            return $"{changed}, and {reason}";
        }

        if (readers.Count == 0 && (goal.Targets.All(target => models[target]!.IsBlindTo(real)) || IsOnlyCopied(path)))
        {
            return null;
        }

        bool IsReadOtherwise(EmitTarget target) =>
            target.OtherInputs.Any(input => input == extension || input == name)
                || models[target]!.GeneratedText(real) is not null
                || models[target]!.Model.Steps.FileNames.Contains(name)
                || (models[target]!.Project.Holds(real) && kept.ContainsKey(target));
        var isHarmless = extension == ".cs"
            // A resource takes its name from the first class of the file beside it.
            ? !File.Exists(Path.ChangeExtension(path, ".resx"))
            : readers.Count > 0
                ? File.Exists(path) && readers.All(target => replays[target].AdditionalFiles.Contains(path))
                : !MayBeCompiled(real) && (Notes.Contains(extension) || Snapshots.Any(name.Contains));
        return isHarmless && !goal.Targets.Any(IsReadOtherwise) ? null : changed;
    }

    private bool IsOnlyCopied(string path) =>
        goal.Items.ContainsKey(path)
        && File.Exists(path)
        && models.Values.All(model => model!.AtMostCopies(mirror.Real(path)))
        && !kept.Keys.Any(target => models[target]!.Project.Holds(mirror.Real(path)));

    private bool MayBeCompiled(string real) => models.Values.Any(model => model!.WouldGainOrLose(real, exists: true));

    private bool Compiles(EmitTarget target, string path) =>
        (replays.GetValueOrDefault(target) is { } replay
            && (replay.Sources.Contains(path) || replay.AdditionalFiles.Contains(path)))
        || (models[target] is { } model
            && (model.Matches(mirror.Real(path)) || model.Reads(mirror.Real(path), solution)));
}
