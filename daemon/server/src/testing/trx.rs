//! Reads a test run's TRX report.

use std::collections::HashMap;
use std::path::Path;

use fuse_engine::query::Location;
use fuse_engine::source::shorten;
use roxmltree::{Document, Node};
use serde::Serialize;

const MAX_MESSAGE_BYTES: usize = 600;
/// How NUnit, MSTest, xUnit and TUnit say that a test's own code never began.
const FIXTURE_FAILURES: [&str; 12] = [
    "OneTimeSetUp:",
    "SetUp :",
    "Initialization method",
    "Unable to create instance of class",
    "fixture type '",
    "did not have matching fixture data",
    "Failed to create instance",
    "BeforeTest hook",
    "BeforeEveryTest hook",
    "BeforeClass hook",
    "BeforeAssembly hook",
    "BeforeTestSession hook",
];
/// xUnit names the fixture here too, though its tests have run.
const CLEANUP_FAILURE: &str = "Cleanup Failure";
const FIXTURE_FRAMES: [&str; 4] = ["..ctor(", "..cctor(", "InitializeAsync", "SetUp("];

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TestOutcome {
    Failed,
    FixtureFailed,
    Skipped,
    Passed,
}

impl TestOutcome {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::FixtureFailed)
    }
}

#[derive(Serialize)]
pub struct TestResult {
    pub name: String,
    pub project: String,
    pub outcome: TestOutcome,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// The test's own line, or else `thrown_at`.
    #[serde(flatten)]
    pub at: Option<Location>,
    /// The innermost frame that lies in the workspace, if that is another.
    #[serde(rename = "thrownAt", skip_serializing_if = "Option::is_none")]
    pub thrown_at: Option<Location>,
}

#[derive(Default)]
pub struct Report {
    pub results: Vec<TestResult>,
    /// Why the results are not all that there should be.
    pub abort: Option<String>,
    /// What the runner logged of the run as a whole, such as a failed NUnit `OneTimeTearDown`.
    pub errors: Vec<String>,
}

fn named<'a, 'i>(node: Node<'a, 'i>, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.descendants().filter(move |inner| inner.tag_name().name() == name)
}

fn text<'a>(node: Node<'a, '_>, name: &'static str) -> &'a str {
    named(node, name).next().and_then(|inner| inner.text()).unwrap_or_default()
}

/// `unmirrored` gives a text the workspace's own paths.
pub fn read(xml: &str, unmirrored: impl Fn(&str) -> String) -> Report {
    let document = match Document::parse(xml) {
        Ok(document) => document,
        Err(error) => {
            return Report { abort: Some(format!("its report cannot be read: {error}")), ..Report::default() };
        }
    };
    let root = document.root();
    let methods: HashMap<_, _> = named(root, "UnitTest")
        .filter_map(|test| Some((test.attribute("id")?, named(test, "TestMethod").next()?)))
        .collect();
    let result = |node: Node| {
        let shown = node.attribute("testName").unwrap_or_default();
        let method = node.attribute("testId").and_then(|id| methods.get(id));
        let part = |name: &str| method.and_then(|method| method.attribute(name)).unwrap_or_default();
        // Some runners qualify the method, some add the assembly to the class, and some show a row's arguments only.
        let class = part("className").split(", ").next().unwrap_or_default();
        let own = part("name").strip_prefix(class).unwrap_or(part("name")).trim_start_matches('.');
        let name = match own {
            "" => shown.to_owned(),
            _ => format!("{}.{own}{}", class.replace('+', "."), distinction(shown, own)),
        };
        let message = unmirrored(text(node, "Message"));
        let trace = unmirrored(text(node, "StackTrace"));
        let outcome = match node.attribute("outcome").unwrap_or_default() {
            "Passed" => TestOutcome::Passed,
            "NotExecuted" | "Inconclusive" | "NotRunnable" | "Pending" => TestOutcome::Skipped,
            _ if is_fixture_failure(&message, &trace, own) => TestOutcome::FixtureFailed,
            _ => TestOutcome::Failed,
        };
        let message =
            if outcome == TestOutcome::Passed { String::new() } else { shorten(message.trim(), MAX_MESSAGE_BYTES) };
        let innermost = trace.lines().find_map(own_frame);
        let at = trace.lines().filter(|frame| is_frame_of(frame, own)).find_map(own_frame).or(innermost.clone());
        TestResult {
            name,
            project: String::new(),
            outcome,
            message,
            thrown_at: innermost.filter(|frame| Some(frame) != at.as_ref()),
            at,
        }
    };
    let leaves = named(root, "UnitTestResult").filter(|node| named(*node, "UnitTestResult").nth(1).is_none());
    // xUnit logs each ordinary failure as an error of the run too.
    let abort = named(root, "RunInfo")
        .map(|info| text(info, "Text"))
        .find(|note| note.contains("test run was aborted") || note.contains("process crashed"));
    let errors = named(root, "RunInfo").filter(|info| info.attribute("outcome") == Some("Error"));
    Report {
        results: leaves.map(result).collect(),
        abort: abort.map(&unmirrored),
        errors: errors.map(|info| unmirrored(text(info, "Text"))).collect(),
    }
}

