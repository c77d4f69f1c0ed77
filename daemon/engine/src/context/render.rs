//! The three renderings of a context. Each stays well-formed whatever the source holds.

use std::fmt::Display;

use serde::Serialize;
use serde_json::json;

use super::excerpt::{Tier, excerpt};
use super::neighbours::{Candidate, Role};
use crate::index::extension_of;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Xml,
    Markdown,
    Json,
}

/// Real `o200k_base` tokens. The tables load on first use.
pub fn count_tokens(text: &str) -> usize {
    bpe_openai::o200k_base().count(text)
}

#[derive(Serialize)]
pub struct Entry {
    path: String,
    role: Role,
    pub tier: Tier,
    /// Of its content.
    pub tokens: usize,
    /// The first line of what brought it in.
    line: u32,
    provenance: Vec<String>,
    content: String,
}

impl Entry {
    pub fn of(candidate: &Candidate, tier: Tier) -> Self {
        let content = excerpt(candidate.file, &candidate.symbols, tier);
        let line = candidate.symbols.first().filter(|_| tier != Tier::Full).map_or(1, |symbol| symbol.line());
        Self {
            path: candidate.file.path.to_string(),
            role: candidate.role,
            tier,
            tokens: count_tokens(&content),
            line,
            provenance: candidate.provenance.clone(),
            content,
        }
    }
}

/// A neighbour that is named but not included.
#[derive(Serialize)]
pub struct Named {
    path: String,
    line: u32,
    reason: String,
}

impl Named {
    pub fn of(candidate: &Candidate) -> Self {
        let line = candidate.symbols.first().map_or(1, |symbol| symbol.line());
        Self {
            path: candidate.file.path.to_string(),
            line,
            reason: candidate.provenance.last().cloned().unwrap_or_default(),
        }
    }
}

pub struct Document {
    format: Format,
    plan_only: bool,
    state: (serde_json::Value, String),
    pub notes: Vec<String>,
    pub entries: Vec<Entry>,
    pub related: Vec<Named>,
}

impl Document {
    pub fn new(format: Format, plan_only: bool, state: &(impl Serialize + Display), notes: Vec<String>) -> Self {
        Self {
            format,
            plan_only,
            state: (json!(state), state.to_string()),
            notes,
            entries: Vec::new(),
            related: Vec::new(),
        }
    }

    /// What the answer costs with its source, so that a plan lists what the real answer would hold.
    pub fn tokens(&self) -> usize {
        self.settle(true).1
    }

    pub fn cost_of(&self, entry: &Entry) -> usize {
        count_tokens(&self.entry(entry, true))
    }

    pub fn finish(self) -> String {
        self.settle(!self.plan_only).0
    }

    /// The answer states its own size. Digits are tokens of their own, three at a time, so one count serves.
    fn settle(&self, with_source: bool) -> (String, usize) {
        let without_number = count_tokens(&self.render(0, with_source)) - 1;
        let total = (1..=4)
            .map(|groups| without_number + groups)
            .find(|total| total.to_string().len().div_ceil(3) == total - without_number)
            .unwrap_or(without_number);
        (self.render(total, with_source), total)
    }

    fn render(&self, tokens: usize, with_source: bool) -> String {
        let entries = self.entries.iter().map(|entry| self.entry(entry, with_source));
        let (state_json, state) = &self.state;
        match self.format {
            Format::Json => format!(
                "{{\"index\":{state_json},\"tokens\":{tokens},\"notes\":{},\"entries\":[{}],\"omitted\":[],\"related\":{}}}\n",
                json!(self.notes),
                entries.collect::<Vec<_>>().join(","),
                json!(self.related)
            ),
            Format::Xml => {
                let notes = self.notes.iter().map(|note| format!("<note>{}</note>\n", escape(note)));
                let related = self.related.iter().map(|named| {
                    format!(
                        "<related at=\"{}:{}\">{}</related>\n",
                        escape(&named.path),
                        named.line,
                        escape(&named.reason)
                    )
                });
                format!(
                    "<context tokens=\"{tokens}\" index=\"{}\">\n{}</context>\n",
                    escape(state),
                    notes.chain(entries).chain(related).collect::<String>()
                )
            }
            Format::Markdown => {
                let notes = self.notes.iter().map(|note| format!("\nNote: {}\n", code_span(note)));
                let related = self.related.iter().map(|named| {
                    format!("- {} {}\n", code_span(&format!("{}:{}", named.path, named.line)), code_span(&named.reason))
                });
                let heading = (!self.related.is_empty()).then(|| "\n## Related\n".to_owned());
                format!(
                    "# Context\nTokens: {tokens}. Index: {state}.\n{}",
                    notes.chain(entries).chain(heading).chain(related).collect::<String>()
                )
            }
        }
    }

    fn entry(&self, entry: &Entry, with_source: bool) -> String {
        let (role, tier, via) = (entry.role.word(), entry.tier.word(), entry.provenance.join(" → "));
        match self.format {
            Format::Json => {
                let mut value = json!(entry);
                if !with_source {
                    value["content"] = "".into();
                }
                value.to_string()
            }
            Format::Xml => {
                let head = format!(
                    "<file path=\"{}\" line=\"{}\" role=\"{role}\" tier=\"{tier}\" tokens=\"{}\" via=\"{}\"",
                    escape(&entry.path),
                    entry.line,
                    entry.tokens,
                    escape(&via)
                );
                let source = printable(entry.content.trim_end()).replace("]]>", "]]]]><![CDATA[>");
                if with_source { format!("{head}><![CDATA[\n{source}\n]]></file>\n") } else { format!("{head}/>\n") }
            }
            Format::Markdown => {
                let head = format!(
                    "\n## {}\n{role}, {tier}, {} tokens, via {}\n",
                    code_span(&format!("{}:{}", entry.path, entry.line)),
                    entry.tokens,
                    code_span(&via)
                );
                let fence = "`".repeat(longest_backtick_run(&entry.content).max(2) + 1);
                let language: String = extension_of(&entry.path).chars().filter(char::is_ascii_alphanumeric).collect();
                if with_source {
                    format!("{head}{fence}{language}\n{}\n{fence}\n", entry.content.trim_end())
                } else {
                    head
                }
            }
        }
    }
}

/// XML 1.0 has no way to carry control characters.
fn printable(text: &str) -> String {
    text.replace(|c: char| (c < ' ' && !"\t\r\n".contains(c)) || matches!(c, '\u{FFFE}' | '\u{FFFF}'), "\u{FFFD}")
}

fn escape(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn code_span(text: &str) -> String {
    let (ticks, padding) = ("`".repeat(longest_backtick_run(text) + 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{padding}{}{padding}{ticks}", text.replace(['\r', '\n'], " "))
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
