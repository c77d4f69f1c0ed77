using Fuse.Host.Compiling;
using Fuse.Host.Loading;
using Microsoft.CodeAnalysis;

namespace Fuse.Host.Outlines;

/// <summary>What a target was compiled from. Unlike the compilation, it is cheap to keep.</summary>
internal sealed class Shape(Compiled compiled)
{
    public Settings Settings { get; } = compiled.Target.Model.Settings;

    public Plugin[] Plugins { get; } = compiled.Plugins;

    public ImmutableArray<AdditionalText> AdditionalFiles { get; } = compiled.AdditionalFiles;

    /// <summary>By path, generated ones too.</summary>
    public Dictionary<string, SyntaxTree> Trees { get; } = compiled.Compilation.SyntaxTrees.DistinctBy(tree => tree.FilePath).ToDictionary(tree => tree.FilePath);

    /// <summary>Those that it builds on, directly or not.</summary>
    public Shape[] Upstream { get; } = [.. compiled.Upstream.Select(each => each.Shape)];

    public IEnumerable<Outline> Outlines => Trees.Values.Select(Outline.Of);

    public IEnumerable<Outline> VisibleOutlines => Upstream.Append(this).SelectMany(shape => shape.Outlines);
}
