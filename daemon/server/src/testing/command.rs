//! The arguments of `dotnet test` that run chosen tests, for each platform and framework.

use fuse_engine::test_selection::SelectedTest;

/// Windows allows a command line 32,767 characters, and NUnit runs everything once over 2,000 tests are chosen.
const MAX_FILTER_BYTES: usize = 24_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    VsTest,
    /// Microsoft.Testing.Platform behind VSTest's command, which silently ignores its own options then.
    Bridged,
    /// Microsoft.Testing.Platform as `global.json` chooses it.
    Native,
}

/// Those that do not take VSTest's filters on Microsoft.Testing.Platform.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framework {
    XunitV3,
    TUnit,
    Other,
}

impl Framework {
    pub fn of(packages: &[String]) -> Self {
        let has = |start: &str| packages.iter().any(|package| package.to_ascii_lowercase().starts_with(start));
        if has("tunit") && !has("xunit") {
            Self::TUnit
        } else if has("xunit.v3") {
            Self::XunitV3
        } else {
            Self::Other
        }
    }
}

/// One command for each batch of tests; without any, one for the whole project.
pub fn lines(
    platform: Platform,
    framework: Framework,
    project: &str,
    results: &str,
    tests: &[&SelectedTest],
) -> Vec<Vec<String>> {
    let opening: &[&str] = match platform {
        Platform::VsTest => &["test", project, "--no-build", "-nodeReuse:false", "--logger", "trx"],
        Platform::Bridged => &["test", project, "--no-build", "-nodeReuse:false", "--"],
        Platform::Native => &["test", "--project", project, "--no-build"],
    };
    let line = |batch: &[&SelectedTest]| {
        let report: &[&str] = match framework {
            _ if platform == Platform::VsTest => &[],
            Framework::XunitV3 => &["--report-xunit-trx"],
            Framework::TUnit => &["--report-trx"],
            // Only the platform's own log has NUnit's failed teardowns.
            Framework::Other => &[
                "--diagnostic",
                "--diagnostic-verbosity",
                "Error",
                "--diagnostic-output-directory",
                results,
                "--report-trx",
            ],
        };
        let choice = match framework {
            _ if batch.is_empty() => Vec::new(),
            Framework::TUnit if !report.is_empty() => vec!["--treenode-filter".to_owned(), tree_filter(batch)],
            Framework::XunitV3 if !report.is_empty() => {
                let names = batch
                    .iter()
                    .map(|test| format!("{}.{}", test.class, if test.may_rename_itself { "*" } else { &test.method }));
                ["--filter-method".to_owned()].into_iter().chain(names).collect()
            }
            _ => vec!["--filter".to_owned(), filter(batch)],
        };
        opening
            .iter()
            .chain(&["--results-directory", results])
            .chain(report)
            .map(ToString::to_string)
            .chain(choice)
            .collect()
    };
    if tests.is_empty() {
        return vec![line(tests)];
    }
    let longest = tests.iter().map(|test| condition(test).len() + 1).max().unwrap_or(1);
    tests.chunks((MAX_FILTER_BYTES / longest).max(1)).map(line).collect()
}

fn filter(tests: &[&SelectedTest]) -> String {
    tests.iter().map(|test| condition(test)).collect::<Vec<_>>().join("|")
}

/// Names are C# identifiers, which hold none of a filter's operators. NUnit puts arguments into them.
fn condition(test: &SelectedTest) -> String {
    let SelectedTest { class, method, .. } = test;
    match (test.class_takes_arguments, test.takes_arguments) {
        // NUnit puts a test's own name in its method's place.
        _ if test.may_rename_itself => format!("FullyQualifiedName~{}", class.split('+').next().unwrap_or(class)),
        (true, _) => {
            format!("(FullyQualifiedName~{}&FullyQualifiedName~.{method})", class.split('+').next().unwrap_or(class))
        }
        (false, true) => format!("FullyQualifiedName~{class}.{method}"),
        (false, false) => format!("FullyQualifiedName={class}.{method}"),
    }
}

/// Alternatives are allowed only within a segment, and some versions match none without a wildcard.
fn tree_filter(tests: &[&SelectedTest]) -> String {
    let any = |mut patterns: Vec<String>| {
        patterns.sort();
        patterns.dedup();
        patterns.join("|")
    };
    let classes = tests.iter().map(|test| format!("(*{}*)", test.class.rsplit(['.', '+']).next().unwrap_or_default()));
    format!("/*/*/{}/{}", any(classes.collect()), any(tests.iter().map(|test| format!("({}*)", test.method)).collect()))
}

#[cfg(test)]
mod tests {
    use super::super::selected;
    use super::*;

    #[test]
    fn speaks_each_platforms_language() {
        let tests = [&selected("N.A+B", "One"), &SelectedTest { takes_arguments: true, ..selected("N.C", "Two") }];
        let line = |platform, framework| lines(platform, framework, "./T.csproj", "r", &tests)[0].join(" ");
        let filter = "--filter FullyQualifiedName=N.A+B.One|FullyQualifiedName~N.C.Two";
        assert!(
            line(Platform::VsTest, Framework::XunitV3)
                .ends_with(&format!("--logger trx --results-directory r {filter}"))
        );
        assert!(
            line(Platform::Bridged, Framework::Other)
                .ends_with(&format!(" --diagnostic-output-directory r --report-trx {filter}"))
        );
        assert_eq!(
            line(Platform::Native, Framework::XunitV3),
            "test --project ./T.csproj --no-build --results-directory r --report-xunit-trx --filter-method N.A+B.One N.C.Two"
        );
        assert!(line(Platform::Native, Framework::TUnit).ends_with("--treenode-filter /*/*/(*B*)|(*C*)/(One*)|(Two*)"));

        let many = vec![tests[0]; 3_000];
        let batches = lines(Platform::VsTest, Framework::Other, "./T.csproj", "r", &many);
        assert!(batches.iter().all(|line| line.join(" ").len() < 32_000));
        assert_eq!(batches.iter().map(|line| line.join(" ").matches("One").count()).sum::<usize>(), 3_000);
    }
}
