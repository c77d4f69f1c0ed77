//! Real `o200k_base` token counts. The tables load on first use.
//!
//! The tokenizer first cuts text into pieces, and never joins two. Counting is done between some sure cuts, about a
//! line apart, and remembered; so an answer can be counted again as it grows, at little cost.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};

const MOST_REMEMBERED: usize = 200_000;

pub fn count_tokens(text: &str) -> usize {
    static KNOWN: LazyLock<Mutex<FxHashMap<(u64, u32), u32>>> = LazyLock::new(Mutex::default);
    let key = |chunk: &str| (FxBuildHasher.hash_one(chunk), chunk.len() as u32);
    let mut total = 0;
    let mut unknown = Vec::new();
    let known = KNOWN.lock();
    for chunk in chunks(text) {
        match known.get(&key(chunk)) {
            Some(count) => total += *count as usize,
            None => unknown.push(chunk),
        }
    }
    drop(known);
    let counted: Vec<_> = unknown.into_iter().map(|chunk| (key(chunk), count_once(chunk) as u32)).collect();
    total += counted.iter().map(|(_, count)| *count as usize).sum::<usize>();
    let mut known = KNOWN.lock();
    if known.len() + counted.len() > MOST_REMEMBERED {
        known.clear();
    }
    known.extend(counted.into_iter().take(MOST_REMEMBERED));
    total
}

/// For a text that will not be counted again.
pub fn count_once(text: &str) -> usize {
    bpe_openai::o200k_base().count(text)
}

/// Near enough to choose what is worth counting.
pub fn estimate_tokens(bytes: usize) -> usize {
    bytes * 2 / 9 + 1
}

fn chunks(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    // A run of signs takes the line breaks and slashes after it, and white space takes blank lines.
    let cut_after = |at: usize| match bytes[at..] {
        [b'\n', b'/', ..] => None,
        [b'\n', ..] => bytes[at + 1..]
            .iter()
            .find(|byte| !b" \t".contains(byte))
            .filter(|byte| byte.is_ascii_graphic())
            .map(|_| at + 1),
        [b'\\', b'n', b' ', ..] => Some(at + 2),
        _ => None,
    };
    let mut start = 0;
    memchr::memchr2_iter(b'\n', b'\\', bytes)
        .filter_map(cut_after)
        .chain([text.len()])
        .map(move |end| &text[std::mem::replace(&mut start, end)..end])
}
