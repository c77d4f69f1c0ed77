using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Fuse.Host.Repairing;

/// <summary>
/// For a call with the wrong number of arguments: the call fitted to each real overload, the nearest first.
/// </summary>
internal static class OverloadFixes
{
    private const string Placeholder = "default!";

    /// <param name="Given">The argument of the call that it comes from, if any.</param>
    private sealed record Fitted(string Text, ArgumentSyntax? Given);

    public static IEnumerable<Fix> For(SyntaxNode node, SemanticModel model)
    {
        var call = node.AncestorsAndSelf()
            .FirstOrDefault(each =>
                each is InvocationExpressionSyntax or BaseObjectCreationExpressionSyntax or ConstructorInitializerSyntax
                    or PrimaryConstructorBaseTypeSyntax);
        if (call?.ChildNodes().OfType<ArgumentListSyntax>().FirstOrDefault() is not { } list)
        {
            return [];
        }

        var overloads = (call is InvocationExpressionSyntax invocation
            ? model.GetMemberGroup(invocation.Expression)
            : []).Concat(model.GetSymbolInfo(call).CandidateSymbols)
            .OfType<IMethodSymbol>().Where(method => model.IsAccessible(call.SpanStart, method));
        return from method in overloads.DistinctBy(method => method.OriginalDefinition, SymbolEqualityComparer.Default)
               let fitted = Fit(method, list, model)
               orderby fitted.Cost
               let guesses = fitted.Arguments.Any(each => each.Text.EndsWith(Placeholder, StringComparison.Ordinal))
               let advice = guesses ? $"; replace {Placeholder} with a real value" : ""
               select new Fix(
                   $"call {method.ToMinimalDisplayString(model, call.SpanStart)}{advice}",
                   Replacement(list, fitted.Arguments));
    }

    /// <summary>The change that keeps the call's line breaks and comments, and touches no more than it must.</summary>
    private static TextChange Replacement(ArgumentListSyntax list, List<Fitted> arguments)
    {
        var (old, given) = (list.ToString(), list.Arguments);
        string Between(int start, int end) => old[(start - list.SpanStart)..(end - list.SpanStart)];
        string After(int at) =>
            Between(given[at].Span.End, at + 1 < given.Count ? given[at + 1].SpanStart : list.Span.End);
        var (opening, closing) = given.Count == 0
            ? ("(", ")")
            : (Between(list.SpanStart, given[0].SpanStart), After(given.Count - 1));
        var lineBreak = Regex.Match(given.Count > 1 ? After(given.Count - 2) : opening, @"\r?\n[ \t]*$");
        var separator = lineBreak.Success ? "," + lineBreak.Value : ", ";
        string Following(Fitted argument) =>
            argument.Given is not null && given.IndexOf(argument.Given) is var at && at + 1 < given.Count
                ? After(at)
                : separator;
        var pieces =
            arguments.Select((argument, at) => argument.Text + (at + 1 < arguments.Count ? Following(argument) : ""));
        var text = arguments.Count == 0 ? "()" : opening + string.Concat(pieces) + closing;

        // Whole lines, so that the repair reads as a change of arguments.
        var start = old.LastIndexOf('\n', Math.Min(old.AsSpan().CommonPrefixLength(text), old.Length - 1)) + 1;
        start = text.AsSpan().StartsWith(old.AsSpan(0, start)) ? start : 0;
        return new TextChange(TextSpan.FromBounds(list.SpanStart + start, list.Span.End), text[start..]);
    }

    private static (List<Fitted> Arguments, int Cost) Fit(
        IMethodSymbol method,
        ArgumentListSyntax list,
        SemanticModel model)
    {
        var (left, arguments, cost, byName) = (list.Arguments.ToList(), new List<Fitted>(), 0, false);
        foreach (var parameter in method.Parameters)
        {
            var given = left.Find(argument => argument.NameColon?.Name.Identifier.ValueText == parameter.Name)
                ?? left.Find(argument =>
                    argument.NameColon is null
                        && (parameter.Type is ITypeParameterSymbol
                            || argument.Expression is AnonymousFunctionExpressionSyntax
                            ? parameter.Type.TypeKind is TypeKind.Delegate or TypeKind.TypeParameter
                            : model.ClassifyConversion(argument.Expression, parameter.Type).IsImplicit));
            if (given is null && (parameter.IsOptional || parameter.IsParams))
            {
                byName = true;
                continue;
            }

            var value = given?.ToString() ?? ValueFor(parameter, list, model);
            cost += given is not null ? 0 : value == Placeholder ? 3 : 1;
            arguments.Add(new Fitted(byName && given?.NameColon is null ? $"{parameter.Name}: {value}" : value, given));
            left.RemoveAll(argument => argument == given);
        }

        return (arguments, cost + (2 * left.Count));
    }

    /// <summary>The variable in scope that has the parameter's name, or is the only one of its type.</summary>
    private static string ValueFor(IParameterSymbol parameter, ArgumentListSyntax list, SemanticModel model)
    {
        var fitting = model.LookupSymbols(list.SpanStart).Where(symbol =>
            symbol switch
            {
                ILocalSymbol local
                    when local.Locations[0].SourceSpan.End
                        < list.Ancestors()
                            .First(each => each is StatementSyntax or MemberDeclarationSyntax).SpanStart => local.Type,
                IParameterSymbol other => other.Type,
                _ => null,
            } is { } type
            && model.Compilation.ClassifyConversion(type, parameter.Type) is { IsIdentity: true }
                or { IsImplicit: true, IsReference: true }).ToList();
        var chosen = fitting.Find(symbol => symbol.Name.Equals(parameter.Name, StringComparison.OrdinalIgnoreCase))
            ?? (fitting is [var only] && parameter.Type.SpecialType == SpecialType.None ? only : null);
        return parameter.RefKind == RefKind.Out ? "out _"
            : chosen is null ? Placeholder
            : parameter.RefKind == RefKind.Ref ? $"ref {chosen.Name}"
            : chosen.Name;
    }
}
