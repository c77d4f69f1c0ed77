using Fuse.Host.Compiling;
using Fuse.Host.Outlines;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;

namespace Fuse.Host.Checking;

/// <summary>Brings a ledger up to date by binding only the parts in a plan.</summary>
internal sealed class Rebinding(CompilerLedger basis, Compiled compiled, Plan plan, CancellationToken cancellation)
{
    // Each call to the compiler costs about as much as binding this much text.
    private const int GapWorthBinding = 1500;

    private static readonly Names Interceptors = new(["InterceptsLocation", "InterceptsLocationAttribute"]);

    private readonly Changes changes = plan.Changes;
    private readonly Dictionary<string, SyntaxTree> trees = compiled.Shape.Trees;
    private readonly Compilation compilation = compiled.Compilation;

    /// <summary>Null when only compiling everything can tell.</summary>
    public CompilerLedger? Try()
    {
        if (changes.Paths.Count == 0 && plan.Parts.Count == 0 && !plan.ChecksDeclarations && (basis.WasLowered || basis.Issues.Any(issue => issue.IsError) || CompilerLedger.BuildsOnErrors(compiled, cancellation)))
        {
            return basis with { Shape = compiled.Shape };
        }

        if (plan.SplitsInitializers || basis.Issues.Any(issue => issue is { File: null, IsError: true }) || TouchesEntryPoint())
        {
            return null;
        }

        var moved = basis.Issues.Select(issue => (Old: issue, New: Moved(issue))).ToList();
        var checksDeclarations = plan.ChecksDeclarations || moved.Any(pair => pair is { Old.Phase: Phase.Declaration, New: null })
            || compiled.Shape.Outlines.Any(outline => outline.SignatureNames.Meets(Interceptors));
        var frames = changes.Reframed.Select(outline => outline.Tree.FilePath).ToHashSet();
        if (moved.Any(pair => pair is { Old: { Phase: Phase.Body, File: { } file } old, New: null } && trees.ContainsKey(file) && !frames.Contains(file) && PartOf(old, basis.Shape.Trees) is null)
            || new UnusedState(compiled, plan, cancellation).ProvedUsed() is not { } used)
        {
            return null;
        }

        bool IsRebound(Issue issue) => PartOf(issue, trees) is { } part ? plan.Parts.Contains(part) : frames.Contains(issue.File ?? "");
        var kept = moved.Select(pair => pair.New).OfType<Issue>().Where(issue => issue.Phase switch
        {
            Phase.Syntax => !changes.Paths.Contains(issue.File ?? ""),
            Phase.Declaration => !checksDeclarations,
            Phase.Unused => !used.Contains((issue.File, issue.Span.Start)),
            _ => !IsRebound(issue),
        });
        var syntax = changes.Paths.Select(trees.GetValueOrDefault).OfType<SyntaxTree>().SelectMany(tree => compilation.GetSemanticModel(tree).GetSyntaxDiagnostics(null, cancellation));
        var declarations = checksDeclarations ? compilation.GetDeclarationDiagnostics(cancellation)
            : changes.Edited.SelectMany(pair => ModelOf(pair.New).GetDeclarationDiagnostics(pair.New.Span, cancellation).Where(each => pair.New.Span.Contains(each.Location.SourceSpan.Start)));
        List<Issue> found = [.. Issue.From(syntax, Phase.Syntax), .. Issue.From(declarations, Phase.Declaration), .. Issue.From(BindBodies(), Phase.Body).Where(IsRebound).Distinct()];
        // Binding a primary constructor reports its unread parameters again.
        ImmutableArray<Issue> issues = [.. kept.Where(issue => issue.Phase != Phase.Unused || !found.Any(again => (again.File, again.Span, again.Id) == (issue.File, issue.Span, issue.Id))), .. found];

        var needsLowering = !basis.WasLowered || Lowering.MayFail(compiled, plan.Parts, cancellation);
        // Beside a new error, or behind errors in declarations, what lowering would add changes no verdict.
        var mayPutOffLowering = basis.WasLowered
            ? Issue.Compare(basis.Issues, issues).Introduced.Any(issue => issue.IsError)
            : issues.Any(issue => issue.IsError && (issue.Phase is Phase.Syntax or Phase.Declaration || found.Contains(issue)));
        return (needsLowering && !mayPutOffLowering && !CompilerLedger.BuildsOnErrors(compiled, cancellation)) || Analysis.SuppressorsOf(compiled, found.Select(issue => issue.Id)).Count > 0
            ? null
            : new CompilerLedger(compiled.Shape, issues, !needsLowering);
    }

    private bool TouchesEntryPoint() => compilation.Options.OutputKind != OutputKind.DynamicallyLinkedLibrary && plan.ChecksDeclarations
        && (changes.Removed.Concat(changes.Added).Any(part => part.Declared.Contains("Main"))
            || HasTopLevelStatements(basis.Shape) != HasTopLevelStatements(compiled.Shape)
            || compilation.GetEntryPoint(cancellation) is null);

    private bool HasTopLevelStatements(Shape shape) => changes.Paths.Select(shape.Trees.GetValueOrDefault).OfType<SyntaxTree>()
        .Any(tree => Outline.Of(tree).Parts.Any(part => part.Kind == PartKind.TopLevelStatement));

    /// <summary>The issue where it now stands; null if the text that it is in changed.</summary>
    private Issue? Moved(Issue issue) =>
        issue.File is null || !changes.Paths.Contains(issue.File) ? issue
        : PartOf(issue, basis.Shape.Trees) is { } old && changes.Moved.TryGetValue(old, out var now) ? issue.MovedBy(now.Span.Start - old.Span.Start, now.Node.SyntaxTree)
        : null;

    private static Part? PartOf(Issue issue, Dictionary<string, SyntaxTree> trees) =>
        issue.File is not null && trees.TryGetValue(issue.File, out var tree) ? Outline.Of(tree).PartAt(issue.Span.Start) : null;

    private SemanticModel ModelOf(Part part) => compilation.GetSemanticModel(part.Node.SyntaxTree);

    private List<Diagnostic> BindBodies()
    {
        var regions = plan.Parts.GroupBy(part => part.Node.SyntaxTree).Where(file => !changes.Reframed.Contains(Outline.Of(file.Key)))
            .SelectMany(file => Regions(file).Select(span => (Tree: file.Key, Span: span)))
            .Concat(changes.Reframed.Select(outline => (outline.Tree, Span: new TextSpan(0, outline.Tree.Length)))).ToList();
        IEnumerable<Diagnostic> Bind((SyntaxTree Tree, TextSpan Span) region) => compilation.GetSemanticModel(region.Tree).GetMethodBodyDiagnostics(region.Span, cancellation);
        return regions is [var only] ? [.. Bind(only)] : [.. regions.AsParallel().WithCancellation(cancellation).SelectMany(Bind)];
    }

    private List<TextSpan> Regions(IEnumerable<Part> parts)
    {
        var pieces = parts.GroupBy(part => plan.WholeTypes.Contains(part.TypePath) || part.Kind == PartKind.TopLevelStatement ? part.TypePath : (object)part)
            .Select(piece => TextSpan.FromBounds(piece.Min(part => part.Span.Start), piece.Max(part => part.Span.End)));
        var regions = new List<TextSpan>();
        foreach (var span in pieces.OrderBy(span => span.Start))
        {
            if (regions is [.., var last] && span.Start - last.End < GapWorthBinding)
            {
                regions[^1] = TextSpan.FromBounds(last.Start, Math.Max(last.End, span.End));
            }
            else
            {
                regions.Add(span);
            }
        }

        return regions;
    }
}
