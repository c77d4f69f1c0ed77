//! `impact --package`, on packages that the SDK packs and restores.

use expect_test::expect;

use crate::support::{LIBRARY, Sandbox, column, library_with};

#[test]
fn an_upgrade_names_the_api_that_goes_and_the_lines_that_break() {
    let work = Sandbox::new().with_compiler();
    let feed = work.outside("feed");
    let app = |version: &str| {
        library_with(&format!(r#"<ItemGroup><PackageReference Include="Gears" Version="{version}"/></ItemGroup>"#))
    };
    work.write("../Gears/Gears.csproj", LIBRARY);
    work.write("../nuget.config", work.read("nuget.config"));
    for (version, members) in [
        ("2.0.0", "public void Turn(int by) { } public virtual void Oil() { } public void Mark(string? text) { }"),
        (
            "1.0.0",
            r#"public int Teeth; public void Turn() { } public void Oil() { } public void Mark(string text) { } public override string ToString() => "";"#,
        ),
    ] {
        work.write("../Gears/Gear.cs", format!("#nullable enable\npublic class Gear {{ {members} }}"));
        let packed = work.dotnet(&[
            "pack",
            "../Gears",
            "--disable-build-servers",
            &format!("-p:Version={version}"),
            "-o",
            feed.to_str().unwrap(),
        ]);
        work.write("App/App.csproj", app(version));
        let restored = work.dotnet(&["restore", "App", "--disable-build-servers", "--source", feed.to_str().unwrap()]);
        assert_eq!((packed.status, restored.status), (0, 0), "{}{}", packed.out, restored.out);
    }
    work.write("App/App.cs", "class App {\n void A(Gear gear) => gear.Oil();\n void B(Gear gear) => gear.Turn();\n}");

    let run = work.run(&["--json", "impact", "--package", "Gears", "--to-version", "2.0"]);
    let answer = run.json();
    assert_eq!((run.status, &answer["fromVersion"]), (1, &"1.0.0".into()), "{answer}");
    assert_eq!(
        (column(&answer["diagnostics"], "id"), column(&answer["diagnostics"], "line")),
        (vec!["CS7036".to_owned()], vec!["3".to_owned()])
    );
    assert_eq!(
        column(&answer["changes"], "name"),
        ["Gear.Turn", "Gear.Teeth"],
        "only what breaks, and first what is used"
    );

    work.write("App/App.cs", "class App { void B(Gear gear, Absent by) => gear.Oil(); }");
    expect![[r#"
        unknown: Gears 1.0.0 to 2.0.0
        removed int Gear.Teeth
        changed void Gear.Turn() -> void Gear.Turn(int by)
        missing: App/App.csproj has errors with 1.0.0 too, such as CS0246, which may hide new ones; remedy: mend them first
        exit status 3
    "#]].assert_eq(&work.shown(&["impact", "--package", "Gears", "--to-version", "2.0.0"]));

    expect![[r#"
        unknown: Gears 1.0.0 to 3.0.0
        missing: Gears 3.0.0 is not on this machine; remedy: dotnet add package Gears --version 3.0.0, in a scratch project
        exit status 3
    "#]].assert_eq(&work.shown(&["impact", "--package", "Gears", "--to-version", "3.0.0"]));
    assert_eq!(work.run(&["impact", "--package", "../Gears", "--to-version", "2.0.0"]).status, 2);
}
