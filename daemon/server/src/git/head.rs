//! The commit that is checked out, which every ranking asks for.

use std::path::Path;

use git2::Repository;

/// Opening a repository takes ten times as long as reading a ref.
#[derive(Default)]
pub struct Head(Option<Repository>);

impl Head {
    pub fn read(&mut self, root: &Path) -> Option<String> {
        self.0 = self.0.take().or_else(|| Repository::open(root).ok());
        if let Some(id) = self.0.as_ref().and_then(|repository| repository.refname_to_id("HEAD").ok()) {
            return Some(id.to_string());
        }
        self.0 = None;
        root.join(".git").exists().then(|| super::merge_base(root, "HEAD").ok().flatten())?
    }
}
