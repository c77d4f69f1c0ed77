//! JSON with comments, and XML, as .NET's tools read them. Both refuse text that is nested too deeply.

use jsonc_parser::ParseOptions;
use roxmltree::Document;

/// The XML parser recurses, and has no limit of its own.
const MAX_XML_DEPTH: usize = 256;

pub fn json_options() -> ParseOptions {
    ParseOptions { allow_missing_commas: false, ..ParseOptions::default() }
}

/// Empty text is `null`.
pub fn parse_json(text: &str) -> Result<serde_json::Value, String> {
    jsonc_parser::parse_to_serde_value(text, &json_options()).map_err(|error| error.to_string())
}

pub fn parse_xml(text: &str) -> Result<Document<'_>, String> {
    if xml_depth(text) > MAX_XML_DEPTH {
        return Err("it is nested too deeply".to_owned());
    }
    Document::parse(text).map_err(|error| error.to_string())
}

fn xml_depth(mut text: &str) -> usize {
    let mut depth = 0_usize;
    let mut deepest = 0;
    while let Some((_, tag)) = text.split_once('<') {
        let opaque =
            [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")].into_iter().find(|(start, _)| tag.starts_with(start));
        if let Some((start, end)) = opaque {
            text = tag[start.len()..].split_once(end).map_or("", |(_, rest)| rest);
            continue;
        }
        let mut quote = None;
        let end = tag.find(|c| {
            quote = if quote == Some(c) { None } else { quote.or(matches!(c, '"' | '\'').then_some(c)) };
            quote.is_none() && c == '>'
        });
        let (inside, rest) = tag.split_at(end.unwrap_or(tag.len()));
        depth =
            if inside.starts_with('/') { depth.saturating_sub(1) } else { depth + usize::from(!inside.ends_with('/')) };
        (deepest, text) = (deepest.max(depth), rest);
    }
    deepest
}
