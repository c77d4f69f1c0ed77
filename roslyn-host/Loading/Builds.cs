using Microsoft.Build.Definition;
using Microsoft.Build.Evaluation;
using Microsoft.Build.Evaluation.Context;
using Microsoft.Build.Execution;
using Microsoft.Build.Framework;

namespace Fuse.Host.Loading;

/// <summary>Evaluates projects and runs their targets in this process, with output redirected to the cache.</summary>
internal sealed class Builds(Places places) : ILogger, IDisposable
{
    private readonly ProjectCollection collection = new();
    private readonly BuildManager manager = new();
    private readonly List<string> errors = [];
    private readonly HashSet<(string Project, string Target)> started = [];
    private bool begun;

    public LoggerVerbosity Verbosity { get; set; } = LoggerVerbosity.Quiet;

    public string? Parameters { get; set; }

    public Dictionary<string, string> Properties(string project)
    {
        var properties = new Dictionary<string, string>(StringComparer.OrdinalIgnoreCase);
        foreach (var (name, value) in ResponseFile.PropertiesFor(project))
        {
            properties[name] = value;
        }

        properties["FuseCache"] = ProjectCollection.Escape(places.Cache);
        properties[BuildSetup.TargetsHook] = ProjectCollection.Escape(BuildSetup.TargetsFile(places));
        properties["CustomBeforeMicrosoftCommonCrossTargetingTargets"] = properties[BuildSetup.TargetsHook];
        return properties;
    }

    /// <summary>Evaluates a project as a design-time build sees it, for one framework or for none in particular.</summary>
    public Project Evaluate(string path, string? framework, Inputs inputs)
    {
        var properties = Properties(path);
        properties["DesignTimeBuild"] = "true";
        properties["SkipCompilerExecution"] = "true";
        properties["ProvideCommandLineArgs"] = "true";
        properties["BuildProjectReferences"] = "false";
        properties["EmitAssetsLogMessages"] = "false";
        properties["NonExistentFile"] = ProjectCollection.Escape(Path.Combine(places.Cache, "never-written"));
        if (framework is not null)
        {
            properties["TargetFramework"] = ProjectCollection.Escape(framework);
        }

        var project = Project.FromFile(path, new ProjectOptions
        {
            GlobalProperties = properties,
            ProjectCollection = collection,
            EvaluationContext = EvaluationContext.Create(EvaluationContext.SharingPolicy.Shared, inputs),
            LoadSettings = ProjectLoadSettings.IgnoreMissingImports | ProjectLoadSettings.IgnoreInvalidImports | ProjectLoadSettings.IgnoreEmptyImports,
        });
        inputs.Add(project);
        return project;
    }

    /// <summary>Runs a request; the error is the first one that MSBuild logged, or null on success.</summary>
    public (BuildResult Result, string? Error) Run(BuildRequestData request)
    {
        if (!begun)
        {
            manager.BeginBuild(new BuildParameters(collection) { Loggers = [this], MaxNodeCount = 1, EnableNodeReuse = false, UseSynchronousLogging = true });
            begun = true;
        }

        errors.Clear();
        started.Clear();
        var result = manager.BuildRequest(request);
        return (result, result.OverallResult == BuildResultCode.Success ? null : errors.FirstOrDefault() ?? result.Exception?.Message ?? "MSBuild failed");
    }

    /// <summary>Whether the last request started a target of a project.</summary>
    public bool Ran(string project, string target) => started.Contains((project, target));

    public void Initialize(IEventSource eventSource)
    {
        eventSource.ErrorRaised += (_, error) => errors.Add($"{error.Code} {error.Message}".Trim());
        eventSource.TargetStarted += (_, target) => started.Add((target.ProjectFile, target.TargetName));
    }

    public void Shutdown()
    {
    }

    /// <summary>Ends building; evaluated projects stay readable.</summary>
    public void End()
    {
        if (begun)
        {
            manager.EndBuild();
            begun = false;
        }

        manager.Dispose();
    }

    public void Dispose()
    {
        End();
        collection.UnloadAllProjects();
        collection.Dispose();
    }
}
