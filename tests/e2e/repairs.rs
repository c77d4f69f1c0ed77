//! Repairs, sent back as they came.

use serde_json::json;

use crate::support::{LIBRARY, Sandbox, column, verdict};

const SHAPES: &str = "namespace Lib;
public interface IShape : System.IDisposable { string Name { get; init; } T Map<T>(ref int size) where T : class; event System.Action Moved; }
public abstract class Figure { protected abstract int Sides(); }
public class Circle { public static int Count; public double Radius { get; set; } public void Grow(int by, Circle limit) { } public void Grow() { }
  public void Length(int exact) { } public void MaximumLength(int most) { } public void Fill(string colour) { } public void Fall(int by) { } }";

#[test]
fn the_first_repair_of_each_kind_of_error_compiles() {
    let sandbox = Sandbox::new().with_compiler().with_files(&[("A/A.csproj", LIBRARY), ("A/Shapes.cs", SHAPES)]);
    let body = |code: &str| {
        format!("using System;\r\nnamespace Lib;\r\nclass A {{ void Run(Circle circle, int[] sizes) {{ {code} }} }}")
    };
    for (content, id, mended) in [
        (body("circle.Raduis = 1;"), "CS1061", "circle.Radius = 1;"),
        (body("_ = circle?.radius;"), "CS1061", "circle?.Radius;"),
        (body("_ = sizes.Sum();"), "CS1061", "using System;\r\nusing System.Linq;\r\n"),
        (body("Circle.Cont++;"), "CS0117", "Circle.Count++"),
        (body("_ = new Circle { Radiu = 1 };"), "CS0117", "{ Radius = 1 }"),
        (body("circel.Grow();"), "CS0103", "circle.Grow()"),
        (body("_ = new Cirlce();"), "CS0246", "new Circle()"),
        (body("_ = new StringBuilder();"), "CS0246", "using System.Text;"),
        (body("circle.Grow(1, circle, 3);"), "CS1501", "Grow(1, circle)"),
        (body("circle.Grow(\r\n  1, // first\r\n  circle,\r\n  3);"), "CS1501", "Grow(\r\n  1, // first\r\n  circle);"),
        (body("Run(\r\n  circle\r\n);"), "CS7036", "Run(\r\n  circle,\r\n  sizes\r\n);"),
        (body("circle.MaxLength(200);"), "CS1061", "MaximumLength(200)"),
        (body("circle.Full(\"red\");"), "CS1061", "Fill("),
        (body("Run(circle);"), "CS7036", "Run(circle, sizes)"),
        (
            "namespace Lib;\nclass A : IShape\n{\n}".to_owned(),
            "CS0535",
            "public T Map<T>(ref int size) where T : class",
        ),
        ("namespace Lib;\nclass A : Figure;".to_owned(), "CS0534", "protected override int Sides()"),
    ] {
        let edit = json!({"file": "A/A.cs", "content": content});
        let first = &sandbox.check_edits(&json!([edit]))["diagnostics"][0];
        let repair = &first["repairs"][0];
        assert_eq!((&first["id"], &repair["verified"]), (&id.into(), &true.into()), "{content}: {first}");
        assert_eq!(verdict(&sandbox.check_edits(&json!([edit, repair]))), "clean", "{repair}");
        assert_eq!(sandbox.run(&["apply", "--write", "--edit-id", repair["editId"].as_str().unwrap()]).status, 0);
        assert!(sandbox.read("A/A.cs").contains(mended), "{}", sandbox.read("A/A.cs"));
        std::fs::remove_file(sandbox.root.join("A/A.cs")).unwrap();
    }
}

#[test]
fn errors_take_the_room_before_repairs_do() {
    let members: String = (0..40).map(|n| format!("void Member{n}(int first, int second);")).collect();
    let classes: String =
        (0..5).map(|n| format!("abstract class C{n} : Large {{ }}\nclass D{n} : C{n} {{ }}\n")).collect();
    let sandbox = Sandbox::new().with_compiler().with_files(&[
        ("A/A.csproj", LIBRARY),
        ("A/Large.cs", &format!("abstract class Large {{ {} }}", members.replace("void", "public abstract void"))),
    ]);
    let listed =
        |limit: &[&str]| sandbox.checked(&[limit, &["--file", "A/A.cs", "--content-file", "-"]].concat(), &classes);
    let repairs = |answer: &serde_json::Value| {
        column(&answer["diagnostics"], "repairs").iter().filter(|row| *row != "[]").count()
    };
    let usual = listed(&[]);
    let all = listed(&["--limit", "0"]);
    let two = listed(&["--limit", "2"]);
    assert!(column(&usual["diagnostics"], "id").len() > 20 && repairs(&usual) == 0, "{usual}");
    assert_eq!((column(&all["diagnostics"], "id").len(), repairs(&all), &all["leftOut"]), (200, 5, &0.into()));
    assert_eq!((column(&two["diagnostics"], "id").len(), &two["leftOut"]), (2, &198.into()));
}
