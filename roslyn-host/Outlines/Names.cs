using Fuse.Host.Writing;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Fuse.Host.Outlines;

/// <summary>A set of identifiers, kept as hashes. A collision only makes more code be bound.</summary>
internal sealed class Names : HashSet<int>
{
    public Names(params IEnumerable<string>[] names) =>
        UnionWith(names.SelectMany(list => list).Select(name => name.GetHashCode()));

    /// <summary>The names that some tokens use, leaving out those that they declare.</summary>
    public static IEnumerable<string> UsedIn(IEnumerable<SyntaxToken> tokens) =>
        // Attributes such as MemberNotNull name members in strings.
        tokens.Where(token =>
            token.Parent is SimpleNameSyntax
                || (token.IsKind(SyntaxKind.StringLiteralToken) && token.Parent?.Parent is AttributeArgumentSyntax))
            .Select(token => token.ValueText);

    public bool Has(string name) => Contains(name.GetHashCode());

    /// <summary>Adds a name, also as an attribute is spelled; true if it is new.</summary>
    public bool Add(string name) =>
        Add(name.GetHashCode()) | (Naming.ShortAttribute(name) is { } shorter && Add(shorter.GetHashCode()));

    public bool Meets(Names other)
    {
        var (small, large) = Count < other.Count ? (this, other) : (other, this);
        foreach (var hash in small)
        {
            if (large.Contains(hash))
            {
                return true;
            }
        }

        return false;
    }
}
