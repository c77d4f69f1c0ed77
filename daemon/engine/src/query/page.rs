//! Cuts lists to the caller's limit or, without one, to what keeps an answer under 8 kB.

use std::fmt::Display;

use serde::Serialize;

use super::answer::Asker;

/// Leaves room for the answer's envelope.
const DEFAULT_BYTES: usize = 7_200;

pub struct Page {
    wants_json: bool,
    rows: usize,
    bytes: usize,
    /// How many rows were left out so far.
    pub left_out: usize,
}

impl Page {
    /// A `limit` of 0 keeps everything.
    pub fn new(asker: &Asker, limit: Option<u32>, default_rows: usize) -> Self {
        let (rows, bytes) = match limit {
            None => (default_rows, DEFAULT_BYTES),
            Some(0) => (usize::MAX, usize::MAX),
            Some(rows) => (rows as usize, usize::MAX),
        };
        Self { wants_json: asker.wants_json, rows, bytes, left_out: 0 }
    }

    /// As [`take`](Self::take), for one of several lists that each have a number of rows of their own.
    pub fn section<T, Row: Serialize + Display>(
        &mut self,
        rows: usize,
        items: impl IntoIterator<Item = T>,
        build: impl FnMut(T) -> Row,
    ) -> Vec<Row> {
        self.rows = rows;
        self.take(items, build)
    }

    /// Whether an addition to a row that is already on the page still fits; if so, its room is taken.
    pub fn admits(&mut self, addition: &(impl Serialize + Display)) -> bool {
        self.bytes.checked_sub(self.size_of(addition)).map(|left| self.bytes = left).is_some()
    }

    fn size_of(&self, row: &(impl Serialize + Display)) -> usize {
        1 + if self.wants_json {
            serde_json::to_string(row).map_or(0, |json| json.len())
        } else {
            row.to_string().len()
        }
    }

    /// The leading rows that still fit. Later rows are counted but never built.
    pub fn take<T, Row: Serialize + Display>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut build: impl FnMut(T) -> Row,
    ) -> Vec<Row> {
        let mut kept = Vec::new();
        let mut items = items.into_iter();
        while self.rows > 0
            && let Some(item) = items.next()
        {
            let row = build(item);
            if self.admits(&row) {
                self.rows -= 1;
                kept.push(row);
            } else {
                (self.rows, self.left_out) = (0, self.left_out + 1);
            }
        }
        self.left_out += items.count();
        kept
    }
}
