//! The three renderings of a context or a review. Each stays well-formed whatever the source holds.

use std::fmt::Display;

use fuse_files::paths::extension_of;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::candidate::{Candidate, Role};
use super::coverage::{Coverage, Sent};
use super::excerpt::{Excerpt, Tier};
use super::markup::{attribute, character_data, code_block, code_span, element_text};
use crate::query::Asker;
use crate::tokens::count_tokens;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Xml,
    Markdown,
    Json,
}

/// How an answer is to be given.
#[derive(Clone, Default)]
pub struct Presentation {
    /// 0 means no limit.
    pub max_tokens: Option<u32>,
    pub format: Format,
    pub plan_only: bool,
    /// What the session has seen.
    pub sent: std::sync::Arc<Sent>,
}

/// A finished answer, and what it shows.
pub struct Packed {
    pub text: String,
    pub shown: Sent,
}

#[derive(Serialize)]
pub struct Entry {
    pub path: String,
    role: Role,
    pub tier: Tier,
    /// Of its content.
    pub tokens: usize,
    /// The first line of what brought it in.
    line: u32,
    provenance: Vec<String>,
    content: String,
    /// A reader cannot see line ends, and an edit must match them.
    #[serde(skip)]
    is_crlf: bool,
    #[serde(skip)]
    coverage: Coverage,
}

impl Entry {
    pub fn of(candidate: &Candidate, tier: Tier, excerpt: Excerpt) -> Self {
        let line = if tier == Tier::Full { 1 } else { candidate.line() };
        Self {
            role: candidate.role,
            tier,
            is_crlf: tier >= Tier::Focused && candidate.file.text().as_str().contains("\r\n"),
            ..Self::changed(&candidate.file.path, line, candidate.provenance.clone(), excerpt)
        }
    }

    pub fn changed(path: &str, line: u32, provenance: Vec<String>, Excerpt { text, coverage }: Excerpt) -> Self {
        Self {
            path: path.to_owned(),
            role: Role::Changed,
            tier: Tier::Diff,
            tokens: count_tokens(&text),
            line,
            provenance,
            content: text,
            is_crlf: false,
            coverage,
        }
    }
}

/// A neighbour that is named but not included.
#[derive(Serialize)]
pub struct Named {
    pub path: String,
    pub line: u32,
    pub reason: String,
}

impl Named {
    pub fn of(candidate: &Candidate) -> Self {
        Self {
            path: candidate.file.path.to_string(),
            line: candidate.line(),
            reason: candidate.provenance.last().cloned().unwrap_or_default(),
        }
    }
}

pub struct Document {
    title: &'static str,
    format: Format,
    plan_only: bool,
    resend: &'static str,
    state: (Value, String),
    /// What the text opens with: headings and their rows. JSON has `fields` instead.
    pub findings: Vec<(&'static str, Vec<String>)>,
    pub fields: Map<String, Value>,
    pub notes: Vec<String>,
    pub entries: Vec<Entry>,
    pub omitted: Vec<String>,
    pub related: Vec<Named>,
}

impl Document {
    pub fn new(
        title: &'static str,
        asker: &Asker,
        presentation: &Presentation,
        state: &(impl Serialize + Display),
    ) -> Self {
        Self {
            title,
            format: if asker.wants_json { Format::Json } else { presentation.format },
            plan_only: presentation.plan_only,
            resend: asker.hint("--resend", "resend=true"),
            state: (json!(state), state.to_string()),
            findings: Vec::new(),
            fields: Map::new(),
            notes: Vec::new(),
            entries: Vec::new(),
            omitted: Vec::new(),
            related: Vec::new(),
        }
    }

    /// False if the entry went to `omitted` instead.
    pub fn add_unless_sent(&mut self, entry: Entry, sent: &Sent) -> bool {
        let is_new = !sent.holds(&entry.path, &entry.coverage);
        if is_new {
            self.entries.push(entry)
        } else {
            self.omitted.push(entry.path)
        }
        is_new
    }

    /// What the answer costs with its source, so that a plan lists what the real answer would hold.
    pub fn tokens(&self) -> usize {
        self.size(true)
    }

    pub fn cost_of_entry(&self, entry: &Entry) -> usize {
        count_tokens(&self.source(entry, true)) + self.manifest_row(entry).map_or(0, |row| self.cost_of_row(&row))
    }

    pub fn cost_of_named(&self, named: &Named) -> usize {
        self.cost_of_row(&if self.format == Format::Json { json!(named).to_string() } else { related_row(named) })
    }

    pub fn cost_of_omitted(&self, path: &str) -> usize {
        self.cost_of_row(path)
    }

