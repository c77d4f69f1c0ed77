using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Fuse.Host.Writing;

/// <summary>The ways in which code names a symbol.</summary>
internal static class Naming
{
    public const string AttributeSuffix = "Attribute";

    /// <summary>What an attribute of this class may also be called, if anything.</summary>
    public static string? ShortAttribute(string name) =>
        name.Length > AttributeSuffix.Length && name.EndsWith(AttributeSuffix, StringComparison.Ordinal)
            ? name[..^AttributeSuffix.Length]
            : null;

    /// <summary>The <c>a.B</c> or the <c>?.B</c> that ends in a name, else the name itself.</summary>
    public static SyntaxNode WithReceiver(SyntaxNode name) =>
        name.Parent is MemberBindingExpressionSyntax
            || (name.Parent is MemberAccessExpressionSyntax access && access.Name == name) ? name.Parent : name;
}
