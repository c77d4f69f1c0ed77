//! The compiler's bindings: better than syntax, current edit by edit, and kept across restarts.

use std::fs;

use serde_json::Value;

use crate::support::{LIBRARY, ORDER_SERVICE, Sandbox, column, library_with};

fn callers(sandbox: &Sandbox, symbol: &str) -> Vec<String> {
    let answer = sandbox.json(&["impact", symbol]);
    let rows = answer["impacted"].as_array().unwrap().iter().filter(|row| row["relation"] == "caller");
    rows.map(|row| format!("{} {}", row["name"].as_str().unwrap(), row["evidence"].as_str().unwrap())).collect()
}

fn bound_files(sandbox: &Sandbox) -> u64 {
    let status = sandbox.json(&["index"]);
    assert_eq!(status["index"]["state"], "ready");
    status["boundFiles"].as_u64().unwrap()
}

#[test]
fn the_compiler_sees_uses_that_syntax_cannot() {
    let sandbox = Sandbox::new().with_compiler().with_files(&[
        ("A/A.csproj", LIBRARY),
        ("A/Coin.cs", "// \u{1f600} caf\u{e9}\npublic class Coin { public Coin(int cents) {} public void Spend(int a) {} public void Spend(long a) {} public static Coin operator +(Coin a, Coin b) => a; }"),
        ("A/Purse.cs", "using System.Linq; // \u{1f600}\nclass Purse { void Keep(Coin coin) {} void Make() => Keep(new(1)); Coin Sum(Coin a) => a + a;\n\
            void Wide(Coin[] all) => all.Select(c => (c, 1)).GroupBy(p => p.Item2).First().First().c.Spend(1L); void Narrow(Coin c) => c.Spend(1 + 1); }"),
    ]);
    bound_files(&sandbox);
    assert_eq!(callers(&sandbox, "Coin.Spend(long)"), ["Purse.Wide semantic"]);
    assert_eq!(callers(&sandbox, "Coin.Spend(int)"), ["Purse.Narrow semantic"]);
    assert_eq!(callers(&sandbox, "Coin(int)"), ["Purse.Make semantic"]);
    assert_eq!(callers(&sandbox, "Coin.operator +"), ["Purse.Sum semantic"]);

    let signatures = sandbox.run(&["find", "StringBuilder.AppendLine", "--kind", "signatures"]).out;
    assert!(signatures.contains("StringBuilder AppendLine(string? value) System.Runtime.dll"), "{signatures}");
}

#[test]
fn only_what_an_edit_can_affect_is_bound_again_and_a_restart_binds_nothing() {
    let shop = Sandbox::new().with_compiler().with_fixture("shop");
    let all = bound_files(&shop);
    assert_eq!(all, shop.json(&["status"])["sourceFiles"]);
    shop.write(ORDER_SERVICE, shop.edited(ORDER_SERVICE, "order.MarkPaid();", "order.Cancel();"));
    // Whether or not the compiler has caught up, the answer has.
    assert_eq!(callers(&shop, "Order.MarkPaid"), [""; 0]);
    assert_eq!(bound_files(&shop), all + 1);
    assert_eq!(callers(&shop, "Order.Cancel").len(), 2);

    let order = "src/Shop.Domain/Order.cs";
    shop.write(order, shop.edited(order, "void Cancel()", "void Cancel(string reason = \"\")"));
    assert_eq!(bound_files(&shop), all + 3);

    shop.run(&["daemon", "stop"]);
    assert_eq!(bound_files(&shop), 0);
    assert!(callers(&shop, "Order.Cancel").iter().all(|caller| caller.ends_with("semantic")));

    let impact = shop.json(&["impact", "Order.Cancel"]);
    assert_eq!(
        (column(&impact["routes"], "name"), &impact["publicApi"]),
        (vec!["POST /api/Orders".to_owned(), "DELETE /api/Orders/{id:guid}".to_owned()], &true.into())
    );
}

#[test]
fn wiring_follows_a_declaration_that_takes_over_a_call_in_untouched_start_up_code() {
    let web = LIBRARY.replace("Microsoft.NET.Sdk", "Microsoft.NET.Sdk.Web");
    let sandbox = Sandbox::new().with_compiler().with_files(&[
        ("Web/Web.csproj", &web),
        ("Web/Usings.cs", "global using Microsoft.AspNetCore.Builder; global using Microsoft.Extensions.DependencyInjection;"),
        ("Web/Program.cs", "var builder = WebApplication.CreateBuilder(args); builder.Services.AddScoped<IStore, Disk>(); builder.Build().Run();"),
        ("Web/Stores.cs", "interface IStore {} class Disk : IStore {} class Cloud : IStore {}"),
    ]);
    let store = || {
        bound_files(&sandbox);
        column(&sandbox.json(&["resolve", "--service", "IStore"])["targets"], "name")
    };
    assert_eq!(store(), ["Disk"]);
    sandbox.write("Web/Nearer.cs", "static class Nearer {}");
    assert_eq!(store(), ["Disk"]);
    // An extension in the caller's own namespace wins over one that a using brings in.
    let nearer = "static class Nearer { public static void AddScoped<A, B>(this IServiceCollection s) => s.AddSingleton<IStore, Cloud>(); }";
    sandbox.write("Web/Nearer.cs", nearer);
    assert_eq!(store(), ["Cloud"]);
    fs::remove_file(sandbox.root.join("Web/Nearer.cs")).unwrap();
    assert_eq!(store(), ["Disk"]);
}

