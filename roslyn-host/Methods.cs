using System.Collections.Concurrent;
using System.Text.Json;
using Fuse.Host.Binding;
using Fuse.Host.Checking;
using Fuse.Host.Compiling;
using Fuse.Host.Emitting;
using Fuse.Host.Loading;
using Fuse.Host.Projects;
using Fuse.Host.Protocol;
using Fuse.Host.Refactoring;
using Fuse.Host.Upgrading;
using Microsoft.CodeAnalysis;

namespace Fuse.Host;

/// <summary>What the daemon can ask.</summary>
internal sealed class Methods(Places places)
{
    private readonly Solution solution = new(places);
    private WarmUp? warmUp;
    private Emitter? emitter;

    /// <summary>The revision of the text that the daemon last sent.</summary>
    public long Revision { get; private set; }

    public object Call(Request request, CancellationToken cancellation)
    {
        var (method, parameters) = (request.Method, request.Params);
        solution.Loader.Mirror = request.Mirror;
        solution.Listings.BeginRequest();
        return method switch
        {
            "sync" => Sync(Parse<SyncParams>(parameters)),
            "load" => Load(Parse<LoadParams>(parameters), cancellation),
            "check" => StagedCheck.Run(Confirmed(cancellation), Parse<CheckParams>(parameters), cancellation),
            "basic" => BasicChecker.Run(solution, Parse<BasicParams>(parameters), cancellation),
            "loadBasic" => LoadBasic(Parse<ProjectSet>(parameters), cancellation),
            "bindBasic" => BasicBinder.Bind(solution, Parse<BindParams>(parameters), cancellation),
            "diagnose" => Diagnose(Parse<CheckParams>(parameters), cancellation),
            "reach" => Reach(Parse<CheckParams>(parameters), cancellation),
            "refactor" => Refactorer.Run(Confirmed(cancellation), Parse<RefactorParams>(parameters), cancellation),
            "unused" => DeadCode.Find(Confirmed(cancellation), Parse<UnusedParams>(parameters), cancellation),
            "upgrade" =>
                new PackageUpgrade(Confirmed(cancellation), Parse<UpgradeParams>(parameters), cancellation).Run(),
            "emit" => Emit(Parse<EmitParams>(parameters), cancellation),
            "errors" => TargetErrors.Of(Confirmed(cancellation), Parse<ErrorsParams>(parameters), cancellation),
            "plain" => PlainProjects(cancellation),
            "warm" => Warm(cancellation),
            "bind" => Bind(Parse<BindParams>(parameters), cancellation),
            "generated" =>
                GeneratedSources.Declaring(Confirmed(cancellation), Parse<GeneratedParams>(parameters), cancellation),
            "signatures" =>
                SignatureSearch.Find(Confirmed(cancellation), Parse<SignaturesParams>(parameters).Query, cancellation),
            _ => throw new InvalidOperationException($"unknown method {method}"),
        };
    }

    private Solution Confirmed(CancellationToken cancellation)
    {
        solution.Confirm(force: false, cancellation);
        return solution;
    }

    // The daemon asks for a load whenever projects change, so for background work only a restarted host needs one.
    // Giving way in the middle of it would only start it again.
    private void EnsureLoaded()
    {
        if (!solution.Owned.Any())
        {
            solution.Confirm(force: false, CancellationToken.None);
        }
    }

    private static T Parse<T>(JsonElement parameters) =>
        parameters.Deserialize<T>(FrameStream.Json)
            ?? throw new InvalidOperationException("the request has no parameters");

    private bool Sync(SyncParams sync)
    {
        solution.Own(sync.Projects);
        foreach (var file in sync.Files)
        {
            solution.Texts.Set(places.Absolute(file.Path), file.Text);
        }

        Revision = sync.Revision;
        return true;
    }

    // Edits come only to tell what a commit had.
    private ProjectVerdict[] Diagnose(CheckParams check, CancellationToken cancellation) =>
        new Checker(Confirmed(cancellation), check, cancellation, isBaseline: check.Edits.Length > 0).DiagnoseAll();

    private ReachResult Reach(CheckParams check, CancellationToken cancellation)
    {
        var impact = new EditImpact(Confirmed(cancellation), solution, new Overlay(places, check.Edits));
        var disk = new SolutionView(solution, cancellation);
        var edited = disk.With(check.Edits);
        return impact.Reach(project => LateSteps.DoubtAbout(project, disk, edited, impact.Edited.Contains) is not null);
    }

    private BoundFile[] Bind(BindParams bind, CancellationToken cancellation)
    {
        EnsureLoaded();
        var project = solution.Owned.FirstOrDefault(each => each.Model.Path == places.Absolute(bind.Project));
        if (project?.Targets is not [var target, ..])
        {
            return [];
        }

        var compiled = new SolutionView(solution, cancellation).Get(target);
        var files = bind.Files.Select(places.Absolute).ToHashSet();
        var sources = files.Select(file => compiled.Sources.GetValueOrDefault(file)?.Tree)
            .OfType<SyntaxTree>()
            .Select(tree => (Tree: tree, Razor: (RazorSource?)null));
        var pages = RazorSource.Among(compiled, files).Select(razor => (razor.Generated, (RazorSource?)razor));
        var declared = new DeclaredNames(compiled.Compilation);
        // Largest first and one at a time, so that no core waits for another's last file.
        var work = Partitioner.Create(
            sources.Concat(pages).OrderByDescending(each => each.Item1.Length),
            EnumerablePartitionerOptions.NoBuffering);
        BoundFile Bind((SyntaxTree Tree, RazorSource? Razor) file) =>
            new FileBinder(FileBinder.ModelOf(compiled.Compilation, file.Tree), declared, places, cancellation)
                .Bind(file.Razor);
        return [.. work.AsParallel().WithCancellation(cancellation).Select(Bind)];
    }

    private bool LoadBasic(ProjectSet projects, CancellationToken cancellation)
    {
        solution.Include(projects);
        solution.Confirm(force: false, cancellation);
        return true;
    }

    private EmitResult Emit(EmitParams request, CancellationToken cancellation)
    {
        solution.Confirm(force: false, cancellation);
        return (emitter ??= new Emitter(solution)).Emit(request, cancellation);
    }

    /// <summary>The exact projects whose builds run no step that nobody would expect to run unasked.</summary>
    private string[] PlainProjects(CancellationToken cancellation) =>
    [
        .. from project in Confirmed(cancellation).Owned
           let steps = project.WithUpstream(solution).SelectMany(each => each.Model.Targets).Select(each => each.Steps)
           where project.Targets.Length > 0 && project.MissingIn(solution).Length == 0
           where steps.All(each => each is { RunsProgram: false, BeyondCompiler: [] })
           select places.Display(project.Model.Path),
    ];

    private bool Warm(CancellationToken cancellation)
    {
        EnsureLoaded();
        return (warmUp ??= new WarmUp(solution)).Step(cancellation);
    }

    private LoadResult Load(LoadParams load, CancellationToken cancellation)
    {
        solution.Confirm(load.Force, cancellation);
        return new LoadResult([.. solution.Owned.Select(project => project.Report(solution))], [.. solution.Inputs()]);
    }
}
