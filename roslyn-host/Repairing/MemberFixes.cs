using Fuse.Host.Writing;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Fuse.Host.Repairing;

/// <summary>
/// For a type that lacks interface or abstract members: all of them, each throwing until it is written.
/// </summary>
internal static class MemberFixes
{
    public static IEnumerable<Fix> For(SyntaxNode node, SemanticModel model)
    {
        if (node.FirstAncestorOrSelf<TypeDeclarationSyntax>() is not { } declaration
            || model.GetDeclaredSymbol(declaration) is not { } type)
        {
            yield break;
        }

        var missing = Missing(type).ToList();
        var (position, outer) =
            (declaration.BaseList?.Span.End - 1 ?? declaration.SpanStart, Layout.IndentOf(declaration));
        var indent = Layout.MemberIndentOf(declaration);
        var documentation = declaration.SyntaxTree.Options.DocumentationMode == DocumentationMode.Diagnose
            ? $"{indent}/// <inheritdoc/>\n"
            : "";
        var taken = type.GetMembers().Select(Overload).ToHashSet();
        var members = string.Concat(
            missing.Select(member =>
                $"\n{documentation}{indent}{Stub(member, !taken.Add(Overload(member)), model, position)}\n"));
        var close = declaration.CloseBraceToken;
        var line = close.RawKind == 0
            ? default
            : declaration.SyntaxTree.GetText().Lines.GetLineFromPosition(close.SpanStart);
        yield return new Fix(
            $"implement {string.Join(", ", missing.Select(member => member.Name).Distinct())}",
            close.RawKind == 0 ? new TextChange(declaration.SemicolonToken.Span, $"\n{outer}{{{members}{outer}}}")
            : line.Start + outer.Length == close.SpanStart ? new TextChange(new TextSpan(line.Start, 0), members)
            : new TextChange(new TextSpan(close.SpanStart, 0), members + outer));
    }

    private static IEnumerable<ISymbol> Missing(INamedTypeSymbol type)
    {
        static bool IsWanted(ISymbol member) =>
            member is { IsAbstract: true } and not (IMethodSymbol { AssociatedSymbol: not null } or ITypeSymbol);
        var overridden = new HashSet<ISymbol?>(SymbolEqualityComparer.Default);
        for (var each = type; each is not null && !type.IsAbstract; each = each.BaseType)
        {
            foreach (var member in each.GetMembers())
            {
                overridden.Add(
                    (member as IMethodSymbol)?.OverriddenMethod
                        ?? (member as IPropertySymbol)?.OverriddenProperty
                        ?? (ISymbol?)(member as IEventSymbol)?.OverriddenEvent);
                if (IsWanted(member) && !overridden.Contains(member))
                {
                    yield return member;
                }
            }
        }

        foreach (var member in type.AllInterfaces.SelectMany(each => each.GetMembers())
            .Where(member => IsWanted(member) && type.FindImplementationForInterfaceMember(member) is null))
        {
            yield return member;
        }
    }

    private static string Overload(ISymbol member) =>
        $"{member.Name}({string.Join(',', (member as IMethodSymbol)?.Parameters.Select(each => each.Type) ?? [])})";

    /// <param name="isExplicit">
    /// Another member has its name and parameters, as the two <c>GetEnumerator</c>s do.
    /// </param>
    private static string Stub(ISymbol member, bool isExplicit, SemanticModel model, int position)
    {
        var isOverride = member.ContainingType.TypeKind != TypeKind.Interface;
        var format = isOverride || isExplicit
            ? Layout.Declaration.RemoveGenericsOptions(SymbolDisplayGenericsOptions.IncludeTypeConstraints)
            : Layout.Declaration;
        var signature = string.Concat(member.ToMinimalDisplayParts(model, position, format).Select(part =>
            isExplicit && !isOverride && SymbolEqualityComparer.Default.Equals(part.Symbol, member)
                ? $"{member.ContainingType.ToMinimalDisplayString(model, position)}.{part}"
                : part.ToString()));
        var modifiers = isOverride
            ? $"{SyntaxFacts.GetText(member.DeclaredAccessibility)} override "
            : $"{(isExplicit ? "" : "public ")}{(member.IsStatic ? "static " : "")}";
        var exception = model.Compilation.GetTypeByMetadataName("System.NotImplementedException");
        var fail = $"=> throw new {exception?.ToMinimalDisplayString(model, position)}();";
        return $"{modifiers}{signature} " + member switch
        {
            IPropertySymbol { SetMethod: { } setter } property =>
                $"{{ {(property.GetMethod is null ? "" : $"get {fail} ")}"
                    + $"{(setter.IsInitOnly ? "init" : "set")} {fail} }}",
            IEventSymbol => $"{{ add {fail} remove {fail} }}",
            _ => fail,
        };
    }
}
