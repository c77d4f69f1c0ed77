//! The filters that choose tests, in the language of each platform and framework.

use std::path::Path;

use fuse_engine::test_selection::SelectedTest;

use super::launch::{Launch, Platform};

/// Windows allows a command line 32,767 characters.
const MAX_COMMAND_BYTES: usize = 24_000;
/// NUnit runs everything once over 2,000 tests are chosen, and a filter takes time to match against each test.
const MOST_TESTS: usize = 1_500;

/// Those whose filters differ from the others'.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framework {
    XunitV3,
    TUnit,
    NUnit,
    Other,
}

impl Framework {
    pub fn in_folder(output: &Path) -> Self {
        if output.join("xunit.v3.core.dll").exists() {
            Self::XunitV3
        } else if output.join("TUnit.Engine.dll").exists() {
            Self::TUnit
        } else if output.join("nunit.framework.dll").exists() {
            Self::NUnit
        } else {
            Self::Other
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Filter {
    /// Goes into the request that starts the run.
    Expression(String),
    /// Go to the application itself.
    Arguments(Vec<String>),
}

impl Filter {
    /// One for each process that these tests need. `None` runs all the tests, as no tests at all ask for.
    pub fn all_for(launch: &Launch, tests: &[&SelectedTest]) -> Vec<Option<Self>> {
        // An option may be given only once.
        let has_own = launch.command.iter().any(|word| word == "--filter" || word == "--treenode-filter");
        if tests.is_empty() || has_own {
            return vec![None];
        }
        let longest = tests.iter().map(|test| condition(launch.framework, test).len() + 1).max().unwrap_or(1);
        let most = if launch.platform == Platform::Console { (MAX_COMMAND_BYTES / longest).max(1) } else { MOST_TESTS };
        tests.chunks(most).map(|batch| Some(Self::of(launch.platform, launch.framework, batch))).collect()
    }

    fn of(platform: Platform, framework: Framework, tests: &[&SelectedTest]) -> Self {
        let conditions = || tests.iter().map(|test| condition(framework, test)).collect::<Vec<_>>().join("|");
        match (platform, framework) {
            (Platform::VsTest | Platform::Console, _) => Self::Expression(conditions()),
            (Platform::Testing, Framework::TUnit) => Self::Expression(tree_filter(tests)),
            (Platform::Testing, Framework::XunitV3) => {
                let names = tests.iter().map(|test| format!("{}.{}", test.class, test.method));
                Self::Arguments(["--filter-method".to_owned()].into_iter().chain(names).collect())
            }
            (Platform::Testing, _) => Self::Arguments(vec!["--filter".to_owned(), conditions()]),
        }
    }

    pub fn expression(&self) -> Option<&str> {
        if let Self::Expression(expression) = self { Some(expression) } else { None }
    }

    pub fn arguments(&self) -> &[String] {
        if let Self::Arguments(arguments) = self { arguments } else { &[] }
    }
}

/// Names are C# identifiers, which hold none of a filter's operators. NUnit puts arguments into them.
fn condition(framework: Framework, test: &SelectedTest) -> String {
    let SelectedTest { class, method, .. } = test;
    match (test.class_takes_arguments, test.takes_arguments) {
        // NUnit puts a test's own name in its method's place.
        _ if test.may_rename_itself && framework == Framework::NUnit => {
            format!("FullyQualifiedName~{}", class.split('+').next().unwrap_or(class))
        }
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
    use super::*;

    #[test]
    fn speaks_each_platforms_language() {
        let tests = [
            &SelectedTest::named("N.A+B", "One"),
            &SelectedTest { takes_arguments: true, ..SelectedTest::named("N.C", "Two") },
        ];
        let of = |platform, framework| Filter::of(platform, framework, &tests);
        let conditions = "FullyQualifiedName=N.A+B.One|FullyQualifiedName~N.C.Two";
        assert_eq!(of(Platform::VsTest, Framework::XunitV3).expression(), Some(conditions));
        assert_eq!(of(Platform::Testing, Framework::Other).arguments(), ["--filter", conditions]);
        assert_eq!(of(Platform::Testing, Framework::XunitV3).arguments(), ["--filter-method", "N.A+B.One", "N.C.Two"]);
        assert_eq!(of(Platform::Testing, Framework::TUnit).expression(), Some("/*/*/(*B*)|(*C*)/(One*)|(Two*)"));
    }
}
