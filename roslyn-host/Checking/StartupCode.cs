using Fuse.Host.Compiling;
using Fuse.Host.Outlines;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Fuse.Host.Checking;

/// <summary>
/// What may run while a web application starts and describes its endpoints: everything but the methods that only
/// requests reach. Calls are followed by name alone.
/// </summary>
internal sealed class StartupCode(IEnumerable<Compiled> application)
{
    private readonly HashSet<Part> visited = [];

    public bool IsChangedBy(Changes changes) =>
        changes.EditedInCode.Any(MayRun)
            || changes.Removed.Concat(changes.Added).Any(part => MayBeEndpoint(part) || MayRun(part));

    private bool MayRun(Part part)
    {
        // The first part that may run ends the search, so one that was seen before does not.
        if (!visited.Add(part))
        {
            return false;
        }

        return IsCalledUnseen(part) || Mentions(part).Any(use => !IsInHandler(use.Token) && MayRun(use.User));
    }

    private bool MayBeEndpoint(Part part) =>
        part.Node.AttributeLists.Count > 0
            || part.TypeName.EndsWith("Controller", StringComparison.Ordinal)
            || Mentions(part).Any(use => IsInHandler(use.Token));

    private bool IsCalledUnseen(Part part)
    {
        if (part.Kind != PartKind.Code || part.IsUsedUnspelled || part.Declared is not [var name])
        {
            return true;
        }

        var isByConvention = name == "Main"
            || name.StartsWith("Configure", StringComparison.Ordinal)
            || part.SignatureNames.Has("ModuleInitializer");
        return isByConvention || part.Has(SyntaxKind.OverrideKeyword) || ImplementsForeignInterface(part, name);
    }

    private bool ImplementsForeignInterface(Part part, string name) =>
        application.SelectMany(each => each.Compilation.GetSymbolsWithName(part.TypeName, SymbolFilter.Type))
            .OfType<INamedTypeSymbol>()
            .SelectMany(type => type.AllInterfaces)
            .Any(contract => contract.DeclaringSyntaxReferences.IsEmpty && contract.MemberNames.Contains(name));

    private IEnumerable<(Part User, SyntaxToken Token)> Mentions(Part part) =>
        from name in part.Declared
        from user in application.SelectMany(each => each.Shape.Outlines).SelectMany(outline => outline.Parts)
        where user.Names.Has(name)
        from token in user.Tokens
        where token.ValueText == name && token.Parent is SimpleNameSyntax
        select (user, token);

    /// <summary>Whether it is the method, or lies in the lambda, that a route is mapped to.</summary>
    private static bool IsInHandler(SyntaxToken token) =>
        token.Parent!.AncestorsAndSelf().OfType<ArgumentSyntax>().Any(argument =>
            argument.Expression is AnonymousFunctionExpressionSyntax or NameSyntax or MemberAccessExpressionSyntax
                && argument.Parent is ArgumentListSyntax { Parent: InvocationExpressionSyntax call } list
                && list.Arguments.Last() == argument
                && (call.Expression as MemberAccessExpressionSyntax)?.Name.Identifier.ValueText
                    is "MapGet" or "MapPost" or "MapPut" or "MapPatch" or "MapDelete" or "MapMethods");
}
