//! Runs chosen tests with the real `dotnet test`, and reads what became of them.

mod command;
mod matching;
mod teardown;
pub mod trx;

use std::{fs, io};

pub use command::Framework;
use command::Platform;
use fuse_engine::projects::Missing;
use fuse_engine::source::{one_line, shorten};
use fuse_engine::test_selection::SelectedTest;
use fuse_files::encoding::decode;
use fuse_files::paths::{extension_of, file_name_of, folder_of};
pub use matching::{is_result_of, without_result};
pub use trx::{TestOutcome, TestResult};

use crate::building::{Dotnet, Mirror};
use crate::diagnostics::Diagnostic;
use crate::host::uses_testing_platform;

const MOST_QUOTED_LINES: usize = 4;

#[derive(Default)]
pub struct Run {
    pub results: Vec<TestResult>,
    pub build_errors: Vec<Diagnostic>,
    /// Why some tests have no result that can be trusted.
    pub missing: Vec<Missing>,
}

impl Run {
    pub fn tally(&self) -> Option<String> {
        let failed = self.results.iter().filter(|result| result.outcome.is_failure()).count();
        let passed = self.results.iter().filter(|result| matches!(result.outcome, TestOutcome::Passed)).count();
        (!self.results.is_empty()).then(|| format!("{passed} passed and {failed} failed"))
    }

    pub fn add_build_errors(&mut self, found: Vec<Diagnostic>) {
        self.build_errors.extend(found.into_iter().filter(Diagnostic::is_error));
        self.build_errors.sort();
        self.build_errors.dedup_by(|a, b| a.is_same_as(b));
    }
}

/// For one project that is built.
pub struct Runner<'a> {
    pub dotnet: Dotnet<'a>,
    pub mirror: &'a Mirror,
    pub project: &'a str,
    pub framework: Framework,
}

impl Runner<'_> {
    /// Without tests, it runs all that the project has.
    pub async fn run(&self, tests: &[&SelectedTest], run: &mut Run) -> io::Result<()> {
        let folder = self.mirror.root.join(folder_of(self.project));
        let file = format!("./{}", file_name_of(self.project));
        let platform = self.platform(&file).await?;
        let framework = self.framework;
        // Relative, since the path goes through MSBuild; and in `obj`, which no project compiles.
        let results = "obj/fuse-results";
        for arguments in command::lines(platform, framework, &file, results, tests) {
            let _ = fs::remove_dir_all(folder.join(results));
            let ran = self.dotnet.run(&folder, &arguments).await?;
            let mut found = Vec::new();
            let mut abort = None;
            let mut errors = Vec::new();
            let mut logs = String::new();
            for file in fs::read_dir(folder.join(results)).into_iter().flatten().flatten().map(|entry| entry.path()) {
                match &*extension_of(&file.to_string_lossy()) {
                    "trx" => {
                        let report = trx::read(&decode(&fs::read(file)?), |text| self.mirror.unmirrored(text));
                        found.extend(report.results);
                        abort = abort.or(report.abort);
                        errors.extend(report.errors);
                    }
                    "diag" => logs += &decode(&fs::read(file)?),
                    _ => {}
                }
            }
            if !found.iter().any(|result| result.outcome.is_failure()) {
                // A test that passes may print anything.
                let printed = if ran.code == Some(0) { "" } else { &ran.output };
                found.extend(teardown::failure_in(
                    &self.mirror.unmirrored(&[&errors.join(" "), &logs, printed].concat()),
                ));
            }
            let is_explained = found.iter().any(|result| result.outcome.is_failure());
            let why = || match &errors[..] {
                [] => telling_lines(&self.mirror.unmirrored(&ran.output)),
                errors => errors.join(" "),
            };
            let cause = match abort {
                Some(reason) => Some(format!("the run was aborted: {reason}")),
                None if found.is_empty() => Some(format!("no test ran: {}", why())),
                None => (ran.code != Some(0) && !is_explained)
                    .then(|| format!("the run failed, though no test did: {}", why())),
            };
            run.missing.extend(cause.map(|cause| Missing {
                cause: format!("{}: {}", self.project, shorten(&one_line(&cause), 400)),
                remedy: "run dotnet test for that project".to_owned(),
            }));
            found.sort_by(|a, b| a.name.cmp(&b.name));
            run.results
                .extend(found.into_iter().map(|result| TestResult { project: self.project.to_owned(), ..result }));
        }
        Ok(())
    }

    async fn platform(&self, file: &str) -> io::Result<Platform> {
        let folder = self.mirror.root.join(folder_of(self.project));
        if self.dotnet.sdk.version.major >= 10 && uses_testing_platform(&folder) {
            return Ok(Platform::Native);
        }
        let answer = self
            .dotnet
            .run(&folder, &["msbuild", file, "-nodeReuse:false", "-getProperty:TestingPlatformDotnetTestSupport"])
            .await?;
        Ok(if answer.output.trim().eq_ignore_ascii_case("true") { Platform::Bridged } else { Platform::VsTest })
    }
}

/// Those of the first failure that Microsoft.Testing.Platform printed, or else the last.
fn telling_lines(output: &str) -> String {
    let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let failure = lines.iter().position(|line| line.starts_with("failed "));
    let from = failure.unwrap_or(lines.len().saturating_sub(MOST_QUOTED_LINES));
    lines[from..lines.len().min(from + MOST_QUOTED_LINES)].join(" ")
}

#[cfg(test)]
fn selected(class: &str, method: &str) -> SelectedTest {
    SelectedTest {
        name: format!("{}.{method}", class.replace('+', ".")),
        at: fuse_engine::query::Location { path: String::new(), line: 1 },
        project: String::new(),
        chain: Vec::new(),
        class: class.to_owned(),
        method: method.to_owned(),
        takes_arguments: false,
        class_takes_arguments: false,
        may_rename_itself: false,
        siblings: Vec::new(),
        renaming_siblings: 0,
    }
}
