//! Titles of work that is not in the code: merges, dependency bumps and CI.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::task::{is_stop_word, looks_like_code};
use crate::index::Index;
use crate::index::terms::split_words;

const MERGE: &str = r"^merged? (branch|remote|tag|commit|pull request|pr\b|origin|upstream|(main|master|dev|develop|release)\b|\S+ (in)?to \S+$)";
const BUMP: &str = r"\bdeps(-dev)?[\]):]|^(\w+(\(.*?\))?: )?(bump|rev)\b|\b(dependabot|renovate)\b|^(\w+(\(.*?\))?: )?(updat|upgrad|downgrad)\w+ (dependency \S+|(\S+ ){0,3}(from|to) (version )?v?\d[\w.-]*)|^[a-z][\w.]+ v?\d[\d.]*( \(#\d+\))?$";
const CI: &str = concat!(
    r"^(\[.*?\] )?(ci|actions?)[:(]|^\w+\((ci|actions?|release|workflows?)\):|\[(ci|skip ci|ci skip)\]|\b(in|on|to|for|from|fix|update|enable) ci\b",
    r"|\b(appveyor|travis(ci)?|codeql|qodana|jenkins|teamcity|circleci|codecov|coveralls|myget|azure pipelines|(github|gh) ?(actions?|workflows?))\b",
    r"|\.ya?ml\b|\.github\b|\bactions/|\bs?nupkg\b|\bnuget(\.org| push| pack| lock)\b|nuget.*(key|publish|deploy)",
    r"|\bbuild (agent|definition|script|vm)s?\b|\b(ubuntu|runner|visual studio \d+|vs ?\d+) images?\b",
);
/// Moving to a framework's next version, as in "Update to Aspire 9.1", is work in the code.
const MIGRATION: &str = r"^(updat|upgrad|migrat)\w+ (\S+ )?to (\.?[a-z]\S* ){1,2}v?\d+(\.\d+)?($|[^.\d])";
/// A title that has one of these, and next to nothing else, is about the build and its tools.
const TOOLING: &str = "action actions artifact artifacts build builds bump chmod ci coverage dependencies dependency deploy deployment deployments \
    deps downgrade downgraded install installation installing labeler lib libs libraries msbuild npm nuget package packages packaging pipeline \
    pipelines publish publishing refs references reference release releases script scripts sdk signing ubuntu upgrade upgraded upgrades version \
    versions vulnerable vulnerability workflow workflows yaml yml";
const FILLER: &str = "again branch branches change changed changing create current disable dotnet enable github job key latest linux mac macos \
    missing net new old push removing run running skip skipping step switch switching task temporarily test testing tests token trigger try \
    trying typo updates updating windows";
/// A longer text that mentions these things is about more than them.
const LONGEST_TITLE: usize = 200;

/// Why a title names no code, if it does not.
pub fn reason(index: &Index, text: &str) -> Option<&'static str> {
    static RULES: LazyLock<Vec<(Option<&str>, Regex)>> = LazyLock::new(|| {
        let rules =
            [(Some("a merge"), MERGE), (Some("a dependency bump"), BUMP), (Some("about CI"), CI), (None, MIGRATION)]
                .into_iter();
        rules
            .filter_map(|(what, pattern)| {
                Some((what, RegexBuilder::new(pattern).unicode(false).case_insensitive(true).build().ok()?))
            })
            .collect()
    });
    let title = text.trim();
    let is_in_code = |word: &str| {
        let is_declared = || index.symbols.get(&word.to_lowercase()).any(|symbol| symbol.name() == word);
        looks_like_code(word) && (is_declared() || index.uses_of(word).next().is_some())
    };
    let written = || title.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    // A branch is often named after the code that it changes.
    let is_merge = title.starts_with("Merge branch '") || title.starts_with("Merge remote-tracking branch '");
    if title.len() > LONGEST_TITLE
        || title.contains('\n')
        || (!is_merge && written().any(|word| is_in_code(word) && !is_package(index, word)))
    {
        return None;
    }
    if let Some((what, _)) = RULES.iter().find(|(_, rule)| rule.is_match(title.as_bytes())) {
        return *what;
    }
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known.eq_ignore_ascii_case(word));
    let is_version = |word: &str| word.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
    // In a product that has workflows or releases of its own, those words are its own.
    let is_domain = |word: &str| {
        let singular = word.to_lowercase().trim_end_matches('s').to_owned();
        [format!("i{singular}"), singular]
            .iter()
            .any(|name| index.symbols.get(name).any(|symbol| symbol.kind().is_type()))
    };
    let is_updating = written()
        .any(|word| ["updat", "upgrad"].iter().any(|verb| word.to_lowercase().starts_with(verb)))
        || written().any(|word| is_version(word) && word.contains('.'));
    let is_tooling =
        |word: &str| (is_in(TOOLING, word) && !is_domain(word)) || (is_updating && is_package(index, word));
    let others = written()
        .filter(|word| {
            !is_tooling(word)
                && !is_version(word)
                && (!is_in(FILLER, word) || is_domain(word))
                && !is_stop_word(word)
                && split_words(word).next().is_some()
        })
        .count();
    let marks = written().filter(|word| is_tooling(word)).count();
    (marks > 0 && others < marks.min(3) + usize::from(is_updating)).then_some("about the build or its packages")
}

/// Whether a word is the name of a referenced package, or a part of one that has no other meaning.
fn is_package(index: &Index, word: &str) -> bool {
    let is_it = |package: &str| {
        package.eq_ignore_ascii_case(word)
            || (looks_like_code(word) && package.split('.').any(|part| part.eq_ignore_ascii_case(word)))
    };
    ["Microsoft.", "System."].iter().any(|maker| word.starts_with(maker))
        || index.projects.all.iter().flat_map(|project| project.packages()).any(|package| is_it(package))
}
