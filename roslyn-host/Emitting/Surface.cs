using Fuse.Host.Outlines;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Fuse.Host.Emitting;

/// <summary>
/// An assembly's declarations: those of some first state, but for plain members that have come or gone since. Code that
/// spells none of those, and inherits none, compiles to the same against every state in between.
/// </summary>
/// <param name="Origin">Stands for the first state.</param>
/// <param name="Holders">The types of those members.</param>
internal sealed record Surface(object Origin, Names Members, ImmutableHashSet<string> Holders)
{
    private static readonly SyntaxKind[] Dispatching =
        [SyntaxKind.AbstractKeyword, SyntaxKind.VirtualKeyword, SyntaxKind.OverrideKeyword, SyntaxKind.PartialKeyword];

    public static Surface First() => new(new object(), new Names(), []);

    public Surface After(Compilation before, Compilation after)
    {
        var (members, holders) = (new Names(), Holders);
        members.UnionWith(Members);
        if (before.SyntaxTrees.Count() != after.SyntaxTrees.Count() || NamesBuilder(after))
        {
            return First();
        }

        foreach (var (was, now) in before.SyntaxTrees.Zip(after.SyntaxTrees).Where(pair => !AreEqual(pair)))
        {
            if (Differing(Outline.Of(was), Outline.Of(now)) is not { } parts || !parts.All(IsPlain))
            {
                return First();
            }

            parts.SelectMany(part => part.Declared).ToList().ForEach(name => members.Add(name));
            holders = holders.Union(parts.Select(part => part.TypeName));
        }

        return new Surface(Origin, members, holders);
    }

    /// <summary>Whether a compilation may tell this state from an earlier one.</summary>
    public bool MattersSince(Surface earlier, Compilation user) =>
        Origin != earlier.Origin
            || NamesBuilder(user)
            || user.SyntaxTrees.Any(tree => Outline.Of(tree).Names.Meets(Members))
            || user.GetSymbolsWithName(_ => true, SymbolFilter.Type).OfType<INamedTypeSymbol>().Any(Inherits);

    public static bool HaveSameTexts(Compilation a, Compilation b) =>
        a.SyntaxTrees.Count() == b.SyntaxTrees.Count() && a.SyntaxTrees.Zip(b.SyntaxTrees).All(AreEqual);

    // The compiler calls a builder's methods without their being spelled.
    private static bool NamesBuilder(Compilation compilation) =>
        compilation.SyntaxTrees.Any(tree => Outline.Of(tree).Names.Meets(Reach.BuilderAttributes));

    private static bool AreEqual((SyntaxTree A, SyntaxTree B) trees) =>
        trees.A == trees.B
            || (trees.A.FilePath == trees.B.FilePath && trees.A.GetText().ContentEquals(trees.B.GetText()));

    // An inherited member may implement an interface that the heir names.
    private bool Inherits(INamedTypeSymbol type) =>
        type.BaseType is { } inherited && (Holders.Contains(inherited.Name) || Inherits(inherited));

    /// <summary>Null if more than members differs.</summary>
    private static List<Part>? Differing(Outline was, Outline now)
    {
        // A body can give a struct a field, and a using can give a signature another meaning.
        if (was.Frame() != now.Frame() || was.Globals != now.Globals || now.Parts.Any(part => part.IsInStruct))
        {
            return null;
        }

        var (old, added) = (was.Parts.ToLookup(part => part.Signature()), now.Parts.ToLookup(part => part.Signature()));
        return
        [
            .. was.Parts.Where(part => !added.Contains(part.Signature())),
            .. now.Parts.Where(part => !old.Contains(part.Signature())),
        ];
    }

    // Another constant may be made from a constant.
    private static bool IsPlain(Part part) =>
        part is { Kind: PartKind.Code or PartKind.State, IsUsedUnspelled: false, IsConstant: false, Declared: not [] }
            && part.Parent?.Node is ClassDeclarationSyntax
            && part.Namespace.Split('.')[0] != "System"
            && !part.Node.ChildNodes().OfType<ExplicitInterfaceSpecifierSyntax>().Any()
            && !Dispatching.Any(part.Has);
}
