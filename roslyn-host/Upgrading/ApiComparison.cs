using System.Text.RegularExpressions;
using Fuse.Host.Protocol;
using Fuse.Host.Writing;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Fuse.Host.Upgrading;

/// <summary>The differences between two sets of assemblies that can break their users.</summary>
internal static class ApiComparison
{
    private static readonly SymbolDisplayFormat Format = Layout.Declaration
        .AddMemberOptions(
            SymbolDisplayMemberOptions.IncludeModifiers
                | SymbolDisplayMemberOptions.IncludeAccessibility
                | SymbolDisplayMemberOptions.IncludeContainingType)
        .AddKindOptions(SymbolDisplayKindOptions.IncludeTypeKeyword)
        .RemoveMiscellaneousOptions(SymbolDisplayMiscellaneousOptions.IncludeNullableReferenceTypeModifier);

    public static IEnumerable<ApiChange> Between(
        IEnumerable<MetadataReference> others,
        MetadataReference[] from,
        MetadataReference[] to)
    {
        var (before, after) = (Exposed(others, from), Exposed(others, to));
        var added = after.Where(pair => !before.ContainsKey(pair.Key)).Select(pair => pair.Value).ToLookup(NameOf);
        bool HolderIsIn(Dictionary<string, ISymbol> all, ISymbol member) =>
            member.ContainingType is null || all.ContainsKey(member.ContainingType.GetDocumentationCommentId() ?? "");
        var gone = before.Where(pair => !after.ContainsKey(pair.Key)).Select(pair => pair.Value).ToLookup(NameOf);
        // Among several overloads, which took the place of which would be a guess.
        ISymbol? Successor(ISymbol old) =>
            gone[NameOf(old)].Count() == 1 && added[NameOf(old)].ToList() is [var only] ? only : null;
        foreach (var (id, old) in before.Where(pair => HolderIsIn(after, pair.Value)))
        {
            var now = after.GetValueOrDefault(id) ?? (old.IsOverride ? null : Successor(old));
            // Without its override, a member is still inherited.
            if (now is null ? !old.IsOverride : !Serves(Describe(now), Describe(old)))
            {
                yield return new ApiChange(
                    NameOf(old),
                    now is null ? "removed" : "changed",
                    Describe(old),
                    now is null ? null : Describe(now));
            }
        }

        foreach (var member in added.SelectMany(group => group)
            .Where(member =>
                member is not ITypeSymbol
                    && HolderIsIn(before, member)
                    && (member.IsAbstract || member is IPropertySymbol { IsRequired: true })))
        {
            yield return new ApiChange(NameOf(member), "required", null, Describe(member));
        }
    }

    /// <summary>The same, but for words that only allow more.</summary>
    private static bool Serves(string now, string old)
    {
        var (has, had) = (now.Split(' '), old.Split(' '));
        return has.Where(word => word is not ("virtual" or "set;" or "get;") || had.Contains(word))
            .SequenceEqual(had.Where(word => word is not ("[Obsolete]" or "sealed") || has.Contains(word)));
    }

    private static string NameOf(ISymbol symbol) =>
        symbol is ITypeSymbol ? symbol.ToDisplayString() : $"{symbol.ContainingType.ToDisplayString()}.{symbol.Name}";

    private static bool IsExposed(ISymbol? symbol) =>
        symbol?.DeclaredAccessibility is Accessibility.Public or Accessibility.Protected
            or Accessibility.ProtectedOrInternal;

    private static string Describe(ISymbol symbol)
    {
        var obsolete = symbol.GetAttributes().Any(attribute => attribute.AttributeClass?.Name == "ObsoleteAttribute")
            ? "[Obsolete] "
            : "";
        var declared = symbol switch
        {
            INamedTypeSymbol { TypeKind: TypeKind.Class } type =>
                $"{(type.IsStatic ? "static " : type.IsSealed ? "sealed " : type.IsAbstract ? "abstract " : "")}"
                    + type.ToDisplayString(Format)
                    + $"{(type.BaseType is { SpecialType: SpecialType.None } parent ? $" : {parent.Name}" : "")}",
            IPropertySymbol property =>
                $"{property.ToDisplayString(Format)} {{ {(IsExposed(property.GetMethod) ? "get; " : "")}"
                    + (!IsExposed(property.SetMethod) ? "" : property.SetMethod!.IsInitOnly ? "init; " : "set; ")
                    + "}",
            _ => symbol.ToDisplayString(Format),
        };
        // Only a field's `readonly` binds its users.
        return obsolete + Regex.Replace(declared, symbol is IFieldSymbol ? "^public " : "^(public )?(readonly )?", "");
    }

    /// <summary>By documentation id.</summary>
    private static Dictionary<string, ISymbol> Exposed(IEnumerable<MetadataReference> others, MetadataReference[] own)
    {
        static IEnumerable<ISymbol> Within(ISymbol symbol) => symbol switch
        {
            INamespaceSymbol space => space.GetMembers().SelectMany(Within),
            _ when !IsExposed(symbol) || symbol is IMethodSymbol { AssociatedSymbol: not null } => [],
            INamedTypeSymbol type => type.GetMembers().SelectMany(Within).Prepend(type),
            _ => [symbol],
        };
        var compilation = CSharpCompilation.Create("comparison", references: others.Concat(own));
        return own.Select(compilation.GetAssemblyOrModuleSymbol)
            .OfType<IAssemblySymbol>()
            .SelectMany(assembly =>
                Within(assembly.GlobalNamespace).Concat(assembly.GetForwardedTypes().SelectMany(Within)))
            .DistinctBy(symbol => symbol.GetDocumentationCommentId())
            .ToDictionary(symbol => symbol.GetDocumentationCommentId() ?? "");
    }
}
