//! `localize`: the files that a task is about, and how sure that is.

mod anchors;
mod carriers;
mod lexical;
mod members;
mod navigation;
mod no_code;
mod ranking;
mod signals;
mod slice;
mod spreading;
mod task;

use std::fmt::{self, Display};
use std::sync::Arc;

pub use members::TINY_FILE_BYTES;
use navigation::Navigation;
use ranking::{Ranked, Ranking};
use serde::Serialize;
use signals::{SIGNALS, Signal, Weights};
use task::Task;

use crate::history::History;
use crate::index::Symbol;
use crate::index::terms::{base_name_of, split_words, stem};
use crate::query::{Asker, QueryError, Renderable, validate_query};
use crate::wiring::WiredGraph;

const DEFAULT_CANDIDATES: usize = 10;
const SLICE_CANDIDATES: usize = 24;
const MOST_SYMBOLS: usize = 2;
const MOST_REASONS: usize = 2;
/// The share of belief that the first two files must have for `confident`, and the first alone.
const CONFIDENT_PAIR: f32 = 0.75;
const CONFIDENT_FIRST: f32 = 0.5;
/// Unless it is pinned, the first must also be the source file that has the task's words best, or nearly.
const CONFIDENT_WORDS: f32 = 0.95;
/// In a confident answer, a file with less than this is left out.
const TIGHT_SET: f32 = 0.008;
/// If the best file has less of the task's words than this, they are not this repository's.
const LEAST_COVERAGE: f32 = 0.25;

