//! Loading, checking and testing change nothing of the user's, and copy no credential that they do not need.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{LIBRARY, Sandbox, library_with, verdict};

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(folder).into_iter().flatten().map(Result::unwrap) {
        match entry.file_type().unwrap() {
            kind if kind.is_dir() => all.extend(contents(&entry.path())),
            _ => drop(all.insert(entry.path(), fs::read(entry.path()).unwrap_or_default())),
        }
    }
    all
}

#[test]
fn no_target_writes_into_the_workspace_or_into_a_project_beside_it() {
    let work = Sandbox::new().with_compiler();
    let writing = format!(
        r#"<ItemGroup><ProjectReference Include="../../near/Near/Near.csproj" /></ItemGroup>
        <Target Name="Write" BeforeTargets="CoreCompile"><WriteLinesToFile File="{}/stamp.txt" Lines="x" /></Target>"#,
        work.root.display()
    );
    let work = work.with_files(&[
        ("A/A.csproj", &library_with(&writing)),
        ("A/A.cs", "class A : Near { }"),
        (
            "../near/Near/Near.csproj",
            &library_with(r#"<ItemGroup><ProjectReference Include="../../far/Far.csproj" /></ItemGroup>"#),
        ),
        ("../near/Near/Near.cs", "public class Near : Far { }"),
        ("../far/Far.csproj", LIBRARY),
        ("../far/Far.cs", "public class Far { }"),
    ]);
    work.commit();
    fs::copy(work.root.join("nuget.config"), work.outside("nuget.config")).unwrap();
    let everything = || [work.root.clone(), work.outside("near"), work.outside("far")].map(|folder| contents(&folder));
    let before = everything();
    assert_eq!(work.judged("A/B.cs", "class B : Far { }"), "oracle clean");
    let built = work.checked(&["--grade", "build", "--file", "A/B.cs", "--content-file", "-"], "class B : Far { }");
    assert_eq!(verdict(&built), "clean", "{built}");
    assert!(everything() == before, "{:?}", everything().map(|files| Vec::from_iter(files.into_keys())));
}

#[test]
fn a_project_outside_is_built_in_the_mirror_however_its_path_is_spelled() {
    let mut work = Sandbox::new().with_compiler();
    let stamping =
        r#"<Target Name="Stamp" BeforeTargets="CoreCompile"><Touch Files="stamp" AlwaysCreate="true" /></Target>"#;
    let references = format!(
        r#"<PropertyGroup><Up>../../linked</Up></PropertyGroup><ItemGroup>
        <ProjectReference Include="{}" Aliases="one" /><ProjectReference Include="$(Up)/Two/Two.csproj" />
        <ProjectReference Include="$(CHECKOUT)/B/B.csproj" /></ItemGroup>"#,
        work.outside("fixed/One.csproj").display()
    );
    work.environment.push(("CHECKOUT", work.root.clone()));
    let work = work.with_files(&[
        ("A/A.csproj", &library_with(&references)),
        ("B/B.csproj", LIBRARY),
        ("B/B.cs", "public class B { }"),
        ("../fixed/One.csproj", &library_with(stamping)),
        ("../fixed/One.cs", "public class One { }"),
        ("../linked/Two/Two.csproj", LIBRARY),
        ("../linked/Two/Two.cs", "public class Two { }"),
    ]);
    work.commit();
    fs::copy(work.root.join("nuget.config"), work.outside("nuget.config")).unwrap();
    let everything = || [work.root.clone(), work.outside("fixed"), work.outside("linked")].map(|it| contents(&it));
    let before = everything();
    let user = "extern alias one; class A { void M(one::One first, Two second, B third) { } }";
    assert_eq!(work.judged("A/A.cs", user), "oracle clean");
    let built = |text| verdict(&work.checked(&["--grade", "build", "--file", "A/A.cs", "--content-file", "-"], text));
    assert_eq!([built(user), built("class A : One { }")], ["clean", "errors CS0246"]);
    assert!(everything() == before, "{:?}", everything().map(|files| Vec::from_iter(files.into_keys())));
}

#[test]
fn a_mirror_has_credentials_only_if_a_project_asks_for_them() {
    let copying = r#"<ItemGroup><None Include="needed.env" CopyToOutputDirectory="Always" /></ItemGroup>"#;
    let work = Sandbox::new().with_compiler().with_files(&[
        (".gitignore", "*.env\n.env*\n"),
        ("A/A.csproj", &library_with(copying)),
        ("A/needed.env", "asked for"),
        (".env", "private"),
        ("A/.env.local", "private"),
        ("A/server.pem", "private"),
    ]);
    assert_eq!(verdict(&work.checked(&["--grade", "build", "--file", "A/A.cs", "--content-file", "-"], "")), "clean");
    let mirrored = contents(&work.home.join("cache/mirrors"));
    assert!(mirrored.values().any(|bytes| bytes == b"asked for"));
    assert_eq!(mirrored.iter().find(|(_, bytes)| *bytes == b"private"), None);
}
