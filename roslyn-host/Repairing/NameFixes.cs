using Fuse.Host.Writing;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Fuse.Host.Repairing;

/// <summary>For a name that means nothing: the <c>using</c> that supplies it, then the nearest real names.</summary>
internal static class NameFixes
{
    public static IEnumerable<Fix> For(SyntaxNode node, SemanticModel model)
    {
        var name = node switch
        {
            MemberAccessExpressionSyntax access => access.Name,
            MemberBindingExpressionSyntax binding => binding.Name,
            QualifiedNameSyntax qualified => qualified.Right,
            _ => node as SimpleNameSyntax,
        };
        if (name is null)
        {
            return [];
        }

        var (written, container) = (name.Identifier.ValueText, ContainerOf(name, model));
        var symbols = SyntaxFacts.IsInNamespaceOrTypeContext(name)
            && name.Parent is not (MemberAccessExpressionSyntax or NameEqualsSyntax)
            && !name.Parent.IsKind(SyntaxKind.IsExpression)
            ? model.LookupNamespacesAndTypes(name.SpanStart, container)
            : model.LookupSymbols(name.SpanStart, container, includeReducedExtensionMethods: true);
        var isAttribute = (name.Parent as QualifiedNameSyntax ?? (SyntaxNode)name).Parent is AttributeSyntax;
        var near = from symbol in symbols
                   where symbol.CanBeReferencedByName
                   let spelling = (isAttribute ? Naming.ShortAttribute(symbol.Name) : null) ?? symbol.Name
                   let distance = Spelling.Distance(written, spelling)
                   where distance < double.MaxValue && spelling != written
                   orderby distance
                       + (FitsItsPlace(symbol, name, model)
                           ? 0
                           : 2), symbol is ILocalSymbol or IParameterSymbol descending, spelling
                   select SyntaxFacts.GetKeywordKind(spelling) == SyntaxKind.None ? spelling : "@" + spelling;
        var usings = (container is INamespaceSymbol)
            ? []
            : UsingFixes.For(name, container as ITypeSymbol, isAttribute, model);
        return usings.Concat(
            near.Distinct()
                .Select(spelling => new Fix($"use {spelling}", new TextChange(name.Identifier.Span, spelling))));
    }

    /// <summary>Whether a method is called, with arguments that it takes; and whether anything else is not.</summary>
    private static bool FitsItsPlace(ISymbol symbol, SimpleNameSyntax name, SemanticModel model)
    {
        var call = Naming.WithReceiver(name).Parent as InvocationExpressionSyntax;
        if (symbol is not IMethodSymbol method || call is null)
        {
            return call is null && symbol is not IMethodSymbol;
        }

        bool Takes(ArgumentSyntax argument, int position)
        {
            var parameter = argument.NameColon is { } named
                ? method.Parameters.FirstOrDefault(each => each.Name == named.Name.Identifier.ValueText)
                : method.Parameters.ElementAtOrDefault(position)
                    ?? method.Parameters.LastOrDefault(each => each.IsParams);
            return parameter is not null
                && (parameter.IsParams || method.IsGenericMethod && parameter.Type.SpecialType == SpecialType.None
                    || parameter.RefKind != RefKind.None
                    || model.ClassifyConversion(argument.Expression, parameter.Type).IsImplicit);
        }

        var arguments = call.ArgumentList.Arguments;
        return arguments.Count >= method.Parameters.Count(each => !each.IsOptional && !each.IsParams)
            && arguments.Select(Takes).All(fits => fits);
    }

    /// <summary>The type or namespace in which the name is looked up; null for a name that stands alone.</summary>
    private static INamespaceOrTypeSymbol? ContainerOf(SimpleNameSyntax name, SemanticModel model)
    {
        INamespaceOrTypeSymbol? Meaning(ExpressionSyntax? left) =>
            left is null
                ? null
                : model.GetTypeInfo(left).Type ?? model.GetSymbolInfo(left).Symbol as INamespaceOrTypeSymbol;
        return name.Parent switch
        {
            MemberAccessExpressionSyntax access when access.Name == name => Meaning(access.Expression),
            QualifiedNameSyntax qualified when qualified.Right == name => Meaning(qualified.Left),
            MemberBindingExpressionSyntax =>
                Meaning(
                    name.Ancestors()
                        .OfType<ConditionalAccessExpressionSyntax>()
                        .First(outer => outer.WhenNotNull.Contains(name)).Expression) switch
                {
                    INamedTypeSymbol { OriginalDefinition.SpecialType: SpecialType.System_Nullable_T } nullable =>
                        nullable.TypeArguments[0],
                    var other => other,
                },
            AssignmentExpressionSyntax { Parent: InitializerExpressionSyntax { Parent: ExpressionSyntax made } } write
                when write.Left == name => Meaning(made),
            NameEqualsSyntax { Parent.Parent.Parent: AttributeSyntax attribute } => model.GetTypeInfo(attribute).Type,
            NameColonSyntax { Parent.Parent.Parent: RecursivePatternSyntax pattern } =>
                model.GetTypeInfo(pattern).ConvertedType,
            _ => null,
        };
    }
}
