//! What speaks for a file, and how much each thing counts.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Words,
    Name,
    Folder,
    Types,
    Members,
    Comments,
    Body,
    /// The share of the task's words that it has.
    Coverage,
    /// The share of its own name that the task has.
    NameCoverage,
    Bridges,
    NamedType,
    NamedMember,
    MentionsName,
    /// A path, stack frame, route or section.
    Pinned,
    Feedback,
    Twin,
    UsesBest,
    UsedByBest,
    BesideBest,
    ChangesWithBest,
    Messages,
    Recent,
    Active,
    /// It is in one of the last few commits.
    Latest,
    Size,
    IsTest,
    IsGenerated,
    /// How far it is from being C#.
    Language,
}

/// Each signal's group, the reason that it gives, and its weight. Those of `Pinned`, `IsGenerated` and `Language` are
/// set by judgement, since real titles hardly exercise them; docs/benchmarks.md tells how the others were fitted.
pub const SIGNALS: [(Signal, &str, &str, f32); 28] = [
    (Signal::Words, "words", "text", 2.3),
    (Signal::Name, "fields", "name", 1.3),
    (Signal::Folder, "fields", "folder", 1.1),
    (Signal::Types, "fields", "type", 1.3),
    (Signal::Members, "fields", "member", 2.2),
    (Signal::Comments, "fields", "comment", 1.6),
    (Signal::Body, "words", "text", 2.4),
    (Signal::Coverage, "words", "text", 2.1),
    (Signal::NameCoverage, "fields", "name", 3.1),
    (Signal::Bridges, "bridges", "member", 2.5),
    (Signal::NamedType, "anchors", "named", 1.1),
    (Signal::NamedMember, "anchors", "named", 0.7),
    (Signal::MentionsName, "anchors", "mentions", 3.5),
    (Signal::Pinned, "anchors", "named", 20.0),
    (Signal::Feedback, "feedback", "similar", 2.0),
    (Signal::Twin, "twins", "twin", 1.7),
    (Signal::UsesBest, "graph", "neighbour", 2.2),
    (Signal::UsedByBest, "graph", "neighbour", 0.9),
    (Signal::BesideBest, "graph", "neighbour", 1.7),
    (Signal::ChangesWithBest, "co-changes", "history", 2.7),
    (Signal::Messages, "messages", "history", 2.5),
    (Signal::Recent, "recency", "recent", 1.1),
    (Signal::Active, "recency", "recent", 0.6),
    (Signal::Latest, "recency", "recent", 1.2),
    (Signal::Size, "size", "", 0.6),
    (Signal::IsTest, "size", "", -0.9),
    (Signal::IsGenerated, "generated", "", -5.0),
    (Signal::Language, "language", "", -2.0),
];

pub type Values = [f32; SIGNALS.len()];

#[derive(Clone, Copy)]
pub struct Weights(pub Values);

impl Weights {
    /// The groups that can be left out.
    pub fn groups() -> Vec<&'static str> {
        let mut groups: Vec<_> = SIGNALS
            .iter()
            .map(|(_, group, ..)| *group)
            .filter(|group| !["words", "language"].contains(group))
            .collect();
        groups.sort_unstable();
        groups.dedup();
        groups
    }

    /// Without `all`, what is left is plain BM25 over the text of source files.
    pub fn without(groups: &[String]) -> Self {
        let is_plain = groups.iter().any(|group| group == "all");
        Self(SIGNALS.map(|(signal, group, _, weight)| match signal {
            Signal::Body if is_plain => 3.0,
            Signal::Language => weight,
            _ if is_plain || groups.iter().any(|dropped| dropped == group) => 0.0,
            _ => weight,
        }))
    }

    pub fn score(&self, values: &Values) -> f32 {
        self.0.iter().zip(values).map(|(weight, value)| weight * value).sum()
    }
}
