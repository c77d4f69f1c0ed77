//! The tantivy index of each file's terms, field by field.

use std::sync::Arc;

use imbl::{HashMap, OrdMap};
use tantivy::postings::Postings;
use tantivy::schema::{self, FAST, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{DocSet, IndexReader, IndexWriter, ReloadPolicy, Searcher, TERMINATED, TantivyDocument, Term};

use super::terms::{FIELDS, Field, terms_of};
use super::{ContentHash, File, Index};

const WRITER_MEMORY_BYTES: usize = 32 << 20;
const ID: &str = "id";

#[derive(Clone)]
pub(crate) struct Stored {
    pub id: u64,
    hash: ContentHash,
    pub lengths: [u32; FIELDS.len()],
}

/// One commit of the index.
#[derive(Clone)]
pub struct WordIndex {
    searcher: Searcher,
    fields: [schema::Field; FIELDS.len()],
    documents: HashMap<Arc<str>, Stored>,
    /// For each segment, the id of each of its documents.
    ids: Arc<[Vec<u64>]>,
}

impl WordIndex {
    /// The paths whose documents are missing, outdated or left over.
    pub(crate) fn differences(&self, files: &OrdMap<Arc<str>, Arc<File>>) -> Vec<Arc<str>> {
        let changed = files.values().filter(|file| self.current(file).is_none()).map(|file| &file.path);
        changed.chain(self.documents.keys().filter(|path| !files.contains_key(*path))).cloned().collect()
    }

    pub(crate) fn current(&self, file: &File) -> Option<&Stored> {
        self.documents.get(&file.path).filter(|stored| stored.hash == file.content.hash)
    }

    pub(crate) fn ids(&self) -> &[Vec<u64>] {
        &self.ids
    }

    /// Gives each segment, document and count. An index in memory cannot fail to be read.
    pub(crate) fn for_each_posting(&self, field: Field, term: &str, mut visit: impl FnMut(usize, usize, u32)) {
        let term = Term::from_field_text(self.fields[field as usize], term);
        for (position, segment) in self.searcher.segment_readers().iter().enumerate() {
            let read = segment
                .inverted_index(term.field())
                .ok()
                .and_then(|index| index.read_postings(&term, IndexRecordOption::WithFreqs).ok());
            let Some(mut postings) = read.flatten() else { continue };
            while postings.doc() != TERMINATED {
                visit(position, postings.doc() as usize, postings.term_freq());
                postings.advance();
            }
        }
    }
}

/// Owns the index, in memory. A commit takes tens of milliseconds, so edits wait in the overlay.
pub struct WordIndexer {
    index: tantivy::Index,
    reader: IndexReader,
    id: schema::Field,
    next_id: u64,
    latest: WordIndex,
}

impl WordIndexer {
    pub fn new() -> tantivy::Result<Self> {
        let mut schema = Schema::builder();
        let id = schema.add_u64_field(ID, INDEXED | FAST);
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("whitespace")
            .set_index_option(IndexRecordOption::WithFreqs)
            .set_fieldnorms(false);
        let fields = FIELDS.map(|field| {
            schema.add_text_field(
                &format!("f{}", field as usize),
                TextOptions::default().set_indexing_options(indexing.clone()),
            )
        });
        let index = tantivy::Index::create_in_ram(schema.build());
        let reader: IndexReader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        let latest = WordIndex { searcher: reader.searcher(), fields, documents: HashMap::new(), ids: Arc::default() };
        Ok(Self { index, reader, id, next_id: 0, latest })
    }

    pub fn commit(&mut self, of: &Index) -> tantivy::Result<WordIndex> {
        // A writer keeps threads and memory, so none is held between commits.
        let mut writer: IndexWriter = self.index.writer_with_num_threads(1, WRITER_MEMORY_BYTES)?;
        let mut next = self.latest.clone();
        for path in self.latest.differences(&of.files) {
            if let Some(old) = next.documents.remove(&path) {
                writer.delete_term(Term::from_field_u64(self.id, old.id));
            }
            if let Some(file) = of.file(&path) {
                self.next_id += 1;
                let mut document = TantivyDocument::new();
                document.add_u64(self.id, self.next_id);
                let lengths = FIELDS.map(|field| {
                    let terms = terms_of(file, field);
                    document.add_text(next.fields[field as usize], terms.join(" "));
                    terms.len() as u32
                });
                writer.add_document(document)?;
                next.documents.insert(path, Stored { id: self.next_id, hash: file.content.hash, lengths });
            }
        }
        writer.commit()?;
        writer.wait_merging_threads()?;
        self.reader.reload()?;
        next.searcher = self.reader.searcher();
        let ids_of = |segment: &tantivy::SegmentReader| {
            let column = segment.fast_fields().u64(ID)?;
            Ok((0..segment.max_doc()).map(|document| column.first(document).unwrap_or(0)).collect())
        };
        next.ids = next.searcher.segment_readers().iter().map(ids_of).collect::<tantivy::Result<_>>()?;
        self.latest = next.clone();
        Ok(next)
    }
}
