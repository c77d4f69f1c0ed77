using System.Runtime.CompilerServices;
using Fuse.Host.Writing;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Fuse.Host.Repairing;

/// <summary>The namespaces that hold a type, or an extension method, of exactly the written name.</summary>
internal static class UsingFixes
{
    // A referenced assembly's symbol outlives compilations, so this is worked out once for each.
    private static readonly ConditionalWeakTable<IAssemblySymbol, ILookup<string, INamedTypeSymbol>> ExtensionClasses =
        [];

    /// <param name="receiver">Null when a type is wanted.</param>
    public static IEnumerable<Fix> For(
        SimpleNameSyntax name,
        ITypeSymbol? receiver,
        bool isAttribute,
        SemanticModel model)
    {
        var (compilation, written) = (model.Compilation, name.Identifier.ValueText);
        var assemblies = compilation.SourceModule.ReferencedAssemblySymbols.Prepend(compilation.Assembly);
        string[] spellings = isAttribute ? [written + Naming.AttributeSuffix, written] : [written];
        var types = receiver is null
            ? from assembly in assemblies
              from spelling in spellings.Where(assembly.TypeNames.Contains)
              from type in NamespacesIn(assembly.GlobalNamespace)
                  .SelectMany(space => space.GetTypeMembers(spelling, name.Arity))
              select type
            : assemblies.Where(assembly => assembly.MightContainExtensionMethods)
                .SelectMany(assembly => ExtensionClasses.GetValue(assembly, StaticClassesByMember)[written])
                .Where(type =>
                    type.GetMembers(written)
                        .OfType<IMethodSymbol>()
                        .Any(method => method.IsExtensionMethod && method.ReduceExtensionMethod(receiver) is not null));
        return types.Where(type =>
            compilation.IsSymbolAccessibleWithin(type, compilation.Assembly)
                && !type.ContainingNamespace.IsGlobalNamespace)
            .OrderByDescending(type => type.Locations[0].IsInSource)
            .Select(type => type.ContainingNamespace.ToDisplayString())
            .Distinct()
            .Select(space => new Fix($"add using {space}", Import(name, space)));
    }

    /// <summary>The insertion of a using, in order among those nearest to a node.</summary>
    public static TextChange Import(SyntaxNode near, string space)
    {
        var root = near.SyntaxTree.GetCompilationUnitRoot();
        var usings = near.Ancestors()
            .OfType<BaseNamespaceDeclarationSyntax>()
            .Select(block => block.Usings)
            .Append(root.Usings)
            .Select(list => list.Where(each => !IsConditional(each)).ToList())
            .FirstOrDefault(list => list.Count > 0) ?? [];
        static (bool, string) Order(string name) => (!name.StartsWith("System", StringComparison.Ordinal), name);
        var later = usings.Find(each => each.GlobalKeyword.RawKind == 0
            && (each.Alias is not null
                || each.StaticKeyword.RawKind != 0
                || Order($"{each.Name}").CompareTo(Order(space)) > 0));
        if (later is not null)
        {
            return new TextChange(new TextSpan(later.SpanStart, 0), $"using {space};\n{Layout.IndentOf(later)}");
        }

        if (usings is [.., var last])
        {
            return new TextChange(new TextSpan(last.Span.End, 0), $"\n{Layout.IndentOf(last)}using {space};");
        }

        // Below a file's header, but above the first declaration's documentation and any #if.
        var header = root.GetLeadingTrivia()
            .TakeWhile(trivia =>
                !trivia.HasStructure
                    || trivia.Kind() is SyntaxKind.DefineDirectiveTrivia or SyntaxKind.NullableDirectiveTrivia);
        return new TextChange(
            new TextSpan(root.Externs.LastOrDefault()?.FullSpan.End ?? header.LastOrDefault().FullSpan.End, 0),
            $"using {space};\n\n");
    }

    private static bool IsConditional(SyntaxNode node)
    {
        var earlier = node.SyntaxTree.GetRoot().DescendantTrivia(new TextSpan(0, node.SpanStart)).ToList();
        return earlier.Count(trivia => trivia.IsKind(SyntaxKind.IfDirectiveTrivia))
            > earlier.Count(trivia => trivia.IsKind(SyntaxKind.EndIfDirectiveTrivia));
    }

    private static ILookup<string, INamedTypeSymbol> StaticClassesByMember(IAssemblySymbol assembly) =>
        NamespacesIn(assembly.GlobalNamespace)
            .SelectMany(space => space.GetTypeMembers())
            .Where(type => type is { IsStatic: true, MightContainExtensionMethods: true })
            .SelectMany(type => type.MemberNames, (type, member) => (type, member))
            .ToLookup(pair => pair.member, pair => pair.type);

    private static IEnumerable<INamespaceSymbol> NamespacesIn(INamespaceSymbol space) =>
        space.GetNamespaceMembers().SelectMany(NamespacesIn).Prepend(space);
}
