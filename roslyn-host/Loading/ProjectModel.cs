using Fuse.Host.Protocol;

namespace Fuse.Host.Loading;

/// <summary>What MSBuild says of one project. It holds for as long as every input matches its stamp.</summary>
/// <param name="Targets">Empty when the project could not be evaluated.</param>
/// <param name="Missing">Empty when the targets carry the real build's command lines.</param>
internal sealed record ProjectModel(string Path, TargetModel[] Targets, Missing[] Missing, Stamp[] Inputs);

/// <summary>One project built for one target framework.</summary>
/// <param name="Arguments">The compiler's command line, without the outputs of other projects.</param>
/// <param name="Sources">The patterns that find its C# files.</param>
/// <param name="Others">The patterns that find the other files which shape the command line.</param>
internal sealed record TargetModel(
    string Framework, string[] Arguments, ProjectLink[] Links, FileSearch Sources, FileSearch Others, string PackagesFolder);

/// <summary>A use of another project's output, as a reference or as an analyzer.</summary>
internal sealed record ProjectLink(string Path, string Framework, bool IsAnalyzer, string[] Aliases);

/// <param name="Found">What the patterns matched when the project was loaded.</param>
internal sealed record FileSearch(FilePattern[] Patterns, string[] Found);

internal sealed record FilePattern(string Include, string[] Excludes);
