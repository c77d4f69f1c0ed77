//! Files that hold only credentials. A mirror gets one only if a build or a test may ask for it.

use fuse_engine::index::Index;
use fuse_files::encoding::decode;
use fuse_files::kinds::shapes_projects;
use fuse_files::paths::{extension_of, file_name_of};

use super::{Overlay, Purpose};

const EXTENSIONS: [&str; 7] = ["env", "pem", "pfx", "p12", "key", "publishsettings", "tfvars"];
const NAMES: [&str; 6] = ["secrets.json", ".envrc", ".netrc", ".git-credentials", "id_rsa", "id_ed25519"];
/// These read `.env` without being told its name.
const READERS: [&str; 2] = ["dotnetenv", "dotenv"];

pub fn is_withheld(path: &str, index: &Index, overlay: &Overlay, purpose: Purpose) -> bool {
    let name = file_name_of(path).to_lowercase();
    let extension = extension_of(path);
    let is_env = name.starts_with(".env") || extension == "env";
    if !is_env && !EXTENSIONS.contains(&&*extension) && !NAMES.contains(&&*name) {
        return false;
    }
    let own = file_name_of(path);
    let wildcard = format!("*.{extension}");
    let asks = |reader: &str, text: &str| {
        let is_named = text.match_indices(own).any(|(at, _)| {
            !text[..at].ends_with(char::is_alphanumeric) && !text[at + own.len()..].starts_with(char::is_alphanumeric)
        });
        let is_read_by_package = || is_env && READERS.iter().any(|package| text.to_lowercase().contains(package));
        is_named || text.contains(&wildcard) || (shapes_projects(reader) && is_read_by_package())
    };
    let may_ask = |reader: &str| {
        shapes_projects(reader)
            || (purpose == Purpose::Tests && matches!(&*extension_of(reader), "cs" | "json" | "runsettings"))
    };
    let on_disk = index.files.values().any(|file| may_ask(&file.path) && asks(&file.path, file.text().as_str()));
    let proposed = |(reader, bytes): (&String, &Option<Vec<u8>>)| {
        may_ask(reader) && bytes.as_deref().is_some_and(|bytes| asks(reader, &decode(bytes)))
    };
    !on_disk && !overlay.iter().any(proposed)
}
