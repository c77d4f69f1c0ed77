//! Keeps the markers that stand for secrets in answers out of every file.

use fuse_engine::index::Index;
use fuse_engine::redaction::{MARKER, redact};
use fuse_proto::Failure;

use super::Draft;

impl Draft {
    /// Only a marker that the workspace's own text spells out may be kept, moved or copied.
    pub fn refuse_markers(&self, index: &Index) -> Result<(), Failure> {
        for (path, file) in &self.files {
            let Some(new) = file.text.as_deref().filter(|text| text.contains(MARKER)) else { continue };
            let old = file.original_text().unwrap_or_default();
            let had_secret = redact(&old, path) != old;
            let gains_marker = new.matches(MARKER).count() > old.matches(MARKER).count();
            let is_own = |line: &str| {
                if had_secret {
                    !gains_marker && old.contains(line)
                } else {
                    !gains_marker || (!self.drops_secret() && is_spelled(index, line))
                }
            };
            if let Some(at) = new.lines().position(|line| line.contains(MARKER) && !is_own(line.trim())) {
                return Err(Failure::validation(format!(
                    "{path}:{} would get a redaction marker in place of a secret; edit beside the secret with oldText and newText, or move its file with `git mv`",
                    at + 1
                )));
            }
        }
        Ok(())
    }

    fn drops_secret(&self) -> bool {
        self.files.iter().any(|(path, file)| file.original_text().is_some_and(|old| redact(&old, path) != old))
    }
}

fn is_spelled(index: &Index, line: &str) -> bool {
    index.files.values().any(|file| file.text().as_str().contains(line))
}
