using System.Text.RegularExpressions;
using Fuse.Host.Compiling;
using Fuse.Host.Loading;
using Fuse.Host.Outlines;
using Fuse.Host.Projects;
using Fuse.Host.Protocol;

namespace Fuse.Host.Checking;

/// <summary>
/// Tells when an edit that compiles may still fail a step after the compiler: XAML's last pass, or a weaver.
/// </summary>
internal static class LateSteps
{
    // XAML spells an attached property, a routed event and a markup extension without these.
    private static readonly Regex Affixes = new("^(Get|Set|Add|Remove)|(Property|Event|Handler|Extension)$");

    public static Missing? DoubtAbout(
        LoadedProject project,
        SolutionView disk,
        SolutionView edited,
        Func<Target, bool> isEdited)
    {
        var markup = project.Model.Inputs.Where(stamp =>
            stamp.Use == Use.Built && Path.GetExtension(stamp.Path) is ".xaml" or ".axaml")
            .Select(stamp => stamp.Path)
            .ToList();
        var weaver = project.Model.Targets.SelectMany(target => target.Steps.Weavers).FirstOrDefault();
        if (markup.Count == 0 && weaver is null)
        {
            return null;
        }

        var seen = project.Targets.SelectMany(target => target.Upstream(edited.Solution).Prepend(target))
            .Distinct()
            .Where(isEdited);
        var changes = seen.Select(target =>
            disk.Solution.Counterpart(target) is { } old ? new Changes(disk.Get(old).Shape, edited.Get(target)) : null)
            .ToList();
        var reachesAll = changes.Any(each => each?.ReachEverything != false);
        var parts = changes.OfType<Changes>()
            .SelectMany(each => each.Removed.Concat(each.Added))
            .Where(part => part.Kind != PartKind.TopLevelStatement)
            .ToList();
        if (weaver is not null && (reachesAll || parts.Count > 0))
        {
            return Missing.UntilBuilt(
                $"only a real build runs the step {weaver}, which rewrites the changed declarations");
        }

        var names = parts.SelectMany(Spellings)
            .Concat(changes.OfType<Changes>().SelectMany(each => each.NewOrGone))
            .Where(name => name != "")
            .ToHashSet();
        // A base type or a converter serves markup that never spells it.
        reachesAll |= changes.OfType<Changes>()
            .Any(each =>
                each.Removed.Any(part =>
                    part.Kind == PartKind.Header
                        && each.Added.Any(now => now.Kind == PartKind.Header && now.TypePath == part.TypePath)));
        bool Spells(string path) =>
            Regex.Matches(edited.Solution.Texts.Get(path)?.ToString() ?? "", @"\w+")
                .Any(word => names.Contains(word.Value));
        return markup.Find(path => reachesAll || (names.Count > 0 && Spells(path))) is { } file
            ? Missing.UntilBuilt(
                $"{disk.Solution.Places.Display(file)} may use what the edit changes, "
                    + "and only a real build compiles it")
            : null;
    }

    private static IEnumerable<string> Spellings(Part part) =>
        part.Declared.Concat(part.Declared.Select(name => Affixes.Replace(name, "")))
            .Concat(part.IsUsedUnspelled ? [part.TypeName] : []);
}
