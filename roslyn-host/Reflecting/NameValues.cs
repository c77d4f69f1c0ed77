using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;

namespace Fuse.Host.Reflecting;

/// <summary>
/// Where the compiler turns a name into a string. A rename changes that string, but not the setting, role or column
/// that it is the key of.
/// </summary>
internal static class NameValues
{
    // These report the name to a developer, or use it to find the same declaration again.
    private static readonly Regex Harmless = new(
        "Exception|Throw|Guard|Ensure|Assert|Should|NotNull|^Log|Logger|Trace|Debug|Activity|Chang(ed|ing)|Raise"
        + "|Notify|SetProperty|SetField|DependencyProperty|BindableProperty"
        + "|^Get(Runtime|Declared)?(Method|Property|Field|Member|Event|NestedType)$");

    public static Handover? In(IOperation operation) => operation switch
    {
        INameOfOperation { Syntax: InvocationExpressionSyntax { ArgumentList.Arguments: [var named] } }
            when !IsHarmless(operation) =>
            Of(
                operation.SemanticModel?.GetSymbolInfo(named.Expression) is { } info
                    ? info.Symbol ?? info.CandidateSymbols.FirstOrDefault()
                    : null,
                operation,
                "a string, through nameof"),
        IArgumentOperation { ArgumentKind: ArgumentKind.DefaultValue, Parameter: { } parameter }
            when IsCallersName(parameter) && !IsHarmless(operation) =>
            Of(MemberAround(operation), operation, $"{parameter.ContainingSymbol.Name}, through CallerMemberName"),
        IInvocationOperation
        {
            TargetMethod.Name: "GetCurrentMethod",
            Parent: IPropertyReferenceOperation { Property.Name: "Name" }
        } when !IsHarmless(operation) =>
            Of(MemberAround(operation), operation, "GetCurrentMethod"),
        _ => null,
    };

    private static Handover? Of(ISymbol? symbol, IOperation use, string to) =>
        symbol is null || Sights.IsForeign(symbol) ? null : new(symbol, Sight.OwnName, use.Syntax.GetLocation(), to);

    private static bool IsCallersName(IParameterSymbol parameter) =>
        parameter.GetAttributes().Any(mark => mark.AttributeClass?.Name == "CallerMemberNameAttribute")
            && parameter.Name != "propertyName"
            && (!Sights.IsForeign(parameter) || Sights.Of(parameter.ContainingType) != Sight.None);

    private static ISymbol? MemberAround(IOperation operation)
    {
        var symbol = operation.SemanticModel?.GetEnclosingSymbol(operation.Syntax.SpanStart);
        while (symbol is IMethodSymbol { MethodKind: MethodKind.AnonymousFunction or MethodKind.LocalFunction })
        {
            symbol = symbol.ContainingSymbol;
        }

        return (symbol as IMethodSymbol)?.AssociatedSymbol ?? (symbol as IFieldSymbol)?.AssociatedSymbol ?? symbol;
    }

    private static bool IsHarmless(IOperation value) => value.Parent switch
    {
        IThrowOperation => true,
        IInvocationOperation call
            when Harmless.IsMatch(call.TargetMethod.Name) || Harmless.IsMatch(call.TargetMethod.ContainingType.Name) =>
            true,
        IObjectCreationOperation { Type: { } made } when Harmless.IsMatch(made.Name) => true,
        IArgumentOperation { Parameter.Name: "paramName" or "parameterName" or "argumentName" } => true,
        IBinaryOperation comparison when comparison.ChildOperations.Any(IsChangedProperty) => true,
        ICaseClauseOperation { Parent.Parent: ISwitchOperation choice } => IsChangedProperty(choice.Value),
        IIsPatternOperation test => IsChangedProperty(test.Value),
        null or IBlockOperation => false,
        _ => IsHarmless(value.Parent),
    };

    private static bool IsChangedProperty(IOperation value) =>
        value is IPropertyReferenceOperation { Property.Name: "PropertyName" };
}
