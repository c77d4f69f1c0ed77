using System.Collections.Concurrent;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace Fuse.Host.Reflecting;

/// <summary>
/// What a type parameter, <c>object</c>, <c>Type</c>, a delegate or an expression tree may stand for in one
/// compilation.
/// </summary>
internal sealed class Flows(Compilation compilation)
{
    public ConcurrentBag<(ITypeSymbol Holder, ISymbol Held)> All { get; } = [];

    public INamedTypeSymbol? Expression { get; } =
        compilation.GetTypeByMetadataName("System.Linq.Expressions.Expression");

    public void Add(IEnumerable<ITypeSymbol> holders, IEnumerable<ITypeSymbol> held) =>
        holders.Zip(held).ToList().ForEach(pair => All.Add(pair));

    /// <summary>A generic method is also called through what it overrides or implements.</summary>
    public void Read(INamedTypeSymbol type)
    {
        static IEnumerable<IMethodSymbol> Generic(ITypeSymbol holder) =>
            holder.GetMembers().OfType<IMethodSymbol>().Where(method => method.IsGenericMethod);
        var pairs = Generic(type).Select(method => (Own: (IMethodSymbol?)method, Called: method.OverriddenMethod))
            .Concat(
                type.AllInterfaces.SelectMany(Generic)
                    .Select(wanted =>
                        (type.FindImplementationForInterfaceMember(wanted) as IMethodSymbol, (IMethodSymbol?)wanted)));
        foreach (var (own, called) in pairs)
        {
            Add(own?.OriginalDefinition.TypeParameters ?? [], called?.OriginalDefinition.TypeParameters ?? []);
        }
    }

    public void Read(IOperation operation)
    {
        switch (operation)
        {
            case IInvocationOperation { TargetMethod: var method } when !Sights.IsForeign(method):
                Add(method.TypeParameters, method.TypeArguments);
                break;
            case IInvocationOperation { TargetMethod: var method } when IsStore(method):
                Box(method.TypeArguments);
                break;
            case IInvocationOperation call when call.TargetMethod.TypeArguments.Any(IsObject):
                Box(call.Arguments.SelectMany(argument => ElementsOf(Handovers.Unconverted(argument.Value).Type)));
                break;
            case IDelegateCreationOperation
            {
                Target: IMethodReferenceOperation { Method: var method },
                Type: INamedTypeSymbol { DelegateInvokeMethod: { } invoke } type
            } when !Sights.IsForeign(method):
                Add(method.TypeParameters, method.TypeArguments);
                Box(
                    method.Parameters.Zip(invoke.Parameters)
                        .Where(pair => IsObject(pair.First.Type))
                        .Select(pair => pair.Second.Type));
                Hold(operation, type, [method]);
                break;
            case IConversionOperation
            {
                Type:
                {
                    SpecialType: SpecialType.System_Object or SpecialType.System_Enum or SpecialType.System_Delegate
                } holder,
                Operand.Type: { } held
            }:
                Hold(operation, holder, [held]);
                break;
            case IConversionOperation { Type.Name: "Expression", Operand: IAnonymousFunctionOperation tree }
                when Expression is not null:
                Hold(
                    operation,
                    Expression,
                    tree.Descendants()
                        .Select(part =>
                            (part as IMemberReferenceOperation)?.Member ?? (part as IInvocationOperation)?.TargetMethod)
                        .OfType<ISymbol>());
                break;
            case IConversionOperation { Type: { } wider } conversion
                when ElementsOf(wider).Any(IsObject)
                    || wider.ContainingNamespace?.ToDisplayString() == "System.Collections":
                Hold(operation, compilation.ObjectType, ElementsOf(conversion.Operand.Type));
                break;
        }

        if (Handovers.Described(operation) is { } described && operation.Type is { } description)
        {
            Hold(operation, description, [described]);
        }
    }

    private static bool IsObject(ITypeSymbol type) => type.SpecialType == SpecialType.System_Object;

    private static IEnumerable<ITypeSymbol> ElementsOf(ITypeSymbol? type) =>
        type is IArrayTypeSymbol array ? [array.ElementType] : (type as INamedTypeSymbol)?.TypeArguments ?? [];

    /// <summary>Whether it gives back as <c>object</c> what it was given.</summary>
    private static bool IsStore(ISymbol member) =>
        member.ContainingNamespace?.ToDisplayString().Split('.') is ["System", "Collections"]
            or ["System", "Runtime", "Caching"] or ["Microsoft", "Extensions", "Caching", "Memory"];

    /// <summary>Whether a value goes straight to another assembly, and so into no variable of the workspace.</summary>
    private static bool IsConsumed(IOperation value) => value.Parent switch
    {
        IArgumentOperation { Parameter: { } parameter } =>
            Sights.IsForeign(parameter.ContainingSymbol)
                && !IsStore(parameter)
                && parameter.OriginalDefinition.Type is not ITypeParameterSymbol
                && !parameter.ContainingNamespace.ToDisplayString()
                    .StartsWith("System.Collections", StringComparison.Ordinal),
        IArrayInitializerOperation or IArrayCreationOperation or IConversionOperation => IsConsumed(value.Parent),
        IBinaryOperation or IInterpolationOperation or IInvocationOperation or IPropertyReferenceOperation
            or IEventAssignmentOperation => true,
        _ => false,
    };

    private void Box(IEnumerable<ITypeSymbol> held) =>
        held.ToList().ForEach(each => All.Add((compilation.ObjectType, each)));

    private void Hold(IOperation value, ITypeSymbol holder, IEnumerable<ISymbol> held)
    {
        if (!IsConsumed(value))
        {
            held.ToList().ForEach(each => All.Add((holder, each)));
        }
    }
}
