using Fuse.Host.Compiling;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Fuse.Host.Outlines;

/// <summary>How one target's own files differ between two states, part by part.</summary>
internal sealed class Changes
{
    private readonly Compilation compilation;

    public Changes(Shape before, Compiled after)
    {
        compilation = after.Compilation;
        ReachEverything = before.Settings.Meaning != after.Shape.Settings.Meaning;
        var (old, now) = (before.Trees, after.Shape.Trees);
        var namespacesDiffer = false;
        foreach (var path in before == after.Shape || ReachEverything ? [] : old.Keys.Union(now.Keys))
        {
            var (was, @is) = (old.GetValueOrDefault(path), now.GetValueOrDefault(path));
            if (was != @is && (was is null || @is is null || !was.GetText().ContentEquals(@is.GetText())))
            {
                var (from, to) = (was is null ? null : Outline.Of(was), @is is null ? null : Outline.Of(@is));
                Paths.Add(path);
                namespacesDiffer |= !(from?.Namespaces ?? []).SetEquals(to?.Namespaces ?? []);
                Compare(from, to);
            }
        }

        HashSet<string> Types(List<Part> parts) =>
            [.. parts.Where(part => part.Kind == PartKind.Header).Select(part => part.TypePath)];
        var (gone, come) = (Types(Removed), Types(Added));
        NewOrGone.AddRange(
            Removed.Concat(Added)
                .Where(part => gone.Contains(part.TypePath) != come.Contains(part.TypePath))
                .Select(part => part.TypeName)
                .Distinct());
        if (namespacesDiffer)
        {
            var spaces = before.Outlines.SelectMany(outline => outline.Namespaces).ToHashSet();
            spaces.SymmetricExceptWith(after.Shape.Outlines.SelectMany(outline => outline.Namespaces));
            NewOrGone.AddRange(spaces.Select(space => space.Split('.')[^1]));
        }
    }

    public bool ReachEverything { get; private set; }

    public HashSet<string> Paths { get; } = [];

    /// <summary>The parts of changed files that only moved: the new one by the old.</summary>
    public Dictionary<Part, Part> Moved { get; } = [];

    /// <summary>The parts that differ only in their bodies or comments.</summary>
    public List<(Part Old, Part New)> Edited { get; } = [];

    /// <summary>Those of them that differ in more than comments and layout, as they are now.</summary>
    public IEnumerable<Part> EditedInCode =>
        from pair in Edited
        where !pair.Old.Tokens.Select(token => token.Text).SequenceEqual(pair.New.Tokens.Select(token => token.Text))
        select pair.New;

    /// <summary>A part whose signature changes is both removed and added.</summary>
    public List<Part> Removed { get; } = [];

    public List<Part> Added { get; } = [];

    /// <summary>The files whose usings, or other text between the parts, differ.</summary>
    public HashSet<Outline> Reframed { get; } = [];

    /// <summary>The names of the types and namespaces that appear or vanish.</summary>
    public List<string> NewOrGone { get; } = [];

    /// <summary>The changed signatures that another project may depend on.</summary>
    public IEnumerable<Part> Visible => Removed.Concat(Added)
        .Where(part =>
            part.Kind != PartKind.TopLevelStatement && (!part.IsPrivate || part.IsConstant || part.IsUsedUnspelled));

    public bool ReachOtherProjects => ReachEverything || NewOrGone.Count > 0 || Visible.Any();

    private void Compare(Outline? from, Outline? to)
    {
        ReachEverything |= (from?.Globals ?? "") != (to?.Globals ?? "");
        var rebinds = from is null || to is null ? _ => false : SignaturesUnderChangedImports(from, to);
        List<Part> old = [.. from?.Parts ?? []], now = [.. to?.Parts ?? []];
        Match(old, now, part => part.Whole(), rebinds).ForEach(pair => Moved[pair.Old] = pair.New);
        foreach (var (was, @is) in Match(old, now, part => part.Signature(), rebinds))
        {
            Edited.Add((was, @is));
            // A body gives a struct a field by using a primary constructor's parameter.
            if (@is is { IsInStruct: true, Type: { } type }
                && (type.Has(SyntaxKind.PartialKeyword) || type.PrimaryParameters is not null)
                && (type.PrimaryParameters?.Parameters.Any(each =>
                    was.Names.Has(each.Identifier.ValueText) != @is.Names.Has(each.Identifier.ValueText))
                    ?? !was.Names.SetEquals(@is.Names)))
            {
                Removed.Add(type);
                Added.Add(type);
            }
        }

        Removed.AddRange(old);
        Added.AddRange(now);
        // Top-level statements are one method, in which order matters.
        if (to is not null
            && (from?.Frame() != to.Frame()
                || from.Parts.Concat(to.Parts).Any(part => part.Kind == PartKind.TopLevelStatement)))
        {
            Reframed.Add(to);
        }
    }

    /// <summary>Takes the pairs with equal keys out of both lists.</summary>
    private static List<(Part Old, Part New)> Match(
        List<Part> old,
        List<Part> now,
        Func<Part, string> key,
        Func<Part, bool> isExcluded)
    {
        var waiting = old.GroupBy(key).ToDictionary(group => group.Key, group => new Queue<Part>(group));
        var pairs = new List<(Part Old, Part New)>();
        foreach (var part in now.Where(part => !isExcluded(part)))
        {
            if (waiting.TryGetValue(key(part), out var equal) && equal.TryDequeue(out var match))
            {
                pairs.Add((match, part));
            }
        }

        var matched = pairs.SelectMany(pair => new[] { pair.Old, pair.New }).ToHashSet();
        old.RemoveAll(matched.Contains);
        now.RemoveAll(matched.Contains);
        return pairs;
    }

    /// <summary>Tells the signatures that read the same, but may mean other types under the new usings.</summary>
    private Func<Part, bool> SignaturesUnderChangedImports(Outline from, Outline to)
    {
        static string Key(Import import) => $"{import.Scope} {import.Node}";
        var supplied = new Names();
        foreach (var import in from.Imports.ExceptBy(to.Imports.Select(Key), Key)
            .Concat(to.Imports.ExceptBy(from.Imports.Select(Key), Key)))
        {
            // An inner alias may itself be written in terms of the changed using.
            if (import.Node.StaticKeyword.RawKind != 0
                || import.Node.ToString().Contains("::")
                || to.Imports.Any(inner => inner.Scope != import.Scope))
            {
                return _ => true;
            }

            IEnumerable<string> names = import.Node.Alias is { } alias
                ? [alias.Name.Identifier.ValueText]
                : TypesIn(import);
            names.ToList().ForEach(name => supplied.Add(name));
        }

        return part => supplied.Count > 0 && part.SignatureNames.Meets(supplied);
    }

    // The name may be relative to any namespace around the using.
    private IEnumerable<string> TypesIn(Import import)
    {
        var around = import.Namespace.Split('.', StringSplitOptions.RemoveEmptyEntries);
        return Enumerable.Range(0, around.Length + 1)
            .Select(depth => around[..depth].Concat(Names.UsedIn(import.Node.DescendantTokens()))
                .Aggregate(
                    (INamespaceSymbol?)compilation.GlobalNamespace,
                    (space, name) => space?.GetMembers(name).OfType<INamespaceSymbol>().FirstOrDefault()))
            .SelectMany(space => space?.GetTypeMembers() ?? []).Select(type => type.Name);
    }
}
