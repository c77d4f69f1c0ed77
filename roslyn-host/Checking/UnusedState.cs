using Fuse.Host.Compiling;
using Fuse.Host.Outlines;
using Fuse.Host.Writing;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;

namespace Fuse.Host.Checking;

/// <summary>
/// Only a whole compilation reports unused fields, events and primary constructor parameters. Where an edit may change
/// how one is used, a sure read and a sure write of it, anywhere, prove that there is nothing to report.
/// </summary>
internal sealed class UnusedState(Compiled compiled, Plan plan, CancellationToken cancellation)
{
    public static readonly HashSet<string> Ids = ["CS0067", "CS0169", "CS0414", "CS0649", "CS9113", "CS9265"];

    private readonly Dictionary<SyntaxTree, SemanticModel> models = [];

    [Flags]
    private enum Use
    {
        None = 0,
        Read = 1,
        Write = 2,
        Both = Read | Write,
    }

    /// <summary>Where the affected ones are declared; null if one of them lacks its proof.</summary>
    public HashSet<(string?, int)>? ProvedUsed()
    {
        var changes = plan.Changes;
        var touched = changes.Edited.SelectMany(pair =>
            UsedDifferently(pair.Old, pair.New)
                .Concat(Holders(pair.New).Select(holder => holder.Name))
                .Select(name => (Name: name, In: pair.New)))
            .Concat(
                changes.Removed.Concat(changes.Added)
                    .SelectMany(part =>
                        Names.UsedIn(part.Tokens)
                            .Concat(part.Declared)
                            .Concat(Holders(part).Select(holder => holder.Name))
                            .Select(name => (Name: name, In: part))))
            .ToLookup(pair => pair.Name, pair => Outermost(pair.In));
        // Code that is only bound again may now reach another type's field of the same name.
        var rebound = new Names(
            plan.ChecksDeclarations
                ? plan.Parts.SelectMany(part =>
                    Names.UsedIn(part.Tokens.Where(token => token.Parent?.Parent is MemberAccessExpressionSyntax)))
                : []);
        var proved = new HashSet<(string?, int)>();
        foreach (var part in compiled.Shape.Outlines.SelectMany(outline => outline.Parts))
        {
            foreach (var (name, node) in Holders(part))
            {
                var isLocal = node is ParameterSyntax || part.IsPrivate;
                if (!(isLocal ? touched[name].Contains(Outermost(part)) : touched.Contains(name) || rebound.Has(name)))
                {
                    continue;
                }

                if (ModelOf(node).GetDeclaredSymbol(node, cancellation) is { } symbol
                    && !IsProvedUsed(symbol, node, part, isLocal))
                {
                    return null;
                }

                proved.Add(
                    (
                        node.SyntaxTree.FilePath,
                        node.ChildTokens().First(token => token.IsKind(SyntaxKind.IdentifierToken)).SpanStart));
            }
        }

        return proved;
    }

    private static string Outermost(Part part) => part.Enclosing().LastOrDefault()?.TypePath ?? ".Program`0";

    private static IEnumerable<(string Name, SyntaxNode Node)> Holders(Part part) => part.Node switch
    {
        BaseFieldDeclarationSyntax fields when !part.IsConstant =>
            fields.Declaration.Variables.Select(each => (each.Identifier.ValueText, (SyntaxNode)each)),
        ClassDeclarationSyntax or StructDeclarationSyntax when part.PrimaryParameters is { } list =>
            list.Parameters.Select(each => (each.Identifier.ValueText, (SyntaxNode)each)),
        _ => [],
    };

    /// <summary>
    /// The names that stand in other statements than before, and all that are assigned, since the assigned value counts
    /// too.
    /// </summary>
    private static IEnumerable<string> UsedDifferently(Part old, Part now)
    {
        static HashSet<(string Name, int Depth, string Statement)> Contexts(Part part)
        {
            var texts = new Dictionary<SyntaxNode, string>();
            return [.. from token in part.Tokens
                       where token.IsKind(SyntaxKind.IdentifierToken)
                       let around = token.Parent!.AncestorsAndSelf()
                           .Where(node => node is StatementSyntax or MemberDeclarationSyntax)
                           .ToList()
                       select (
                           token.ValueText,
                           around.Count,
                           texts.TryGetValue(around[0], out var text)
                               ? text
                               : texts[around[0]] =
                                   string.Join(' ', around[0].DescendantTokens(inner => inner is not BlockSyntax)))];
        }

        var differing = Contexts(old);
        differing.SymmetricExceptWith(Contexts(now));
        var assigned = now.Node.DescendantNodes(now.Span)
            .OfType<AssignmentExpressionSyntax>()
            .Select(assignment => assignment.Left.GetLastToken().ValueText);
        return differing.Select(context => context.Name).Concat(assigned).Distinct();
    }

