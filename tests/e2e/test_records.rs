//! What runs teach about which tests a change needs. The whole suite is the judge.

use crate::support::{Sandbox, column};

const LIBRARY: &str = r#"public interface IShape { int Area(); }
public class Square : IShape { public int Area() => 4; }
public class Circle : IShape { public int Area() => 3; }
public static class Hidden { public static int Value() => 7; }
public static class Unused { public static int Value() => 8; }
public static class Rates {
    public static readonly int Vat = Lookup(20);
    public static int Lookup(int percent) => percent + 0; }
public static class Prices {
    static readonly Dictionary<int, int> known = new();
    public static int Of(int item) => known.TryGetValue(item, out var price) ? price : known[item] = Work(item);
    public static int Work(int item) => item * 10; }
public static class Door {
    static bool isOpen;
    public static int Width;
    public static void Open() { if (!isOpen) { isOpen = true; Build(); } }
    static void Build() => Width = 90; }"#;
const TESTS: &str = r#"public class T {
    static int Measure(IShape shape) => shape.Area();
    [Fact] public void Squares() => Assert.Equal(4, Measure(new Square()));
    [Fact] public async Task SquaresLater() { await Task.Yield(); Assert.Equal(4, await Task.Run(() => Measure(new Square()))); }
    [Fact] public void Circles() => Assert.Equal(3, Measure(new Circle()));
    [Fact] public void Reflects() => Assert.Equal(7, (int)Type.GetType("Hid" + "den, Lib")!.GetMethods()[0].Invoke(null, null)!);
    [Fact] public void WarmsUp() { _ = Rates.Vat + Prices.Of(1); Door.Open(); }
    [Fact] public void LooksUp() => Assert.Equal(0, Rates.Lookup(0) + Prices.Work(0));
    [Fact] public void LooksUpAgain() => Assert.Equal(0, Rates.Lookup(0) + Prices.Work(0));
    [Fact] public void ReadsAStatic() => Assert.Equal(20, Rates.Vat);
    [Fact] public void ReadsACache() => Assert.Equal(10, Prices.Of(1));
    [Fact] public void FindsItBuilt() { Door.Open(); Assert.Equal(90, Door.Width); } }"#;

fn selected(work: &Sandbox) -> String {
    let mut names = column(&work.json(&["test", "--select-only"])["selected"], "name");
    names.sort();
    names.join(" ")
}

#[test]
fn records_narrow_a_selection_add_to_it_and_lose_no_failure() {
    let work = Sandbox::new().with_tests(LIBRARY, TESTS);
    let change = |old: &str, new: &str| work.write("Lib/Lib.cs", LIBRARY.replace(old, new));
    work.run(&["index"]);
    change("=> 4", "=> 5");
    assert_eq!(selected(&work), "T.Circles T.Squares T.SquaresLater");
    change("=> 7", "=> 6");
    assert_eq!(selected(&work), "");
    change("", "");
    assert_eq!(work.tested(&["--all"]), "passed");

    change("=> 4", "=> 5");
    assert_eq!(selected(&work), "T.Squares T.SquaresLater");
    for (old, new, verdict) in [
        ("=> 4", "=> 5", "failed T.Squares T.SquaresLater"),
        ("=> 7", "=> 6", "failed T.Reflects"),
        ("=> 8", "=> 9", "passed"),
        // No record vouches for a new constant, and the graph leads to no test.
        ("public static int Value() => 8;", "public const int Value = 8;", "passed"),
        ("=> 8", "=> nine", "failed CS0103"),
        // In each of these the test that fails did not run the changed code, since another had.
        ("percent + 0", "percent * 2", "failed T.ReadsAStatic"),
        ("item * 10", "item * 11", "failed T.ReadsACache"),
        ("Width = 90", "Width = 80", "failed T.FindsItBuilt"),
    ] {
        change(old, new);
        assert_eq!(work.tested(&[]), verdict, "{new}");
    }

    // The records outlive other changes, and the daemon.
    work.run(&["daemon", "stop"]);
    work.run(&["index"]);
    change("=> 4", "=> 2 + 2");
    assert_eq!(selected(&work), "T.Squares T.SquaresLater");

    // A record says nothing once the code that its test ran has changed.
    change("=> 3", "=> new Square().Area() - 1");
    work.commit();
    work.edit("Lib/Lib.cs", "=> 4", "=> 5");
    assert_eq!(selected(&work), "T.Circles T.Squares T.SquaresLater");
}

#[test]
fn a_failure_that_the_whole_suite_does_not_have_is_no_verdict() {
    let tests = "public class T { static bool isDirty;
        [Fact] public void ASoils() => isDirty = Till.Tax() > 0;
        [Fact] public void BCleans() => isDirty = false;
        [Fact] public void CNeedsItClean() => Assert.Equal(false, isDirty && Till.Tax() > 0); }";
    let work = Sandbox::new().with_tests("public static class Till { public static int Tax() => 1; }", tests);
    work.edit("Lib/Lib.cs", "=> 1", "=> 2");
    let answer = work.json(&["test"]);
    assert_eq!(column(&answer["results"], "outcome"), ["passed"; 3], "{answer}");
    assert_eq!(
        column(&answer["wholeProjects"], "reason"),
        ["1 of its tests failed among those selected, and passed alone"]
    );
}
