using System.Text.RegularExpressions;
using Microsoft.Build.Exceptions;
using Microsoft.Build.Framework;

namespace Fuse.Host.Loading;

/// <summary>An error or warning of MSBuild, NuGet or a task.</summary>
/// <param name="Line">From 1; 0 if it has none.</param>
internal sealed record BuildMessage(string Code, bool IsError, string File, int Line, int Column, string Text)
{
    public static BuildMessage Of(BuildErrorEventArgs error)
    {
        var project = error.ProjectFile ?? "";
        var file = string.IsNullOrEmpty(error.File) || project == ""
            ? project
            : Path.GetFullPath(error.File, Places.FolderOf(project));
        return new BuildMessage(
            error.Code ?? "",
            true,
            file,
            error.LineNumber,
            error.ColumnNumber,
            error.Message ?? "");
    }

    public static BuildMessage Of(Exception error, string project) => error is InvalidProjectFileException invalid
        ? new(
            invalid.ErrorCode ?? "",
            true,
            invalid.ProjectFile is { Length: > 0 } file ? file : project,
            invalid.LineNumber,
            invalid.ColumnNumber,
            invalid.BaseMessage)
        : new("", true, project, 0, 0, error.Message);

    /// <summary>The files that the text quotes, such as an import that was not found.</summary>
    public IEnumerable<string> NamedPaths() =>
        Regex.Matches(Text, "\"([^\"*]+)\"").Select(match => match.Groups[1].Value).Where(Path.IsPathFullyQualified);

    public string Summary() => $"{Code} {OneLine()}".Trim();

    /// <summary>The text without the stack trace that some tasks add.</summary>
    public string OneLine() =>
        string.Join(
            ' ',
            Text.Split('\n', StringSplitOptions.TrimEntries)
                .TakeWhile(line => !line.StartsWith("at ", StringComparison.Ordinal)));
}
