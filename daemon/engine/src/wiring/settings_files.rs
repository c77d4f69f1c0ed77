//! Finds a section in `appsettings*.json`, as the configuration system reads them. Values are never kept.

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use crate::index::{File, Index, file_name_of};

/// Deeper files are not parsed, since the parser recurses. The configuration system refuses them too.
const MAX_DEPTH: usize = 64;

/// `a:b`, `A__B` and `A:B` are one section.
pub fn normalized(section: &str) -> String {
    section.trim().replace("__", ":").trim_matches(':').to_lowercase()
}

/// Each key of each settings file, as its whole path in the file's own spelling, with its line.
pub fn keys(index: &Index) -> Vec<(&File, String, u32)> {
    let is_settings = |file: &&File| {
        Some(file_name_of(&file.path).to_lowercase())
            .is_some_and(|name| name.starts_with("appsettings") && name.ends_with(".json"))
    };
    let mut found = Vec::new();
    for file in
        index.files.values().map(|file| &**file).filter(is_settings).filter(|file| is_shallow(file.text().as_str()))
    {
        let parsed = parse_to_ast(file.text().as_str(), &CollectOptions::default(), &ParseOptions::default());
        parsed.ok().and_then(|parsed| parsed.value).iter().for_each(|root| collect(file, root, "", &mut found));
    }
    found
}

fn is_shallow(text: &str) -> bool {
    let step = |depth: usize, c: char| {
        Some((depth + usize::from("{[".contains(c))).saturating_sub(usize::from("}]".contains(c))))
            .filter(|depth| *depth <= MAX_DEPTH)
    };
    text.chars().try_fold(0, step).is_some()
}

fn collect<'s>(file: &'s File, value: &Value, section: &str, found: &mut Vec<(&'s File, String, u32)>) {
    let children: Vec<_> = match value {
        Value::Object(object) => object
            .properties
            .iter()
            .map(|each| (each.name.as_str().to_owned(), each.range.start, &each.value))
            .collect(),
        Value::Array(array) => {
            array.elements.iter().enumerate().map(|(at, each)| (at.to_string(), each.start(), each)).collect()
        }
        _ => Vec::new(),
    };
    for (name, at, child) in children {
        let path = format!("{section}:{name}").trim_start_matches(':').to_owned();
        found.push((file, path.clone(), file.text().line_at(at as u32)));
        collect(file, child, &path, found);
    }
}