    pub fn finish(self) -> Packed {
        let text = self.render(self.size(!self.plan_only), !self.plan_only);
        let mut shown = Sent::default();
        if !self.plan_only {
            self.entries.into_iter().for_each(|entry| shown.add(entry.path, entry.coverage));
        }
        Packed { text, shown }
    }

    fn cost_of_row(&self, row: &str) -> usize {
        count_tokens(&if self.format == Format::Markdown {
            format!("- {}\n", code_span(row))
        } else {
            format!("{row}\n")
        })
    }

    /// The answer states its own size. Digits are tokens of their own, three at a time, so one count serves.
    fn size(&self, with_source: bool) -> usize {
        let without_number = count_tokens(&self.render(0, with_source)) - 1;
        (1..=4)
            .map(|groups| without_number + groups)
            .find(|total| total.to_string().len().div_ceil(3) == total - without_number)
            .unwrap_or(without_number)
    }

    fn render(&self, tokens: usize, with_source: bool) -> String {
        let (title, (state_json, state)) = (self.title, &self.state);
        let sources = self.entries.iter().map(|entry| self.source(entry, with_source));
        if self.format == Format::Json {
            let fields: String = self.fields.iter().map(|(name, value)| format!("\"{name}\":{value},")).collect();
            return format!(
                "{{\"index\":{state_json},\"tokens\":{tokens},\"notes\":{},{fields}\"entries\":[{}],\"omitted\":{},\"related\":{}}}\n",
                json!(self.notes),
                sources.collect::<Vec<_>>().join(","),
                json!(self.omitted),
                json!(self.related)
            );
        }
        let omitted = self.omitted.iter().cloned().chain(
            (!self.omitted.is_empty())
                .then(|| format!("sent before in this session; {} sends them again", self.resend)),
        );
        let opening: String = [("notes", &self.notes)]
            .into_iter()
            .chain(self.findings.iter().map(|(heading, rows)| (*heading, rows)))
            .map(|(heading, rows)| self.section(heading, rows.iter().cloned()))
            .collect();
        let body = [
            opening,
            self.section("manifest", self.entries.iter().filter_map(|entry| self.manifest_row(entry))),
            self.section("omitted", omitted),
            self.section("related", self.related.iter().map(related_row)),
            sources.collect(),
        ]
        .concat();
        match self.format {
            Format::Xml => format!("<{title} tokens=\"{tokens}\" index=\"{}\">\n{body}</{title}>\n", attribute(state)),
            _ => format!("# {title}\nTokens: {tokens}. Index: {state}.\n{body}"),
        }
    }

    fn section(&self, heading: &str, rows: impl Iterator<Item = String>) -> String {
        let rows: Vec<_> = rows.map(|row| row.replace(['\r', '\n'], " ")).collect();
        match self.format {
            _ if rows.is_empty() => String::new(),
            Format::Xml => format!("<{heading}>{}</{heading}>\n", element_text(&rows.join("\n"))),
            _ => rows.iter().fold(format!("## {heading}\n"), |text, row| text + "- " + &code_span(row) + "\n"),
        }
    }

    /// A changed file needs none, since its own heading says all.
    fn manifest_row(&self, entry: &Entry) -> Option<String> {
        let Entry { path, role, tier, tokens, line, provenance, .. } = entry;
        (self.format != Format::Json && (*role != Role::Changed || self.plan_only)).then(|| {
            format!("{path}:{line} {} {} {tokens} tokens: {}", role.word(), tier.word(), provenance.join(" → "))
        })
    }

    fn source(&self, entry: &Entry, with_source: bool) -> String {
        let content = entry.content.trim_end_matches(['\r', '\n']);
        let change = entry.provenance.first().filter(|change| entry.role == Role::Changed && *change != "modified");
        match self.format {
            Format::Json if with_source => serde_json::to_string(entry).unwrap_or_default(),
            Format::Json => {
                let mut value = json!(entry);
                value["content"] = "".into();
                value.to_string()
            }
            _ if !with_source => String::new(),
            Format::Xml => {
                let change = change.map(|change| format!(" change=\"{}\"", attribute(change))).unwrap_or_default();
                let eol = if entry.is_crlf { " eol=\"crlf\"" } else { "" };
                format!("<file path=\"{}\"{change}{eol}>{}</file>\n", attribute(&entry.path), character_data(content))
            }
            Format::Markdown => {
                let language = if entry.tier == Tier::Diff { "diff".to_owned() } else { extension_of(&entry.path) };
                format!(
                    "## {}{}\n{}",
                    code_span(&entry.path),
                    change.map(|change| format!(" {}", code_span(change))).unwrap_or_default(),
                    code_block(&language, content)
                )
            }
        }
    }
}

fn related_row(Named { path, line, reason }: &Named) -> String {
    if *line > 1 { format!("{path}:{line} {reason}") } else { format!("{path} {reason}") }
}
