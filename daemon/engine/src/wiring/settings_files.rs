//! Finds a section in `appsettings*.json`, as the configuration system reads them. Values are never kept.

use fuse_files::paths::file_name_of;
use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, parse_to_ast};

use crate::formats::json_options;
use crate::index::{File, Index};

/// `a:b`, `A__B` and `A:B` are one section.
pub fn normalized(section: &str) -> String {
    section.trim().replace("__", ":").trim_matches(':').to_lowercase()
}

#[derive(Default)]
pub struct SettingsFiles<'s> {
    /// Each as its whole path in the file's own spelling, with its line.
    pub keys: Vec<(&'s File, String, u32)>,
    /// Each with the line at which reading stopped.
    pub unreadable: Vec<(&'s File, u32)>,
}

pub fn read(index: &Index) -> SettingsFiles<'_> {
    let is_settings = |file: &&File| {
        Some(file_name_of(&file.path).to_lowercase())
            .is_some_and(|name| name.starts_with("appsettings") && name.ends_with(".json"))
    };
    let mut found = SettingsFiles::default();
    for file in index.catalogue.files_named_like("appsettings").into_iter().filter(is_settings) {
        let text = file.content.skipped.is_none().then(|| file.text().as_str());
        match text.map(|text| parse_to_ast(text, &CollectOptions::default(), &json_options())) {
            Some(Ok(parsed)) => parsed.value.iter().for_each(|root| collect(file, root, "", &mut found.keys)),
            Some(Err(error)) => found.unreadable.push((file, file.text().line_at(error.range().start as u32))),
            None => found.unreadable.push((file, 1)),
        }
    }
    found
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
