//! `refactor`: a diff that the compiler has verified, or the reason why there is none.

use fuse_engine::WiredGraph;
use fuse_engine::edits::{Fate, Mentions, Site, Subject, message_namesakes, textual_mentions, unified_diff};
use fuse_engine::paths::is_within;
use fuse_engine::projects::Missing;
use fuse_engine::query::{Answer as Renderable, Asker, choose, count};
use fuse_engine::redaction::redact_edit;
use fuse_engine::search::SymbolQuery;
use fuse_engine::snapshot::Snapshot;
use fuse_engine::source::decode;
use fuse_proto::{self as proto, Answer, Failure, Outcome};
use prost::Message;
use serde::Serialize;
use tokio::task::block_in_place;

use super::check::wiring_warnings;
use super::{Request, refusal};
use crate::editing::Draft;
use crate::findings::Finding;
use crate::host::protocol::{Refactor, Refactored};
use crate::sessions::Judge;

const MOST_ROWS: usize = 15;
const MOST_LINES_IN_A_ROW: usize = 20;
const BYTE_ORDER_MARK: &str = "\u{FEFF}";
/// A model applies a diff by its id, and need not read all of it.
const MAX_TOOL_DIFF_BYTES: usize = 8_000;

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "lowercase")]
enum Judgement {
    Clean,
    Refused,
    #[default]
    Unknown,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Refactoring {
    verdict: Judgement,
    reason: Option<String>,
    /// Those that a refusal is about.
    sites: Vec<Site>,
    pub edit_id: Option<String>,
    files: Vec<String>,
    diff: String,
    unfollowed: Vec<Site>,
    /// The wiring faults that it introduces, as `check` lists them.
    diagnostics: Vec<Finding>,
    without_token: Vec<Site>,
    missing: Vec<Missing>,
}

pub async fn answer(request: &Request, wanted: &proto::Refactor) -> Result<Answer, Failure> {
    let snapshot = request.snapshot().await?;
    let mut wanted = wanted.clone();
    if !wanted.file.is_empty() {
        // `apply` may ask again from another folder.
        wanted.file = request.place.root.join(request.place.file(&wanted.file)?).to_string_lossy().into_owned();
    }
    let answer = carry_out(request, &snapshot, &wanted, &request.asker.folder).await?;
    if let Some(id) = &answer.edit_id {
        let judge = Judge::Refactoring { request: wanted.encode_to_vec(), folder: request.asker.folder.clone() };
        request.note_clean(id, snapshot.index(), judge);
    }
    let outcome = match answer.verdict {
        Judgement::Clean => Outcome::Answered,
        Judgement::Refused => Outcome::Negative,
        Judgement::Unknown => Outcome::Abstained,
    };
    Ok(request.reply(&answer, outcome))
}

pub async fn carry_out(
    request: &Request,
    snapshot: &Snapshot,
    wanted: &proto::Refactor,
    folder: &str,
) -> Result<Refactoring, Failure> {
    let operations: Vec<_> = proto::words::OPERATIONS.iter().map(|word| (*word, *word)).collect();
    let operation = choose("operation", &wanted.operation, &operations).map_err(refusal)?;
    let file = if wanted.file.is_empty() { String::new() } else { request.place.file(&wanted.file)? };
    let subject = match block_in_place(|| subject(snapshot, operation, wanted, &file, folder))? {
        Ok(subject) => subject,
        Err(sites) => {
            let remedy = if makes_file(operation) {
                "give its folder as the path"
            } else {
                "add its parameter types or its file"
            };
            return Ok(Refactoring::refused(format!("{} is ambiguous; qualify it, or {remedy}", wanted.symbol), sites));
        }
    };
    if let Some(role) = subject.called_as.filter(|_| operation == "safe-delete" && !wanted.accept_unfollowed) {
        let reason = format!("it is {role}, which runs without being named");
        return Ok(Refactoring::refused(reason, vec![site_of(snapshot, &subject, "declares it")]));
    }
    let asked = Refactor {
        operation,
        path: &subject.path,
        offset: subject.offset,
        name: &subject.name,
        new_name: wanted.new_name.trim(),
        parameter_type: wanted.parameter_type.trim(),
        parameter_name: wanted.parameter_name.trim(),
        argument: wanted.argument.trim(),
        new_order: &wanted.new_order,
        diagnostic_id: &wanted.diagnostic_id,
        file: &file,
    };
    match request.workspace.compiler.refactor(snapshot.index(), &request.caller.toolchain, &asked).await {
        Err(missing) => Ok(Refactoring { missing: vec![missing], ..Refactoring::default() }),
        Ok(Refactored { refusal: Some(cause), is_invalid: true, .. }) => Err(Failure::validation(cause)),
        Ok(Refactored { refusal: Some(reason), sites, .. }) => Ok(Refactoring::refused(reason, sites)),
        Ok(done) => block_in_place(|| verified(request, snapshot, (&subject, &asked), done, wanted.accept_unfollowed)),
    }
}

impl Refactoring {
    fn refused(reason: String, sites: Vec<Site>) -> Self {
        Self { verdict: Judgement::Refused, reason: Some(reason), sites, ..Self::default() }
    }
}

/// These take a type, and their `file` is the one to write.
fn makes_file(operation: &str) -> bool {
    matches!(operation, "move-type" | "extract-interface")
}

fn site_of(snapshot: &Snapshot, subject: &Subject, note: &str) -> Site {
    let text = snapshot.index().file(&subject.path).map(|file| file.text());
    Site::new(&subject.path, text.map_or(1, |text| text.line_at(text.offset_of_utf16(subject.offset))), note)
}

fn subject(
    snapshot: &Snapshot,
    operation: &str,
    wanted: &proto::Refactor,
    file: &str,
    folder: &str,
) -> Result<Result<Subject, Vec<Site>>, Failure> {
    if operation == "apply-codefix" {
        let is_whole = !file.is_empty() && !wanted.diagnostic_id.trim().is_empty();
        return is_whole
            .then(|| Ok(Subject::whole_file(file)))
            .ok_or_else(|| Failure::validation("apply-codefix needs a file and a diagnostic's id"));
    }
    let name = [wanted.containing_type.trim(), wanted.symbol.trim()].join(".").trim_start_matches('.').to_owned();
    let within = if file.is_empty() || makes_file(operation) { folder } else { file };
    let find = |graph: &WiredGraph| {
        let found = Subject::named(graph, within, &name)?;
        if found.is_ok() || !makes_file(operation) {
            return Ok(found);
        }
        // A property is often named after its type, but cannot be meant here.
        let mut types = SymbolQuery::parse(&name).resolve(graph, within);
        types.retain(|symbol| symbol.kind().is_type() && is_within(&symbol.file.path, within));
        match types[..] {
            [only] => Subject::named(graph, &only.file.path, &only.qualified_name()),
            _ => Ok(found),
        }
    };
    snapshot.query(find).map_err(refusal)
}

fn verified(
    request: &Request,
    snapshot: &Snapshot,
    (subject, asked): (&Subject, &Refactor),
    done: Refactored,
    accepts_unfollowed: bool,
) -> Result<Refactoring, Failure> {
    let mut draft = Draft::default();
    for file in done.files {
        let path = request.place.file(&request.place.root.join(&file.path).to_string_lossy())?;
        draft.set(&request.place, &path, file.text)?;
    }
    draft.files.iter().try_for_each(|(path, file)| file.confirm(path, snapshot.index()))?;
    // A new file is made from an old one, and is saved as that is.
    let mut originals = draft.files.values().filter_map(|file| file.original.as_deref());
    if originals.any(|bytes| bytes.starts_with(BYTE_ORDER_MARK.as_bytes())) {
        let created = draft.files.values_mut().filter(|file| file.original.is_none());
        created.filter_map(|file| file.text.as_mut()).for_each(|text| text.insert_str(0, BYTE_ORDER_MARK));
    }
    let Mentions { mut binding, mut others } = mentions(snapshot, &draft, subject, asked);
    binding.splice(..0, done.unfollowed);
    if !binding.is_empty() && !accepts_unfollowed {
        let accept = request.asker.hint("--accept-unfollowed", "acceptUnfollowed=true");
        let reason = format!(
            "it compiles, but what runs may change at these sites; to go on and mend them yourself, add {accept}"
        );
        return Ok(Refactoring::refused(reason, binding));
    }
    others.retain(|site| binding.iter().all(|known| (&known.path, known.line) != (&site.path, site.line)));
    Ok(Refactoring {
        verdict: Judgement::Clean,
        edit_id: Some(request.keep(&draft)?),
        diff: diff_of(&draft)?,
        diagnostics: wiring_warnings(snapshot, &draft),
        files: draft.files.into_keys().collect(),
        unfollowed: [binding, others, done.uncompiled].concat(),
        without_token: done.without_token,
        ..Refactoring::default()
    })
}

/// What still spells the subject once the draft is applied.
fn mentions(snapshot: &Snapshot, draft: &Draft, subject: &Subject, asked: &Refactor) -> Mentions {
    let (name, fate) = match asked.operation {
        "move-type" | "extract-interface" | "apply-codefix" => return Mentions::default(),
        "rename" if !asked.parameter_name.is_empty() => (asked.parameter_name, Fate::OfParameter),
        "rename" | "safe-delete" => (asked.name, Fate::Goes),
        _ => (asked.name, Fate::Stays),
    };
    let mut found = textual_mentions(&draft.over(snapshot.index()), subject, name, fate);
    if fate == Fate::Goes {
        found.binding.extend(snapshot.query(|graph| message_namesakes(graph, &subject.path, name)));
    }
    if let Some(role) = subject.called_as.filter(|role| *role != "a test") {
        let note = format!("it is {role}, and a framework may go by its name or its parameters");
        found.others.push(site_of(snapshot, subject, &note));
    }
    found
}

fn diff_of(draft: &Draft) -> Result<String, Failure> {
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
    let (mut diff, mut hides_secret) = (String::new(), false);
    for (path, old, new) in &files {
        let (old, new) = (old.map(exact), new.as_deref().map(exact));
        // A secret is known by what stands around it, which a diff may leave out.
        let [old_shown, new_shown] = redact_edit([old.as_deref(), new.as_deref()], path);
        let shown = unified_diff(path, old_shown.as_deref(), new_shown.as_deref());
        hides_secret |= shown != unified_diff(path, old.as_deref(), new.as_deref());
        diff += &shown;
    }
    // `git apply` must refuse it, or it would write the marker.
    Ok(if hides_secret { diff.replace("\n@@ -", "\n@@ redacted, so only apply can write it: -") } else { diff })
}

/// Neighbours in one file with one note share a row.
fn rows(label: &str, sites: &[Site]) -> Vec<String> {
    let alike = sites.chunk_by(|a, b| a.path == b.path && a.note == b.note);
    let shown: Vec<_> = alike.flat_map(|alike| alike.chunks(MOST_LINES_IN_A_ROW)).take(MOST_ROWS).collect();
    let left_out = sites.len() - shown.iter().map(|row| row.len()).sum::<usize>();
    let row = |row: &&[Site]| {
        let mut lines: Vec<_> = row.iter().map(|site| site.line.to_string()).collect();
        lines.dedup();
        format!("{label}{}:{} {}", row[0].path, lines.join(","), row[0].note)
    };
    shown.iter().map(row).chain((left_out > 0).then(|| format!("{label}and {left_out} more"))).collect()
}

impl Renderable for Refactoring {
    fn text(&self, asker: &Asker) -> String {
        let mut lines = vec![match (&self.edit_id, &self.reason) {
            (Some(id), _) => format!("clean: {}, no new diagnostic; editId {id}", count(self.files.len(), "file")),
            (_, Some(reason)) => format!("refused: {reason}"),
            _ => format!("unknown: {}", self.missing.first().map(ToString::to_string).unwrap_or_default()),
        }];
        lines.extend(
            [
                rows("", &self.sites),
                rows("not followed: ", &self.unfollowed),
                rows("no token in scope: ", &self.without_token),
                self.diagnostics.iter().map(ToString::to_string).collect(),
            ]
            .concat(),
        );
        let most =
            if asker.is_tool_call { self.diff.floor_char_boundary(MAX_TOOL_DIFF_BYTES) } else { self.diff.len() };
        let (shown, rest) =
            self.diff[..most].rsplit_once('\n').map_or(("", ""), |(shown, _)| (shown, &self.diff[shown.len() + 1..]));
        lines.extend((!shown.is_empty()).then(|| shown.to_owned()));
        lines.extend(
            (!rest.is_empty()).then(|| {
                format!("{} more lines of the diff are left out; apply writes all of it", rest.lines().count())
            }),
        );
        lines.join("\n")
    }
}
