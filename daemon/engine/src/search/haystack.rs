//! Many short texts in one string, where a search for a part of any takes microseconds.

pub struct Haystack<T> {
    /// In lower case, each followed by a NUL.
    joined: String,
    /// Each item with the end of its text.
    items: Vec<(usize, T)>,
}

impl<T: Copy> Haystack<T> {
    pub fn new<'t>(items: impl Iterator<Item = (&'t str, T)>) -> Self {
        let mut joined = String::new();
        let add = |(text, item): (&str, T)| {
            if text.is_ascii() {
                let start = joined.len();
                joined.push_str(text);
                joined[start..].make_ascii_lowercase();
            } else {
                joined.push_str(&text.to_lowercase());
            }
            joined.push('\0');
            (joined.len(), item)
        };
        let items = items.map(add).collect();
        Self { joined, items }
    }

    /// The items whose text holds `part` in either case, in their order.
    pub fn holding(&self, part: &str) -> Vec<T> {
        let part = part.to_lowercase();
        let hits = memchr::memmem::find_iter(self.joined.as_bytes(), &part)
            .filter(|_| !part.is_empty() && !part.contains('\0'));
        let mut positions: Vec<_> = hits.map(|at| self.items.partition_point(|(end, _)| *end <= at)).collect();
        positions.dedup();
        positions.into_iter().filter_map(|position| Some(self.items.get(position)?.1)).collect()
    }
}
