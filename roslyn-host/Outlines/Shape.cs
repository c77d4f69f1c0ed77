using Fuse.Host.Compiling;
using Fuse.Host.Loading;
using Microsoft.CodeAnalysis;

namespace Fuse.Host.Outlines;

/// <summary>What a target was compiled from. Unlike the compilation, it is cheap to keep.</summary>
internal sealed class Shape(Compiled compiled)
{
    public Settings Settings { get; } = compiled.Target.Model.Settings;

    public EditorConfig Config { get; } = compiled.Config;

    public Plugin[] Plugins { get; } = compiled.Plugins;

    public ImmutableArray<AdditionalText> AdditionalFiles { get; } = compiled.AdditionalFiles;

    /// <summary>By path, generated ones too.</summary>
    public Dictionary<string, SyntaxTree> Trees { get; } =
        compiled.Compilation.SyntaxTrees.DistinctBy(tree => tree.FilePath).ToDictionary(tree => tree.FilePath);

    /// <summary>Those that it builds on, directly or not.</summary>
    public Shape[] Upstream { get; } = [.. compiled.Upstream.Select(each => each.Shape)];

    /// <summary>Whether a later state has the same options and rules for the files that both have.</summary>
    public bool HasSettingsOf(Shape later) => Settings == later.Settings && Config.AgreesWith(
        later.Config,
        Trees.Keys.Where(later.Trees.ContainsKey)
            .Concat(
                AdditionalFiles.Select(file => file.Path).Intersect(later.AdditionalFiles.Select(file => file.Path))));

    public IEnumerable<Outline> Outlines => Trees.Values.Select(Outline.Of);

    public IEnumerable<Outline> VisibleOutlines => Upstream.Append(this).SelectMany(shape => shape.Outlines);
}
