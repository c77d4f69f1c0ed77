"""Edits that reach other code through something besides a name: a value, a layout, a contract or a generator."""

from .variants import Family, fill, spoil, swap

_PAGES = "public int Pages { get; set; }"
_MEMO = 'public string Memo { get; init; } = "";'

RIPPLES = Family(
    "ripples",
    breaking=[
        # Constants that feed constants, case labels and reachability.
        *fill("PagesPerBook = 5", "PagesPerBook = $", "10", "13"),
        *fill("LinesPerPage = 20", "LinesPerPage = $", "4", "40"),
        *swap("Audited = true", "Audited = false"),
        *swap("    Yen,\n", "    Yen,\n    Pound,\n", "    Yen = Euro,\n"),
        # Construction that names no member.
        *fill(_MEMO, "public required $ { get; init; }\n\n    @", "int Batch"),
        *swap("public Side Side", "public required Side Side"),
        *swap("class Settlement(Money settled)", "class Settlement(decimal settled)"),
        *swap("abstract class StoreBase\n{", "abstract class StoreBase\n{\n    protected StoreBase(int size) { }\n"),
        *swap("void Add(int number", "void Open(int number"),
        *swap('[CollectionBuilder(typeof(Tags), "Create")]', ""),
        *swap("public static Tags Create(", "internal static Tags Create("),
        # Layout.
        *fill("public long Ticks;", "@\n    $", "public string? Zone;", "public object? Tag { get; set; }"),
        *fill("public long Ticks;", "@\n    $", "public Header Parent;"),
        # Initializers in one part of a type, constructors in another.
        *swap("_journal = new();", "_journal;"),
        *swap(' = new("Nobody", "NL");', ""),
        *fill("private bool _frozen;", "@\n    $", "public string Branch { get; set; }"),
        # An interface that a base class implements unawares.
        *swap("public string Location =>", "internal string Location =>", "public string? Location =>"),
        *swap("public Task<int> SaveAsync", "public Task<int> WriteAsync"),
        *fill("string Location { get; }", "@\n\n    $", "void Clear();"),
        *fill("protected abstract int Capacity();", "@\n\n    $", "protected abstract void Clear();"),
        # Queries, ranges and indices.
        *swap("Maybe<T> Where(", "Maybe<T> Filter("),
        *spoil("public Maybe<TResult> Select<TResult>"),
        *swap("Journal Slice(", "Journal Part("),
        *swap("public Quantity Count", "[Obsolete] public Quantity Count"),
        # Nullable attributes.
        *swap("[NotNull] ", ""),
        *swap("[DoesNotReturn]", ""),
        *swap("HasText([NotNullWhen(true)]", "HasText([NotNullWhen(false)]"),
        *swap("TryGet([NotNullWhen(true)] ", "TryGet("),
        # Documentation, pragmas and friends.
        *swap("bool IsFrozen()", "bool IsLocked()"),
        *swap('<param name="number">', '<param name="index">'),
        *swap("#pragma warning disable CS8524", ""),
        *swap("#pragma warning disable CS0618", ""),
        *swap('[Obsolete("Use Of.")]', '[Obsolete("Use Of.", true)]', "[Obsolete]"),
        *swap('InternalsVisibleTo("Ledger.Reports")', 'InternalsVisibleTo("Ledger.Tests")'),
        # Generators and analyzers.
        *fill(_PAGES, "@\n\n    /// <summary>More.</summary>\n    public int $ { get; set; }", "Secret"),
        *fill(_PAGES, "@\n#pragma warning disable CS1591\n    $", "public int A => 1;\n    public int B => 2;"),
        *swap("public int Pages", "internal int Pages", "public int Sheets"),
        *swap("[Describe]\npublic sealed partial class Entry", "public sealed partial class Entry"),
        *swap("RF[0-9]{2}", "RF[0-9{2}"),
        *swap("[JsonSerializable(typeof(Party))]", "[JsonSerializable(typeof(Stamp))]"),
        *swap("return block.Length;", "try { return block.Length; } catch (Exception e) { throw e; }"),
        # One target only, or one of the projects that link a file.
        *swap("string Drive(int index)", "string Drive(byte index, int more)", "string Volume(int index)"),
        *swap("public string Note()", "public string? Note()"),
        *swap("var drive = Drive(Limits.Retries);", "var drive = Drive();"),
        *swap("InvalidOperationException(reason)", "InvalidOperationException(reason + Abs(1))"),
    ],
    harmless=[
        *fill("PagesPerBook = 5", "PagesPerBook = $", "6", "12"),
        *fill("public long Ticks;", "@\n    public $ Zone;", "int", "Guid"),
        *fill(_MEMO, "@\n\n    public $ Batch { get; init; }", "int", "string?"),
        *fill("string Location { get; }", "@\n\n    $", "void Clear() { }"),
        *swap("    Credit = 2,\n", "    Credit = 2,\n    Memo = 3,\n"),
        *swap("RF[0-9]{2}", "RF[0-9]{4}"),
        *swap("Drive(Limits.Retries)", "Drive(2)"),
        *swap("_book + _holder.Trim()", "_book + _holder + Entry.SideColumn"),
        *swap("public record Party", "public sealed record Party"),
    ],
)
