using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Fuse.Host.Outlines;

/// <summary>
/// The code whose meaning changed declarations can alter, found from names alone.
/// An ordinary member is reached only by spelling it. What is used unspelled (a constructor, an operator, a
/// <c>GetEnumerator</c>, a base type) is reached through a value of its type; and every value comes from a name whose
/// signature spells that type, or a type that leads to it. So such a change spreads from signature to signature.
/// </summary>
internal sealed class Reach
{
    public static readonly Names BuilderAttributes =
        new(["AsyncMethodBuilder", "AsyncMethodBuilderAttribute", "CollectionBuilder", "CollectionBuilderAttribute"]);

    private readonly List<Outline> visible;
    private readonly Names members = new();

    // Types and constants, which pass a change on to the signatures that spell them.
    private readonly Names spreading = new();
    private readonly Names newOrGone = new();

    // The types whose members changed, and those derived from them.
    private readonly Names inheriting = new();

    public Reach(Shape shape, IEnumerable<Part> changed, IEnumerable<string> appearing)
    {
        visible = [.. shape.VisibleOutlines];
        var builders = visible.Where(outline => outline.SignatureNames.Meets(BuilderAttributes)).ToList();
        foreach (var name in appearing)
        {
            newOrGone.Add(name);
            spreading.Add(name);
        }

        foreach (var part in changed)
        {
            // The compiler itself looks for types such as IsExternalInit, and calls builders by convention.
            IsEverything |= part.Namespace.Split('.')[0] == "System"
                || builders.Any(outline => outline.SignatureNames.Has(part.TypeName))
                || (part.IsUsedUnspelled && part.Receiver is not null);
            inheriting.Add(part.TypeName);
            Mark(part);
            // Extension members are found without their class being spelled.
            foreach (var extension in part.Kind == PartKind.Header ? ExtensionsIn(part) : [])
            {
                IsEverything |= extension.IsUsedUnspelled;
                Mark(extension);
            }
        }

        Repeat(spreading, Spread);
        Repeat(
            inheriting,
            outline => outline.Parts.Where(Inherits).ToList().ForEach(part => inheriting.Add(part.TypeName)));
    }

    public bool IsEverything { get; private set; }

    public IEnumerable<Part> PartsOf(Outline outline) =>
        ImportsReach(outline) ? outline.Parts
        : spreading.Count == 0 && !IsSpelledIn(outline) ? []
        : outline.Parts.Where(part =>
            part.Names.Meets(members)
                || part.Names.Meets(spreading)
                || part.Enclosing().Any(type => spreading.Has(type.TypeName)));

    public bool IsSpelledIn(Outline outline) => outline.Names.Meets(members) || outline.Names.Meets(spreading);

    public bool Inherits(Part part) =>
        part.Node is BaseTypeDeclarationSyntax { BaseList: not null } && part.SignatureNames.Meets(inheriting);

    private IEnumerable<Part> ExtensionsIn(Part type) =>
        !type.Has(SyntaxKind.StaticKeyword) && type.Declared is not [] && !type.Has(SyntaxKind.PartialKeyword)
            ? []
            : visible.SelectMany(outline => outline.Parts)
                .Where(part =>
                    part.Receiver is not null && part.Enclosing().Any(outer => outer.TypePath == type.TypePath));

    private void Repeat(Names growing, Action<Outline> step)
    {
        for (var known = 0; known < growing.Count && !IsEverything;)
        {
            known = growing.Count;
            visible.ForEach(step);
        }
    }

    private void Spread(Outline outline)
    {
        var all = ImportsReach(outline);
        foreach (var part in all || outline.SignatureNames.Meets(spreading)
            ? outline.Parts.Where(part => all || part.SignatureNames.Meets(spreading))
            : [])
        {
            // Such an extension hands the changed type to code that has only a receiver of some other type.
            IsEverything |= part.Receiver is { } receiver
                && part.IsUsedUnspelled
                && !new Names(Names.UsedIn(receiver.DescendantTokens())).Meets(spreading);
            Mark(part);
        }
    }

    private void Mark(Part part)
    {
        Array.ForEach(
            part.Declared,
            name => (part.Kind == PartKind.Header || part.IsConstant ? spreading : members).Add(name));
        if (part.IsUsedUnspelled && part.Receiver is null)
        {
            spreading.Add(part.TypeName);
        }
    }

    private bool ImportsReach(Outline outline)
    {
        var reached = spreading.Count == 0 || !outline.Names.Meets(spreading)
            ? []
            : outline.Imports.Select(import => import.Node)
                .Where(node =>
                    Names.UsedIn(node.DescendantTokens())
                        .Any((node.Alias is null && node.StaticKeyword.RawKind == 0 ? newOrGone : spreading).Has))
                .ToList();
        IsEverything |= reached.Any(node => node.GlobalKeyword.RawKind != 0);
        return reached.Count > 0;
    }
}
