"""Edits whose errors only a whole compilation, or emitting it, reports. A checker that binds one member misses these."""

from .variants import Family, Variant, fill, swap

# One member each of a partial class, a documented library and the executable: new members go in front of them.
_PLACES = ["private int _revision;", "private int _rounds;", "private long _steps;"]


def _declare(template: str, *values: str) -> list[Variant]:
    return [one for place in _PLACES for one in fill(place, f"{template}\n    @", *values)]


def _silenced(error: str, declaration: str) -> list[Variant]:
    return _declare(f"#pragma warning disable {error}\n    $\n#pragma warning restore {error}", declaration)


UNUSED_FIELD = Family(
    "CS0169",
    error="CS0169",
    breaking=[
        *swap("_revision++;", "", "// _revision++;", "GC.KeepAlive(entry);", "var _revision = 0;\n_revision++;"),
        *swap("_rounds++;", "", "/* _rounds++; */", "await Task.Yield();", "\n#if WINDOWS\n_rounds++;\n#endif"),
        *swap("_steps += 1;", "", "Write(1);", "\n#if !DEBUG\n_steps += 1;\n#endif"),
        *swap("Interlocked.Increment(ref _instances)", "Write(0)", "GC.Collect()"),
        *fill("_revision++;", "\n#if $\n@\n#endif", "WINDOWS", "!WINDOWS"),
        *swap("void Register() =>", "void Register(int _instances) =>"),
        *_declare("private $ _spare;", "int", "string?", "static bool"),
    ],
    harmless=[
        *swap("_revision++;", "_revision--;", "_revision += 2;"),
        *swap("_rounds++;", "Interlocked.Increment(ref _rounds);"),
        *swap("_steps += 1;", "_steps++;", "Action step = () => _steps++;\nstep();"),
        *_silenced("CS0169", "private int _spare;"),
    ],
)

UNREAD_FIELD = Family(
    "CS0414",
    error="CS0414",
    breaking=[
        *fill("=> _frozen;", "=> $;", "false", "Id.Number < 0", "_touched"),
        *fill("=> _touched;", "=> $;", "true", "_journal.Count > 0"),
        *fill("=> _stage;", "=> $;", '"busy"', "_pause.ToString()"),
        *swap("Write(_mark);", "", "Write('.');", "_mark = '*';"),
        *fill("=> _quiet;", "=> $;", "true", "_steps == 0"),
        *swap("_revision++;", "_revision = 1;"),
        *swap("_rounds++;", "_rounds = 1;"),
        *swap("_steps += 1;", "_steps = 1;"),
        *swap("_book + _holder", "_holder"),
        *swap("return drive + Vendor;", "return drive;"),
        *swap("return home + Vendor;", "return home;"),
        *_declare("private $;", "int _spare = 1", 'static string _spare = ""'),
    ],
    harmless=[
        *swap("=> _frozen;", "=> _frozen && _touched;"),
        *swap("=> _stage;", "=> _stage.Trim();"),
        *swap("_touched = true;", ""),
        *swap("_steps += 1;", "_steps = Environment.TickCount;"),
        *_declare("private $;", "object _spare = new()"),
        *_silenced("CS0414", "private int _spare = 1;"),
    ],
)

UNWRITTEN_FIELD = Family(
    "CS0649",
    error="CS0649",
    breaking=[
        *swap("_frozen = true;", "", "_touched = true;", "_ = _frozen;", "\n#if !WINDOWS\n_frozen = true;\n#endif"),
        *swap("_note = note;", "", "note = _note ?? note;"),
        *swap("_revision++;", "GC.KeepAlive(_revision);"),
        *swap("_rounds++;", "await Task.Delay(_rounds);"),
        *swap("_steps += 1;", "Write(_steps);"),
        *swap("Interlocked.Increment(ref _instances)", "Write(_instances)"),
        *swap('options.Title = "Demo";', "", "WriteLine(options.Title);"),
        *swap(' { Verbose = words.Contains("-v") }', "()", " { Width = 1 }"),
        *swap("Measure(out options.Width);", "", "Measure(out _);"),
        *swap("_mark = '.';", "_mark;"),
        *swap("_quiet = true;", "_quiet;"),
        *swap("_pause = TimeSpan.FromMilliseconds(Retries);", "_pause;"),
        *fill("internal int Width;", "@\n    $ Height;", "internal int", "public long"),
        *_declare("private $ _spare;\n    internal $ Spare => _spare;", "int"),
    ],
    harmless=[
        *swap("_frozen = true;", "_frozen = !_frozen;", "(_frozen, _touched) = (true, true);"),
        *swap("_note = note;", "_note ??= note;"),
        *swap("Measure(out options.Width);", "options.Width = 72;"),
        *swap('_stage = "posting";', ""),
        # Core's internals are visible to another assembly, which might assign them.
        *fill(_PLACES[0], "@\n    internal $ Spare;", "int", "bool"),
        *swap("_touched = false;", "_touched;"),
    ],
)

