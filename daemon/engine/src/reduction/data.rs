//! JSON and XML without their comments and layout. Every value stays as it is written.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use roxmltree::Node;

use crate::formats::parse_xml;

pub fn json(text: &str) -> Option<String> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let mut compact = String::new();
    while let Some(token) = scanner.scan().ok()? {
        let written = text.get(scanner.token_start()..scanner.token_end())?;
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => continue,
            Token::CloseBrace | Token::CloseBracket if compact.ends_with(',') => drop(compact.pop()),
            // Only in text that is not one JSON value.
            _ if compact.ends_with(char::is_alphanumeric)
                && written.starts_with(|c: char| c.is_alphanumeric() || c == '-') =>
            {
                return None;
            }
            _ => {}
        }
        compact += written;
    }
    Some(compact)
}

pub fn xml(text: &str) -> Option<String> {
    let document = parse_xml(text).ok()?;
    let is_blank =
        |node: Node| text[node.range()].trim().is_empty() && node.text().is_some_and(|text| text.trim().is_empty());
    let is_layout = |node: Node| {
        node.is_text()
            && is_blank(node)
            && node.parent().is_some_and(|parent| {
                parent.children().any(|child| child.is_element())
                    && parent.children().all(|child| !child.is_text() || is_blank(child))
            })
            && !node.ancestors().any(|outer| outer.attribute((roxmltree::NS_XML_URI, "space")) == Some("preserve"))
    };
    let mut compact = String::new();
    let mut next = 0;
    for dropped in document.descendants().filter(|node| node.is_comment() || is_layout(*node)).map(|node| node.range())
    {
        compact += text.get(next..dropped.start)?;
        next = dropped.end;
    }
    Some((compact + &text[next..]).trim().to_owned())
}
