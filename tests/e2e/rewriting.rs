//! What `refactor` writes for the forms of C# that are easy to get wrong, in one workspace.

use std::fs;

use crate::support::{LIBRARY, Sandbox};

const SIGNATURES: &str = r#"using System;
using System.Globalization;
using System.Threading;
public interface IStore { int Find(int id, bool deep = false); }
public class Wrapper(IStore inner) : IStore
{
    int IStore.Find(int id, bool deep) => inner.Find(id, deep);
}
public class RangeAttribute(int low, int high) : Attribute { public int Step { get; set; } = high - low; }
public class Text
{
    /// <param name="pattern">What to write.</param>
    /// <param name="width">How wide.</param>
    public static string Pad(string pattern, int width) => nameof(Pad);
    public static void Log<T>(T level, params object[] values) { }
    public static void Serve(int id) { }
    public static Delegate Route() => Serve;
}
"#;
const USES: &str = r#"[Range(1, 9, Step = 2)]
public class Uses
{
    public int Run(IStore store, string pattern)
    {
        Text.Pad(pattern, Run(store, ""));
        Text.Log(1, "a", "b");
        store.Find(1);
        return store.Find(deep: true, id: 2);
    }
}
"#;
const TYPES: &str = r#"using System;
using System.Text;

namespace Parts
{
    public class Builder { public StringBuilder Text { get; } }

    public partial class Wheel : ICloneable
#if DEBUG
        , IDisposable
#endif
    {
        readonly object gate = new();

        [System.Runtime.Serialization.OnDeserialized]
        void Woken(System.Runtime.Serialization.StreamingContext context) { }

        public Axle Axle { get; }
        public object Clone() => this;
        public void Dispose() { }
    }

    public class Axle { }
}
"#;

/// The arguments, and every line of the answer that is neither a heading nor context.
const CASES: &[(&str, &[&str])] = &[
    (
        "reorder-parameters RangeAttribute --new-order high,low",
        &[
            "-public class RangeAttribute(int low, int high) : Attribute { public int Step { get; set; } = high - low; }",
            "+public class RangeAttribute(int high, int low) : Attribute { public int Step { get; set; } = high - low; }",
            "-[Range(1, 9, Step = 2)]",
            "+[Range(9, 1, Step = 2)]",
        ],
    ),
    (
        "reorder-parameters Pad --new-order width,pattern",
        &[
            r#"+    /// <param name="width">How wide.</param>"#,
            r#"-    /// <param name="width">How wide.</param>"#,
            "-    public static string Pad(string pattern, int width) => nameof(Pad);",
            "+    public static string Pad(int width, string pattern) => nameof(Pad);",
            r#"-        Text.Pad(pattern, Run(store, ""));"#,
            r#"+        Text.Pad(Run(store, ""), pattern);"#,
        ],
    ),
    (
        "add-parameter Log --parameter-type CultureInfo --parameter-name culture --argument CultureInfo.InvariantCulture",
        &[
            "-    public static void Log<T>(T level, params object[] values) { }",
            "+    public static void Log<T>(T level, CultureInfo culture, params object[] values) { }",
            r#"-        Text.Log(1, "a", "b");"#,
            r#"+        Text.Log(1, System.Globalization.CultureInfo.InvariantCulture, "a", "b");"#,
        ],
    ),
    (
        "add-cancellation-token IStore.Find",
        &[
            "no token in scope: A/Uses.cs:8,9 passes default",
            "-public interface IStore { int Find(int id, bool deep = false); }",
            "+public interface IStore { int Find(int id, bool deep = false, CancellationToken cancellationToken = default); }",
            "-    int IStore.Find(int id, bool deep) => inner.Find(id, deep);",
            "+    int IStore.Find(int id, bool deep, CancellationToken cancellationToken) => inner.Find(id, deep, cancellationToken);",
            "-        store.Find(1);",
            "-        return store.Find(deep: true, id: 2);",
            "+        store.Find(1, cancellationToken: default);",
            "+        return store.Find(deep: true, id: 2, cancellationToken: default);",
        ],
    ),
    (
        "add-parameter IStore.Find --parameter-type int --parameter-name limit --argument 5",
        &[
            "-public interface IStore { int Find(int id, bool deep = false); }",
            "+public interface IStore { int Find(int id, int limit, bool deep = false); }",
            "-    int IStore.Find(int id, bool deep) => inner.Find(id, deep);",
            "+    int IStore.Find(int id, int limit, bool deep) => inner.Find(id, limit, deep);",
            "-        store.Find(1);",
            "-        return store.Find(deep: true, id: 2);",
            "+        store.Find(1, 5);",
            "+        return store.Find(limit: 5, deep: true, id: 2);",
        ],
    ),
    (
        "add-cancellation-token Serve",
        &[
            "-    public static void Serve(int id) { }",
            "+    public static void Serve(int id, CancellationToken cancellationToken) { }",
        ],
    ),
    (
        "apply-codefix --diagnostic-id IDE0005 --file A/Signatures.cs",
        &["-using System.Globalization;", "-using System.Threading;"],
    ),
    (
        "safe-delete Builder",
        &["-using System.Text;", "-    public class Builder { public StringBuilder Text { get; } }", "-"],
    ),
    ("safe-delete gate", &["-        readonly object gate = new();", "-"]),
    (
        "safe-delete Woken --accept-unfollowed",
        &[
            "not followed: A/Types.cs:15 a framework may find it by OnDeserializedAttribute",
            "-        [System.Runtime.Serialization.OnDeserialized]",
            "-        void Woken(System.Runtime.Serialization.StreamingContext context) { }",
            "-",
        ],
    ),
    (
        "move-type Axle",
        &["+namespace Parts", "+{", "+    public class Axle { }", "+}", "-", "-    public class Axle { }"],
    ),
    (
        "extract-interface Wheel",
        &[
            "+namespace Parts",
            "+{",
            "+    public interface IWheel",
            "+    {",
            "+        Axle Axle { get; }",
            "+",
            "+        object Clone();",
            "+",
            "+        void Dispose();",
            "+    }",
            "+}",
            "-    public partial class Wheel : ICloneable",
            "+    public partial class Wheel : ICloneable, IWheel",
        ],
    ),
];