/// What the shown name says beyond the method's: a row's arguments, or a display name.
fn distinction(shown: &str, method: &str) -> String {
    let (start, arguments) = shown.split_at(shown.find('(').unwrap_or(shown.len()));
    match start.split('<').next().unwrap_or(start).trim_end() {
        _ if method.contains('(') || shown == method => String::new(),
        start if start.is_empty() || start.ends_with(method) => arguments.to_owned(),
        _ => format!("({shown})"),
    }
}

fn is_frame_of(frame: &str, method: &str) -> bool {
    let name = method.split('(').next().unwrap_or(method);
    [format!(".{name}("), format!("<{name}>")].iter().any(|written| frame.contains(written))
}

fn is_fixture_failure(message: &str, trace: &str, method: &str) -> bool {
    !is_frame_of(trace, method)
        && !message.contains(CLEANUP_FAILURE)
        && (FIXTURE_FAILURES.iter().any(|mark| message.contains(mark))
            || FIXTURE_FRAMES.iter().any(|frame| trace.contains(frame)))
}

fn own_frame(frame: &str) -> Option<Location> {
    let (path, line) = frame.rsplit_once(") in ")?.1.rsplit_once(":line ")?;
    Path::new(path).is_relative().then_some(Location { path: path.replace('\\', "/"), line: line.trim().parse().ok()? })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(shown: &str, method: &str, message: &str) -> TestResult {
        let xml = format!(
            r#"<TestRun><UnitTestResult testId="1" testName="{shown}" outcome="Failed"><Message>{message}</Message></UnitTestResult>
            <UnitTest id="1"><TestMethod className="N.A" name="{method}" /></UnitTest></TestRun>"#
        );
        read(&xml, str::to_owned).results.remove(0)
    }

    #[test]
    fn a_name_keeps_what_tells_its_row_apart() {
        for (shown, method, expected) in [
            ("N.A.Adds", "Adds", "N.A.Adds"),
            ("N.A.Adds&lt;Int32>(a: 1)", "Adds", "N.A.Adds(a: 1)"),
            ("Adds (1,2)", "Adds", "N.A.Adds(1,2)"),
            ("Adds(1)", "Adds(1)", "N.A.Adds(1)"),
            ("a sum (of two) is right", "Adds", "N.A.Adds(a sum (of two) is right)"),
            ("a sum", "a sum", "N.A.a sum"),
        ] {
            assert_eq!(failure(shown, method, "").name, expected);
        }
    }

    #[test]
    fn only_what_comes_before_a_test_is_a_fixture_that_could_not_start() {
        for (message, is_before) in [
            ("Class fixture type 'N.Db' threw in its constructor", true),
            ("[Test Class Cleanup Failure (N.A)]: Class fixture type 'N.Db' threw in Dispose", false),
            ("OneTimeSetUp: SetUp : System.Exception : db", true),
            ("TearDown : System.Exception : end", false),
            ("Class Initialization method N.A.Once threw exception.", true),
            ("TestCleanup method N.A.End threw exception.", false),
            ("InvalidOperationException: Failed to create instance of A", true),
            ("BeforeClassException: BeforeClass hook failed", true),
            ("TestExecutionException: After(Test) hook failed: end", false),
        ] {
            assert_eq!(failure("Adds", "Adds", message).outcome == TestOutcome::FixtureFailed, is_before, "{message}");
        }
    }
}
