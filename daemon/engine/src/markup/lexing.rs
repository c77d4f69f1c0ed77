//! Finds where the C# inside markup ends. Each function takes an offset and gives a later one, at most the text's end.

/// Interpolated strings may hold strings, to any depth.
const MAX_NESTING: usize = 32;

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

pub fn after_all(text: &[u8], at: usize, skips: impl Fn(u8) -> bool) -> usize {
    at.min(text.len()) + text.iter().skip(at).take_while(|byte| skips(**byte)).count()
}

pub fn after_word(text: &[u8], at: usize) -> usize {
    let start = at.min(text.len());
    let word = std::str::from_utf8(&text[start..after_all(text, at, is_word_byte)]).unwrap_or_default();
    start + word.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(word.len())
}

pub fn after_space(text: &[u8], at: usize) -> usize {
    after_all(text, at, |byte| byte.is_ascii_whitespace())
}

pub fn end_of_line(text: &[u8], at: usize) -> usize {
    after_all(text, at, |byte| !matches!(byte, b'\n' | b'\r'))
}

pub fn after(text: &[u8], at: usize, end: &str) -> usize {
    let found = memchr::memmem::find(text.get(at..).unwrap_or_default(), end.as_bytes());
    found.map_or(text.len(), |found| at + found + end.len())
}

pub fn has(text: &[u8], at: usize, start: &str) -> bool {
    text.get(at..).is_some_and(|rest| rest.starts_with(start.as_bytes()))
}

/// Past the comment or literal that starts here, if one does.
pub fn after_opaque(text: &[u8], at: usize) -> Option<usize> {
    opaque_within(text, at, MAX_NESTING)
}

/// The string literal with which some C# begins.
pub fn literal_at(code: &str) -> Option<&str> {
    code.get(..after_string(code.as_bytes(), 0, MAX_NESTING)?)
}

fn opaque_within(text: &[u8], at: usize, nesting: usize) -> Option<usize> {
    match text.get(at..)? {
        [b'/', b'/', ..] => Some(end_of_line(text, at)),
        [b'/', b'*', ..] => Some(after(text, at + 2, "*/")),
        [b'\'', b'\\', _, rest @ ..] => Some(at + 4 + rest.iter().take(9).position(|byte| *byte == b'\'')?),
        [b'\'', _, rest @ ..] => Some(at + 3 + rest.iter().take(4).position(|byte| *byte == b'\'')?),
        [b'"' | b'$' | b'@', ..] => after_string(text, at, nesting.checked_sub(1)?),
        _ => None,
    }
}

fn after_string(text: &[u8], start: usize, nesting: usize) -> Option<usize> {
    let quote = start + text[start..].iter().take(8).position(|byte| !matches!(byte, b'$' | b'@'))?;
    let quotes = after_all(text, quote, |byte| byte == b'"') - quote;
    let (is_verbatim, is_interpolated) = (text[start..quote].contains(&b'@'), text[start..quote].contains(&b'$'));
    if quotes >= 3 && !is_verbatim {
        return Some(after(text, quote + quotes, &"\"".repeat(quotes)));
    }
    let mut at = quote + usize::from(quotes > 0);
    while quotes > 0 && at < text.len() {
        at = match &text[at..] {
            [b'"', b'"', ..] if is_verbatim => at + 2,
            [b'"', ..] => return Some(at + 1),
            [b'\n' | b'\r', ..] if !is_verbatim => return Some(at),
            [b'\\', ..] if !is_verbatim => at + 2,
            [b'{', b'{', ..] => at + 2,
            [b'{', ..] if is_interpolated => brackets_within(text, at, nesting),
            _ => at + 1,
        };
    }
    (quotes > 0).then_some(text.len())
}

/// Past the bracket that closes the one here.
pub fn after_brackets(text: &[u8], at: usize) -> usize {
    brackets_within(text, at, MAX_NESTING)
}

fn brackets_within(text: &[u8], mut at: usize, nesting: usize) -> usize {
    let mut depth = 0;
    while let Some(byte) = text.get(at) {
        depth += i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte));
        at = opaque_within(text, at, nesting).unwrap_or(at + 1);
        if depth <= 0 {
            break;
        }
    }
    at
}

/// Past what Razor takes as code after a bare `@`: a name, and the members, calls and indexes that follow it.
pub fn after_implicit_expression(text: &[u8], start: usize) -> usize {
    let mut at = after_word(text, if has(text, start, "await ") { after_space(text, start + 5) } else { start });
    loop {
        let operator = at + usize::from(matches!(text.get(at), Some(b'?' | b'!')));
        at = match text.get(operator..).unwrap_or_default() {
            [b'.', next, ..] if is_word_byte(*next) && !next.is_ascii_digit() => after_word(text, operator + 1),
            [b'(' | b'[', ..] => after_brackets(text, operator),
            _ => return at,
        };
    }
}
