//! Secrets that are known by their own shape, or by the name that they are given.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex, RegexBuilder};

use super::Secret;

/// The secret is the first group, or else the whole match.
const SHAPES: [(&str, &str); 9] = [
    ("aws-key", r"\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b"),
    ("google-key", r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{20,}"),
    ("azure-key", r"(?:AccountKey|SharedAccessKey|[?&;]sig)=([\w+/%=]{16,})"),
    ("azure-key", r"\b[\w.~-]{3}[78]Q~[\w.~-]{30,}"),
    ("github-token", r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}"),
    ("slack-token", r"(?:xox[abeoprs]|xapp)-[\w-]{10,}|hooks\.slack\.com/(?:services|workflows)/([\w/]{12,})"),
    ("stripe-key", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,}"),
    ("jwt", r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    (
        "api-key",
        r"\b(?:sk-(?:proj|ant)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}|glpat-[\w-]{20,}|npm_[A-Za-z0-9]{30,}|SG\.[\w-]{20,}\.[\w-]{20,})",
    ),
];

const SECRET_NAME: &str = r#"(?P<name>passw(?:or)?d|pwd|passphrase|secret|(?:secret|api|access|private|sign|signing|encryption|auth|account|master|jwt|token|hmac|security|licen[cs]e|subscription|client|shared|app)[_:-]{0,2}key|token|["_-]pass)"#;

/// What follows such a name, up to the value's end.
pub(super) const QUOTED_VALUES: [&str; 5] = [
    r#"["']?\]?\s*(?:\{[a-z; ]*\}\s*)?(?:[:=]|=>|\?\?=?)\s*@?(?:"(?P<value>(?:[^"\\\r\n]|\\[^\r\n])+)"|'(?P<other>[^'\r\n]+)')"#,
    r#"(?:"[)\]]+|\s*(?:=>?|\{[a-z; ]*\}\s*=)[^;?{}\r\n]{1,120})\s*\?\?\s*@?"(?P<value>[^"\r\n]+)""#,
    r#""\s+value\s*=\s*"(?P<value>[^"\r\n]+)""#,
    r#">(?P<value>[^<\r\n]+)</"#,
    r#"\\"\s*:\s*\\"(?P<value>[^"\\\r\n]+)\\""#,
];
pub(super) const BARE_VALUE: &str = r#"[ \t]*(?:=|:[ \t])[ \t]*(?P<value>[^\s"'#|>][^\s"']*)[ \t]*(?:["'#\\]|\r?$)"#;

const CONNECTION_PASSWORDS: [&str; 4] = [
    r#";\s*(?:password|pwd)\s*=\s*(?:'(?P<other>[^'\r\n]+)'|(?P<value>[^;"'\s<][^;"\r\n<]*))"#,
    r#"\b(?:password|pwd)=(?P<value>[^;"'\s<][^;"\r\n<]*)(?:;\s*[a-z][a-z ]*=|;?")"#,
    r#"\b(?:NetworkCredential|PlainCredentials|Authenticate(?:Async)?)\(\s*(?:"[^"\r\n]*"|[\w.]+),\s*@?"(?P<value>[^"\r\n]+)""#,
    r#"://[\w.%+-]*:(?P<value>[^@/\s"']+)@"#,
];

pub(super) fn compile(pattern: &str, ignores_case: bool) -> Option<Regex> {
    RegexBuilder::new(pattern).unicode(false).multi_line(true).case_insensitive(ignores_case).build().ok()
}

pub fn find(text: &str, has_bare_values: bool) -> Vec<Secret> {
    static SHAPED: LazyLock<Vec<(&str, Regex)>> =
        LazyLock::new(|| SHAPES.iter().filter_map(|(kind, pattern)| Some((*kind, compile(pattern, false)?))).collect());
    static CONNECTIONS: LazyLock<Vec<Regex>> =
        LazyLock::new(|| CONNECTION_PASSWORDS.iter().filter_map(|pattern| compile(pattern, true)).collect());
    // The last is the one for bare values.
    static NAMED: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        QUOTED_VALUES
            .iter()
            .chain([&BARE_VALUE])
            .filter_map(|value| compile(&format!("{SECRET_NAME}{value}"), true))
            .collect()
    });

    let mut found = private_keys(text);
    for (kind, shape) in SHAPED.iter() {
        let spans = shape.captures_iter(text.as_bytes()).filter_map(|hit| hit.get(1).or(hit.get(0)));
        found.extend(spans.map(|span| Secret { span: span.range(), kind }));
    }
    let named = &NAMED[..QUOTED_VALUES.len() + usize::from(has_bare_values)];
    found.extend(
        CONNECTIONS
            .iter()
            .chain(named)
            .flat_map(|rule| rule.captures_iter(text.as_bytes()))
            .filter_map(|hit| password(text, &hit)),
    );
    found
}

