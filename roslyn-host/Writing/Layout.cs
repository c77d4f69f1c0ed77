using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Fuse.Host.Writing;

/// <summary>How new code is laid out.</summary>
internal static class Layout
{
    public static readonly SymbolDisplayFormat Declaration = new(
        genericsOptions: SymbolDisplayGenericsOptions.IncludeTypeParameters
            | SymbolDisplayGenericsOptions.IncludeTypeConstraints,
        memberOptions: SymbolDisplayMemberOptions.IncludeType
            | SymbolDisplayMemberOptions.IncludeParameters
            | SymbolDisplayMemberOptions.IncludeRef,
        kindOptions: SymbolDisplayKindOptions.IncludeMemberKeyword,
        parameterOptions: SymbolDisplayParameterOptions.IncludeType
            | SymbolDisplayParameterOptions.IncludeName
            | SymbolDisplayParameterOptions.IncludeParamsRefOut
            | SymbolDisplayParameterOptions.IncludeDefaultValue,
        miscellaneousOptions: SymbolDisplayMiscellaneousOptions.UseSpecialTypes
            | SymbolDisplayMiscellaneousOptions.EscapeKeywordIdentifiers
            | SymbolDisplayMiscellaneousOptions.IncludeNullableReferenceTypeModifier
            | SymbolDisplayMiscellaneousOptions.AllowDefaultLiteral);

    /// <summary>The white space at the start of the line on which a node begins.</summary>
    public static string IndentOf(SyntaxNode node) =>
        string.Concat(
            node.SyntaxTree.GetText().Lines
                .GetLineFromPosition(node.SpanStart)
                .ToString()
                .TakeWhile(char.IsWhiteSpace));

    public static string MemberIndentOf(TypeDeclarationSyntax type) =>
        type.Members.FirstOrDefault() is { } first && IndentOf(first).Length > IndentOf(type).Length
            ? IndentOf(first)
            : IndentOf(type) + "    ";
}
