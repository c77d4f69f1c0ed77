//! Keeps any text as text in XML and Markdown.

/// XML 1.0 has no way to carry control characters.
fn printable(text: &str) -> String {
    text.replace(|c: char| (c < ' ' && !"\t\r\n".contains(c)) || matches!(c, '\u{FFFE}' | '\u{FFFF}'), "\u{FFFD}")
}

pub fn attribute(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace(['\r', '\n'], " ")
}

pub fn character_data(text: &str) -> String {
    format!("<![CDATA[\n{}\n]]>", printable(text).replace("]]>", "]]]]><![CDATA[>"))
}

/// As the content of an element, in whichever form is shorter to read.
pub fn element_text(text: &str) -> String {
    if text.contains(['<', '&']) || text.contains("]]>") {
        character_data(text)
    } else {
        format!("\n{}\n", printable(text))
    }
}

pub fn code_span(text: &str) -> String {
    let ticks = "`".repeat(longest_backtick_run(text) + 1);
    let padding = if text.contains('`') { " " } else { "" };
    format!("{ticks}{padding}{}{padding}{ticks}", text.replace(['\r', '\n'], " "))
}

pub fn code_block(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(text).max(2) + 1);
    format!("{fence}{}\n{text}\n{fence}\n", language.replace(|c: char| !c.is_ascii_alphanumeric(), ""))
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
