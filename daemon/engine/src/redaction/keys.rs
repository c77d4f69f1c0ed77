//! Values of a plain name, such as `Key`, that their section shows to be secret.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::Secret;
use super::rules::{QUOTED_VALUES, compile, is_placeholder};

/// Not `key="…"`, which names a setting, nor XAML's `x:Key`.
const NAME: &str = r#"(?:[^\w:@-]|[A-Za-z]{2}:|__)(?P<name>Key|KEY|Secret|SecretKey|SigningKey)|"(?P<quoted>key)"#;
const BARE: &str = r#"^[ \t]+(?P<name>[Kk]ey|[Ss]ecret):[ \t]+["']?(?P<value>[^\s"'#|>][^\r\n"'#]*[^\s"'#])"#;
const KEY_MATERIAL: &str =
    r#"(?:SymmetricSecurityKey|HMACSHA\d+)\(\s*[\w.]*(?:GetBytes|FromBase64String)\(\s*"(?P<value>[^"\r\n]+)""#;
const SECTIONS: [&str; 9] =
    ["jwt", "bearer", "signing", "encryption", "hmac", "authentication", "security", "credential", "issuer"];
const SECTION_BYTES: usize = 300;
/// Shorter ones are the keys of dictionaries.
const SHORTEST: usize = 6;

pub fn find(text: &str, has_bare_values: bool) -> Vec<Secret> {
    // The last is the one for bare values.
    static RULES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        let named = QUOTED_VALUES.iter().map(|value| format!("(?:{NAME}){value}"));
        named.chain([KEY_MATERIAL, BARE].map(str::to_owned)).filter_map(|pattern| compile(&pattern, false)).collect()
    });
    let rules = RULES.iter().take(QUOTED_VALUES.len() + 1 + usize::from(has_bare_values));
    let secret = |hit: regex::bytes::Captures| {
        let span = hit.name("value").or(hit.name("other"))?.range();
        let value = text.get(span.clone())?;
        let name = hit.name("name").or(hit.name("quoted"));
        let is_secret = name.is_none_or(|name| {
            let before = &text[..name.start()];
            let after = &text[span.end..];
            is_in_secret_section(before) || (name.as_bytes() == b"Key" && is_setting(before, after))
        });
        (is_secret && value.len() >= SHORTEST && !is_placeholder(value)).then_some(Secret { span, kind: "secret" })
    };
    rules.flat_map(|rule| rule.captures_iter(text.as_bytes())).filter_map(secret).collect()
}

fn is_in_secret_section(before: &str) -> bool {
    let near = before[before.floor_char_boundary(before.len().saturating_sub(SECTION_BYTES))..].to_ascii_lowercase();
    // A closed object or element has ended that section, and `secretKeyRef` only points at a secret.
    let open = match near.rsplit_once('}') {
        Some((_, rest)) if near.ends_with('"') => rest,
        _ => &near,
    };
    SECTIONS.iter().any(|word| open.contains(word)) && !near.contains("keyref")
}

/// A member of a named JSON object, and not one half of a pair with `Value`.
fn is_setting(before: &str, after: &str) -> bool {
    let Some(at) = before.rfind(['{', '}']).filter(|at| before.ends_with('"') && before[*at..].starts_with('{')) else {
        return false;
    };
    let siblings = [&before[at..], after.split(['{', '}']).next().unwrap_or_default()];
    before[..at].trim_end().ends_with(':') && !siblings.iter().any(|text| text.contains("\"Value\""))
}
