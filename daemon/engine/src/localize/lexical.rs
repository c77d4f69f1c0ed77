//! BM25 over each field, and over all of them weighted together.

use std::rc::Rc;

use super::signals::{Signal, Values};
use super::task::Task;
use crate::index::terms::Field;
use crate::index::{Corpus, Document};

const SATURATION: f32 = 1.2;
/// Scores are relative to the best source file's, which prose can exceed many times.
const MOST_ABOVE_SOURCE: f32 = 1.1;
/// Each field's own signal, its weight among the fields, and how much its length counts against it.
const FIELDS: [(Field, Signal, f32, f32); 6] = [
    (Field::Body, Signal::Body, 1.0, 0.75),
    (Field::Name, Signal::Name, 6.0, 0.5),
    (Field::Folder, Signal::Folder, 1.0, 0.3),
    (Field::Types, Signal::Types, 3.0, 0.5),
    (Field::Members, Signal::Members, 1.5, 0.6),
    (Field::Comments, Signal::Comments, 0.3, 0.75),
];

pub fn rarity(corpus: &Corpus, holders: usize) -> f32 {
    (1.0 + (corpus.files.len().saturating_sub(holders) as f32 + 0.5) / (holders as f32 + 0.5)).ln()
}

fn normalised(corpus: &Corpus, (document, count): (Document, u32), field: Field, length_weight: f32) -> f32 {
    count as f32 / (1.0 - length_weight + length_weight * corpus.relative_length(document, field))
}

fn saturated(count: f32) -> f32 {
    count / (count + SATURATION)
}

/// Fills in the signals that come from words, and gives each term's rarity.
pub fn score(corpus: &Corpus, task: &Task, values: &mut [Values]) -> Vec<(Rc<str>, f32)> {
    let mut together = vec![0.0_f32; values.len()];
    let mut touched = Vec::new();
    let mut rarities = Vec::new();
    for (term, emphasis) in &task.terms {
        let postings = FIELDS.map(|(field, ..)| corpus.postings(field, term));
        let weight = emphasis * rarity(corpus, postings[0].len().max(postings[1].len()));
        for ((field, signal, field_weight, length_weight), postings) in FIELDS.into_iter().zip(postings) {
            for posting in postings {
                let count = normalised(corpus, posting, field, length_weight);
                values[posting.0][signal as usize] += weight * saturated(count);
                if together[posting.0] == 0.0 {
                    touched.push(posting.0);
                }
                together[posting.0] += field_weight * count;
            }
        }
        if !touched.is_empty() {
            rarities.push((term.clone(), weight));
        }
        for document in touched.drain(..) {
            values[document][Signal::Words as usize] += weight * saturated(std::mem::take(&mut together[document]));
            values[document][Signal::Coverage as usize] += weight;
        }
    }
    add_terms(
        corpus,
        task.bridges.iter().map(|bridge| (&**bridge, if bridge.ends_with('*') { 0.3 } else { 1.0 })),
        Field::Bridges,
        Signal::Bridges,
        values,
    );

    let best = (0..values.len())
        .filter(|document| corpus.is_source[*document])
        .map(|document| values[document][Signal::Words as usize])
        .fold(1.0, f32::max);
    let total = rarities.iter().map(|(_, weight)| weight).sum::<f32>().max(1.0);
    for (own, file) in values
        .iter_mut()
        .zip(&corpus.files)
        .filter(|(own, _)| own[Signal::Words as usize] + own[Signal::Bridges as usize] > 0.0)
    {
        FIELDS
            .iter()
            .map(|field| field.1)
            .chain([Signal::Words])
            .for_each(|signal| own[signal as usize] = (own[signal as usize] / best).min(MOST_ABOVE_SOURCE));
        own[Signal::Bridges as usize] = (own[Signal::Bridges as usize] / best).sqrt();
        own[Signal::Coverage as usize] /= total;
        if own[Signal::Name as usize] > 0.0 {
            let words = &file.traits().name_terms;
            let said = words.iter().filter(|word| task.terms.iter().any(|(term, _)| **term == ***word)).count();
            own[Signal::NameCoverage as usize] = (said as f32 / words.len().max(1) as f32).powi(2);
        }
    }
    rarities
}

pub fn add_terms<'t>(
    corpus: &Corpus,
    terms: impl Iterator<Item = (&'t str, f32)>,
    field: Field,
    signal: Signal,
    values: &mut [Values],
) {
    for (term, emphasis) in terms {
        let postings = corpus.postings(field, term);
        let weight = emphasis * rarity(corpus, postings.len());
        postings.into_iter().for_each(|posting| {
            values[posting.0][signal as usize] += weight * saturated(normalised(corpus, posting, field, 0.5))
        });
    }
}