#[derive(Default)]
pub struct Options {
    pub is_strict: bool,
    pub most: Option<u32>,
    /// The groups of signals to leave out, for measuring them.
    pub without: Vec<String>,
    pub explains: bool,
    /// For all the files of a change, unless it is plainly one of few.
    pub wants_slice: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Confident,
    Partial,
    Insufficient,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Localization {
    pub grade: Grade,
    pub note: String,
    pub candidates: Vec<Candidate>,
    #[serde(skip)]
    pub is_feature: bool,
    /// What to read first, as files and positions among their declarations. Only a slice has them.
    #[serde(skip)]
    pub members: Vec<(Arc<str>, u32)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    navigation: Option<Navigation>,
    /// False while the history is still being read, and so had no say.
    has_history: bool,
    /// What `without` takes.
    signals: Vec<&'static str>,
}

#[derive(Serialize)]
pub struct Candidate {
    pub path: String,
    line: u32,
    /// Its share of the belief in all the files.
    pub score: f32,
    /// Of the whole file.
    tokens: usize,
    reasons: Vec<&'static str>,
    /// What it is to a feature.
    #[serde(skip)]
    pub part: Option<&'static str>,
    symbols: Vec<String>,
    /// Their positions among the file's declarations.
    #[serde(skip)]
    pub declarations: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<serde_json::Map<String, serde_json::Value>>,
}

pub fn localize(
    graph: &WiredGraph,
    history: Option<&History>,
    asker: &Asker,
    text: &str,
    options: &Options,
) -> Result<Localization, QueryError> {
    validate_query(text)?;
    let task = Task::read(text);
    let signals = Weights::groups();
    if let Some(unknown) = options.without.iter().find(|group| *group != "all" && !signals.contains(&group.as_str())) {
        return Err(QueryError::Invalid(format!("unknown signal `{unknown}`; use all, {}", signals.join(", "))));
    }
    let sharper = "name a symbol, route, file or error text";
    if options.without.iter().all(|group| group != "all")
        && let Some(reason) = no_code::reason(graph.index, text)
    {
        let note = format!("this reads as {reason}, which names no code; if code is meant, {sharper}");
        return Ok(Localization {
            grade: Grade::Insufficient,
            note,
            candidates: Vec::new(),
            is_feature: false,
            members: Vec::new(),
            navigation: Some(Navigation::of(graph, &task, None)),
            has_history: history.is_some(),
            signals,
        });
    }
    let weights = Weights::without(&options.without);
    let mut ranking = ranking::rank(graph, history.unwrap_or(&History::default()), asker, &task, weights);
    let grade = grade(&task, &ranking, &ranking.beliefs());
    let is_slice = options.wants_slice && (task.is_feature || (grade == Grade::Partial && !task.is_question));
    if is_slice {
        slice::reorder(graph.index, &mut ranking.files);
    }
    let believed = ranking.beliefs();
    let most = match options.most {
        _ if grade == Grade::Insufficient && options.is_strict => 0,
        None if is_slice => SLICE_CANDIDATES,
        None => DEFAULT_CANDIDATES,
        Some(0) => usize::MAX,
        Some(most) => most as usize,
    };
    let is_kept = |(_, belief): &&(&Ranked, f32)| {
        grade != Grade::Confident || is_slice || options.most.is_some() || *belief >= TIGHT_SET
    };
    let candidates: Vec<_> = believed
        .iter()
        .filter(is_kept)
        .take(most)
        .map(|(ranked, belief)| Candidate::of(ranked, *belief, &ranking, weights, options.explains))
        .collect();
    let note = match grade {
        Grade::Confident => String::new(),
        Grade::Partial => "no file stands out".to_owned(),
        Grade::Insufficient => format!(
            "these words do not tell; {sharper}{}",
            if candidates.is_empty() { "" } else { ". The files are a best effort" }
        ),
    };
    let navigation = (grade != Grade::Confident).then(|| Navigation::of(graph, &task, Some(&ranking)));
    let has_members = options.wants_slice && grade != Grade::Insufficient;
    let members = if has_members { members::of(graph, &task, &ranking) } else { Vec::new() };
    Ok(Localization {
        grade,
        note,
        candidates,
        is_feature: task.is_feature,
        members: members.iter().map(|member| (member.file.path.clone(), member.index)).collect(),
        navigation,
        has_history: history.is_some(),
        signals,
    })
}

fn grade(task: &Task, ranking: &Ranking, believed: &[(&Ranked, f32)]) -> Grade {
    let Some(&(first, belief)) = believed.first() else { return Grade::Insufficient };
    let value = |signal: Signal| first.values[signal as usize];
    let known = ranking.rarities.len() as f32 / task.terms.len().max(1) as f32;
    let is_anchored =
        value(Signal::Pinned) + value(Signal::NamedType) + value(Signal::NamedMember) + value(Signal::Carries) > 0.5;
    match believed.get(1).map_or(0.0, |(_, second)| *second) {
        _ if !is_anchored && value(Signal::Coverage) * known < LEAST_COVERAGE => Grade::Insufficient,
        _ if value(Signal::Pinned) == 0.0
            && (ranking.carriers.len() > 2
                || value(Signal::Words) < CONFIDENT_WORDS
                || first.file.facts().declarations.is_empty()) =>
        {
            Grade::Partial
        }
        second if belief >= CONFIDENT_FIRST && belief + second >= CONFIDENT_PAIR => Grade::Confident,
        _ => Grade::Partial,
    }
}

impl Candidate {
    fn of(ranked: &Ranked, belief: f32, ranking: &Ranking, weights: Weights, explains: bool) -> Self {
        let file = ranked.file;
        let pinned = ranking
            .pinned
            .iter()
            .filter(|(named, _)| named.path == file.path)
            .filter_map(|(_, line)| file.symbol_on_line(*line));
        let fit = |symbol: Symbol| {
            let words: Vec<_> = split_words(symbol.name()).map(stem).collect();
            ranking.rarities.iter().filter(|(term, _)| words.contains(term)).map(|(_, rarity)| rarity).sum::<f32>()
                / (words.len() as f32 + 4.0).sqrt()
        };
        // A stem nearly always keeps its word's first letters, and comparing those costs less than stemming.
        let starts_alike = |word: &str, term: &str| {
            word.bytes().zip(term.bytes()).take(2).all(|(a, b)| !a.is_ascii() || a.eq_ignore_ascii_case(&b))
        };
        let may_fit =
            |name| split_words(name).any(|word| ranking.rarities.iter().any(|(term, _)| starts_alike(word, term)));
        let own_name = base_name_of(&file.path);
        // The file's own name already says its type's.
        let mut fitting: Vec<_> = file
            .symbols()
            .filter(|symbol| symbol.name() != own_name && may_fit(symbol.name()))
            .map(|symbol| (fit(symbol), symbol))
            .filter(|(fit, _)| *fit > 0.0)
            .collect();
        fitting.sort_by(|a, b| b.0.total_cmp(&a.0));
        let least = fitting.first().map_or(0.0, |(fit, _)| fit * 0.8);
        let carriers = || ranking.carriers.iter().filter(|carrier| carrier.symbol.file.path == file.path);
        let mut symbols: Vec<_> = pinned
            .chain(carriers().map(|carrier| carrier.symbol))
            .chain(fitting.into_iter().filter(|(fit, _)| *fit >= least).map(|(_, symbol)| symbol))
            .collect();
        symbols.dedup_by_key(|symbol| symbol.name());
        symbols.truncate(MOST_SYMBOLS);

        let mut parts = Vec::<(&str, f32)>::new();
        for (signal, _, reason, _) in SIGNALS.into_iter().filter(|(.., reason, _)| !reason.is_empty()) {
            let at = parts.iter().position(|(known, _)| *known == reason).unwrap_or(parts.len());
            if at == parts.len() {
                parts.push((reason, 0.0));
            }
            parts[at].1 += weights.0[signal as usize] * ranked.values[signal as usize];
        }
        parts.sort_by(|a, b| b.1.total_cmp(&a.1));
        Self {
            path: file.path.to_string(),
            line: symbols.first().map_or(1, |symbol| symbol.line()),
            score: (belief * 1e4).round() / 1e4,
            tokens: if explains { 0 } else { file.tokens() },
            reasons: parts
                .iter()
                .filter(|(_, part)| *part > 0.0)
                .take(MOST_REASONS)
                .map(|(reason, _)| *reason)
                .collect(),
            part: carriers().next().map(|carrier| carrier.part),
            symbols: symbols.iter().map(|symbol| symbol.name().to_owned()).collect(),
            declarations: symbols.iter().map(|symbol| symbol.index).collect(),
            values: explains.then(|| {
                SIGNALS
                    .iter()
                    .map(|(signal, ..)| (format!("{signal:?}"), ranked.values[*signal as usize].into()))
                    .collect()
            }),
        }
    }
}

impl Display for Candidate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let symbol = self.symbols.first().map(|symbol| format!(":{} {symbol}", self.line)).unwrap_or_default();
        write!(out, "{}{symbol} ({} tokens; {})", self.path, self.tokens, self.reasons.join(" "))
    }
}

impl Grade {
    pub fn word(self) -> &'static str {
        match self {
            Self::Confident => "confident",
            Self::Partial => "partial",
            Self::Insufficient => "insufficient",
        }
    }
}

impl Renderable for Localization {
    fn text(&self, _: &Asker) -> String {
        let headline = [self.grade.word(), &self.note].join(": ").trim_end_matches(": ").to_owned();
        let rows: String = self.candidates.iter().map(|candidate| format!("\n{candidate}")).collect();
        format!("{headline}{rows}{}", self.navigation.as_ref().map(ToString::to_string).unwrap_or_default())
    }
}
