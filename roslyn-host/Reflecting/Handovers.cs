using System.Collections.Concurrent;
using System.Runtime.CompilerServices;
using Fuse.Host.Compiling;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;

namespace Fuse.Host.Reflecting;

/// <summary>A place where a type or a method comes into the sight of code that goes by names.</summary>
/// <param name="To">The name of that code.</param>
internal sealed record Handover(ISymbol Symbol, Sight Sight, Location At, string To);

/// <summary>
/// A search through an assembly's types, which finds them all unless it tests for some bases or some words in their
/// names.
/// </summary>
internal sealed record Scan(Location At, ITypeSymbol[] Bases, string[] Words);

/// <summary>Every such place in one compilation, and how types flow to them.</summary>
internal sealed class Handovers
{
    private static readonly ConditionalWeakTable<Compiled, Handovers> Known = [];
    private static readonly string[] TypeSources = ["GetTypes", "GetExportedTypes", "DefinedTypes", "ExportedTypes"];
    private static readonly string[] MemberLookups = ["Method", "Propert", "Field", "Member", "Event", "Constructor"];

    private readonly ConcurrentDictionary<IMethodSymbol, Sight> sights = new(SymbolEqualityComparer.Default);

    private Handovers(Compilation compilation, CancellationToken cancellation)
    {
        Flows = new Flows(compilation);
        Types = [.. TypesIn(compilation.Assembly.GlobalNamespace)];
        Types.ForEach(ReadDeclaration);
        compilation.SyntaxTrees.AsParallel().WithCancellation(cancellation).ForAll(tree =>
        {
            static bool IsCode(SyntaxNode node) =>
                node is StatementSyntax or ArrowExpressionClauseSyntax or EqualsValueClauseSyntax or ArgumentSyntax;
            var model = compilation.GetSemanticModel(tree);
            var roots = tree.GetRoot(cancellation).DescendantNodes(node => !IsCode(node)).Where(IsCode);
            foreach (var operation in roots.SelectMany(node =>
                model.GetOperation(node, cancellation)?.DescendantsAndSelf() ?? []))
            {
                Read(operation);
            }
        });
    }

    public List<INamedTypeSymbol> Types { get; }

    public ConcurrentBag<Handover> All { get; } = [];

    public Flows Flows { get; }

    public ConcurrentBag<PatternCall> PatternCalls { get; } = [];

    /// <summary>The constant texts that are given to code which may look a name up.</summary>
    public ConcurrentBag<(string Text, Location At)> Texts { get; } = [];

    public ConcurrentBag<Scan> Scans { get; } = [];

    /// <summary>The members that read the name of a type or member which they do not spell.</summary>
    public ConcurrentBag<SyntaxNode> NameTests { get; } = [];

    /// <summary>Whether it looks for members in a type that it does not spell.</summary>
    public bool LooksUpMembers { get; private set; }

    public static Handovers Of(Compiled compiled, CancellationToken cancellation) =>
        Known.GetValue(compiled, _ => new Handovers(compiled.Compilation, cancellation));

    public static IEnumerable<INamedTypeSymbol> Lineage(INamedTypeSymbol type)
    {
        for (var each = type; each is not null; each = each.BaseType)
        {
            yield return each;
        }
    }

    /// <summary>
    /// Without the interfaces that another assembly's base class brings, as an exception's <c>ISerializable</c>.
    /// </summary>
    public static IEnumerable<INamedTypeSymbol> Bases(INamedTypeSymbol type) => Lineage(type).Skip(1).Concat(
        Lineage(type)
            .Where(each => !Sights.IsForeign(each))
            .SelectMany(each => each.Interfaces)
            .SelectMany(each => each.AllInterfaces.Prepend(each)));

    /// <summary>The types that come from a request and go into its response.</summary>
    public static IEnumerable<ITypeSymbol> Signature(IMethodSymbol method) => method.Parameters
        .Where(parameter =>
            !parameter.GetAttributes()
                .Any(mark => mark.AttributeClass?.Name is "FromServicesAttribute" or "FromKeyedServicesAttribute"))
        .Select(parameter => parameter.Type).Append(method.ReturnType);