    private bool IsProvedUsed(ISymbol symbol, SyntaxNode declaration, Part part, bool isLocal)
    {
        var seen = symbol switch
        {
            IEventSymbol { IsAbstract: true } or IEventSymbol { IsExtern: true } => Use.Both,
            IFieldSymbol when IsVisibleOutside(symbol) => Use.Both,
            IFieldSymbol =>
                declaration is VariableDeclaratorSyntax { Initializer.Value: var value } ? Assigning(value) : Use.None,
            _ => Use.Write,
        };
        var outermost = Outermost(part);
        var uses = compiled.Shape.Outlines.Where(outline => outline.Names.Has(symbol.Name))
            .SelectMany(outline => outline.Parts)
            .Where(user => user.Names.Has(symbol.Name) && (!isLocal || Outermost(user) == outermost))
            .OrderBy(user => user.Span.Length)
            .SelectMany(user => user.Tokens)
            .Where(token => token.ValueText == symbol.Name)
            .Select(token => token.Parent)
            .OfType<IdentifierNameSyntax>();
        foreach (var name in uses.TakeWhile(_ => seen != Use.Both))
        {
            var use = UseOf(name, symbol, seen);
            if ((use & ~seen) != Use.None
                && SymbolEqualityComparer.Default.Equals(
                    ModelOf(name).GetSymbolInfo(name, cancellation).Symbol?.OriginalDefinition,
                    symbol))
            {
                seen |= use;
            }
        }

        return seen == Use.Both;
    }

    private static bool IsVisibleOutside(ISymbol symbol) => symbol is INamespaceSymbol
        || (symbol.DeclaredAccessibility is Accessibility.Public or Accessibility.Protected
            or Accessibility.ProtectedOrInternal && IsVisibleOutside(symbol.ContainingSymbol));

    private Use UseOf(IdentifierNameSyntax name, ISymbol symbol, Use seen)
    {
        var whole = Naming.WithReceiver(name);
        while (whole.Parent is ParenthesizedExpressionSyntax
            || whole.Parent.IsKind(SyntaxKind.SuppressNullableWarningExpression))
        {
            whole = whole.Parent;
        }

        var isField = symbol is IFieldSymbol;
        var isReference = symbol is IFieldSymbol { Type.IsReferenceType: true }
            or IParameterSymbol { Type.IsReferenceType: true } or IEventSymbol;
        return name.Ancestors()
            .Any(node =>
                node is InvocationExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "nameof" } }
                    or AttributeSyntax) ? Use.None : whole.Parent switch
                    {
                        AssignmentExpressionSyntax assignment when assignment.Left == whole =>
                            !isField || assignment.Right is InitializerExpressionSyntax ? Use.None
                            : !assignment.IsKind(SyntaxKind.SimpleAssignmentExpression) ? Use.Both
                            : seen.HasFlag(Use.Read) ? Use.Write
                            : Assigning(assignment.Right),
                        {
                            RawKind: (int)SyntaxKind.PreIncrementExpression or (int)SyntaxKind.PostIncrementExpression
                                or (int)SyntaxKind.PreDecrementExpression or (int)SyntaxKind.PostDecrementExpression
                        } => Use.Both,
                        ArgumentSyntax { Parent: TupleExpressionSyntax } or RefExpressionSyntax
                            or BaseExpressionColonSyntax or NameEqualsSyntax
                            or { RawKind: (int)SyntaxKind.AddressOfExpression } => Use.None,
                        ArgumentSyntax argument =>
                            argument.RefKindKeyword.Kind() switch
                            {
                                SyntaxKind.OutKeyword => Use.Write,
                                SyntaxKind.RefKeyword => Use.Both,
                                _ => Use.Read,
                            },
                        // Assigning to a struct's own field writes it.
                        MemberAccessExpressionSyntax or ElementAccessExpressionSyntax
                            when !isReference && IsAssigned(whole) => Use.None,
                        _ => Use.Read,
                    };
    }

    private static bool IsAssigned(SyntaxNode start)
    {
        var chain = start.Ancestors()
            .TakeWhile(node =>
                node is MemberAccessExpressionSyntax or ElementAccessExpressionSyntax or ParenthesizedExpressionSyntax)
            .Last();
        return chain.Parent is RefExpressionSyntax or PrefixUnaryExpressionSyntax
            or ArgumentSyntax { RefKindKeyword.RawKind: not 0 } or ArgumentSyntax { Parent: TupleExpressionSyntax }
            || (chain.Parent is AssignmentExpressionSyntax assignment && assignment.Left == chain);
    }

    /// <summary>The compiler takes the storing of a computed value for a use.</summary>
    private Use Assigning(ExpressionSyntax value) =>
        ModelOf(value).GetOperation(value, cancellation) is { ConstantValue.HasValue: false } operation
            && operation is IParameterReferenceOperation or ILocalReferenceOperation or IInvocationOperation
                or IPropertyReferenceOperation or ICoalesceOperation
                or IObjectCreationOperation { Type.IsReferenceType: true }
            ? Use.Both
            : Use.Write;

    private SemanticModel ModelOf(SyntaxNode node) =>
        models.TryGetValue(node.SyntaxTree, out var known)
            ? known
            : models[node.SyntaxTree] = compiled.Compilation.GetSemanticModel(node.SyntaxTree);
}
