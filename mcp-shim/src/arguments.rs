//! A tool's parameters, and a forgiving reader of what a model sent for them.

use fuse_client::proto::Failure;
use rmcp::model::JsonObject;
use serde_json::{Value, json};

pub enum Shape {
    Text,
    Word(&'static [&'static str]),
    Texts,
    Count,
    Flag,
    Edits,
}

pub struct Parameter(pub &'static str, pub Shape, pub &'static str);

impl Parameter {
    pub fn schema(&self) -> Value {
        let mut schema = match self.1 {
            Shape::Text => json!({"type": "string"}),
            Shape::Word(words) => json!({"type": "string", "enum": words}),
            Shape::Texts => json!({"type": "array", "items": {"type": "string"}}),
            Shape::Count => json!({"type": "integer"}),
            Shape::Flag => json!({"type": "boolean"}),
            Shape::Edits => {
                let text = json!({"type": "string"});
                let fields = json!({"file": text, "content": text, "oldText": text, "newText": text, "symbol": text, "delete": {"type": "boolean"}});
                json!({"type": "array", "items": {"type": "object", "properties": fields}})
            }
        };
        if !self.2.is_empty() {
            schema["description"] = self.2.into();
        }
        schema
    }
}

pub struct Arguments(JsonObject);

impl Arguments {
    /// Refuses unknown names: ignoring one would answer another question than the one asked.
    pub fn new(given: JsonObject, parameters: &[Parameter]) -> Result<Self, Failure> {
        let mut known = JsonObject::new();
        for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
            let Some(parameter) = parameters.iter().find(|parameter| is_spelled_like(parameter.0, &name)) else {
                let names: Vec<_> = parameters.iter().map(|parameter| parameter.0).collect();
                return Err(Failure::validation(format!("unknown parameter `{name}`; use {}", names.join(", "))));
            };
            let word = match (&parameter.1, value.as_str()) {
                (Shape::Word(words), Some(given)) => words.iter().find(|word| is_spelled_like(word, given)),
                _ => None,
            };
            known.insert(parameter.0.to_owned(), word.map_or(value, |word| (*word).into()));
        }
        Ok(Self(known))
    }

    pub fn optional_text(&self, name: &str) -> Result<Option<String>, Failure> {
        self.0.get(name).map(|value| as_text(value).ok_or_else(|| wrong(name, "a string"))).transpose()
    }

    pub fn text(&self, name: &str) -> Result<String, Failure> {
        Ok(self.optional_text(name)?.unwrap_or_default())
    }

    pub fn texts(&self, name: &str) -> Result<Vec<String>, Failure> {
        let items = match self.0.get(name) {
            None => return Ok(Vec::new()),
            Some(Value::Array(items)) => items.clone(),
            Some(Value::String(text)) => serde_json::from_str(text).unwrap_or_else(|_| vec![text.as_str().into()]),
            Some(other) => vec![other.clone()],
        };
        items.iter().map(|item| as_text(item).ok_or_else(|| wrong(name, "a list of strings"))).collect()
    }

    /// A value for the daemon to read, whether it came as JSON or as a string that holds some.
    pub fn json(&self, name: &str) -> Vec<u8> {
        self.0
            .get(name)
            .map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
            .unwrap_or_default()
            .into_bytes()
    }

    pub fn count(&self, name: &str) -> Result<Option<u32>, Failure> {
        let parse = |value: &Value| as_text(value)?.trim().trim_end_matches(".0").parse().ok();
        self.0.get(name).map(|value| parse(value).ok_or_else(|| wrong(name, "a whole number, 0 or more"))).transpose()
    }

    pub fn flag(&self, name: &str, default: bool) -> Result<bool, Failure> {
        let parse = |value: &Value| as_text(value)?.trim().to_lowercase().parse().ok();
        self.0.get(name).map_or(Ok(default), |value| parse(value).ok_or_else(|| wrong(name, "true or false")))
    }
}

pub fn is_spelled_like(ours: &str, theirs: &str) -> bool {
    let letters = |name: &str| name.replace(['_', '-', ' '], "");
    letters(ours).eq_ignore_ascii_case(&letters(theirs))
}

fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::Array(items) if items.len() == 1 => as_text(&items[0]),
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn wrong(name: &str, expected: &str) -> Failure {
    Failure::validation(format!("`{name}` must be {expected}"))
}
