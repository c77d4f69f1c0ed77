//! What became of a test, whichever runner tells it.

use std::path::Path;

use fuse_engine::query::Location;
use fuse_engine::source::shorten;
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

/// What became of a failed test when it ran without the change.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum WithoutChange {
    Passed,
    Failed,
    /// The change adds the test.
    Absent,
    Unknown,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TestResult {
    pub name: String,
    pub project: String,
    pub framework: String,
    pub outcome: TestOutcome,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// The test's own line, or else `thrown_at`.
    #[serde(flatten)]
    pub at: Option<Location>,
    /// The innermost frame that lies in the workspace, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thrown_at: Option<Location>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub without_change: Option<WithoutChange>,
}

/// A result in a runner's words, with the workspace's own paths.
pub struct Reported<'a> {
    pub class: &'a str,
    /// NUnit has a row's arguments in it, or the name that the test gave itself.
    pub method: &'a str,
    pub display_name: &'a str,
    pub outcome: TestOutcome,
    pub message: &'a str,
    pub stack_trace: &'a str,
}

/// What one test process has said so far.
#[derive(Default)]
pub struct Report {
    pub results: Vec<TestResult>,
    /// Why the results are not all that there should be.
    pub abort: Option<String>,
    /// What the runner logged of the run as a whole, such as a failed NUnit `OneTimeTearDown`.
    pub errors: Vec<String>,
    /// The tests that have begun and not ended.
    pub running: Vec<String>,
}

impl TestResult {
    pub fn new(name: &str, outcome: TestOutcome) -> Self {
        Self {
            name: name.to_owned(),
            project: String::new(),
            framework: String::new(),
            outcome,
            message: String::new(),
            at: None,
            thrown_at: None,
            without_change: None,
        }
    }
}

impl From<Reported<'_>> for TestResult {
    fn from(Reported { class, method, display_name, outcome, message, stack_trace }: Reported) -> Self {
        let name = match method {
            "" => display_name.to_owned(),
            _ => format!("{}.{method}{}", class.replace('+', "."), distinction(display_name, method)),
        };
        let is_of_fixture = outcome == TestOutcome::Failed && is_fixture_failure(message, stack_trace, method);
        let innermost = stack_trace.lines().find_map(own_frame);
        let mut own_frames = stack_trace.lines().filter(|frame| is_frame_of(frame, method));
        let at = own_frames.find_map(own_frame).or(innermost.clone());
        let message = if outcome == TestOutcome::Passed { "" } else { message.trim() };
        Self {
            message: shorten(message, MAX_MESSAGE_BYTES),
            thrown_at: innermost.filter(|frame| Some(frame) != at.as_ref()),
            at,
            ..Self::new(
                &shorten(&name, MAX_MESSAGE_BYTES),
                if is_of_fixture { TestOutcome::FixtureFailed } else { outcome },
            )
        }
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
