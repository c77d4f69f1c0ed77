//! The common forms of MSBuild's conditions. Anything else is `None`: it may hold or not.

use std::sync::LazyLock;

use regex::Regex;

const MAX_BYTES: usize = 2_000;

/// A quoted string, a bare property or property function, an operator, or a word.
static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"'(?:\$\((?:[^()]|\([^()]*\))*\)|[^'])*'|\$\((?:[^()]|\([^()]*\))*\)|[=!<>]=|\w+|\S").ok()
});

/// `expand` gives a text with its properties filled in, unless one of them cannot be known.
pub fn evaluate(condition: &str, expand: &dyn Fn(&str) -> Option<String>) -> Option<bool> {
    let tokens: Vec<_> = TOKEN.as_ref()?.find_iter(condition).map(|token| token.as_str()).collect();
    match condition.len() {
        _ if tokens.is_empty() => Some(true),
        ..=MAX_BYTES => either(&tokens, expand),
        _ => None,
    }
}

/// What a property function such as `EndsWith('.Tests')` gives for a value.
pub fn call(value: &str, function: &str) -> Option<String> {
    let (name, argument) = function.strip_suffix(')')?.split_once('(')?;
    let argument = argument.trim().trim_matches(['\'', '"', '`']);
    let holds = match name {
        _ if argument.contains(['\'', '$']) => return None,
        "EndsWith" => value.ends_with(argument),
        "StartsWith" => value.starts_with(argument),
        "Contains" => value.contains(argument),
        "Equals" => value == argument,
        _ => return None,
    };
    Some(holds.to_string())
}

fn either(tokens: &[&str], expand: &dyn Fn(&str) -> Option<String>) -> Option<bool> {
    let all = |tokens| decide(split(tokens, "and").map(|part| single(part, expand)), false);
    decide(split(tokens, "or").map(all), true)
}

/// One `decisive` part settles it, even beside unknown ones.
fn decide(parts: impl Iterator<Item = Option<bool>>, decisive: bool) -> Option<bool> {
    let parts: Vec<_> = parts.collect();
    if parts.contains(&Some(decisive)) { Some(decisive) } else { (!parts.contains(&None)).then_some(!decisive) }
}

fn split<'a>(tokens: &'a [&'a str], word: &'a str) -> impl Iterator<Item = &'a [&'a str]> {
    let mut depth = 0;
    tokens.split(move |token| {
        depth += i32::from(*token == "(") - i32::from(*token == ")");
        depth == 0 && token.eq_ignore_ascii_case(word)
    })
}

fn single(tokens: &[&str], expand: &dyn Fn(&str) -> Option<String>) -> Option<bool> {
    let value = |token: &str| {
        expand(token.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(token))
            .map(|text| text.to_lowercase())
    };
    match tokens {
        ["!", rest @ ..] => single(rest, expand).map(|holds| !holds),
        ["(", inner @ .., ")"] => either(inner, expand),
        [left, operator @ ("==" | "!="), right] => Some((value(left)? == value(right)?) == (*operator == "==")),
        [only] => value(only)?.parse().ok(),
        _ => None,
    }
}
