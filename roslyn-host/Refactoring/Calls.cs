using Fuse.Host.Protocol;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Fuse.Host.Refactoring;

/// <summary>Fits the arguments of calls to a changed signature.</summary>
internal sealed class Calls(Job job, Family family, int[] order, NewParameter? added)
{
    private readonly List<Site> unsafeSites = [];

    /// <param name="Syntax">Null for the new argument.</param>
    /// <param name="At">The old position of its parameter.</param>
    private sealed record Argument(SyntaxNode? Syntax, int At)
    {
        public ExpressionSyntax Value => Syntax!.ChildNodes().OfType<ExpressionSyntax>().Single();

        public bool IsNamed => Syntax is not null && NameOf(Syntax) is not null;
    }

    public void Change(SyntaxNode call, SemanticModel model)
    {
        if (model.GetSymbolInfo(call).Symbol is not IMethodSymbol called || !family.Holds(called))
        {
            return;
        }

        switch (call.ChildNodes().FirstOrDefault(child => child is ArgumentListSyntax or AttributeArgumentListSyntax))
        {
            case ArgumentListSyntax list:
                Lists.Rearrange(job, list, list.Arguments, Arrange(call, called, list.Arguments, model));
                break;
            case AttributeArgumentListSyntax list:
                var properties =
                    list.Arguments.Where(each => each.NameEquals is not null).Select(each => new Piece[] { each.Span });
                Lists.Rearrange(
                    job,
                    list,
                    list.Arguments,
                    Arrange(call, called, list.Arguments.Where(each => each.NameEquals is null), model)
                        .Concat(properties));
                break;
            case null when added is not null:
                // `new T { … }` and `[T]` have no list yet.
                job.RewriteOf(call)?.Replace(
                    new TextSpan(call.ChildNodes().First().Span.End, 0),
                    ["(", .. Arrange(call, called, [], model)[0], ")"]);
                break;
        }
    }

    public void RequireSameBehaviour()
    {
        if (unsafeSites.Count > 0)
        {
            throw new Refusal(
                "an argument has side effects, so behaviour could change; move it to a variable first",
                unsafeSites);
        }
    }

    private static string? NameOf(SyntaxNode argument) =>
        argument.ChildNodes().OfType<NameColonSyntax>().FirstOrDefault()?.Name.Identifier.ValueText;

    private List<Piece[]> Arrange(
        SyntaxNode call,
        IMethodSymbol called,
        IEnumerable<SyntaxNode> written,
        SemanticModel model)
    {
        var (parameters, receivers) =
            (((IMethodSymbol)Family.Definition(called)).Parameters, called.ReducedFrom is null ? 0 : 1);
        var given = written.Select((argument, position) =>
            new Argument(
                argument,
                NameOf(argument) is { } name
                    ? parameters.First(each => each.Name == name).Ordinal
                    : Math.Min(position + receivers, parameters.Length - 1))).ToList();
        unsafeSites.AddRange(
            given.Where(each => !order.Contains(each.At) && Effects.In(each.Value, model))
                .Select(each => job.SiteOf(each.Value, $"dropping {Words.Quoted(each.Value)}")));

        int Position(int old) => Array.IndexOf(order, old);
        var kept = given.Where(each => order.Contains(each.At)).ToList();
        // With named arguments the written order can stay, and with it the order in which they are worked out.
        var arranged = kept.Any(each => each.IsNamed) ? kept : [.. kept.OrderBy(each => Position(each.At))];
        unsafeSites.AddRange(
            from first in kept
            from second in kept
            where kept.IndexOf(first) < kept.IndexOf(second)
                && arranged.IndexOf(first) > arranged.IndexOf(second)
                && Effects.Interfere(first.Value, second.Value, model)
            select job.SiteOf(first.Value, $"swapping {Words.Quoted(first.Value)} and {Words.Quoted(second.Value)}"));
        if (added is not null)
        {
            arranged.Insert(
                arranged.TakeWhile(each => Position(each.At) < Position(Signature.Added)).Count(),
                new Argument(null, Signature.Added));
        }

        var (items, isInPlace) = (new List<Piece[]>(), true);
        foreach (var argument in arranged)
        {
            var (syntax, at) = argument;
            isInPlace &= Position(at) == items.Count + receivers
                || (at != Signature.Added && parameters[at].IsParams && Position(at) < items.Count + receivers);
            var isPositional = isInPlace && !arranged.Take(items.Count).Any(each => each.IsNamed);
            string Name() =>
                syntax is null ? added!.Name : Rename.Identifier(parameters[at].Name, "the parameter's name");
            var label = argument.IsNamed || isPositional ? "" : $"{Name()}: ";
            items.Add([label, syntax is null ? NewArgument(call, model) : syntax.Span]);
        }

        return items;
    }

    // An override that calls its base, or a decorator what it wraps, hands on what it was given.
    private string NewArgument(SyntaxNode call, SemanticModel model) =>
        call.Ancestors()
            .OfType<BaseMethodDeclarationSyntax>()
            .Any(around => family.Holds(model.GetDeclaredSymbol(around))) ? added!.Name : added!.Argument(call, model);
}
