//! A file's text with `\n` line ends, and the way back to its own encoding and line ends.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use similar::{ChangeTag, TextDiff};

use super::Refusal;

pub struct Saved {
    mark: Vec<u8>,
    encoding: &'static Encoding,
    /// With the line ends that it has on disk.
    written: String,
}

impl Saved {
    pub fn decode(bytes: &[u8]) -> Result<Self, Refusal> {
        // The Western code page gives each byte a character, so those of any other legacy one survive too.
        let unmarked = if std::str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
        let (encoding, length) = Encoding::for_bom(bytes).unwrap_or((unmarked, 0));
        let (mark, rest) = bytes.split_at(length);
        match encoding.decode_without_bom_handling_and_without_replacement(rest) {
            Some(text) if !text.contains('\0') => {
                Ok(Self { mark: mark.to_vec(), encoding, written: text.into_owned() })
            }
            _ => Err(format!("it is not text in {}; save it as UTF-8", encoding.name())),
        }
    }

    pub fn text(&self) -> String {
        self.written.replace("\r\n", "\n")
    }

    pub fn encode(&self, text: &str) -> Result<Vec<u8>, Refusal> {
        let text = self.with_line_ends(text);
        let body = if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            match self.encoding.encode(&text) {
                (bytes, _, false) => bytes.into_owned(),
                _ => return Err("its code page cannot spell Fuse's path; save it as UTF-8".to_owned()),
            }
        };
        Ok([self.mark.clone(), body].concat())
    }

    /// A line that stays keeps its own end, and a new one gets the end that most have.
    fn with_line_ends(&self, text: &str) -> String {
        let (old, old_lines) = (self.text(), self.written.split_inclusive('\n').collect::<Vec<_>>());
        let usual = if self.written.matches("\r\n").count() * 2 > old.matches('\n').count() { "\r\n" } else { "\n" };
        let [before, after] = [&*old, text].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let diff = TextDiff::from_slices(&before, &after);
        let lines = diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Delete);
        lines
            .map(|line| {
                line.old_index().map_or_else(|| line.value().replace('\n', usual), |at| old_lines[at].to_owned())
            })
            .collect()
    }
}
