//! The tantivy index of each file's words, with identifiers split into theirs.

use std::sync::Arc;

use imbl::{HashMap, OrdMap};
use tantivy::collector::DocSetCollector;
use tantivy::query::{BooleanQuery, Query, TermQuery};
use tantivy::schema::{FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{IndexReader, IndexWriter, ReloadPolicy, Searcher, Term, doc};

use crate::index::{ContentHash, File, Index};

const WRITER_MEMORY_BYTES: usize = 32 << 20;
const ID: &str = "id";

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

/// One commit of the index.
#[derive(Clone)]
pub struct WordIndex {
    searcher: Searcher,
    words: Field,
    documents: HashMap<Arc<str>, (u64, ContentHash)>,
    paths: HashMap<u64, Arc<str>>,
}

impl WordIndex {
    /// The paths whose documents are missing, outdated or left over.
    pub(crate) fn differences(&self, files: &OrdMap<Arc<str>, Arc<File>>) -> Vec<Arc<str>> {
        let changed = files
            .iter()
            .filter(|(path, file)| self.documents.get(*path).is_none_or(|(_, hash)| *hash != file.content.hash));
        changed
            .map(|(path, _)| path)
            .chain(self.documents.keys().filter(|path| !files.contains_key(*path)))
            .cloned()
            .collect()
    }

    /// The files that held all these lower-case words at the commit.
    pub(crate) fn holding(&self, words: &[String]) -> tantivy::Result<Vec<Arc<str>>> {
        // Built from terms, because the query parser rejects code.
        let term = |word: &String| {
            Box::new(TermQuery::new(Term::from_field_text(self.words, word), IndexRecordOption::Basic))
                as Box<dyn Query>
        };
        let found =
            self.searcher.search(&BooleanQuery::intersection(words.iter().map(term).collect()), &DocSetCollector)?;
        let ids = self
            .searcher
            .segment_readers()
            .iter()
            .map(|segment| segment.fast_fields().u64(ID))
            .collect::<tantivy::Result<Vec<_>>>()?;
        Ok(found
            .into_iter()
            .filter_map(|at| self.paths.get(&ids[at.segment_ord as usize].first(at.doc_id)?).cloned())
            .collect())
    }
}

/// Owns the index, in memory. A commit takes tens of milliseconds, so edits wait in the overlay.
pub struct WordIndexer {
    index: tantivy::Index,
    reader: IndexReader,
    id: Field,
    next_id: u64,
    latest: WordIndex,
}

impl WordIndexer {
    pub fn new() -> tantivy::Result<Self> {
        let mut schema = Schema::builder();
        let id = schema.add_u64_field(ID, INDEXED | FAST);
        let indexing =
            TextFieldIndexing::default().set_tokenizer("whitespace").set_index_option(IndexRecordOption::WithFreqs);
        let words = schema.add_text_field("words", TextOptions::default().set_indexing_options(indexing));
        let index = tantivy::Index::create_in_ram(schema.build());
        let reader: IndexReader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        let latest = WordIndex { searcher: reader.searcher(), words, documents: HashMap::new(), paths: HashMap::new() };
        Ok(Self { index, reader, id, next_id: 0, latest })
    }

    pub fn commit(&mut self, of: &Index) -> tantivy::Result<WordIndex> {
        // A writer keeps threads and memory, so none is held between commits.
        let mut writer: IndexWriter = self.index.writer_with_num_threads(1, WRITER_MEMORY_BYTES)?;
        let mut next = self.latest.clone();
        for path in self.latest.differences(&of.files) {
            if let Some((old, _)) = next.documents.remove(&path) {
                writer.delete_term(Term::from_field_u64(self.id, old));
                next.paths.remove(&old);
            }
            if let Some(file) = of.file(&path) {
                self.next_id += 1;
                let words: String = split_words(file.text().as_str()).flat_map(|word| [word, " "]).collect();
                writer.add_document(doc!(self.id => self.next_id, next.words => words.to_lowercase()))?;
                next.documents.insert(path.clone(), (self.next_id, file.content.hash));
                next.paths.insert(self.next_id, path);
            }
        }
        writer.commit()?;
        writer.wait_merging_threads()?;
        self.reader.reload()?;
        next.searcher = self.reader.searcher();
        self.latest = next.clone();
        Ok(next)
    }
}
