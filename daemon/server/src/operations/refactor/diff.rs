//! A draft as a patch that `git apply` takes, without its secrets.

use fuse_engine::redaction::redact_edit;
use fuse_files::diff::unified_diff;
use fuse_files::encoding::decode;
use fuse_proto::Failure;

use crate::editing::Draft;

pub fn diff_of(draft: &Draft) -> Result<String, Failure> {
    let files = draft.files.iter().map(|(path, file)| Ok((path, file.original.as_deref(), file.bytes(path)?)));
    let files: Vec<_> = files.collect::<Result<_, Failure>>()?;
    // A file that only moves need not be spelt out twice.
    if let [(from, Some(old), None), (to, None, Some(new))] | [(to, None, Some(new)), (from, Some(old), None)] =
        &files[..]
        && old == new
        && ![from, to].iter().any(|path| path.contains(['"', '\\', '\t', '\n']))
    {
        return Ok(format!("diff --git a/{from} b/{to}\nrename from {from}\nrename to {to}\n"));
    }
    // `git apply` needs the byte order mark that decoding drops.
    let exact = |bytes: &[u8]| std::str::from_utf8(bytes).map_or_else(|_| decode(bytes), str::to_owned);
    let mut diff = String::new();
    let mut hides_secret = false;
    for (path, old, new) in &files {
        let old = old.map(exact);
        let new = new.as_deref().map(exact);
        // A secret is known by what stands around it, which a diff may leave out.
        let [old_shown, new_shown] = redact_edit([old.as_deref(), new.as_deref()], path);
        let shown = unified_diff(path, old_shown.as_deref(), new_shown.as_deref());
        hides_secret |= shown != unified_diff(path, old.as_deref(), new.as_deref());
        diff += &shown;
    }
    // `git apply` must refuse it, or it would write the marker.
    Ok(if hides_secret { diff.replace("\n@@ -", "\n@@ redacted, so only apply can write it: -") } else { diff })
}
