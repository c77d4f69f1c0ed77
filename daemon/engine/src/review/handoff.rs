//! The body of a pull request. It states only what was seen; why the change was made is for its author to add.

use std::fmt::Display;

use super::analysis::Review;
use crate::context::markup::code_span;
use crate::edits::Change;
use crate::index::Index;
use crate::query::count;

const MOST_ROWS: usize = 40;
const MOST_MEMBERS: usize = 6;

impl Review {
    pub fn handoff(&self, index: &Index, verification: &str) -> String {
        let lines = |count: fn(&Change) -> usize| self.changes.iter().map(count).sum::<usize>();
        let files = self.changes.iter().map(|change| {
            let edited = if change.old.is_some() { change.symbols(index) } else { Vec::new() };
            let mut names: Vec<_> = edited.into_iter().map(|symbol| code_span(symbol.name())).collect();
            names.dedup();
            let more = if names.len() > MOST_MEMBERS { ", …" } else { "" };
            let members = if names.is_empty() {
                String::new()
            } else {
                format!(": {}{more}", names[..names.len().min(MOST_MEMBERS)].join(", "))
            };
            let description = change.description();
            format!(
                "{} {}{members}",
                code_span(change.path()),
                description
                    .strip_prefix("renamed from ")
                    .map_or(description.clone(), |old| format!("renamed from {}", code_span(old)))
            )
        });
        let api = self.api.iter().map(|each| {
            format!(
                "{}, {}: {}",
                if each.breaking { "**Breaking**" } else { "Additive" },
                each.change,
                code_span(&format!("{}: {}", each.name, each.signature))
            )
        });
        let affected = self.neighbours.iter().filter(|(_, neighbour)| !neighbour.lines.is_empty()).filter_map(
            |(path, neighbour)| Some(format!("{} {}", code_span(path), code_span(&neighbour.tie()?.reason))),
        );
        [
            format!(
                "## Changes\n\n{}, +{} -{}\n",
                count(self.changes.len(), "file"),
                lines(|change| change.added_lines().count()),
                lines(|change| change.removed_lines().count())
            ),
            section("", files),
            section("Public API", api),
            section("Routes and registrations", self.wiring.iter().map(quoted)),
            section("New wiring faults", self.faults.iter().map(quoted)),
            section("Code that depends on the change", affected),
            section(
                "Changed members that no test was seen to reach",
                self.untested.iter().map(|member| code_span(&member.name)),
            ),
            section("Not looked into", self.cuts()),
            format!(
                "\n## Verification\n\n- Compiler: {}\n- No tests were run for this summary.\n",
                code_span(verification)
            ),
        ]
        .concat()
    }
}

fn quoted(row: &impl Display) -> String {
    code_span(&row.to_string())
}

fn section(heading: &str, rows: impl Iterator<Item = String>) -> String {
    let rows: Vec<_> = rows.collect();
    let more = (rows.len() > MOST_ROWS).then(|| format!("and {} more", rows.len() - MOST_ROWS));
    let list: String = rows.into_iter().take(MOST_ROWS).chain(more).map(|row| format!("- {row}\n")).collect();
    match heading {
        _ if list.is_empty() => list,
        "" => format!("\n{list}"),
        _ => format!("\n## {heading}\n\n{list}"),
    }
}
