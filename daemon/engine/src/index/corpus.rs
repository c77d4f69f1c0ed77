//! The terms of one snapshot's files: from tantivy, and from the overlay for files that changed since its commit.
//! Either gives the same numbers, so no ranking depends on when the last commit was.

use rustc_hash::FxHashMap;

use super::terms::{Counted, FIELDS, Field};
use super::{File, Index};

/// A position in [`Corpus::files`].
pub type Document = usize;

pub struct Corpus<'s> {
    index: &'s Index,
    /// In path order.
    pub files: Vec<&'s File>,
    /// For each, whether it has declarations.
    pub is_source: Vec<bool>,
    by_path: FxHashMap<&'s str, Document>,
    /// By a type's name; `None` where several declarations have it.
    by_type: FxHashMap<&'s str, Option<Document>>,
    lengths: Vec<[u32; FIELDS.len()]>,
    mean_lengths: [f32; FIELDS.len()],
    /// For each of tantivy's segments, its documents that are current.
    committed: Vec<Vec<Option<u32>>>,
    overlay: Vec<(Document, &'s Counted)>,
}

impl<'s> Corpus<'s> {
    pub fn of(index: &'s Index) -> Self {
        let files: Vec<_> = index.files.values().map(|file| &**file).collect();
        let mut by_id = FxHashMap::default();
        let mut overlay = Vec::new();
        let mut lengths = Vec::new();
        for (document, file) in files.iter().enumerate() {
            match index.words.as_ref().and_then(|words| words.current(file)) {
                Some(stored) => {
                    by_id.insert(stored.id, document as u32);
                    lengths.push(stored.lengths);
                }
                None => {
                    overlay.push((document, file.terms()));
                    lengths.push(file.terms().lengths());
                }
            }
        }
        let is_source: Vec<_> = files.iter().map(|file| !file.facts().declarations.is_empty()).collect();
        let is_code = |document: &usize| is_source[*document];
        let mean = |field: Field| {
            let (sum, count) = (0..files.len()).filter(is_code).fold((1.0, 1.0), |(sum, count), document| {
                (sum + lengths[document][field as usize] as f32, count + 1.0)
            });
            (sum / count).max(1.0)
        };
        let committed = index
            .words
            .iter()
            .flat_map(|words| words.ids())
            .map(|ids| ids.iter().map(|id| by_id.get(id).copied()).collect())
            .collect();
        let by_path = files.iter().enumerate().map(|(document, file)| (&*file.path, document)).collect();
        let mut by_type = FxHashMap::default();
        for (document, file) in files.iter().enumerate().filter(|(_, file)| file.is_csharp()) {
            for name in file.traits().type_names.iter() {
                by_type.entry(&**name).and_modify(|only| *only = None).or_insert(Some(document));
            }
        }
        Self { index, by_type, by_path, mean_lengths: FIELDS.map(mean), is_source, files, lengths, committed, overlay }
    }

    pub fn find(&self, path: &str) -> Option<Document> {
        self.by_path.get(path).copied()
    }

    /// The file of the only C# type that has a name.
    pub fn declaring(&self, name: &str) -> Option<Document> {
        *self.by_type.get(name)?
    }

    /// Each document that has a term in a field, with how often.
    pub fn postings(&self, field: Field, term: &str) -> Vec<(Document, u32)> {
        let mut found: Vec<_> =
            self.overlay.iter().filter_map(|(document, terms)| Some((*document, terms.count(field, term)?))).collect();
        if let Some(words) = &self.index.words {
            words.for_each_posting(field, term, |segment, stored, count| {
                found.extend(self.committed[segment][stored].map(|document| (document as usize, count)))
            });
        }
        found
    }

    /// Its length over that of the mean source file.
    pub fn relative_length(&self, document: Document, field: Field) -> f32 {
        self.lengths[document][field as usize] as f32 / self.mean_lengths[field as usize]
    }
}
