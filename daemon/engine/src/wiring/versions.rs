//! What differs between two states of the C# files: which files, and in each which declarations.

use std::sync::Arc;

use itertools::{EitherOrBoth, Itertools};
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::frameworks::reads_text_of;
use crate::facts::Kind;
use crate::index::{Code, File, Index, Symbol, identity};

/// Two versions of a file. One is missing if it has come or gone.
pub type Versions<'s> = [Option<&'s File>; 2];

/// `None` if a file differs that is read as text, such as a Razor page.
pub fn edited_files<'s>(before: &'s Index, after: &'s Index) -> Option<Vec<Versions<'s>>> {
    let order = |old: &&Arc<File>, new: &&Arc<File>| {
        if Arc::ptr_eq(old, new) { std::cmp::Ordering::Equal } else { old.path.cmp(&new.path) }
    };
    let mut edited = Vec::new();
    for pair in before.files.values().merge_join_by(after.files.values(), order) {
        let file = match pair {
            EitherOrBoth::Both(old, new) if Arc::ptr_eq(old, new) => continue,
            EitherOrBoth::Both(file, _) | EitherOrBoth::Left(file) | EitherOrBoth::Right(file) => file,
        };
        (!reads_text_of(&file.path)).then_some(())?;
        let (old, new) = pair.left_and_right();
        if file.is_dotnet_code() {
            edited.push([old, new].map(|version| version.map(|file| &**file)));
        }
    }
    Some(edited)
}

/// The declarations of two versions of a file.
#[derive(Default)]
pub struct Pairing<'s> {
    /// Those whose headers and order are the same.
    pub kept: Vec<(Symbol<'s>, Symbol<'s>)>,
    /// Those that only one version has.
    pub lone: Vec<Symbol<'s>>,
}

impl<'s> Pairing<'s> {
    pub fn of(versions: Versions<'s>) -> Self {
        let [olds, news] = versions.map(|file| file.into_iter().flat_map(File::symbols).collect::<Vec<_>>());
        let identities = |symbols: &[Symbol]| symbols.iter().copied().map(identity).collect::<Vec<_>>();
        let mut pairing = Self::default();
        for step in capture_diff_slices(Algorithm::Myers, &identities(&olds), &identities(&news)) {
            let old = olds[step.old_range()].iter().copied();
            let new = news[step.new_range()].iter().copied();
            match step {
                DiffOp::Equal { .. } => pairing.kept.extend(old.zip(new)),
                _ => pairing.lone.extend(old.chain(new)),
            }
        }
        pairing
    }

    /// The new index of each old declaration that is kept, unless one of them now stands in another type.
    pub fn places(&self) -> Option<Vec<Option<u32>>> {
        let mut places = vec![None; self.kept.last().map_or(0, |(old, _)| old.index as usize + 1)];
        self.kept.iter().for_each(|(old, new)| places[old.index as usize] = Some(new.index));
        let stays = |(old, new): &(Symbol, Symbol)| {
            old.parent().map(|holder| places.get(holder.index as usize).copied().flatten())
                == new.parent().map(|holder| Some(holder.index))
        };
        self.kept.iter().all(stays).then_some(places)
    }
}

pub fn is_unedited<'s>(old: Symbol<'s>, new: Symbol<'s>) -> bool {
    // Nodes leave out operators, which the text of a condition has. A type's text is mostly its members'.
    let text = |symbol: Symbol<'s>| symbol.file.text().slice(symbol.declaration().span.clone());
    (old.kind().is_type() || text(old) == text(new))
        && old.readings().flat_map(outline).eq(new.readings().flat_map(outline))
}

/// The bodies come last, so that the nodes before them keep their places.
pub fn differs_only_in_bodies<'s>(old: Symbol<'s>, new: Symbol<'s>) -> bool {
    let is_body = |part: &Code| part.kind() == Kind::Body;
    let head = move |reading: Code<'s>| reading.children().take_while(move |part| !is_body(part)).flat_map(outline);
    let tail = move |reading: Code<'s>| reading.children().skip_while(move |part| !is_body(part));
    old.readings().count() == new.readings().count()
        && old.readings().zip(new.readings()).all(|(old, new)| {
            head(old).eq(head(new))
                && tail(old).count() == tail(new).count()
                && tail(old).chain(tail(new)).all(|part| is_body(&part))
        })
}

fn outline(code: Code<'_>) -> impl Iterator<Item = (Kind, &str, u32)> {
    // A declaration's node has no name of its own, but its number.
    code.descendants()
        .map(|node| (node.kind(), if node.kind() == Kind::Declaration { "" } else { node.name() }, node.node().size))
}
