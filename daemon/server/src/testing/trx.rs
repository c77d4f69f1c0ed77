//! Reads a test run's TRX report.

use std::collections::HashMap;

use roxmltree::{Document, Node};

use super::results::{Report, Reported, TestOutcome, TestResult};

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
        let outcome = match node.attribute("outcome").unwrap_or_default() {
            "Passed" => TestOutcome::Passed,
            "NotExecuted" | "Inconclusive" | "NotRunnable" | "Pending" => TestOutcome::Skipped,
            _ => TestOutcome::Failed,
        };
        let [message, stack_trace] = &["Message", "StackTrace"].map(|name| unmirrored(text(node, name)));
        TestResult::from(Reported { class, method: own, display_name: shown, outcome, message, stack_trace })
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
        running: Vec::new(),
    }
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