fn password(text: &str, hit: &Captures) -> Option<Secret> {
    let mut span = hit.name("value").or(hit.name("other"))?.range();
    span.end = span.start + text.get(span.clone())?.trim_end_matches(['\\', ' ']).len();
    let value = &text[span.clone()];
    let whole = hit.get(0)?.range();
    let name = hit.name("name").map(|name| text[name.range()].to_ascii_lowercase());
    let is_secret = match name.as_deref() {
        // `…; password = other;` is code, not a connection string.
        None => {
            !text[whole].contains(" = ")
                || text[..span.start].rsplit(['"', '\n']).next().is_some_and(is_in_connection_string)
        }
        Some("token") => {
            value.len() >= 12 && value.contains(|c: char| c.is_ascii_digit()) && !value.contains([' ', '{'])
        }
        // A label, a claim or a setting's own name.
        Some(name) => {
            !(value.to_ascii_lowercase().replace(['_', '-', ' '], "").contains(&name.replace(['_', '-'], ""))
                && !value.contains(|c: char| c.is_ascii_digit() || "!@#$%^&*".contains(c))
                && (value.contains([' ', ':', '/', '.'])
                    || text[..span.start].rsplit('\n').next().is_some_and(|line| line.contains(value))))
        }
    };
    let is_password = name.is_none_or(|name| name.contains('p') && !name.ends_with("key"));
    (is_secret && !is_placeholder(value))
        .then_some(Secret { span, kind: if is_password { "password" } else { "secret" } })
}

pub(super) fn is_placeholder(value: &str) -> bool {
    value.len() < 2
        || (value.starts_with(['{', '<', '%', '[']) && value.ends_with(['}', '>', '%', ']']))
        || ["${", "$(", "$env", "{{", "#{", "@Model", "@Microsoft.KeyVault", "+ "]
            .iter()
            .any(|start| value.starts_with(start))
        || value.strip_prefix('$').is_some_and(|variable| variable.chars().all(|c| c.is_ascii_uppercase() || c == '_'))
        || value.chars().all(|c| "*xX.-…".contains(c))
        || ["true", "false", "null", "none", "string"].contains(&&*value.to_ascii_lowercase())
}

fn is_in_connection_string(before: &str) -> bool {
    let before = before.to_ascii_lowercase();
    ["server", "data source", "host", "user id", "database"].iter().any(|key| before.starts_with(key))
}

/// Each run of Base64 between the markers, so that the quotes and line breaks of the code around it stay.
fn private_keys(text: &str) -> Vec<Secret> {
    const LONGEST_KEY: usize = 16 << 10;
    const SHORTEST_FULL_LINE: usize = 20;
    let mut found = Vec::new();
    for (at, marker) in text
        .match_indices("PRIVATE KEY")
        .filter(|(at, _)| text[..*at].rsplit("-----").next().is_some_and(|words| words.starts_with("BEGIN")))
    {
        let start = at + marker.len();
        let rest = &text[start..text.floor_char_boundary(start + LONGEST_KEY)];
        let body = rest.split("-----END").next().unwrap_or(rest);
        let mut runs = Vec::new();
        for run in body.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c)) {
            let from = run.as_ptr() as usize - text.as_ptr() as usize;
            // The `n` of an escaped line break.
            let escaped = usize::from(text[..from].ends_with('\\') && run.starts_with(['n', 'r']));
            if run.len() >= 4 + escaped {
                runs.push(from + escaped..from + run.len());
            }
        }
        let is_random = |run: &std::ops::Range<usize>| {
            run.len() >= SHORTEST_FULL_LINE && super::entropy::is_mixed(&text[run.clone()])
        };
        let (Some(first), Some(last)) = (runs.iter().position(is_random), runs.iter().rposition(is_random)) else {
            continue;
        };
        let last = if body.len() < rest.len() { runs.len() - 1 } else { last };
        let is_word = |run: &std::ops::Range<usize>| {
            ["Append", "AppendLine", "Environment", "NewLine"].contains(&&text[run.clone()])
        };
        let first = runs.iter().position(|run| run.len() >= 40).unwrap_or(first).min(first);
        found.extend(
            runs.drain(first..=last).filter(|run| !is_word(run)).map(|span| Secret { span, kind: "private-key" }),
        );
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        let named = QUOTED_VALUES.iter().chain([&BARE_VALUE]).map(|value| format!("{SECRET_NAME}{value}"));
        let plain = SHAPES.iter().map(|(_, pattern)| pattern).chain(&CONNECTION_PASSWORDS).map(ToString::to_string);
        assert_eq!(named.chain(plain).find(|pattern| compile(pattern, true).is_none()), None);
    }
}
