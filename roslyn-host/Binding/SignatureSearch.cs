using Fuse.Host.Projects;
using Fuse.Host.Protocol;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Fuse.Host.Binding;

/// <summary>Finds public signatures in the assemblies that the projects reference.</summary>
internal static class SignatureSearch
{
    private const int MostResults = 2000;

    private static readonly SymbolDisplayFormat Format = SymbolDisplayFormat.MinimallyQualifiedFormat
        .AddParameterOptions(SymbolDisplayParameterOptions.IncludeExtensionThis)
        .AddMemberOptions(SymbolDisplayMemberOptions.IncludeModifiers)
        .AddKindOptions(SymbolDisplayKindOptions.IncludeTypeKeyword);

    /// <summary>A type with its members, a type's members of one name, or the extension methods of one name.</summary>
    public static ForeignSignature[] Find(Solution solution, string query, CancellationToken cancellation)
    {
        var references = solution.Owned.SelectMany(project => project.Targets)
            .SelectMany(target => target.Arguments.MetadataReferences)
            .Select(reference => reference.Reference).Where(File.Exists).DistinctBy(Path.GetFileName)
            .Select(path => solution.Assemblies.Reference(path, MetadataReferenceProperties.Assembly));
        var types = PublicTypes(
            CSharpCompilation.Create("signatures", references: references).GlobalNamespace,
            cancellation).ToList();
        var parts = query.Split('(')[0].Split('.').Select(part => part.Split('<', '`')[0].Trim()).ToArray();

        IEnumerable<INamedTypeSymbol> Named(string[] path) => path.Length == 0 ? [] : types.Where(type =>
            type.Name.Equals(path[^1], StringComparison.OrdinalIgnoreCase)
            && $".{type.ContainingSymbol.ToDisplayString()}"
                .EndsWith(string.Concat(path[..^1].Select(part => "." + part)), StringComparison.OrdinalIgnoreCase));
        var found = Named(parts).SelectMany(type => type.GetMembers().Prepend(type)).ToList();
        if (found.Count == 0)
        {
            var holders = Named(parts[..^1]).SelectMany(type => type.AllInterfaces.Prepend(type)).ToList();
            bool Extends(IMethodSymbol method) =>
                parts.Length == 1 || holders.Any(holder => holder.Name == method.Parameters[0].Type.Name);
            found.AddRange(holders.SelectMany(type => type.GetMembers(parts[^1])));
            found.AddRange(
                types.Where(type => type.MightContainExtensionMethods)
                    .SelectMany(type => type.GetMembers(parts[^1]))
                    .OfType<IMethodSymbol>()
                    .Where(method => method.IsExtensionMethod && Extends(method)));
        }

        return
        [
            .. found.Where(symbol =>
                symbol.DeclaredAccessibility is Accessibility.Public or Accessibility.Protected
                    && symbol is not IMethodSymbol { AssociatedSymbol: not null })
                .Take(MostResults)
                .Select(symbol =>
                    new ForeignSignature(
                        $"{symbol.ContainingSymbol.ToDisplayString()}.{symbol.Name}",
                        symbol is ITypeSymbol,
                        symbol.ContainingAssembly.Name + ".dll",
                        Display(symbol))),
        ];
    }

    private static string Display(ISymbol symbol) => symbol is ITypeSymbol
        ? $"{symbol.ToDisplayString(Format)} in {symbol.ContainingNamespace.ToDisplayString()}"
        : symbol.ToDisplayString(Format.RemoveMemberOptions(SymbolDisplayMemberOptions.IncludeContainingType));

    private static IEnumerable<INamedTypeSymbol> PublicTypes(INamespaceSymbol space, CancellationToken cancellation)
    {
        cancellation.ThrowIfCancellationRequested();
        return space.GetTypeMembers().Where(type => type.DeclaredAccessibility == Accessibility.Public)
            .Concat(space.GetNamespaceMembers().SelectMany(inner => PublicTypes(inner, cancellation)));
    }
}
