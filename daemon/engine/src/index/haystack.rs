//! Many short texts in one string, where a search for a part of any takes microseconds.

pub struct Haystack {
    /// In lower case, each followed by a NUL.
    joined: String,
    ends: Vec<usize>,
}

impl Haystack {
    pub fn new<'t>(texts: impl Iterator<Item = &'t str>) -> Self {
        let mut joined = String::new();
        let add = |text: &str| {
            if text.is_ascii() {
                let start = joined.len();
                joined.push_str(text);
                joined[start..].make_ascii_lowercase();
            } else {
                joined.push_str(&text.to_lowercase());
            }
            joined.push('\0');
            joined.len()
        };
        let ends = texts.map(add).collect();
        Self { joined, ends }
    }

    /// The positions of the texts that hold a part, which is in lower case and has no NUL.
    pub fn holding(&self, part: &str) -> Vec<usize> {
        let hits = memchr::memmem::find_iter(self.joined.as_bytes(), part);
        let mut positions: Vec<_> = hits.map(|at| self.ends.partition_point(|end| *end <= at)).collect();
        positions.dedup();
        positions
    }

    pub fn text(&self, position: usize) -> &str {
        let start = position.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.joined[start..self.ends[position] - 1]
    }
}
