using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace Fuse.Host.Reflecting;

/// <summary>
/// A member that the compiler looks for by name. Without it, an inherited one or an extension may take over unseen.
/// </summary>
internal sealed record PatternCall(string Name, ITypeSymbol Receiver, Location At)
{
    public static IEnumerable<PatternCall> In(IOperation operation)
    {
        (string[] Names, IOperation? Receiver) call = operation switch
        {
            IInvocationOperation { IsImplicit: true } invoked =>
                ([invoked.TargetMethod.Name], invoked.Instance ?? invoked.Arguments.FirstOrDefault()?.Value),
            IForEachLoopOperation loop => (["GetEnumerator", "GetAsyncEnumerator"], loop.Collection),
            IDeconstructionAssignmentOperation assignment => (["Deconstruct"], assignment.Value),
            IImplicitIndexerReferenceOperation index => (["Length", "Count", "Slice"], index.Instance),
            IListPatternOperation { Parent: IIsPatternOperation test } => (["Length", "Count", "Slice"], test.Value),
            IAwaitOperation awaited => (["GetAwaiter"], awaited.Operation),
            _ => ([], null),
        };
        return call.Receiver is not null
            && Handovers.Unconverted(call.Receiver).Type is { } type
            && !Sights.IsForeign(type)
            ? call.Names.Select(name => new PatternCall(name, type, operation.Syntax.GetLocation()))
            : [];
    }

    public bool MayBindTo(ISymbol member, string name) =>
        name == Name && Receiver is INamedTypeSymbol type && (member is IMethodSymbol { IsExtensionMethod: true }
            || Handovers.Lineage(type)
                .Any(each =>
                    each.OriginalDefinition.GetDocumentationCommentId()
                        == member.ContainingType?.GetDocumentationCommentId()));
}