    private static IEnumerable<INamedTypeSymbol> TypesIn(INamespaceOrTypeSymbol holder) =>
        holder.GetMembers()
            .OfType<INamespaceOrTypeSymbol>()
            .SelectMany(TypesIn)
            .Concat(holder is INamedTypeSymbol type ? [type] : []);

    private void Add(ISymbol? symbol, Sight sight, Location at, string to)
    {
        if (symbol is not null && sight != Sight.None)
        {
            All.Add(new Handover(symbol, sight, at, to));
        }
    }

    private void ReadDeclaration(INamedTypeSymbol type)
    {
        var at = type.Locations[0];
        var bases = Bases(type).ToList();
        Flows.Read(type);
        // The compiler gives every enum and struct a base, which says nothing of it.
        bases.Where(each => Sights.IsForeign(each) && each.SpecialType == SpecialType.None)
            .ToList()
            .ForEach(each => Add(type, Sights.AsMark(each), at, each.Name));
        bases.ForEach(each => ReadMention(each, at));
        foreach (var member in type.GetMembers()
            .Where(member => member is not INamedTypeSymbol && !member.IsImplicitlyDeclared)
            .Append(type))
        {
            var mentioned = member switch
            {
                IMethodSymbol method => Signature(method),
                IPropertySymbol property => [property.Type],
                IFieldSymbol field => [field.Type],
                _ => [],
            };
            mentioned.ToList().ForEach(each => ReadMention(each, member.Locations[0]));
            foreach (var mark in member.GetAttributes()
                .Where(mark => mark.AttributeClass is { } own && Sights.IsForeign(own)))
            {
                var (sight, name) = (Sights.AsMark(mark.AttributeClass!), mark.AttributeClass!.Name);
                var place = mark.ApplicationSyntaxReference?.GetSyntax().GetLocation() ?? at;
                var values = mark.ConstructorArguments.Concat(mark.NamedArguments.Select(pair => pair.Value))
                    .Where(value => value.Kind != TypedConstantKind.Array)
                    .Select(value => value.Value)
                    .ToList();
                var seen = member is IMethodSymbol ? mentioned.Append(member) : [type];
                seen.Concat(values.OfType<ITypeSymbol>()).ToList().ForEach(each => Add(each, sight, place, name));
                var literals =
                    mark.ApplicationSyntaxReference?.GetSyntax().DescendantTokens().Select(token => token.Text) ?? [];
                values.OfType<string>()
                    .Where(text => literals.Any(literal => literal.Contains('"') && literal.Contains(text)))
                    .ToList()
                    .ForEach(text => Texts.Add((text, place)));
            }
        }
    }

    private void ReadMention(ITypeSymbol mentioned, Location at)
    {
        if (mentioned is not INamedTypeSymbol { IsGenericType: true } generic)
        {
            return;
        }

        foreach (var (parameter, argument) in generic.TypeParameters.Zip(generic.TypeArguments))
        {
            ReadMention(argument, at);
            if (Sights.IsForeign(generic))
            {
                Add(argument, Sights.Of(generic) & ~Sight.Text, at, generic.Name);
            }
            else
            {
                Flows.Add([parameter], [argument]);
            }
        }
    }

    private void Read(IOperation operation)
    {
        switch (operation)
        {
            case IInvocationOperation call:
                ReadCall(call, call.TargetMethod, call.Instance, call.Arguments);
                break;
            case IObjectCreationOperation { Constructor: { } constructor } creation:
                ReadCall(creation, constructor, null, creation.Arguments);
                break;
            case IPropertyReferenceOperation { Instance: { } instance } read
                when IsReflection(read.Property.ContainingType):
                ReadReflection(read, read.Property.Name, instance);
                break;
            case ISimpleAssignmentOperation { Target: IPropertyReferenceOperation { Property: var property } } write
                when Sights.IsForeign(property):
                Hand(write.Value, Sights.Of(property.ContainingType), property.ContainingType.Name);
                break;
            case IInterpolationOperation part:
                Hand(part.Expression, Sight.Text, "a string");
                break;
            case IBinaryOperation or ICompoundAssignmentOperation
                when operation.Type?.SpecialType == SpecialType.System_String:
                operation.ChildOperations.ToList().ForEach(part => Hand(part, Sight.Text, "a string"));
                break;
            case IConversionOperation { Type.TypeKind: TypeKind.Dynamic } conversion:
                Hand(conversion.Operand, Sight.Public, "dynamic");
                break;
        }

        Flows.Read(operation);
        PatternCall.In(operation).ToList().ForEach(PatternCalls.Add);
        if (NameValues.In(operation) is { } name)
        {
            All.Add(name);
        }
    }

