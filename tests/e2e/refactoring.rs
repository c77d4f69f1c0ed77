//! `refactor`, with `git apply` and `dotnet build` as its judges.

use std::collections::BTreeMap;
use std::fs;

use crate::support::{Sandbox, column, library_with};

const SHAPES: &str = r#"using System.Threading;
namespace Geo;

public interface IShape { int Area(int scale, int unused); }

/// <summary>See <see cref="Area(int, int)"/>.</summary>
public partial class Square : IShape
{
    public virtual int Area(int scale, int unused) => scale;
#if WINDOWS
    public string Label => nameof(Area) + "w";
#else
    public string Label => nameof(Area);
#endif
    public int Spare() => 1;
}

public class Store
{
    public int Load(int id, string name) => id;
    public int Count() => 2;
}
"#;
const USE: &str = r#"using System.Threading;
namespace Geo;

public class Tile : Square
{
    public override int Area(int scale, int unused) => base.Area(unused: 0, scale: scale);
    public int With(Store store, CancellationToken stop) => store.Load(1, "Area");
    public int Without(Store store) => store.Load(2, "b");
}
"#;
const TWO_TARGETS: &str = "<PropertyGroup><TargetFramework></TargetFramework><TargetFrameworks>net$(BundledNETCoreAppTargetFrameworkVersion);net$(BundledNETCoreAppTargetFrameworkVersion)-windows</TargetFrameworks></PropertyGroup>";

fn sources(geo: &Sandbox) -> BTreeMap<String, String> {
    let listed = geo.git(&["ls-files", "--cached", "--others", "*.cs", ":!*/obj/*"]);
    listed.lines().filter_map(|path| Some((path.to_owned(), fs::read_to_string(geo.root.join(path)).ok()?))).collect()
}

/// A file, a text in it, and what takes that text's place. With no old text the file is new, and holds the new.
type Expected<'a> = &'a [(&'a str, &'a str, &'a str)];

fn carry_out(geo: &Sandbox, arguments: &str, changes: Expected) -> serde_json::Value {
    let mut expected = sources(geo);
    let answer = geo.json(&[&["refactor"], &arguments.split(' ').collect::<Vec<_>>()[..]].concat());
    assert_eq!(answer["verdict"], "clean", "{arguments}: {answer}");
    assert_eq!(sources(geo), expected, "nothing is written");
    fs::write(geo.outside("diff"), answer["diff"].as_str().unwrap()).unwrap();
    geo.git(&["apply", geo.outside("diff").to_str().unwrap()]);
    let by_git = sources(geo);
    geo.git(&["checkout", "."]);
    geo.git(&["clean", "--force", "--quiet"]);
    assert_eq!(geo.run(&["apply", "--edit-id", answer["editId"].as_str().unwrap(), "--write"]).status, 0);
    assert_eq!(sources(geo), by_git, "{arguments}");
    for (path, old, new) in changes {
        let text = expected.entry((*path).to_owned()).or_insert_with(|| by_git[*path].clone());
        assert!(text.contains(if old.is_empty() { new } else { old }), "{arguments}: {text}");
        *text = if old.is_empty() { text.clone() } else { text.replace(old, new) };
    }
    assert_eq!(by_git, expected, "{arguments}");
    let built = geo.dotnet(&["build", "App", "--disable-build-servers", "-warnaserror"]);
    assert_eq!(built.status, 0, "{arguments}: {}", built.out);
    geo.commit();
    answer
}

#[test]
fn each_operation_changes_only_what_it_must_and_builds() {
    let shapes = "Geo/Shapes.cs";
    let tile = "App/Tile.cs";
    let geo = Sandbox::new().with_compiler().with_files(&[
        (".gitignore", "bin\nobj\n"),
        ("Geo/Geo.csproj", &library_with(TWO_TARGETS)),
        (shapes, &format!("\u{FEFF}{}", SHAPES.replace('\n', "\r\n"))),
        ("App/App.csproj", &library_with(r#"<ItemGroup><ProjectReference Include="../Geo/Geo.csproj"/></ItemGroup>"#)),
        (tile, USE),
    ]);
    geo.commit();

    let renamed = carry_out(
        &geo,
        "rename Square.Area --new-name Size --accept-unfollowed",
        &[(shapes, "Area", "Size"), (tile, "Area(", "Size(")],
    );
    assert_eq!(column(&renamed["unfollowed"], "note"), ["its name may reach a string, through nameof", "in a string"]);
    let unused = [
        (shapes, ", int unused", ""),
        (shapes, "(int, int)", "(int)"),
        (tile, ", int unused", ""),
        (tile, "unused: 0, ", ""),
    ];
    carry_out(&geo, "remove-parameter IShape.Size --parameter-name unused", &unused);
    let swapped = [
        (shapes, "int id, string name", "string name, int id"),
        (tile, r#"1, "Area""#, r#""Area", 1"#),
        (tile, r#"2, "b""#, r#""b", 2"#),
    ];
    carry_out(&geo, "reorder-parameters Load --containing-type Store --new-order name,id", &swapped);
    let deep = [(shapes, "int id)", "int id, bool deep)"), (tile, "1);", "1, true);"), (tile, "2);", "2, true);")];
    carry_out(&geo, "add-parameter Store.Load --parameter-type bool --parameter-name deep --argument true", &deep);
    let token = [
        (shapes, "deep)", "deep, CancellationToken cancellationToken)"),
        (tile, "1, true", "1, true, stop"),
        (tile, "2, true", "2, true, default"),
    ];
    assert_eq!(column(&carry_out(&geo, "add-cancellation-token Store.Load", &token)["withoutToken"], "line"), ["8"]);
    carry_out(&geo, "safe-delete Spare", &[(shapes, "    public int Spare() => 1;\r\n", "")]);
    carry_out(
        &geo,
        "apply-codefix --diagnostic-id CA1822 --file App/Tile.cs",
        &[(tile, "public int With", "public static int With")],
    );
    let store = geo
        .read(shapes)
        .split_once("\r\npublic class Store")
        .map(|(_, rest)| format!("\r\npublic class Store{rest}"))
        .unwrap();
    carry_out(
        &geo,
        "move-type Store",
        &[(shapes, &store, ""), (shapes, "using System.Threading;\r\n", ""), ("Geo/Store.cs", "", &store)],
    );
    carry_out(
        &geo,
        "extract-interface Store",
        &[("Geo/Store.cs", "class Store", "class Store : IStore"), ("Geo/IStore.cs", "", "    int Count();\r\n")],
    );
}
