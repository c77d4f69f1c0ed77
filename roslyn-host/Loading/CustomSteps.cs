namespace Fuse.Host.Loading;

/// <summary>What a real build does beyond the SDK's steps, and a design-time build does not show.</summary>
/// <param name="Own">The repository's own steps that can fail, and that only a real build runs.</param>
/// <param name="Packaged">Packages' steps of that kind which work on the compiler's output, such as weavers.</param>
/// <param name="OnAssembly">The steps of either kind that read or run the compiled assembly.</param>
/// <param name="FileNames">The names of the files that custom targets mention.</param>
/// <param name="CommandWords">The words of the repository's own commands, which may name a project to run.</param>
/// <param name="RunsProgram">A program or task runs that may read any file of the project.</param>
/// <param name="OwnPrograms">The repository's own steps of that kind.</param>
/// <param name="BeyondCompiler">The steps that may make something of the sources or the assembly.</param>
internal sealed record CustomSteps(
    string[] Own,
    string[] Packaged,
    AssemblyStep[] OnAssembly,
    string[] FileNames,
    string[] CommandWords,
    bool RunsProgram,
    bool HasOwnTargets,
    string[] OwnPrograms,
    string[] BeyondCompiler);

/// <param name="GoesByNames">Whether it may change or fail the program when a declaration gets another name.</param>
internal sealed record AssemblyStep(string Name, StepDependency DependsOn, bool GoesByNames);

/// <summary>The part of a program on which a step's success depends.</summary>
internal enum StepDependency
{
    Declarations,

    /// <summary>The code that runs as a web application starts, and the signatures of its endpoints.</summary>
    Startup,
    Everything,
}
