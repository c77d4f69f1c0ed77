//! Files that the user may not read, such as those that a container wrote. `dotnet build` fails if it needs one.

#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{LIBRARY, Sandbox, library_with, verdict};

fn set_mode(work: &Sandbox, path: &str, mode: u32) {
    fs::set_permissions(work.root.join(path), Permissions::from_mode(mode)).unwrap();
}

/// Locks a file and starts the daemon, without root's right to read everything.
fn start_with_locked(work: &Sandbox, path: &str) {
    set_mode(work, path, 0);
    let fusectl = env!("CARGO_BIN_EXE_fusectl");
    let mut start = work.command(fusectl);
    if fs::read(work.root.join(path)).is_ok() {
        start = work.command("setpriv");
        start.args(["--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all", fusectl]);
    }
    let started = start.arg("index").output().unwrap();
    assert!(started.status.success(), "{started:?}");
}

#[test]
fn a_source_that_cannot_be_read_is_not_taken_for_absent() {
    let reference = r#"<ItemGroup><ProjectReference Include="../Lib/Lib.csproj" /></ItemGroup>"#;
    let work = Sandbox::new().with_compiler().with_files(&[
        (".gitignore", "bin/\nobj/\n"),
        (".editorconfig", "[*.cs]\ndotnet_diagnostic.CS0168.severity = error\n"),
        ("Lib/Lib.csproj", LIBRARY),
        ("Lib/Order.cs", "public class Order { public int Total => 1; }"),
        ("App/App.csproj", &library_with(reference)),
        ("App/Report.cs", "class Report { int Sum(Order order) => order.Total; }"),
    ]);
    work.commit();
    let edit = json!({"file": "Lib/Order.cs", "oldText": "Total", "newText": "Amount"}).to_string();
    let answers = || ["auto", "build"].map(|grade| work.checked(&["--grade", grade, "--edits", "-"], &edit));
    let abstains_for = |file: &str| {
        for answer in answers() {
            assert!(verdict(&answer) == "unknown" && answer["missing"].to_string().contains(file), "{answer}");
        }
    };

    start_with_locked(&work, "App/Report.cs");
    abstains_for("Report.cs");
    set_mode(&work, "App/Report.cs", 0o644);
    assert_eq!(answers().each_ref().map(verdict), ["errors CS1061"; 2]);
    set_mode(&work, "App/Report.cs", 0);
    abstains_for("Report.cs");
    let verified = work.run(&["verify"]);
    assert_ne!(verified.status, 0, "{}", verified.out);

    set_mode(&work, "App/Report.cs", 0o644);
    set_mode(&work, ".editorconfig", 0);
    abstains_for(".editorconfig");
}

#[test]
fn another_file_that_cannot_be_read_stops_only_a_build_that_needs_it() {
    let work = Sandbox::new().with_compiler().with_files(&[
        ("Lib/Lib.csproj", LIBRARY),
        ("Lib/Order.cs", "class Order { }"),
        ("Lib/keys.json", "{}"),
    ]);
    start_with_locked(&work, "Lib/keys.json");
    let built = |file: &str, content: &str| {
        verdict(&work.checked(&["--grade", "build", "--file", file, "--content-file", "-"], content))
    };
    assert_eq!(built("Lib/Order.cs", "class Order { int Total => 1; }"), "clean");
    let embedding = library_with(r#"<ItemGroup><EmbeddedResource Include="*.json" /></ItemGroup>"#);
    assert_eq!(built("Lib/Lib.csproj", &embedding), "errors CS1566");
}
