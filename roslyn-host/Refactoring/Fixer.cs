using System.Reflection;
using System.Threading.Tasks;
using Fuse.Host.Compiling;
using Fuse.Host.Protocol;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CodeActions;
using Microsoft.CodeAnalysis.CodeFixes;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Fuse.Host.Refactoring;

/// <summary>
/// Applies the code fix for one rule throughout one file, with the project's analyzers and the SDK's.
/// </summary>
internal sealed class Fixer(Places places, FixRequest request)
{
    private const int MostFixes = 200;

    public async Task<FixReply> Run()
    {
        var loaded = new Projects.Solution(places);
        loaded.Own(new ProjectSet([request.Project], request.Solutions));
        loaded.Confirm(force: false, CancellationToken.None);
        var compiled = new SolutionView(loaded, CancellationToken.None)
            .Get(loaded.Owned.Single().Targets.Single(target => target.Model.Framework == request.Framework));
        var types = Assemblies(compiled, loaded).SelectMany(TypesOf).Where(type => !type.IsAbstract).ToList();
        var fixers = Make<CodeFixProvider>(
            types.Where(type =>
                type.GetCustomAttribute<ExportCodeFixProviderAttribute>()?.Languages.Contains(LanguageNames.CSharp)
                    == true))
            .Where(fixer => fixer.FixableDiagnosticIds.Contains(request.DiagnosticId)).ToList();
        if (fixers.Count == 0)
        {
            return new FixReply(
                [],
                $"neither the project's analyzers nor the SDK have a fix for {request.DiagnosticId}");
        }

        var sdkAnalyzers = Make<DiagnosticAnalyzer>(
            types.Where(type =>
                type.GetCustomAttribute<DiagnosticAnalyzerAttribute>()?.Languages.Contains(LanguageNames.CSharp)
                    == true));
        var analyzer = request.DiagnosticId.StartsWith("CS", StringComparison.Ordinal) ? null
            : compiled.Plugins.SelectMany(plugin => plugin.Analyzers)
                .Concat(sdkAnalyzers)
                .FirstOrDefault(each => each.SupportedDiagnostics.Any(rule => rule.Id == request.DiagnosticId));
        using var workspace = new AdhocWorkspace();
        var (start, fixedAny) = (Open(workspace, compiled), false);
        var (document, skipped) = (start, 0);
        for (var round = 0; round < MostFixes
            && (await Diagnostics(document, analyzer, compiled)).ElementAtOrDefault(skipped) is { } diagnostic; round++)
        {
            var changed = await Fix(document, diagnostic, fixers);
            (document, skipped, fixedAny) = changed?.GetDocument(document.Id) is { } next
                ? (await Reread(next), skipped, true)
                : (document, skipped + 1, fixedAny);
        }

        var files = new List<FileText>();
        var changes = document.Project.GetChanges(start.Project);
        foreach (var each in changes.GetChangedDocuments(onlyGetDocumentsWithTextChanges: true)
            .Concat(changes.GetAddedDocuments())
            .Select(id => document.Project.GetDocument(id)!))
        {
            files.Add(
                new FileText(
                    each.FilePath ?? Path.Combine(Places.FolderOf(request.Path), each.Name),
                    (await each.GetTextAsync()).ToString()));
        }

        var byStyle = request.DiagnosticId.StartsWith("IDE", StringComparison.Ordinal)
            ? ", under the style that .editorconfig sets"
            : "";
        return new FixReply(
            [.. files],
            fixedAny ? null
                : skipped > 0 ? $"no fix applies to {request.DiagnosticId} there"
                : $"the file has no {request.DiagnosticId}{byStyle}");
    }

    // A fixer leaves marks on the tree, and stumbles over them the next time.
    private static async Task<Document> Reread(Document document) =>
        document.WithSyntaxRoot(
            CSharpSyntaxTree.ParseText(
                await document.GetTextAsync(),
                (CSharpParseOptions?)document.Project.ParseOptions)
                .GetRoot());

    private IEnumerable<Assembly> Assemblies(Compiled compiled, Projects.Solution loaded)
    {
        var bundled = Path.Combine(places.Sdk, "Sdks", "Microsoft.NET.Sdk", "analyzers");
        var paths = compiled.Target.Arguments.AnalyzerReferences.Select(reference =>
            Path.GetFullPath(reference.FilePath, compiled.Target.Arguments.BaseDirectory ?? ""))
            .Concat(Directory.GetFiles(bundled, "*.dll").Where(path => !path.Contains("VisualBasic")))
            .Distinct()
            .ToList();
        return paths.Select(path => loaded.Assemblies.Load(path, paths))
            .Concat(
                compiled.Plugins.SelectMany(plugin => plugin.Analyzers).Select(analyzer => analyzer.GetType().Assembly))
            .Concat(
                new[] { "Microsoft.CodeAnalysis.Features", "Microsoft.CodeAnalysis.CSharp.Features" }
                    .Select(Assembly.Load)).Distinct();
    }

