//! Literals that look drawn at random, as keys of no known shape do.

use super::Secret;

const SHORTEST: usize = 20;
const SHORTEST_HEX: usize = 32;
/// Longer ones are images, fonts and test data.
const LONGEST: usize = 400;
/// What stands before a digest or key that is meant to be public.
const PUBLIC_NAMES: [&str; 9] =
    ["publickey", "integrity", "contenthash", "checksum", "sha1", "sha256", "sha512", "commit", "guid"];

pub fn find(text: &str, has_bare_values: bool) -> Vec<Secret> {
    let bytes = text.as_bytes();
    let is_key_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/_-".contains(byte);
    let mut found = Vec::new();
    let mut start = 0;
    for run in bytes.split(|byte| !is_key_byte(byte)) {
        let from = start;
        let mut to = start + run.len();
        start = to + 1;
        if !(SHORTEST..=LONGEST).contains(&run.len()) {
            continue;
        }
        to += bytes[to..].iter().take_while(|byte| **byte == b'=').count();
        let before = &text[..from];
        let after = &text[to..];
        let is_quoted =
            (before.ends_with(['"', '\'', '`']) || before.ends_with("Bearer ") || before.ends_with("Basic "))
                && after.starts_with(['"', '\'', '`', '\\']);
        let is_element = before.ends_with('>') && after.starts_with("</");
        let is_bare = has_bare_values
            && (before.ends_with('=') || before.ends_with(": "))
            && (after.is_empty() || after.starts_with(['\r', '\n']));
        let is_public = || {
            let near = before[before.floor_char_boundary(from.saturating_sub(40))..]
                .rsplit('\n')
                .next()
                .unwrap_or_default()
                .to_ascii_lowercase();
            PUBLIC_NAMES.iter().any(|name| near.contains(name)) || text[from..].starts_with("sha")
        };
        if (is_quoted || is_element || is_bare) && looks_random(&text[from..from + run.len()]) && !is_public() {
            found.push(Secret { span: from..to, kind: "high-entropy" });
        }
    }
    found
}

pub fn is_mixed(run: &str) -> bool {
    run.contains(|c: char| c.is_ascii_uppercase())
        && run.contains(|c: char| c.is_ascii_lowercase())
        && changes_of_class(run) >= 0.3
}

fn looks_random(run: &str) -> bool {
    let bytes = run.as_bytes();
    let counts_up = bytes.windows(2).filter(|pair| pair[1] == pair[0] + 1).count() * 3 > bytes.len();
    if counts_up {
        return false;
    }
    if bytes.iter().all(u8::is_ascii_hexdigit) {
        return bytes.len() >= SHORTEST_HEX && bits_per_character(bytes) >= 3.0 && changes_of_class(run) >= 0.25;
    }
    // Names and paths are mostly runs of small letters; in random text few are longer than three.
    let in_words: usize =
        run.split(|c: char| !c.is_ascii_lowercase()).map(str::len).filter(|length| *length >= 4).sum();
    let separators = bytes.iter().filter(|byte| b"/_-".contains(byte)).count();
    let is_one_case =
        !run.contains(|c: char| c.is_ascii_uppercase()) || !run.contains(|c: char| c.is_ascii_lowercase());
    let has_shape = if is_one_case {
        bytes.len() >= SHORTEST_HEX && separators == 0 && changes_of_class(run) >= 0.25
    } else {
        // Names have their digits together, at the end.
        let scattered_digits =
            run.split(|c: char| !c.is_ascii_digit()).filter(|digits| (1..=3).contains(&digits.len())).count();
        let (least_changes, most_in_words) = if scattered_digits >= 3 { (0.3, 0.6) } else { (0.42, 0.4) };
        changes_of_class(run) >= least_changes
            && in_words as f32 <= most_in_words * bytes.len() as f32
            && separators * 6 <= bytes.len()
            && (bytes.len() >= SHORTEST_HEX || scattered_digits > 0)
    };
    has_shape && bits_per_character(bytes) >= (bytes.len().min(48) as f32).log2() - 1.0
}

/// The share of neighbours that differ in being a digit, a capital or a small letter. A capital that starts a word does not count.
fn changes_of_class(run: &str) -> f32 {
    let class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase(), byte.is_ascii_lowercase());
    let bytes = run.as_bytes();
    let starts_word = |at: usize| {
        bytes[at].is_ascii_uppercase()
            && bytes.get(at + 1..at + 4).is_some_and(|rest| rest.iter().all(u8::is_ascii_lowercase))
    };
    (1..bytes.len()).filter(|&at| class(bytes[at - 1]) != class(bytes[at]) && !starts_word(at - 1)).count() as f32
        / bytes.len() as f32
}

fn bits_per_character(bytes: &[u8]) -> f32 {
    let mut counts = [0_u16; 256];
    bytes.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    counts
        .iter()
        .filter(|count| **count > 0)
        .map(|&count| f32::from(count) / bytes.len() as f32)
        .map(|share| -share * share.log2())
        .sum()
}
