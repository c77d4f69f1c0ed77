//! Each level of reduction.

use fuse_engine::level::Level;
use fuse_engine::reduction::reduce_text;

const SOURCE: &str = r#"// Header
#if NET
using System;
#endif
namespace Shop
{
    #region Orders
    /// <summary>An order.</summary>
    [DebuggerDisplay("{Id}"), ExcludeFromCodeCoverage]
    public class Order(int id) : Entity
    {
        private readonly List<int> lines = [1, 2];
        public int Id { get; private set; } = id; /* why */
        protected int Next => Id - -1;

        [Obsolete]
        public string Text()
        {
#if DEBUG
            return "a  // b";
#else
            return $"{Id}  x";
#endif
        }
    }
    #endregion
    class Hidden { public void Run() { } }
}
"#;

#[test]
fn each_level_leaves_out_more() {
    let at = |level| reduce_text("Order.cs", SOURCE, level);
    assert_eq!(
        at(Level::Standard),
        r#"[DebuggerDisplay("{Id}"), ExcludeFromCodeCoverage]
public class Order(int id) : Entity
{
    private readonly List<int> lines = [1, 2];
    public int Id { get; private set; } = id;
    protected int Next => Id - -1;
    [Obsolete]
    public string Text()
    {
#if DEBUG
        return "a  // b";
#else
        return $"{Id}  x";
#endif
    }
}
class Hidden { public void Run() { } }
"#
    );
    assert!(
        at(Level::Aggressive).starts_with("public class Order(int id):Entity{\nprivate readonly List<int>lines=[1,2];"),
        "{}",
        at(Level::Aggressive)
    );
    assert!(at(Level::Aggressive).contains("Id- -1") && at(Level::Aggressive).contains(r#""a  // b""#));
    let public = "namespace Shop{\npublic class Order(int id):Entity{\npublic int Id{get;private set;}\nprotected int Next{get;}\n[Obsolete]public string Text();}";
    assert_eq!(at(Level::PublicApi).replace("\n}", "}"), format!("{public}}}\n"));
    assert!(
        at(Level::Skeleton).contains("private readonly List<int>lines;")
            && at(Level::Skeleton).contains("public void Run();")
    );
}

#[test]
fn data_keeps_its_values_and_the_unknown_passes_through() {
    for (path, text, expected) in [
        ("a.json", "{ // c\n \"a b\": [1.50, \"// d\", ], }", r#"{"a b":[1.50,"// d"]}"#),
        (
            "a.csproj",
            "<P>\n <!-- c -->\n <A> x  y </A>\n <B>a <i>b</i> <i>c</i></B>\n</P>",
            "<P><A> x  y </A><B>a <i>b</i> <i>c</i></B></P>",
        ),
        ("a.razor", "@* c\n d *@\n<p>\n    @Name\n\n</p>", "<p>\n@Name\n</p>\n"),
        ("a.razor", "<pre>\n  a\n</pre>", "<pre>\n  a\n</pre>"),
        ("a.xml", "<broken>  ", "<broken>  "),
        ("a.sh", "# c\n", "# c\n"),
    ] {
        assert_eq!(reduce_text(path, text, Level::Skeleton), expected);
    }
}

#[test]
fn modern_syntax_is_reduced_like_any_other() {
    let source = r#"Run(1); // top level
        public class Größe([FromKeyedServices("a")] IThing thing) { const string Raw = """ {  // kept """; }
        public record Point(int X); file class Hidden { }
        public static class Lists { extension<T>(List<T> list) { public bool IsEmpty => list.Count == 0; } }"#;
    let at = |level| reduce_text("A.cs", source, level).replace('\n', "");
    assert!(
        at(Level::Aggressive).starts_with("Run(1);public") && at(Level::Aggressive).contains(r#"""" {  // kept """"#)
    );
    assert_eq!(
        at(Level::PublicApi),
        r#"public class Größe([FromKeyedServices("a")]IThing thing){}public record Point(int X);public static class Lists{extension<T>(List<T>list){public bool IsEmpty{get;}}}"#
    );
}

#[test]
fn a_file_scoped_namespace_keeps_its_members() {
    let at = |level| reduce_text("A.cs", "namespace N.M;\npublic class A { }\nclass B { }\n", level);
    assert_eq!(at(Level::Standard), "public class A { }\nclass B { }\n");
    assert_eq!(at(Level::PublicApi), "namespace N.M;\npublic class A{}\n");
}

#[test]
fn a_member_that_ends_inside_branches_stays_whole() {
    let reduced = reduce_text(
        "A.cs",
        "public class C {\n public int M() =>\n#if A\n 1;\n#else\n 2;\n#endif\n}\n",
        Level::Skeleton,
    );
    assert!(reduced.contains("M()=>\n#if A\n1;\n#else\n2;\n#endif"), "{reduced}");
}
