using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Fuse.TestHook;

/// <summary>
/// Notes which methods each test runs. A root is a call from outside into a test assembly: a test, a constructor or a
/// set-up method. The daemon knows which is which.
/// </summary>
internal sealed class Recorder
{
    private const int RowBits = 24;
    private const long FirstMemo = 1L << 40;
    private const int MostRetainers = 1_000;

    private static readonly object Gate = new();
    private static readonly List<string> Modules = [];
    private static readonly List<Scope> Roots = [];

    // What was computed for later callers: by the instance that keeps it, or else by the method.
    private static readonly ConditionalWeakTable<object, Scope> InstanceMemos = new();
    private static readonly Dictionary<long, Scope> StaticMemos = [];

    // What ran outside every root, or to initialize something.
    private static readonly Scope Shared = new("", 0);
    private static readonly AsyncLocal<Scope?> CurrentRoot = new();

    // The memoizers and initializers on this thread's stack. An exception leaves one here, which only adds hits.
    [ThreadStatic]
    private static List<(long Method, Scope Scope)>? retainers;

    private readonly long module;

    // By row, the last scope that was told of the method. They spare most calls the lock.
    private Scope?[] lastRoot = [];
    private Scope?[] lastRetainer = [];

    private Recorder(string name)
    {
        lock (Gate)
        {
            module = (long)Modules.Count << RowBits;
            Modules.Add(name);
        }
    }

    public static void Start(string hitsFile)
    {
        Func<string, Action<object?, int>> attach = name => new Recorder(name).Hit;
        AppDomain.CurrentDomain.SetData(ProbeCode.RecorderKey, attach);
        AppDomain.CurrentDomain.ProcessExit += (_, _) => Write(hitsFile);
    }

    private void Hit(object? self, int code)
    {
        var row = code >> ProbeCode.FlagBits;
        var method = module + row;
        var root = CurrentRoot.Value is { HasEnded: false } running ? running : null;
        if ((code & ProbeCode.Exit) != 0)
        {
            Exit(method, code, root);
            return;
        }

        if (root is null && (code & ProbeCode.Root) != 0)
        {
            retainers?.Clear();
            CurrentRoot.Value = root = new Scope(self is null ? "" : NameOf(self.GetType()), method);
            lock (Gate)
            {
                Roots.Add(root);
            }
        }

        Note(root ?? Shared, ref lastRoot, row);
        if ((code & ProbeCode.Initializes) != 0)
        {
            (retainers ??= []).Add((method, Shared));
        }

        if (retainers is { Count: > 0 } stack)
        {
            Note(stack[stack.Count - 1].Scope, ref lastRetainer, row);
        }

        if ((code & ProbeCode.Memoizes) != 0 && (retainers ??= []).Count < MostRetainers)
        {
            var keeper = (code & ProbeCode.KeepsInInstance) != 0 ? self : null;
            retainers.Add((method, EnterMemo(keeper, method, root ?? Shared)));
        }
    }

    private static void Exit(long method, int code, Scope? root)
    {
        for (var at = (retainers?.Count ?? 0) - 1; at >= 0; at--)
        {
            if (retainers![at].Method == method)
            {
                retainers.RemoveRange(at, retainers.Count - at);
                break;
            }
        }

        if (root?.Method == method)
        {
            root.HasEnded = (code & ProbeCode.Ends) != 0;
            CurrentRoot.Value = null;
        }
    }

    private void Note(Scope scope, ref Scope?[] last, int row)
    {
        var known = last;
        if (row >= known.Length)
        {
            last = known = new Scope?[row * 2];
        }

        if (known[row] != scope)
        {
            known[row] = scope;
            lock (Gate)
            {
                scope.Hits.Add(module + row);
            }
        }
    }

    private static Scope EnterMemo(object? keeper, long method, Scope caller)
    {
        lock (Gate)
        {
            if (!(keeper is null
                ? StaticMemos.TryGetValue(method, out var memo)
                : InstanceMemos.TryGetValue(keeper, out memo)))
            {
                memo = new Scope("", method) { FirstCaller = caller };
                if (keeper is null)
                {
                    StaticMemos.Add(method, memo);
                }
                else
                {
                    InstanceMemos.Add(keeper, memo);
                }
            }

            // Most instances never leave the test that made them, which has their hits already.
            if (memo!.FirstCaller != caller)
            {
                caller.Memos.Add(memo);
            }

            if (retainers is { Count: > 0 } stack)
            {
                stack[stack.Count - 1].Scope.Memos.Add(memo);
            }

            return memo;
        }
    }

    private static string NameOf(Type type)
    {
        var outer = type.IsNested ? NameOf(type.DeclaringType!) + "+" : type.Namespace is { } name ? name + "." : "";
        return outer + type.Name.Split('`')[0];
    }

    // Each line is a letter, and fields between tabs. The daemon's reader is in testing/coverages.rs.
    private static void Write(string file)
    {
        lock (Gate)
        {
            using var writer = new StreamWriter(file);
            var (numbers, memos) = (new Dictionary<Scope, long>(), new List<Scope>());
            long NumberOf(Scope memo)
            {
                if (!numbers.ContainsKey(memo))
                {
                    numbers[memo] = FirstMemo + memos.Count;
                    memos.Add(memo);
                }

                return numbers[memo];
            }

            void WriteScope(char kind, Scope scope, long number)
            {
                var hits = scope.Hits.Concat(scope.Memos.Select(NumberOf));
                writer.WriteLine($"{kind}\t{scope.Class}\t{number}\t{string.Join(" ", hits)}");
            }

            Modules.ForEach(name => writer.WriteLine($"A\t{name}"));
            Roots.ForEach(root => WriteScope('R', root, root.Method));
            WriteScope('S', Shared, 0);
            for (var next = 0; next < memos.Count; next++)
            {
                WriteScope('M', memos[next], FirstMemo + next);
            }

            writer.WriteLine('E');
        }
    }

    /// <summary>
    /// The methods that ran in one call of a root, or while something was computed for later callers.
    /// </summary>
    private sealed class Scope(string className, long method)
    {
        public string Class => className;

        public long Method => method;

        public HashSet<long> Hits { get; } = [];

        /// <summary>Those whose results it may have been given.</summary>
        public HashSet<Scope> Memos { get; } = [];

        public Scope? FirstCaller { get; set; }

        public bool HasEnded { get; set; }
    }
}
