using System.Text.RegularExpressions;
using Microsoft.Build.Construction;
using Microsoft.Build.Evaluation;
using Microsoft.Build.Exceptions;
using Microsoft.Build.Execution;

namespace Fuse.Host.Loading;

/// <summary>Works out, without running any, which targets MSBuild would run and in what order.</summary>
internal sealed class BuildOrder
{
    private static readonly StringComparer Names = StringComparer.OrdinalIgnoreCase;
    private static readonly Regex KindOfBuild =
        new("DesignTimeBuild|BuildingProject|SkipCompilerExecution|ProvideCommandLineArgs", RegexOptions.IgnoreCase);

    private readonly Project project;
    private readonly Lazy<ProjectInstance> state;
    private readonly ILookup<string, string> before;
    private readonly ILookup<string, string> after;
    private readonly HashSet<string> assignedByTargets;
    private readonly Dictionary<string, bool> conditions = [];

    public BuildOrder(Project project, Places places)
    {
        this.project = project;
        state = new(project.CreateProjectInstance);
        var files = project.Imports.Select(import => import.ImportedProject).Append(project.Xml)
            .Where(file =>
                !Places.IsUnder(file.FullPath, places.DotnetRoot) && !Places.IsUnder(file.FullPath, places.Cache));
        foreach (var target in files.SelectMany(file => file.Targets))
        {
            Custom[target.Name] = target;
        }

        var elements = Custom.Values.SelectMany(target => target.AllChildren);
        assignedByTargets = elements.Select(element =>
            (element as ProjectPropertyElement)?.Name ?? (element as ProjectOutputElement)?.PropertyName)
            .OfType<string>().ToHashSet(Names);
        before = Hooks(target => target.BeforeTargets);
        after = Hooks(target => target.AfterTargets);
    }

    /// <summary>By name, the targets of the repository and of its packages, as opposed to the SDK's.</summary>
    public Dictionary<string, ProjectTargetElement> Custom { get; } = new(Names);

    /// <summary>
    /// The targets that a real build runs for these. A condition that evaluation cannot settle counts as true.
    /// </summary>
    public List<string> Of(params string[] goals) => Of(goals, MayHold);

    /// <summary>Those of them that no condition reserves for one kind of build.</summary>
    public List<string> InAnyBuild(string[] goals) =>
        Of(goals, condition => MayHold(condition) && !KindOfBuild.IsMatch(condition));

    private List<string> Of(string[] goals, Func<string, bool> holds)
    {
        var (order, seen) = (new List<string>(), new HashSet<string>(Names));
        void Visit(string name)
        {
            if (!seen.Add(name) || !project.Targets.TryGetValue(name, out var target))
            {
                return;
            }

            // The hooks of a skipped target still run.
            var runs = holds(target.Condition);
            Listed(runs ? target.DependsOnTargets : "").Concat(before[name]).ToList().ForEach(Visit);
            if (runs)
            {
                order.Add(target.Name);
                target.Tasks.Where(task => task.Name == "CallTarget" && holds(task.Condition))
                    .SelectMany(task => Listed(task.Parameters.TryGetValue("Targets", out var called) ? called : ""))
                    .ToList()
                    .ForEach(Visit);
            }

            after[name].ToList().ForEach(Visit);
        }

        if (Custom.Count > 0)
        {
            state.Value.InitialTargets.Concat(goals).ToList().ForEach(Visit);
        }

        return order;
    }

    /// <summary>Whether a condition may be true when a real build comes to it.</summary>
    public bool MayHold(string condition)
    {
        if (!conditions.TryGetValue(condition, out var holds))
        {
            conditions[condition] = holds = condition.Trim() == "" || IsUnsettled(condition) || Evaluate(condition);
        }

        return holds;
    }

    private bool IsUnsettled(string condition) =>
        Regex.IsMatch(condition, @"[@%]\(|\bExists\s*\(", RegexOptions.IgnoreCase)
            || Regex.Matches(condition, @"\$\((\w+)")
                .Any(property => assignedByTargets.Contains(property.Groups[1].Value));

    private bool Evaluate(string condition)
    {
        var real = Regex.Replace(
            condition,
            @"\$\((DesignTimeBuild|SkipCompilerExecution|ProvideCommandLineArgs)\)",
            "$(FuseUnset)",
            RegexOptions.IgnoreCase);
        try
        {
            return state.Value.EvaluateCondition(
                Regex.Replace(
                    real,
                    @"\$\((BuildingProject|BuildProjectReferences)\)",
                    "true",
                    RegexOptions.IgnoreCase));
        }
        catch (InvalidProjectFileException)
        {
            return true;
        }
    }

    private string[] Listed(string targets) =>
        targets == "" ? [] : EvaluatedProject.Split(project.ExpandString(targets));

    private ILookup<string, string> Hooks(Func<ProjectTargetInstance, string> hooks) => project.Targets.Values
        .SelectMany(target =>
            Listed(Custom.Count > 0 ? hooks(target) : "").Select(hooked => (Hooked: hooked, target.Name)))
        .ToLookup(hook => hook.Hooked, hook => hook.Name, Names);
}
