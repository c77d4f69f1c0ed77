//! A draft as it is kept under its `editId`: only what differs, and the state of the files that it is for.

use fuse_files::encoding::decode;
use fuse_proto::Failure;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Draft, DraftFile};
use crate::access::Scope;

const ID_DIGITS: usize = 10;

#[derive(Serialize, Deserialize)]
pub struct Proposal(Vec<Change>);

#[derive(Serialize, Deserialize)]
struct Change {
    path: String,
    /// SHA-256 digests; `None` for a file that does not exist.
    before: Option<String>,
    after: Option<String>,
    /// How many bytes stay at the file's start and end, and those that go between.
    kept: (usize, usize),
    inserted: Vec<u8>,
}

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Proposal {
    pub fn of(draft: &Draft) -> Result<Self, Failure> {
        let change = |(path, file): (&String, &DraftFile)| {
            let bytes = file.bytes(path)?;
            let old = file.original.as_deref().unwrap_or_default();
            let new = bytes.as_deref().unwrap_or_default();
            let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
            let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
            Ok(Change {
                path: path.clone(),
                before: file.original.as_deref().map(sha256),
                after: bytes.as_deref().map(sha256),
                kept: (start, end),
                inserted: new[start..new.len() - end].to_vec(),
            })
        };
        draft.files.iter().map(change).collect::<Result<_, _>>().map(Self)
    }

    /// The same edit of the same files always has the same id.
    pub fn id(&self) -> String {
        let states: Vec<_> = self.0.iter().map(|change| (&change.path, &change.before, &change.after)).collect();
        blake3::hash(format!("{states:?}").as_bytes()).to_hex()[..ID_DIGITS].to_owned()
    }

    /// A file that already has its new content is no conflict, so that applying twice does no harm.
    pub fn draft(&self, scope: &Scope) -> Result<Draft, Failure> {
        let mut draft = Draft::default();
        for Change { path, before, after, kept: (start, end), inserted } in &self.0 {
            let mut file = DraftFile::read(scope, path)?;
            match file.original.as_deref().map(sha256) {
                _ if scope.file(&scope.root.join(path).to_string_lossy())? != *path => {
                    return Err(Failure::conflict(format!("{path} now leads through a link")));
                }
                now if now == *after => {}
                now if now == *before => {
                    let old = file.original.as_deref().unwrap_or_default();
                    let parts = [old.get(..*start), Some(&inserted[..]), old.get(old.len().saturating_sub(*end)..)];
                    let bytes = parts.map(Option::unwrap_or_default).concat();
                    // A new file has no encoding to keep, so a byte order mark is part of its text.
                    let text = if before.is_some() { decode(&bytes) } else { String::from_utf8_lossy(&bytes).into() };
                    file.text = after.as_ref().map(|_| text);
                }
                _ => {
                    return Err(Failure::conflict(format!(
                        "{path} has changed since this edit was made; read it, and check the edit again"
                    )));
                }
            }
            draft.files.insert(path.clone(), file);
        }
        Ok(draft)
    }
}