    private static IEnumerable<Type> TypesOf(Assembly assembly)
    {
        try
        {
            return assembly.GetTypes();
        }
        catch (ReflectionTypeLoadException partly)
        {
            return partly.Types.OfType<Type>();
        }
    }

    // Those that need the services of an editor have no plain constructor.
    private static IEnumerable<T> Make<T>(IEnumerable<Type> types) =>
        types.Where(type => type.IsAssignableTo(typeof(T)) && type.GetConstructor(Type.EmptyTypes) is not null)
            .Select(Activator.CreateInstance).OfType<T>();

    private Document Open(AdhocWorkspace workspace, Compiled compiled)
    {
        var (id, compilation) = (ProjectId.CreateNewId(), compiled.Compilation);
        DocumentInfo Info(string path, Microsoft.CodeAnalysis.Text.SourceText text) =>
            DocumentInfo.Create(
                DocumentId.CreateNewId(id),
                Path.GetFileName(path),
                loader: TextLoader.From(TextAndVersion.Create(text, VersionStamp.Default)),
                filePath: path);
        var options = compilation.Options.WithSpecificDiagnosticOptions(
            compilation.Options.SpecificDiagnosticOptions.SetItem(request.DiagnosticId, ReportDiagnostic.Warn))
            .WithSyntaxTreeOptionsProvider(null);
        var project = ProjectInfo.Create(
            id,
            VersionStamp.Default,
            compilation.AssemblyName ?? "",
            compilation.AssemblyName ?? "",
            LanguageNames.CSharp,
            request.Project,
            compilationOptions: options,
                parseOptions: compiled.Target.Arguments.ParseOptions,
                metadataReferences: [.. compilation.References.Select(AsImage)],
                documents: [
                    .. compilation.SyntaxTrees.Select(tree =>
                        Info(Path.GetFullPath(tree.FilePath, places.Cache), tree.GetText())),
                ])
            .WithAnalyzerConfigDocuments([
                .. compiled.Config.Files.Select(file => Info(file.Path, Projects.Texts.From(file.Text))),
            ]);
        return workspace.AddProject(project).Documents.First(document => document.FilePath == request.Path);
    }

    // A workspace cannot search a reference to a compilation.
    private static MetadataReference AsImage(MetadataReference reference)
    {
        using var image = new MemoryStream();
        return reference is CompilationReference source
            && source.Compilation.Emit(image, options: new(metadataOnly: true, tolerateErrors: true)).Success
            ? MetadataReference.CreateFromImage(image.ToArray(), reference.Properties)
            : reference;
    }

    private async Task<IEnumerable<Diagnostic>> Diagnostics(
        Document document,
        DiagnosticAnalyzer? analyzer,
        Compiled compiled)
    {
        var model = (await document.GetSemanticModelAsync())!;
        var analysis = analyzer is null
            ? null
            : model.Compilation.WithAnalyzers(
                [analyzer],
                new AnalyzerOptions(
                    compiled.AdditionalFiles,
                    document.Project.AnalyzerOptions.AnalyzerConfigOptionsProvider));
        IEnumerable<Diagnostic> found = analysis is null ? model.GetDiagnostics()
            : analyzer!.SupportedDiagnostics.Any(rule =>
                rule.CustomTags.Contains(WellKnownDiagnosticTags.CompilationEnd))
                ? await analysis.GetAnalyzerDiagnosticsAsync()
            : [
                .. await analysis.GetAnalyzerSyntaxDiagnosticsAsync(model.SyntaxTree, default),
                .. await analysis.GetAnalyzerSemanticDiagnosticsAsync(model, null, default),
            ];
        return found.Where(each => each.Id == request.DiagnosticId && each.Location.SourceTree == model.SyntaxTree)
            .OrderBy(each => each.Location.SourceSpan.Start);
    }

    private static async Task<Microsoft.CodeAnalysis.Solution?> Fix(
        Document document,
        Diagnostic diagnostic,
        List<CodeFixProvider> fixers)
    {
        foreach (var fixer in fixers)
        {
            try
            {
                var actions = new List<CodeAction>();
                await fixer.RegisterCodeFixesAsync(
                    new CodeFixContext(document, diagnostic, (action, _) => actions.Add(action), default));
                if (actions is [var first, ..]
                    && (await first.GetOperationsAsync(default))
                        .OfType<ApplyChangesOperation>()
                        .FirstOrDefault() is { } change)
                {
                    return change.ChangedSolution;
                }
            }
            catch (Exception error) when (error is not OutOfMemoryException)
            {
                Console.Error.WriteLine($"{fixer.GetType().Name} failed: {error.Message}");
            }
        }

        return null;
    }
}
