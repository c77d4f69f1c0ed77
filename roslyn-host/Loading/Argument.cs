using System.Text.RegularExpressions;

namespace Fuse.Host.Loading;

/// <summary>One argument of the compiler, such as <c>/reference:Alias="path"</c>.</summary>
/// <param name="Option">Empty for a source file.</param>
/// <param name="Path">Its value as a full path, which means something only where the option takes a file.</param>
internal sealed record Argument(string Text, string Option, string Path, string[] Aliases)
{
    private static readonly Regex Form =
        new(@"^(?<option>/[\w+-]+)(:((?<=^/reference:)(?<alias>\w+)=)?(?<value>.*))?$", RegexOptions.Singleline);

    public static Argument Parse(string text, string folder)
    {
        var match = Form.Match(text);
        var value = match.Success ? match.Groups["value"].Value : text;
        string[] aliases = match.Groups["alias"].Success ? [match.Groups["alias"].Value] : [];
        return new Argument(
            text,
            match.Groups["option"].Value,
            System.IO.Path.GetFullPath(value.Trim('"'), folder),
            aliases);
    }
}
