using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Fuse.Host.Outlines;

internal enum PartKind
{
    /// <summary>A type up to its opening brace, or a whole enum or delegate.</summary>
    Header,

    /// <summary>A field, or a property or event that has one.</summary>
    State,
    Constructor,
    Code,
    TopLevelStatement,
}

/// <summary>The smallest piece of a file that is bound again: one member, or a type's header.</summary>
/// <param name="scope">The namespace blocks around it, and the directives in effect where it starts.</param>
internal sealed class Part(MemberDeclarationSyntax node, Part? parent, string space, string scope)
{
    // What the language calls without its name being written.
    private static readonly HashSet<string> InstancePatterns =
    [
        "GetEnumerator", "GetAsyncEnumerator", "MoveNext", "MoveNextAsync", "Current", "Dispose", "DisposeAsync",
        "GetAwaiter", "IsCompleted",
        "GetResult", "OnCompleted", "UnsafeOnCompleted", "Deconstruct", "Add", "Length", "Count", "Slice",
        "GetPinnableReference",
        "AppendLiteral", "AppendFormatted",
    ];

    private static readonly HashSet<string> QueryPatterns =
        [
            "Select", "SelectMany", "Where", "Join", "GroupJoin", "OrderBy", "OrderByDescending", "ThenBy",
            "ThenByDescending", "GroupBy", "Cast",
        ];

    private Names? names;
    private Names? signatureNames;
    private string? typePath;
    private PartKind? kind;

    public MemberDeclarationSyntax Node => node;

    public Part? Parent => parent;

    public string Namespace => space;

    /// <summary>With its comments.</summary>
    public TextSpan Span { get; } = node is TypeDeclarationSyntax { OpenBraceToken: { RawKind: not 0 } brace }
        ? TextSpan.FromBounds(node.FullSpan.Start, brace.Span.End)
        : node.FullSpan;

    public PartKind Kind => kind ??= node switch
    {
        BaseTypeDeclarationSyntax or DelegateDeclarationSyntax => PartKind.Header,
        GlobalStatementSyntax => PartKind.TopLevelStatement,
        ConstructorDeclarationSyntax => PartKind.Constructor,
        BaseFieldDeclarationSyntax => PartKind.State,
        PropertyDeclarationSyntax property when property.Initializer is not null || HasToken("field")
            || property.AccessorList?.Accessors.Any(accessor => accessor is { Body: null, ExpressionBody: null })
                == true => PartKind.State,
        _ => PartKind.Code,
    };

    public string[] Declared { get; } = node switch
    {
        BaseFieldDeclarationSyntax fields =>
            [.. fields.Declaration.Variables.Select(variable => variable.Identifier.ValueText)],
        ConstructorDeclarationSyntax or DestructorDeclarationSyntax => [],
        _ =>
            [
                .. node.ChildTokens()
                    .Where(token => token.IsKind(SyntaxKind.IdentifierToken))
                    .Select(token => token.ValueText),
            ],
    };

    /// <summary>The header of the type that it is, or is a member of.</summary>
    public Part? Type => Kind == PartKind.Header ? this : parent;

    public string TypeName => Type?.Declared.FirstOrDefault() ?? "";

    /// <summary>The same for all the parts of one type, in any file.</summary>
    public string TypePath => typePath ??= Kind == PartKind.Header
        ? $"{parent?.TypePath ?? space}.{TypeName}`{(node as TypeDeclarationSyntax)?.Arity}"
        : parent?.TypePath ?? "";

    public ParameterListSyntax? PrimaryParameters => (node as TypeDeclarationSyntax)?.ParameterList;

    public bool IsConstant => Has(SyntaxKind.ConstKeyword);

    public bool IsInStruct => Type?.Node.Kind() is SyntaxKind.StructDeclaration or SyntaxKind.RecordStructDeclaration;

    /// <summary>The parameter that it extends, of its own or of its <c>extension</c> block.</summary>
    public ParameterSyntax? Receiver =>
        node is MethodDeclarationSyntax { ParameterList.Parameters: [var first, ..] }
            && first.Modifiers.Any(SyntaxKind.ThisKeyword)
            ? first
            : parent is { Declared: [] } ? parent.PrimaryParameters?.Parameters.FirstOrDefault() : null;

    /// <summary>Whether code can depend on it without spelling its name.</summary>
    public bool IsUsedUnspelled =>
        node is ConstructorDeclarationSyntax or OperatorDeclarationSyntax or ConversionOperatorDeclarationSyntax
            or IndexerDeclarationSyntax
        || Has(SyntaxKind.RequiredKeyword)
        || (Kind == PartKind.State && IsInStruct && !IsConstant && !Has(SyntaxKind.StaticKeyword))
        || Declared.Any(name =>
            QueryPatterns.Contains(name)
                || (InstancePatterns.Contains(name) && (!Has(SyntaxKind.StaticKeyword) || Receiver is not null)));

    public bool IsPrivate =>
        Kind != PartKind.Header
        && parent?.Node is not (null or InterfaceDeclarationSyntax)
        && !node.ChildNodes().OfType<ExplicitInterfaceSpecifierSyntax>().Any()
        && !Has(SyntaxKind.PublicKeyword) && !Has(SyntaxKind.InternalKeyword) && !Has(SyntaxKind.ProtectedKeyword);

    /// <summary>Every name that it uses, in documentation too.</summary>
    public Names Names =>
        names ??= new(
            Names.UsedIn(
                node.DescendantTokens(Span, IsOwn, descendIntoTrivia: true)
                    .Where(token => token.Parent is not XmlNameSyntax)));

    public Names SignatureNames =>
        signatureNames ??= new(Names.UsedIn(SignatureTokens.Concat(Receiver?.DescendantTokens() ?? [])));

    public IEnumerable<SyntaxToken> Tokens => node.DescendantTokens(Span, IsOwn);

    /// <summary>Equal for two parts that differ in nothing.</summary>
    public string Whole() => $"{TypePath}\n{scope}\n{node.SyntaxTree.GetText().ToString(Span)}";

    /// <summary>Equal for two parts that no other code can tell apart.</summary>
    public string Signature() => string.Join(' ', SignatureTokens
        .SelectMany(token =>
            token.LeadingTrivia.Where(Outline.ChangesMeaning)
                .Select(directive => directive.ToString())
                .Append(token.Text))
        .Prepend($"{TypePath}\n{scope}\n{Kind} {HasToken("yield")} {HasToken("field")}"));

    public bool Has(SyntaxKind modifier) => node.Modifiers.Any(modifier);

    public bool HasToken(string text) => Tokens.Any(token => token.Text == text);

    public IEnumerable<Part> Enclosing()
    {
        for (var type = Type; type is not null; type = type.Parent)
        {
            yield return type;
        }
    }

    private IEnumerable<SyntaxToken> SignatureTokens =>
        node.DescendantTokens(Span, inner => IsOwn(inner) && !IsBody(inner));

    private bool IsOwn(SyntaxNode inner) =>
        inner == node || inner is not MemberDeclarationSyntax or EnumMemberDeclarationSyntax;

    private bool IsBody(SyntaxNode inner) =>
        inner is StatementSyntax or ArrowExpressionClauseSyntax or ConstructorInitializerSyntax
        || (inner is EqualsValueClauseSyntax { Parent: VariableDeclaratorSyntax or PropertyDeclarationSyntax }
            && !IsConstant);
}
