using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;
using Fuse.Host.Compiling;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Fuse.Host.Reflecting;

/// <summary>Code that goes through an assembly's types, and may pick them and their methods by name.</summary>
/// <param name="At">Where the workspace asks for it; null if a package may do so unasked.</param>
/// <param name="Words">The names that it spells, among which are those of its conventions.</param>
/// <param name="CallsMethods">False for one that only constructs what it finds, as a container does.</param>
internal sealed record Scanner(string Name, Location? At, IReadOnlySet<string> Words, bool CallsMethods)
{
    private static readonly ConditionalWeakTable<MetadataReference, Package> Packages = [];
    private static readonly string[] TypeSources =
    [
        "GetTypes", "GetExportedTypes", "get_DefinedTypes", "get_ExportedTypes",
    ];
    private static readonly Regex Word = new(@"^[A-Z][A-Za-z]{2,40}$");

    // These find types only by a base type or an attribute.
    private static readonly Regex GoesByShape = new(
        "^(System|Microsoft|mscorlib|netstandard|Presentation|WindowsBase|Azure|Aspire|MassTransit|Rebus|Quartz"
        + "|Hangfire|Carter|FastEndpoints|Refit|Swashbuckle|NSwag|Asp\\.Versioning"
        + "|Verify|Argon|DiffEngine|Reqnroll|AutoFixture|Bogus|coverlet|testhost|Humanizer|protobuf|MessagePack"
        + "|StackExchange|RabbitMQ|NodaTime|NuGet)",
        RegexOptions.IgnoreCase);

    public static IEnumerable<Scanner> In(Compiled compiled, Handovers code)
    {
        var tested = code.NameTests.SelectMany(member => member.DescendantTokens())
            .Where(token => token.IsKind(SyntaxKind.StringLiteralToken))
            .Select(token => token.ValueText)
            .Concat(code.Scans.SelectMany(scan => scan.Words))
            .Where(text => text != "")
            .ToHashSet();
        var packages = compiled.Assemblies.Select(reference => Packages.GetValue(reference, Package.Read)).ToList();
        var scanning = packages.Where(package => package.Scans).ToList();
        bool CanScan(Package package) =>
            package.Scans
                || scanning.Any(other => other.Sight == Sight.Public && package.References.Contains(other.Name));
        foreach (var package in packages.Where(CanScan))
        {
            if (package.Sight == Sight.Public)
            {
                yield return new Scanner(package.Name, null, package.Words, CallsMethods: true);
            }
            else if (RequestForScan(compiled) is { } request)
            {
                yield return new Scanner(package.Name, request, tested, CallsMethods: false);
            }
        }

        foreach (var scan in code.Scans.OrderBy(scan => scan.At.SourceTree?.FilePath).Take(1))
        {
            yield return new Scanner(compiled.Compilation.AssemblyName ?? "", scan.At, tested, code.LooksUpMembers);
        }
    }

    /// <summary>Whether one of its conventions may tell two names of a type apart.</summary>
    public bool TellsTypesApart(string one, string other) => Words.Any(word =>
        one.EndsWith(word, StringComparison.Ordinal) != other.EndsWith(word, StringComparison.Ordinal)
        || (At is not null
            && one.Contains(word, StringComparison.Ordinal) != other.Contains(word, StringComparison.Ordinal)));

    public bool MayCall(string method) =>
        CallsMethods && (Words.Contains(method) || Words.Contains(Regex.Replace(method, "Async$", "")));

    private static Location? RequestForScan(Compiled compiled) =>
        compiled.Sources.Values.Where(source =>
            !source.Tree.FilePath.EndsWith("AssemblyInfo.cs", StringComparison.Ordinal))
            .SelectMany(source => source.Tree.GetRoot().DescendantTokens())
            .Where(token =>
                token.IsKind(SyntaxKind.IdentifierToken)
                    && Regex.IsMatch(
                        token.ValueText,
                        "^Scan$|^(From|Register|Auto)?\\w*Assembl(y|ies)(Of|Types|Modules|Containing)?$"))
            .Select(token => token.GetLocation()).FirstOrDefault();

    private sealed record Package(
        string Name,
        Sight Sight,
        bool Scans,
        HashSet<string> References,
        HashSet<string> Words)
    {
        public static Package Read(MetadataReference reference)
        {
            var name = Path.GetFileNameWithoutExtension(reference.Display ?? "");
            var sight = Sights.OfAssembly(name);
            if (GoesByShape.IsMatch(name) || sight is not (Sight.Public or Sight.Parameters) || name == "Castle.Core"
                || (reference as PortableExecutableReference)?.GetMetadata() is not AssemblyMetadata assembly)
            {
                return new Package(name, Sight.None, false, [], []);
            }

            var reader = assembly.GetModules()[0].GetMetadataReader();
            return new Package(
                name,
                sight,
                reader.MemberReferences.Any(member =>
                    TypeSources.Contains(reader.GetString(reader.GetMemberReference(member).Name))),
                [
                    .. reader.AssemblyReferences.Select(other =>
                        reader.GetString(reader.GetAssemblyReference(other).Name)),
                ],
                [.. Literals(reader).Where(text => Word.IsMatch(text))]);
        }

        private static IEnumerable<string> Literals(MetadataReader reader)
        {
            var first = reader.GetHeapSize(HeapIndex.UserString) > 1 ? MetadataTokens.UserStringHandle(1) : default;
            for (var handle = first; !handle.IsNil; handle = reader.GetNextHandle(handle))
            {
                yield return reader.GetUserString(handle);
            }
        }
    }
}
