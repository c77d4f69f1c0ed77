using Fuse.Host.Compiling;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Fuse.Host.Outlines;

/// <summary>What must be bound again in one target, since an earlier state of it and of those it builds on.</summary>
internal sealed class Plan
{
    private readonly Shape shape;

    private Plan(Changes changes, Shape shape) => (Changes, this.shape) = (changes, shape);

    public Changes Changes { get; }

    public HashSet<Part> Parts { get; } = [];

    /// <summary>The types that are bound as one piece, since constructors and initializers are analysed together.</summary>
    public HashSet<string> WholeTypes { get; } = [];

    /// <summary>The files that declare a type derived from one whose members changed.</summary>
    public List<Outline> Inheriting { get; } = [];

    /// <summary>Whether all the target's declarations are checked again, which is far cheaper than their bodies.</summary>
    public bool ChecksDeclarations { get; private set; }

    /// <summary>Whether an initializer is among the parts while a constructor that runs it is in another file.</summary>
    public bool SplitsInitializers { get; private set; }

    /// <summary>Null when everything is reached.</summary>
    public static Plan? Since(Shape before, Compiled after)
    {
        var plan = new Plan(new Changes(before, after), after.Shape);
        if (!before.HasSettingsOf(after.Shape) || plan.Changes.ReachEverything || !before.Plugins.SequenceEqual(after.Plugins) || before.Upstream.Length != after.Upstream.Length)
        {
            return null;
        }

        var upstream = before.Upstream.Zip(after.Upstream, (old, now) => new Changes(old, now)).Where(changes => changes.ReachOtherProjects).ToList();
        return upstream.Any(changes => changes.ReachEverything) || (upstream.Count > 0 && PackagesUseProjects(after)) || !plan.Fill(upstream) ? null : plan;
    }

    // Then a value of a changed type can come from a signature that is in no source.
    private static bool PackagesUseProjects(Compiled compiled)
    {
        var projects = compiled.Upstream.Select(each => each.Compilation.AssemblyName).ToHashSet();
        return compiled.Assemblies.Select(compiled.Compilation.GetAssemblyOrModuleSymbol).OfType<IAssemblySymbol>()
            .Any(assembly => assembly.Modules.First().ReferencedAssemblies.Any(used => projects.Contains(used.Name)));
    }

    private bool Fill(List<Changes> upstream)
    {
        var own = Changes.Removed.Concat(Changes.Added).Where(part => part.Kind != PartKind.TopLevelStatement).ToList();
        Parts.UnionWith(Changes.Added.Concat(Changes.Edited.Select(pair => pair.New)).Concat(Changes.Reframed.SelectMany(outline => outline.Parts)));
        ChecksDeclarations = own.Count > 0 || Changes.NewOrGone.Count > 0 || Changes.Reframed.Count > 0 || Changes.Paths.Any(path => !shape.Trees.ContainsKey(path));
        if (own.Count > 0 || upstream.Count > 0 || Changes.NewOrGone.Count > 0)
        {
            var reach = new Reach(shape, own.Concat(upstream.SelectMany(changes => changes.Visible)), upstream.Append(Changes).SelectMany(changes => changes.NewOrGone));
            if (reach.IsEverything)
            {
                return false;
            }

            Parts.UnionWith(shape.Outlines.SelectMany(reach.PartsOf));
            Inheriting.AddRange(shape.Outlines.Where(outline => outline.Parts.Any(reach.Inherits)));
            ChecksDeclarations |= Parts.Count > 0 || Inheriting.Count > 0 || shape.Outlines.Any(reach.IsSpelledIn);
        }

        WholeTypes.UnionWith(own.Where(part => part.Kind != PartKind.Code || part.Has(SyntaxKind.PartialKeyword)).Concat(Parts.Where(IsTiedToItsType))
            .Concat(Changes.Edited.Where(pair => CapturesOtherParameters(pair.Old, pair.New)).Select(pair => pair.New))
            .Concat(own.Where(part => part.Enclosing().Take(1).Any(MayHavePrimaryParameters))).Select(part => part.TypePath));
        Widen();
        return true;
    }

    private static bool IsTiedToItsType(Part part) =>
        part.Kind == PartKind.State || part.PrimaryParameters is not null || part.Has(SyntaxKind.PartialKeyword);

    private static bool MayHavePrimaryParameters(Part type) => type.PrimaryParameters is not null || type.Has(SyntaxKind.PartialKeyword);

    private bool CapturesOtherParameters(Part old, Part now) => now.Type is { } type && MayHavePrimaryParameters(type)
        && PartsOf([now.TypePath]).SelectMany(part => part.PrimaryParameters?.Parameters ?? default)
            .Any(parameter => old.Names.Has(parameter.Identifier.ValueText) || now.Names.Has(parameter.Identifier.ValueText));

    private void Widen()
    {
        foreach (var type in WholeTypes.Count == 0 ? [] : PartsOf(WholeTypes).GroupBy(part => part.TypePath))
        {
            var constructors = type.Where(part => part.Kind == PartKind.Constructor || part.PrimaryParameters is not null).ToList();
            // The compiler analyses an initializer only with a constructor, and reports only in the file that it was asked about.
            bool IsApart(Part part) => part is { Kind: PartKind.State, IsConstant: false } && constructors.Any(constructor =>
                constructor.Node.SyntaxTree != part.Node.SyntaxTree && (constructor.PrimaryParameters is not null || part.Node.DescendantNodes().OfType<EqualsValueClauseSyntax>().Any()));
            SplitsInitializers |= type.Any(part => IsApart(part) && (Parts.Contains(part) || constructors.Any(Changes.Added.Contains) || Changes.Removed.Any(gone => gone.TypePath == type.Key && gone.Kind != PartKind.Code)));
            Parts.UnionWith(type.Where(part => !IsApart(part)));
        }

        // Top-level statements are bound all or none.
        Parts.UnionWith([.. Parts.Where(part => part.Kind == PartKind.TopLevelStatement).DistinctBy(part => part.Node.SyntaxTree)
            .SelectMany(part => Outline.Of(part.Node.SyntaxTree).Parts).Where(part => part.Kind == PartKind.TopLevelStatement)]);
    }

    public IEnumerable<Part> PartsOf(HashSet<string> types) => shape.Outlines.SelectMany(outline => outline.Parts).Where(part => types.Contains(part.TypePath));
}
