using System.Runtime.CompilerServices;
using Fuse.Host.Writing;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Fuse.Host.Binding;

/// <summary>
/// The names that a compilation and the projects it references declare in source. Any other name can only mean
/// something in another assembly, and binding it would tell the daemon nothing.
/// </summary>
internal sealed class DeclaredNames
{
    private static readonly ConditionalWeakTable<SyntaxTree, (string Name, bool IsMethod)[]> ByTree = [];

    private readonly HashSet<string> all = [];
    private readonly HashSet<string> methods = [];

    public DeclaredNames(Compilation compilation)
    {
        var compilations = compilation.References.OfType<CompilationReference>()
            .Select(reference => reference.Compilation)
            .Append(compilation);
        foreach (var (name, isMethod) in compilations.SelectMany(each => each.SyntaxTrees)
            .SelectMany(tree => ByTree.GetValue(tree, Read)))
        {
            all.Add(name);
            if (isMethod)
            {
                methods.Add(name);
            }
        }
    }

    public bool Has(string name) => all.Contains(name) || all.Contains(name + Naming.AttributeSuffix);

    public bool HasMethod(string name) => methods.Contains(name);

    private static (string Name, bool IsMethod)[] Read(SyntaxTree tree) =>
    [
        .. from node in tree.GetRoot()
            .DescendantNodes(node => node is not (StatementSyntax or ExpressionSyntax or AttributeListSyntax))
           let name = node switch
           {
               UsingDirectiveSyntax { Alias: { } alias } => alias.Name.Identifier,
               MemberDeclarationSyntax or VariableDeclaratorSyntax
                   or ParameterSyntax { Parent.Parent: RecordDeclarationSyntax } =>
                   node.ChildTokens().FirstOrDefault(token => token.IsKind(SyntaxKind.IdentifierToken)),
               _ => default,
           }
           where name != default
           select (name.ValueText, node is MethodDeclarationSyntax),
    ];
}
