//! Razor's names mean what its compiler takes them to.

use expect_test::expect;

use crate::support::{Sandbox, library_with};

#[test]
fn the_compiler_binds_razor_and_follows_its_edits() {
    let project = library_with(
        r#"<PropertyGroup><AddRazorSupportForMvc>true</AddRazorSupportForMvc></PropertyGroup>
        <ItemGroup><FrameworkReference Include="Microsoft.AspNetCore.App" /></ItemGroup>"#,
    );
    let grid = "@typeparam T\n@foreach (var row in Rows) { @ChildContent(row) }\n@code {
        [Parameter] public T[] Rows { get; set; }
        [Parameter] public RenderFragment<T> ChildContent { get; set; }
        public void Refresh() { } }";
    let work = Sandbox::new().with_compiler().with_files(&[
        ("Ui/Ui.csproj", &project.replace("Microsoft.NET.Sdk", "Microsoft.NET.Sdk.Razor")),
        ("Ui/Grid.razor", grid),
        ("Ui/Desk.razor", "<p>é</p>\n<Grid Rows=\"Shelf.All\">é @context.Title</Grid>"),
        ("Ui/Row.cshtml", "@{ var first = System.Linq.Enumerable.First(Ui.Shelf.All); }\n@first.Title"),
        (
            "Ui/Code.cs",
            "namespace Ui; public class Book { public string Title => null; } public class Film { public string Title => null; }
            public static class Shelf { public static Book[] All = []; public static void Show(Grid<int> grid) => grid.Refresh(); }",
        ),
    ]);
    work.commit();
    let build = work.dotnet(&["build", "Ui"]);
    assert_eq!(build.status, 0, "{}", build.out);
    let users = |symbol: &str| {
        work.run(&["index"]);
        let rows = work.json(&["impact", symbol])["impacted"].as_array().unwrap().clone();
        let row = |row: &serde_json::Value| {
            format!("{} {} {} {}\n", row["relation"], row["path"], row["line"], row["evidence"])
        };
        rows.iter().map(row).collect::<String>().replace('"', "")
    };
    let of_books = users("Book.Title");
    expect![[r#"
        reference Ui/Desk.razor 2 semantic
        reference Ui/Row.cshtml 2 semantic
    "#]]
    .assert_eq(&of_books);
    assert_eq!(users("Film.Title"), "");
    assert_eq!(users("Grid.Refresh"), "caller Ui/Code.cs 2 semantic\n");
    work.edit("Ui/Code.cs", "Book[] All", "Film[] All");
    assert_eq!((users("Book.Title"), users("Film.Title")), (String::new(), of_books));
}