#[test]
fn hard_forms_are_rewritten_as_a_person_would() {
    let lone = "\u{FEFF}class Lone { }\r\n";
    let work = Sandbox::new().with_compiler().with_files(&[
        ("A/A.csproj", LIBRARY),
        ("A/Signatures.cs", SIGNATURES),
        ("A/Uses.cs", USES),
        ("A/Types.cs", TYPES),
        ("A/Old name.cs", lone),
    ]);
    let refactor =
        |arguments: &str| work.run(&["refactor"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>());
    let mut wrong = Vec::new();
    for (arguments, expected) in CASES {
        let run = refactor(arguments);
        let is_aside =
            |line: &&str| ["clean: ", "index: ", "--- ", "+++ ", "@@", " "].iter().any(|start| line.starts_with(start));
        let lines: Vec<_> = run.out.lines().filter(|line| !is_aside(line)).collect();
        wrong.extend((lines != *expected).then(|| format!("{arguments}: {}{}", run.out, run.err)));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));

    // A file that only moves is not spelt out, and keeps every byte.
    let moved = refactor("move-type Lone").out;
    assert!(!moved.contains("class Lone"), "{moved}");
    fs::write(work.outside("diff"), &moved).unwrap();
    work.git(&["apply", work.outside("diff").to_str().unwrap()]);
    assert_eq!(work.read("A/Lone.cs"), lone);
    let id = work.json(&["refactor", "move-type", "Lone", "--file", "A/Deep/Lone.cs"])["editId"].clone();
    assert_eq!(work.run(&["apply", "--edit-id", id.as_str().unwrap(), "--write"]).status, 0);
    assert_eq!(work.read("A/Deep/Lone.cs"), lone);
    assert_eq!(work.git(&["ls-files", "--others", "*Lone.cs", "*name.cs"]), "A/Deep/Lone.cs\n");
}
