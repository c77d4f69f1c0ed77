//! Changes that break a build without an error in any one compilation's sources. `dotnet build` is the judge.

use serde_json::json;

use crate::support::{Sandbox, library_with, verdict};

/// Two targets that need no pack beyond the SDK's own.
const TWO_FRAMEWORKS: &str = r#"<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <Plain>net$(BundledNETCoreAppTargetFrameworkVersion)</Plain>
    <TargetFrameworks>$(Plain);$(Plain)-browser</TargetFrameworks>
    <TreatWarningsAsErrors Condition="'$(TargetFramework)' != '$(Plain)'">true</TreatWarningsAsErrors>
  </PropertyGroup>
</Project>"#;

fn builds(work: &Sandbox, project: &str) -> bool {
    work.dotnet(&["build", project, "--disable-build-servers"]).status == 0
}

#[test]
fn an_error_in_only_the_second_framework_is_found_at_both_grades() {
    let work = Sandbox::new().with_compiler().with_files(&[
        ("Lib/Lib.csproj", TWO_FRAMEWORKS),
        ("Lib/Lib.cs", "public class Lib { }"),
        ("App/App.csproj", &library_with(r#"<ItemGroup><ProjectReference Include="../Lib/Lib.csproj" /></ItemGroup>"#)),
    ]);
    let content = "public class Lib { public void Run() { int unused; } }";
    let edit = json!({"file": "Lib/Lib.cs", "content": content}).to_string();
    for grade in ["auto", "build"] {
        let answer = work.checked(&["--grade", grade, "--edits", "-"], &edit);
        assert_eq!(answer["verdict"], "errors", "{answer}");
    }
    work.write("Lib/Lib.cs", content);
    assert!(!builds(&work, "Lib"));
}

#[test]
fn named_sources_and_wildcard_imports_count() {
    let project = r#"<Import Project="build/*.props" />
      <ItemGroup>
        <Compile Include="../Shared/Named.cs" />
        <Compile Include="../Shared/Optional.cs" Condition="Exists('../Shared/Optional.cs')" />
      </ItemGroup>"#;
    let work = Sandbox::new().with_compiler().with_files(&[
        (".gitignore", "bin/\nobj/\n*.props\n"),
        ("A/A.csproj", &library_with(project)),
        ("A/A.cs", "class A { void Run() { int unused; } }"),
        ("Shared/Named.cs", "class Named { }"),
        ("Shared/Optional.cs", "class Optional { }"),
    ]);
    work.commit();
    let without = |file: &str| verdict(&work.check_edits(&json!({"file": file, "delete": true})));
    assert_eq!((without("Shared/Named.cs"), without("Shared/Optional.cs")), ("errors CS2001".into(), "clean".into()));
    assert_eq!(work.run(&["refactor", "safe-delete", "Named"]).status, 1);

    let gate = || work.run(&["gate", "--session", "s"]).status;
    assert_eq!((work.run(&["check", "--delta", "--session", "s"]).status, gate()), (0, 0));
    let strict =
        "<Project><PropertyGroup><TreatWarningsAsErrors>true</TreatWarningsAsErrors></PropertyGroup></Project>";
    work.write("A/build/strict.props", strict);
    assert_eq!((gate(), builds(&work, "A")), (1, false));
}

#[test]
fn a_gate_without_a_baseline_sees_what_a_deleted_razor_file_breaks() {
    let unpackaged = "<PropertyGroup><RequiresAspNetWebAssets>false</RequiresAspNetWebAssets></PropertyGroup>";
    let work = Sandbox::new().with_compiler().with_files(&[
        (".gitignore", "bin/\nobj/\n"),
        ("Web/Web.csproj", &library_with(unpackaged).replace("NET.Sdk", "NET.Sdk.Web")),
        ("Web/Card.razor", "<p>card</p>"),
        ("Web/Program.cs", "System.Console.WriteLine(typeof(Web.Card));"),
    ]);
    work.commit();
    assert_eq!(work.run(&["gate"]).status, 0);
    std::fs::remove_file(work.root.join("Web/Card.razor")).unwrap();
    assert_eq!((work.run(&["gate"]).status, builds(&work, "Web")), (1, false));
}

#[test]
fn project_and_settings_files_nested_without_end_leave_the_daemon_alive() {
    let (xml, json) = (r#"<a x="/>">"#.repeat(200_000), r#"["]","#.repeat(200_000));
    let imports = format!("<Project>{}</Project>", r#"<Import Project="Directory.Build.props" />"#.repeat(20));
    let work = Sandbox::new().with_files(&[
        ("A/A.csproj", &xml),
        ("A/A.cs", "class A { }"),
        ("A/appsettings.json", &json),
        ("global.json", &json),
        ("Directory.Build.props", &imports),
    ]);
    assert_eq!(work.symbols("A"), ["A"]);
    let daemon = work.daemon_pid();
    for command in [&["resolve", "--config", "Any"][..], &["reduce", "--files", "A/A.csproj", "global.json"]] {
        assert!(!work.run(command).out.is_empty(), "{command:?}");
    }
    assert_eq!(work.daemon_pid(), daemon);
}
