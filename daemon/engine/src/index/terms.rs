//! The words of prose and of code, brought to a form in which they meet.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::rc::Rc;

use fuse_files::paths::{file_name_of, folder_of, stem_of};
use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::File;

const LONGEST_WORD: usize = 40;
const MOST_REMEMBERED_STEMS: usize = 100_000;
/// `config` and `configuration` have different stems, but the same start.
const PREFIX_LETTERS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Name,
    Folder,
    Types,
    Members,
    Comments,
    /// All of the text.
    Body,
    /// For the file's name and its declarations: neighbouring words joined, and the starts of words.
    Bridges,
}

pub const FIELDS: [Field; 7] =
    [Field::Name, Field::Folder, Field::Types, Field::Members, Field::Comments, Field::Body, Field::Bridges];

/// The words of prose and of identifiers, as written: `parseHTTPHeader2` gives `parse`, `HTTP`, `Header`, `2`.
pub fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let mut chars = rest.char_indices().peekable();
            let (_, mut previous) = chars.next()?;
            let mut end = rest.len();
            while let Some((at, c)) = chars.next() {
                let ends_acronym = previous.is_uppercase() && chars.peek().is_some_and(|(_, next)| next.is_lowercase());
                if c.is_numeric() != previous.is_numeric()
                    || (c.is_uppercase() && (previous.is_lowercase() || ends_acronym))
                {
                    end = at;
                    break;
                }
                previous = c;
            }
            let (word, later) = rest.split_at(end);
            rest = later;
            Some(word)
        })
    })
}

pub fn stem(word: &str) -> Rc<str> {
    thread_local! {
        static KNOWN: RefCell<FxHashMap<Box<str>, Rc<str>>> = RefCell::default();
    }
    KNOWN.with_borrow_mut(|known| {
        if let Some(stem) = known.get(word) {
            return stem.clone();
        }
        if known.len() > MOST_REMEMBERED_STEMS {
            known.clear();
        }
        let lower = word[..word.floor_char_boundary(LONGEST_WORD)].to_lowercase();
        known.entry(word.into()).or_insert_with(|| Stemmer::create(Algorithm::English).stem(&lower).into()).clone()
    })
}

/// What lets `websocket` meet `WebSocket`, `rate limit` meet `RateLimiter`, and `auth…` meet `Authorization`.
pub fn bridges(words: &[&str]) -> Vec<Rc<str>> {
    let joined = words.windows(2).map(|pair| stem(&pair.concat()));
    let starts =
        words.iter().filter_map(|word| Some(format!("{}*", word.get(..PREFIX_LETTERS)?.to_lowercase()).into()));
    joined.chain(starts).collect()
}

/// A hash of each whole identifier or number, and of each two in a row.
pub fn phrases(text: &str) -> impl Iterator<Item = u32> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let mut previous = None;
    words.map(|word| FxBuildHasher.hash_one(word)).flat_map(move |word| {
        let pair = previous.replace(word).map(|before| FxBuildHasher.hash_one((before, word)));
        pair.into_iter().chain([word]).map(|hash| hash as u32)
    })
}

/// The file's name up to its first dot.
pub fn base_name_of(path: &str) -> &str {
    file_name_of(path).trim_start_matches('.').split('.').next().unwrap_or_default()
}

pub fn terms_of(file: &File, field: Field) -> Vec<Rc<str>> {
    let name = stem_of(&file.path);
    let declared =
        |types: bool| file.symbols().filter(move |symbol| symbol.kind().is_type() == types).map(|symbol| symbol.name());
    let stems = |texts: &mut dyn Iterator<Item = &str>| texts.flat_map(split_words).map(stem).collect();
    match field {
        Field::Name => stems(&mut [name].into_iter()),
        Field::Folder => stems(&mut [folder_of(&file.path)].into_iter()),
        Field::Types => stems(&mut declared(true)),
        Field::Members => stems(&mut declared(false)),
        Field::Comments => {
            let code = if file.facts().declarations.is_empty() { "" } else { file.text().as_str() };
            let lines = code.lines().map(str::trim_start);
            stems(&mut lines.filter(|line| ["//", "/*", "* ", "# "].iter().any(|opening| line.starts_with(opening))))
        }
        // Ranking would confirm the words of a phrase. Code is spared the search for secrets, for speed.
        Field::Body if file.facts().declarations.is_empty() => {
            stems(&mut [&*file.shown(0..file.text().as_str().len() as u32)].into_iter())
        }
        Field::Body => stems(&mut [file.text().as_str()].into_iter()),
        Field::Bridges => [name]
            .into_iter()
            .chain(declared(true))
            .chain(declared(false))
            .flat_map(|name| bridges(&split_words(name).collect::<Vec<_>>()))
            .collect(),
    }
}

/// A file's terms, for as long as tantivy does not have them.
pub struct Counted([FxHashMap<Box<str>, u32>; FIELDS.len()]);

impl Counted {
    pub fn of(file: &File) -> Self {
        Self(FIELDS.map(|field| {
            let mut counts = FxHashMap::<Rc<str>, u32>::default();
            terms_of(file, field).into_iter().for_each(|term| *counts.entry(term).or_default() += 1);
            counts.into_iter().map(|(term, count)| ((*term).into(), count)).collect()
        }))
    }

    pub fn count(&self, field: Field, term: &str) -> Option<u32> {
        self.0[field as usize].get(term).copied()
    }

    pub fn lengths(&self) -> [u32; FIELDS.len()] {
        self.0.each_ref().map(|counts| counts.values().sum())
    }
}
