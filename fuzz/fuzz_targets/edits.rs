//! Edits in JSON; or a file's bytes, an `oldText` and a `newText`, with `|` between them.
#![no_main]

use fuse_client::edits::{candidates_from_json, edits_from_json};
use fuse_engine::edits::replace_once;
use fuse_files::diff::{hunks, unified_diff};
use fuse_files::encoding::{decode, encode_like};
use fuse_files::line_ends::with_line_ends_of;

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// Applies a patch as strictly as `git apply` does.
fn patched(old: &str, patch: &str) -> String {
    let old = lines(old);
    let mut new = Vec::<&str>::new();
    let mut next = 0;
    let mut rows = lines(patch).into_iter().skip(2).peekable();
    while let Some(row) = rows.next() {
        let is_unended = rows.next_if(|note| note.starts_with('\\')).is_some();
        let (sign, line) = row[..row.len() - usize::from(is_unended)].split_at(1);
        if sign == "@" {
            let numbers: Vec<usize> = line.split([' ', ',', '-', '+']).filter_map(|part| part.parse().ok()).collect();
            let [from, to] = [0, 2].map(|at| numbers[at] - usize::from(numbers[at + 1] > 0));
            new.extend(&old[next..from]);
            assert_eq!(new.len(), to, "{patch}");
            next = from;
            continue;
        }
        if sign != "+" {
            assert_eq!(old[next], line, "{patch}");
            next += 1;
        }
        if sign != "-" {
            new.push(line);
        }
    }
    new.concat() + &old[next..].concat()
}

fn compare(old: &str, new: &str) {
    assert_eq!(patched(old, &unified_diff("a.cs", Some(old), Some(new))), new);
    let mut rebuilt = lines(old);
    let new_lines = lines(new);
    for hunk in hunks(old, new).into_iter().rev() {
        rebuilt.splice(hunk.old, new_lines[hunk.new].iter().copied());
    }
    assert_eq!(rebuilt, new_lines);

    let without_returns = |text: &str| text.replace('\r', "");
    assert_eq!(without_returns(&with_line_ends_of(old, new)), without_returns(new), "only line ends may change");
    assert_eq!(with_line_ends_of(old, old), old);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for failure in [edits_from_json(bytes).err(), candidates_from_json(bytes).err()].iter().flatten() {
        assert!(failure.message.len() < 500, "a refusal never echoes a long request");
    }

    let mut parts = bytes.splitn(3, |byte| *byte == b'|');
    let [file, old, new] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let text = decode(file);
    let old = String::from_utf8_lossy(old);
    let new = String::from_utf8_lossy(new);
    compare(&text, &new);
    if let Ok(same) = encode_like(file, &text) {
        assert_eq!(same, file, "untouched bytes are kept");
    }
    if let Ok(edited) = replace_once("a.cs", &text, &old, &new) {
        compare(&text, &edited);
        let longer = replace_once("a.cs", &text, &old, &"\0".repeat(text.len() + 1)).expect("it occurs once");
        let kept = longer.len() - text.len() - 1;
        let start = text.bytes().zip(longer.bytes()).take_while(|(a, b)| a == b).count();
        let end = text.bytes().rev().zip(longer.bytes().rev()).take_while(|(a, b)| a == b).count();
        assert!(start + end >= kept, "what is not replaced keeps every byte");
    }
});