    /// <summary>The type that a <c>typeof</c> or a <c>GetType()</c> stands for.</summary>
    public static ITypeSymbol? Described(IOperation? operation) => operation switch
    {
        ITypeOfOperation written => written.TypeOperand,
        IInvocationOperation { TargetMethod.Name: "GetType", Arguments: [], Instance: { } instance } =>
            Unconverted(instance).Type,
        IInvocationOperation { TargetMethod.Name: "GetTypeInfo", Arguments: [var only] } => Described(only.Value),
        _ => null,
    };

    /// <summary>Without the conversions that only hide its type.</summary>
    public static IOperation Unconverted(IOperation value) =>
        value is IConversionOperation { OperatorMethod: null } conversion
            && (conversion.IsImplicit
                || conversion.Type?.SpecialType is SpecialType.System_Object or SpecialType.System_Enum
                    or SpecialType.System_Delegate)
            ? Unconverted(conversion.Operand)
            : value;

    private static bool IsExpression(ITypeSymbol? type) =>
        type?.ContainingNamespace is { Name: "Expressions", ContainingNamespace.Name: "Linq" };

    private static bool IsReflection(INamedTypeSymbol type) =>
        type.ContainingNamespace is { Name: "Reflection", ContainingNamespace.Name: "System" }
            || type is { Name: "Type", ContainingNamespace.Name: "System" };

    private void ReadCall(
        IOperation call,
        IMethodSymbol method,
        IOperation? instance,
        ImmutableArray<IArgumentOperation> arguments)
    {
        var at = call.Syntax.GetLocation();
        if (method is { Name: "ToString" }
            && instance is not null
            && (Sights.IsForeign(method) || method.IsImplicitlyDeclared))
        {
            Hand(instance, Sight.Text, "ToString");
        }
        else if (!Sights.IsForeign(method))
        {
            ReadMention(method.ContainingType, at);
        }
        else if (IsReflection(method.ContainingType) || method.ContainingType.Name is "Activator" or "Expression")
        {
            ReadReflection(call, method.Name, instance ?? arguments.FirstOrDefault()?.Value);
            arguments.ToList().ForEach(argument => ReadText(argument.Value));
        }
        else if (method.Name is "CreateClient" or "CreateHandler")
        {
            // A typed HTTP client is named after its class.
            arguments.ToList().ForEach(argument => ReadText(argument.Value));
        }
        else if (sights.GetOrAdd(method.OriginalDefinition, Sights.Of) is var sight and not Sight.None)
        {
            var to = method.MethodKind == MethodKind.Constructor ? method.ContainingType.Name : method.Name;
            method.TypeArguments.Concat(method.ContainingType.TypeArguments)
                .ToList()
                .ForEach(argument => Add(argument, sight, at, to));
            arguments.ToList().ForEach(argument => Hand(argument.Value, sight, to));
        }
    }

