using Fuse.Host.Compiling;
using Fuse.Host.Projects;
using Fuse.Host.Writing;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Fuse.Host.Refactoring;

/// <summary>
/// A symbol with all that must change together with it: what it overrides or implements and what does so to it, its
/// other parts, and its twins in other target frameworks and in projects that link its file.
/// </summary>
internal sealed class Family
{
    // Places of declarations, and documentation ids.
    private readonly HashSet<object> keys = [];
    private readonly Job job;

    public Family(Job job, ISymbol subject)
    {
        this.job = job;
        Name = subject is IMethodSymbol { MethodKind: MethodKind.Constructor }
            ? subject.ContainingType.Name
            : subject.Name.Split('.')[^1];
        Add(subject);
        // Each new member may lie in a project further up, from which others can see the family.
        for (var known = -1; known < Members.Count;)
        {
            known = Members.Count;
            Targets = job.Around(
                Members.SelectMany(member => member.Locations)
                    .Select(location => location.SourceTree?.FilePath)
                    .OfType<string>()
                    .Distinct()
                    .ToList());
            Compiled =
            [
                .. Targets.Where(target =>
                    job.Mentions(target, Name) || (ShortName is not null && job.Mentions(target, ShortName)))
                    .Select(job.Exact),
            ];
            foreach (var group in Compiled.Union(Targets.Select(job.Disk.Get))
                .SelectMany(Groups)
                .Where(group => group.Any(Holds)))
            {
                Array.ForEach(group, Add);
            }
        }
    }

    public string Name { get; }

    /// <summary>An attribute's name without its suffix.</summary>
    public string? ShortName =>
        Members[0] is INamedTypeSymbol or IMethodSymbol { MethodKind: MethodKind.Constructor }
            ? Naming.ShortAttribute(Name)
            : null;

    public List<ISymbol> Members { get; } = [];

    /// <summary>Those that can see a member, and those of them that spell its name.</summary>
    public List<Target> Targets { get; private set; } = [];

    public List<Compiled> Compiled { get; private set; } = [];

    public static ISymbol Definition(ISymbol symbol) =>
        ((symbol as IMethodSymbol)?.ReducedFrom ?? symbol).OriginalDefinition;

    public bool Holds(ISymbol? symbol) => symbol is not null && KeysOf(Definition(symbol)).Any(keys.Contains);

    /// <summary>Refuses if a member is in a referenced assembly or in generated code.</summary>
    public void RequireOurs()
    {
        if (Members.Find(member =>
            member.Locations.All(location =>
                location.SourceTree is not { } tree
                    || !Places.IsUnder(tree.FilePath, job.Disk.Solution.Places.Root))) is { } foreign)
        {
            throw new Refusal(
                $"it overrides or implements {foreign.ToDisplayString()}, which is not this workspace's source");
        }
    }

    /// <summary>Each identifier that declares or means a member, with that member.</summary>
    public IEnumerable<(SyntaxToken Token, SemanticModel Model, ISymbol Symbol)> Occurrences(
        Func<ISymbol, ISymbol?>? standsFor = null)
    {
        foreach (var (token, model) in Compiled.SelectMany(compiled =>
            new[] { Name, ShortName }.OfType<string>().SelectMany(name => job.Tokens(compiled, name))))
        {
            var meanings = Meanings(token, model);
            if (meanings.Select(standsFor ?? (symbol => symbol)).FirstOrDefault(Holds) is { } found)
            {
                yield return (token, model, found);
            }
            else if (meanings.Count == 0 && token.Parent is SimpleNameSyntax)
            {
                job.Unfollowed.Add(
                    job.SiteOf(token.Parent, "a name that the compiler cannot bind, or that is dynamic"));
            }
        }
    }

    public static List<ISymbol> Meanings(SyntaxToken token, SemanticModel model)
    {
        var node = token.Parent!;
        var info = model.GetSymbolInfo(node);
        return node is not SimpleNameSyntax name ? [.. new[] { model.GetDeclaredSymbol(node) }.OfType<ISymbol>()]
            : (name is IdentifierNameSyntax plain ? model.GetAliasInfo(plain) : null) is { } alias ? [alias]
            : info.Symbol is { } symbol ? [symbol]
            : [.. info.CandidateSymbols];
    }

    private void Add(ISymbol symbol)
    {
        symbol = Definition(symbol);
        if (KeysOf(symbol).Count(keys.Add) > 0)
        {
            Members.Add(symbol);
        }
    }

    private static IEnumerable<object> KeysOf(ISymbol symbol)
    {
        // A type and its primary constructor stand at one place, and so do a record's parameter and its property.
        var places = symbol.Locations.Where(location => location.IsInSource)
            .Select(location =>
                (object)(location.SourceTree!.FilePath, location.SourceSpan.Start, symbol is IMethodSymbol));
        return symbol is INamedTypeSymbol { IsFileLocal: true }
            || symbol.ContainingType?.IsFileLocal == true
            || symbol.GetDocumentationCommentId() is not { } id
            ? places
            : places.Append((symbol.ContainingAssembly?.Name, id));
    }

    /// <summary>The symbols of this name that belong together, in one target.</summary>
    private IEnumerable<ISymbol[]> Groups(Compiled compiled)
    {
        static IEnumerable<INamedTypeSymbol> Types(INamespaceOrTypeSymbol holder) =>
            (holder is INamespaceSymbol
                ? holder.GetMembers().OfType<INamespaceOrTypeSymbol>()
                : holder.GetTypeMembers())
                .SelectMany(Types)
                .Concat(holder is INamedTypeSymbol type ? [type] : []);
        foreach (var type in Types(compiled.Compilation.Assembly.GlobalNamespace))
        {
            foreach (var own in type.GetMembers(Name)
                .Concat(type.Name == Name ? type.InstanceConstructors.Append<ISymbol>(type) : []))
            {
                ISymbol?[] related =
                [
                    own,
                    (own as IMethodSymbol)?.OverriddenMethod,
                    (own as IMethodSymbol)?.PartialImplementationPart,
                    (own as IPropertySymbol)?.OverriddenProperty,
                    (own as IEventSymbol)?.OverriddenEvent,
                ];
                yield return [.. related.OfType<ISymbol>()];
            }

            foreach (var wanted in type.AllInterfaces.SelectMany(each => each.GetMembers(Name)))
            {
                yield return type.FindImplementationForInterfaceMember(wanted) is { } given ? [wanted, given] : [];
            }

            // A record's parameter stands for the property of that name, its own or inherited.
            foreach (var parameter in type.InstanceConstructors.Where(made =>
                type.IsRecord && made.Locations.Any(type.Locations.Contains))
                .SelectMany(made => made.Parameters)
                .Where(each => each.Name == Name))
            {
                for (var holder = type; holder is not null; holder = holder.BaseType)
                {
                    yield return [parameter, .. holder.GetMembers(Name).OfType<IPropertySymbol>()];
                }
            }
        }
    }
}