/// Files whose meaning depends on each other in ways that their own text does not show.
const VERSIONS: [(&str, [&str; 3]); 6] = [
    (
        "Lib/Shapes.cs",
        [
            "public class Box : Round {}",
            "public class Box : Square {}",
            "public class Box : Round { public new void Roll() {} }",
        ],
    ),
    (
        "Lib/Bases.cs",
        [
            "public class Round { public void Roll() {} } public class Square { public void Roll() {} }",
            "public class Round : Square {} public class Square { public void Roll() {} }",
            "public class Round {} public class Square {}",
        ],
    ),
    (
        "Lib/Maker.cs",
        [
            "public static class Maker { public static Box Make() => new(); }",
            "using Made = Square; public static class Maker { public static Made Make() => new(); }",
            "public static class Maker { public static Round Make() => new Box(); }",
        ],
    ),
    (
        "Lib/Bag.cs",
        [
            "public class Bag { public Box this[int i] => null; }",
            "public class Bag { public Square this[int i] => null; }",
            "public class Bag { public Round this[long i] => null; }",
        ],
    ),
    (
        "App/Extra.cs",
        [
            "static class Extra { public static void Roll(this object o) {} }",
            "namespace Away { static class Extra { public static void Roll(this object o) {} } }",
            "global using Away; namespace Away { static class Extra { public static void Roll(this Round o) {} } }",
        ],
    ),
    (
        "App/User.cs",
        [
            "class User { void A() => Maker.Make().Roll(); }",
            "class User { void B(Bag bag) => bag[0].Roll(); }",
            "class User { void C() { var made = Maker.Make(); made.Roll(); new Bag()[1].Roll(); } }",
        ],
    ),
];

#[test]
fn after_any_edits_renames_and_deletes_the_graph_equals_one_built_from_nothing() {
    let app = library_with(r#"<ItemGroup><ProjectReference Include="../Lib/Lib.csproj" /></ItemGroup>"#);
    let edited = Sandbox::new().with_compiler().with_files(&[("Lib/Lib.csproj", LIBRARY), ("App/App.csproj", &app)]);
    VERSIONS.iter().for_each(|(path, texts)| edited.write(path, texts[0]));
    let fresh = Sandbox::new().with_compiler();
    let graph = |sandbox: &Sandbox| -> Vec<Value> {
        bound_files(sandbox);
        ["User", "Maker", "Box"]
            .iter()
            .map(|symbol| sandbox.json(&["find", symbol, "--kind", "neighbors", "--limit", "0"])["matches"].clone())
            .collect()
    };
    let mut random = fastrand::Rng::with_seed(11);
    let mut distinct = std::collections::BTreeSet::new();
    for step in 0..24 {
        let (path, texts) = random.choice(VERSIONS).unwrap();
        let renamed = path.replace(".cs", ".Moved.cs");
        for gone in [path, &renamed] {
            let _ = fs::remove_file(edited.root.join(gone));
        }
        match random.u8(..8) {
            0 if !path.ends_with("User.cs") => {}
            1 => edited.write(&renamed, random.choice(texts).unwrap()),
            _ => edited.write(path, random.choice(texts).unwrap()),
        }
        let followed = graph(&edited);

        // A comment that no earlier step had keeps the other daemon from reusing anything.
        for folder in ["Lib", "App"] {
            for old in fs::read_dir(fresh.root.join(folder))
                .into_iter()
                .flatten()
                .map(|entry| entry.unwrap().path())
                .filter(|path| path.extension().is_some_and(|extension| extension == "cs"))
            {
                fs::remove_file(old).unwrap();
            }
            for name in fs::read_dir(edited.root.join(folder))
                .unwrap()
                .map(|entry| format!("{folder}/{}", entry.unwrap().file_name().display()))
            {
                if name.ends_with(".cs") || step == 0 {
                    fresh.write(
                        &name,
                        edited.read(&name) + &if name.ends_with(".cs") { format!(" // {step}") } else { String::new() },
                    );
                }
            }
        }
        assert_eq!(followed, graph(&fresh), "step {step}");
        distinct.insert(followed[0].to_string());
    }
    assert!(distinct.len() > 6, "the edits hardly change the graph");
}

#[test]
fn enormous_expressions_neither_crash_nor_stall_the_compiler() {
    let sandbox = Sandbox::new().with_compiler().with_files(&[
        ("A/A.csproj", LIBRARY),
        ("A/Sum.cs", &format!("class Sum {{ int One => 1; int All() => {}; }}", vec!["One"; 50_000].join(" + "))),
        ("A/User.cs", "class User { void Run() {} void Go() => Run(); }"),
    ]);
    bound_files(&sandbox);
    assert_eq!(callers(&sandbox, "User.Run"), ["User.Go semantic"]);
    assert_eq!(sandbox.log().matches("started on SDK").count(), 1);
}