    private void ReadReflection(IOperation use, string name, IOperation? instance)
    {
        var sight = name is "Name" or "FullName" or "AssemblyQualifiedName" ? Sight.TypeName
            : MemberLookups.Any(name.Contains)
                && (name.StartsWith("Get", StringComparison.Ordinal)
                    || name.StartsWith("Declared", StringComparison.Ordinal)
                    || name == "InvokeMember") ? Sight.Everything & ~Sight.TypeName
            : Sight.None;
        var subject = instance is null ? null : Unconverted(instance);
        if (TypeSources.Contains(name))
        {
            Scans.Add(ScanAt(use));
        }
        else if (name == "Name"
            && subject
                is IPropertyReferenceOperation { Property.Name: "Member" or "Method", Instance.Type: { } holder })
        {
            Add(IsExpression(holder) ? Flows.Expression : holder, Sight.OwnName, use.Syntax.GetLocation(), name);
        }
        else if (sight != Sight.None && subject?.Type?.Name is "Type" or "TypeInfo")
        {
            // A scanner's words tell what such a test lets through.
            var isTested = Described(subject) is null && use.Parent is IInvocationOperation test && IsNameTest(test);
            Add(isTested ? null : Described(subject) ?? subject.Type, sight, use.Syntax.GetLocation(), name);
            if (Described(subject) is null && use.Syntax.FirstAncestorOrSelf<MemberDeclarationSyntax>() is { } member)
            {
                NameTests.Add(member);
                LooksUpMembers = LooksUpMembers || sight != Sight.TypeName;
            }
        }
    }

    private static bool IsNameTest(IInvocationOperation call) =>
        call is
        {
            TargetMethod.Name: "EndsWith" or "StartsWith" or "Contains",
            Instance: IPropertyReferenceOperation { Property.Name: "Name" or "FullName" },
            Arguments: [{ Value.ConstantValue.Value: string }, ..]
        };

    private static Scan ScanAt(IOperation use)
    {
        var body = use;
        while (body.Parent is { } around)
        {
            body = around;
        }

        var calls = body.Descendants()
            .OfType<IInvocationOperation>()
            .Where(call => call.Parent is not IUnaryOperation)
            .ToList();
        var bases = calls.Where(call =>
            call.TargetMethod.Name is "IsAssignableFrom" or "IsAssignableTo" or "IsSubclassOf")
            .SelectMany(call => call.Arguments.Select(argument => argument.Value).Append(call.Instance))
            .Select(Described)
            .OfType<ITypeSymbol>();
        return new Scan(
            use.Syntax.GetLocation(),
            [.. bases],
            [.. calls.Where(IsNameTest).Select(call => (string)call.Arguments[0].Value.ConstantValue.Value!)]);
    }

    private void ReadText(IOperation value)
    {
        // A `nameof` follows a rename.
        if (Unconverted(value) is { ConstantValue.Value: string text } constant and not INameOfOperation)
        {
            Texts.Add((text, constant.Syntax.GetLocation()));
        }
    }

    private void Hand(IOperation given, Sight sight, string to)
    {
        var (value, at) = (Unconverted(given), given.Syntax.GetLocation());
        if (sight is not (Sight.None or Sight.Text))
        {
            ReadText(value);
        }

        if (value is IDefaultValueOperation or { ConstantValue: { HasValue: true, Value: null } })
        {
            return;
        }

        if (Described(value) is { } described)
        {
            Add(described, sight == Sight.Text ? Sight.TypeName : sight, at, to);
        }
        else if (value is IDelegateCreationOperation { Target: var target })
        {
            // Only what takes any delegate looks at its signature.
            var method =
                (target as IAnonymousFunctionOperation)?.Symbol ?? (target as IMethodReferenceOperation)?.Method;
            if (method is not null
                && given.Type?.SpecialType is SpecialType.System_Delegate or SpecialType.System_Object)
            {
                Signature(method).Append<ISymbol>(method).ToList().ForEach(each => Add(each, sight, at, to));
            }
        }
        else if (sight == Sight.Text && IsExpression(value.Type))
        {
            Add(Flows.Expression, Sight.OwnName, at, to);
        }
        else if (Elements(value) is { } elements)
        {
            elements.ForEach(element => Hand(element, sight, to));
        }
        else
        {
            Add(value.Type, sight, at, to);
        }
    }

    // Compilers before C# 13 have no name for the operation of a collection expression.
    private static List<IOperation>? Elements(IOperation value) =>
        value is IArrayCreationOperation array ? [.. array.Initializer?.ElementValues ?? []]
            : value.Kind.ToString() == "CollectionExpression" ? [.. value.ChildOperations]
            : null;
}
