//! Which results belong to which of the selected tests.

use std::collections::{HashMap, HashSet};

use fuse_engine::test_selection::SelectedTest;

use super::{TestOutcome, TestResult};

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Without any arguments, or whatever else a runner put after the method.
fn dotted_start(name: &str) -> &str {
    name.split(|c| !is_in_name(c) && c != '.').next().unwrap_or(name)
}

fn is_in_class_of(result: &TestResult, test: &SelectedTest) -> bool {
    let outermost = test.class.split('+').next().unwrap_or_default();
    result.project == test.project
        && result.name.strip_prefix(outermost).is_some_and(|rest| !rest.starts_with(is_in_name))
}

pub fn is_result_of(result: &TestResult, test: &SelectedTest) -> bool {
    if test.class_takes_arguments {
        is_in_class_of(result, test)
            && result.name.split(&format!(".{}", test.method)).skip(1).any(|rest| !rest.starts_with(is_in_name))
    } else {
        result.project == test.project && dotted_start(&result.name) == test.name
    }
}

fn may_be_renamed(result: &TestResult, test: &SelectedTest) -> bool {
    let method = dotted_start(&result.name).rsplit('.').next();
    is_in_class_of(result, test) && !test.siblings.iter().any(|sibling| method == Some(sibling))
}

/// Some runners report a test under nothing but the name that it gave itself. Such a test takes any result in its class
/// that no other has, whether selected or let in by the filter.
pub fn without_result<'t>(tests: &'t [SelectedTest], results: &[TestResult]) -> Vec<&'t SelectedTest> {
    let mut by_name = HashMap::<_, Vec<usize>>::new();
    for (position, result) in results.iter().enumerate() {
        by_name.entry((&*result.project, dotted_start(&result.name))).or_default().push(position);
    }
    let mut taken = HashSet::new();
    let mut left = Vec::new();
    for test in tests {
        let own = if test.class_takes_arguments {
            (0..results.len()).filter(|position| is_result_of(&results[*position], test)).collect()
        } else {
            by_name.get(&(&*test.project, &*test.name)).cloned().unwrap_or_default()
        };
        if own.is_empty() {
            left.push(test);
        }
        taken.extend(own);
    }
    left.retain(|test| {
        // Its whole class was run. If a renaming sibling lacks a result or was skipped, that may as well be this one.
        let renamed: Vec<_> = results.iter().filter(|result| may_be_renamed(result, test)).collect();
        let named_siblings =
            || results.iter().filter(|result| is_in_class_of(result, test) && !may_be_renamed(result, test));
        let is_accounted_for = || {
            test.renaming_siblings == 0
                || (renamed.len()
                    + named_siblings().count().saturating_sub(test.siblings.len() - test.renaming_siblings)
                    > test.renaming_siblings
                    && renamed.iter().all(|result| result.outcome != TestOutcome::Skipped))
        };
        let mut free = results.iter().enumerate();
        !(test.may_rename_itself
            && is_accounted_for()
            && free.any(|(position, result)| may_be_renamed(result, test) && taken.insert(position)))
    });
    left
}

#[cfg(test)]
mod tests {
    use super::super::selected;
    use super::*;

    fn not_run(tests: &[SelectedTest], results: &[&str]) -> Vec<String> {
        let passed = |name: &&str| TestResult {
            name: (*name).to_owned(),
            project: String::new(),
            outcome: TestOutcome::Passed,
            message: String::new(),
            at: None,
            thrown_at: None,
        };
        let results: Vec<_> = results.iter().map(passed).collect();
        without_result(tests, &results).iter().map(|test| test.method.clone()).collect()
    }

    #[test]
    fn a_result_may_carry_arguments_but_no_longer_name() {
        let fixture = SelectedTest { class_takes_arguments: true, ..selected("N.B", "Three") };
        let tests = [selected("N.A", "One"), selected("N.A+Inner", "Two"), fixture];
        assert_eq!(not_run(&tests, &["N.A.One<Int32>(1)", "N.A.Inner.Two (\"a.b\")", "N.B(1).Three"]), [""; 0]);
        assert_eq!(not_run(&tests, &["N.A.OneMore", "N.A.Two", "N.Big(1).Three"]), ["One", "Two", "Three"]);
    }

    #[test]
    fn a_renamed_test_needs_a_result_of_its_own_in_its_class() {
        let renamed = |method| SelectedTest { may_rename_itself: true, ..selected("N.A", method) };
        let tests = [renamed("One"), renamed("Two"), selected("N.A", "Three")];
        assert_eq!(not_run(&tests, &["N.A.first", "N.A.the second", "N.A.Three"]), [""; 0]);
        assert_eq!(not_run(&tests, &["N.A.first", "N.B.the second", "N.A.Three"]), ["Two"]);
        assert_eq!(not_run(&tests, &["N.A.first", "N.A.the second", "N.A.third"]), ["Three"]);
    }

    #[test]
    fn one_result_serves_no_two_tests_that_rename_themselves() {
        let siblings = vec!["Two".to_owned()];
        let tests =
            [SelectedTest { may_rename_itself: true, siblings, renaming_siblings: 1, ..selected("N.A", "One") }];
        assert_eq!(not_run(&tests, &["N.A.the second"]), ["One"]);
        assert_eq!(not_run(&tests, &["N.A.the first", "N.A.the second"]), [""; 0]);
    }

    #[test]
    fn a_renamed_test_takes_no_result_of_a_sibling_that_the_filter_let_in() {
        let siblings = vec!["AddsMore".to_owned()];
        let tests = [SelectedTest { may_rename_itself: true, siblings, ..selected("N.A", "Adds") }];
        assert_eq!(not_run(&tests, &["N.A.AddsMore", "N.A.AddsMore(1.5)"]), ["Adds"]);
        assert_eq!(not_run(&tests, &["N.A.AddsMore", "N.A.AddsZero"]), [""; 0]);
    }
}