UNUSED_EVENT = Family(
    "CS0067",
    error="CS0067",
    breaking=[
        *swap("Posted?.Invoke(entry);", "", "GC.KeepAlive(entry);", "Frozen?.Invoke();"),
        *swap("Frozen?.Invoke();", "", "_touched = true;"),
        *fill("Frozen?.Invoke();", "\n#if $\n@\n#endif", "WINDOWS", "!WINDOWS"),
        *swap("Corrected?.Invoke(this, EventArgs.Empty);", "", "await Task.Yield();"),
        *swap("Logged?.Invoke(line)", "WriteLine(line)", "GC.KeepAlive(line)"),
        *swap("() => Finished?.Invoke()", "Step", "() => { }", "() => Finished += Step"),
        *_declare("$? Spare;", "private event Action", "internal event EventHandler", "internal static event Action"),
    ],
    harmless=[
        *swap("Posted?.Invoke(entry);", "var handler = Posted;\nhandler?.Invoke(entry);"),
        *swap("() => Finished?.Invoke()", "Finished ?? Step"),
        *_declare("internal event $ Spare { add { } remove { } }", "Action"),
        *_silenced("CS0067", "internal event Action? Spare;"),
    ],
)

_MAIN = "private static async Task<ExitCode> Main(string[] args)"

NO_ENTRY_POINT = Family(
    "CS5001",
    error="CS5001",
    breaking=[
        *fill(" Main(", " $(", "Run", "main", "MainAsync", "Start", "Main2", "Main<T>"),
        *fill("(string[] args)", "($)", "string args", "int[] args", "List<string> args", "object[] args"),
        *fill("(string[] args)", "(string[] args, $)", "int more", "int more = 0", "CancellationToken token"),
        *fill("Task<ExitCode>", "$", "Task<long>", "Task<object>", "ValueTask<int>", "Task<int?>", "Task<byte>"),
        *fill("ExitCode = System.Int32", "ExitCode = System.$", "Int64", "Byte", "Decimal"),
        *swap(_MAIN, _MAIN.replace("static ", "")),
        *fill("class Program", "@<$>", "T", "TIn, TOut"),
    ],
    harmless=[
        *fill("(string[] args)", "($)", "", "string[] words", "params string[] args"),
        *swap("Task<ExitCode>", "Task<int>"),
        *swap(_MAIN, _MAIN.replace("private", "public")),
        *swap("class Program", "static class Program", "class Launcher", "struct Program"),
    ],
)

_FOLD_PAGE = "Fold(await salt, page)"
_FOLD_BUFFER = "Packing.Fold(await store.SaveAsync(journal), buffer.AsSpan())"
_PRINT = "Print(book, options);"
_SLICES = ["AsSpan()", "AsSpan(1)", "AsSpan(0, 2)", "AsMemory().Span"]

SPAN_ACROSS_AWAIT = Family(
    "CS4007",
    error="CS4007",
    breaking=[
        *fill(_FOLD_PAGE, "Mix(page.$, await salt)", *_SLICES),
        *fill(_FOLD_BUFFER, "Packing.Mix(buffer.$, await store.SaveAsync(journal))", *_SLICES),
        *fill(_PRINT, "@\nPacking.Mix(Packing.Preamble().$, await Task.FromResult(1));", *_SLICES),
        *swap(_FOLD_PAGE, "Fold(bytes: page.AsSpan(), seed: await salt)"),
        *fill("window.Clear();", "await Task.$;\n@", "Yield()", "Delay(1)"),
        *swap("return block.Length;", "await Task.Yield();\nreturn window.Length;"),
        # These change a declaration, and the error appears in another project.
        *swap("public struct Cursor", "public ref struct Cursor"),
        *fill("byte[] Preamble() => [1, 2, 3]", "$<byte> Preamble() => new byte[3]", "Span", "ReadOnlySpan"),
        *swap("public static int Mix(byte[]", "private static int Mix(byte[]", "public static int Blend(byte[]"),
        *fill("Mix(byte[] bytes", "Mix($ bytes", "Span<byte>", "int[]"),
    ],
    harmless=[
        *fill(_FOLD_PAGE, "Fold(await salt, page.$)", *_SLICES),
        *swap(_FOLD_PAGE, "Mix(page, await salt)"),
        *swap(_FOLD_BUFFER, "Packing.Mix(buffer, await store.SaveAsync(journal))"),
        *fill("window.Clear();", "@\nawait Task.$;", "Yield()", "Delay(1)"),
    ],
)

FAMILIES = [UNUSED_FIELD, UNREAD_FIELD, UNWRITTEN_FIELD, UNUSED_EVENT, NO_ENTRY_POINT, SPAN_ACROSS_AWAIT]
