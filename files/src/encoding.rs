//! From a file's bytes to text, and back in the encoding that it had.

use encoding_rs::{Encoding, UTF_8, UTF_16LE, WINDOWS_1252};

/// Decodes as the C# compiler does: by byte order mark, else as UTF-8, else as the Western code page.
pub fn decode(bytes: &[u8]) -> String {
    match (Encoding::for_bom(bytes), std::str::from_utf8(bytes)) {
        (None, Ok(text)) => text.to_owned(),
        _ => WINDOWS_1252.decode(bytes).0.into_owned(),
    }
}

/// Git's rule: a NUL near the start, in a file that does not declare itself UTF-16.
pub fn looks_binary(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_none() && bytes[..bytes.len().min(8000)].contains(&0)
}

/// The bytes of `text` in the encoding of `original`, or why that would change bytes which the edit does not.
pub fn encode_like(original: &[u8], text: &str) -> Result<Vec<u8>, String> {
    if encode(original, &decode(original))? != original {
        return Err("it is not valid in its own encoding, so it cannot be rewritten without loss".to_owned());
    }
    encode(original, text)
}

fn encode(original: &[u8], text: &str) -> Result<Vec<u8>, String> {
    Ok(match Encoding::for_bom(original) {
        Some((encoding, length)) if encoding == UTF_8 => [&original[..length], text.as_bytes()].concat(),
        Some((encoding, length)) => {
            let units =
                text.encode_utf16().flat_map(if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes });
            original[..length].iter().copied().chain(units).collect()
        }
        None if std::str::from_utf8(original).is_ok() => text.into(),
        // This code page gives each byte a character of its own, so those of any other legacy one survive too.
        None => match text.chars().find(|c| WINDOWS_1252.encode(c.encode_utf8(&mut [0; 4])).2) {
            None => WINDOWS_1252.encode(text).0.into_owned(),
            Some(c) => {
                return Err(format!(
                    "it is in a legacy code page, which has no `{c}`; write that as \\u{:04X}, or convert the file to UTF-8",
                    u32::from(c)
                ));
            }
        },
    })
}
