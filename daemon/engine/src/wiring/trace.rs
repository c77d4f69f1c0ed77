//! One run through the start-up code, and what it read. It serves every state of the files that differs only elsewhere.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::carrying::Carrier;
use super::{Container, applications};
use crate::facts::Kind;
use crate::graph::Graph;
use crate::index::{Code, File, Index, Symbol, have_same_surface};
use crate::projects::is_source;

/// Past this, comparing takes about as long as a new run.
const MOST_EDITED_FILES: usize = 64;

struct Findings<'s> {
    containers: Vec<Container<'s>>,
    /// The declarations whose bodies had a say.
    read: FxHashSet<Symbol<'s>>,
    /// The names that were looked for in all the code.
    searched: FxHashSet<String>,
    /// The files that were read from syntax, of which the compiler may yet know better.
    unbound: Vec<&'s File>,
}

self_cell::self_cell!(
    pub struct Trace {
        owner: Index,
        #[covariant]
        dependent: Findings,
    }
);

/// Where one state of the files gets its trace.
#[derive(Default)]
pub struct Traces {
    latest: Arc<Mutex<Option<Arc<Trace>>>>,
    own: OnceLock<Arc<Trace>>,
}

impl Traces {
    pub(crate) fn shared(&self) -> Self {
        Self { latest: self.latest.clone(), own: OnceLock::new() }
    }

    pub(crate) fn copied(&self) -> Self {
        let known = self.own.get().cloned().or_else(|| self.latest.lock().clone());
        Self { latest: Arc::new(Mutex::new(known)), own: OnceLock::new() }
    }

    pub(super) fn of(&self, index: &Index) -> &Trace {
        self.own.get_or_init(|| {
            let latest = self.latest.lock().clone();
            latest.filter(|trace| trace.holds_for(index)).unwrap_or_else(|| {
                let fresh = Arc::new(Trace::follow(index));
                let mut latest = self.latest.lock();
                if latest.as_ref().is_none_or(|known| known.borrow_owner().revision <= index.revision) {
                    *latest = Some(fresh.clone());
                }
                fresh
            })
        })
    }
}

impl Trace {
    fn follow(index: &Index) -> Self {
        let (mut own, searched) = (index.clone(), Arc::<Mutex<_>>::default());
        own.searched = Some(searched.clone());
        Self::new(own, |index| {
            let graph = Graph::new(index);
            let (containers, read) = applications::containers(&graph);
            Findings {
                containers,
                read,
                searched: std::mem::take(&mut searched.lock()),
                unbound: graph.awaiting_bindings(),
            }
        })
    }

    /// The index must be one that this holds for.
    pub fn containers_in<'s>(&'s self, index: &'s Index) -> Vec<Container<'s>> {
        let carrier = Carrier::new(edited_files(self.borrow_owner(), index).unwrap_or_default());
        self.borrow_dependent().containers.iter().map(|container| carrier.container(container)).collect()
    }

    /// Whether a run through these files would find the same.
    pub fn holds_for(&self, index: &Index) -> bool {
        let is_bound_now = |old: &&File| index.file(&old.path).and_then(|file| index.current_bindings(file)).is_some();
        Arc::ptr_eq(&self.borrow_owner().projects, &index.projects)
            && edited_files(self.borrow_owner(), index).is_some_and(|edited| {
                edited.len() <= MOST_EDITED_FILES && edited.iter().all(|(old, new)| self.is_beside_the_point(old, new))
            })
            && !self.borrow_dependent().unbound.iter().any(is_bound_now)
    }

    fn is_beside_the_point(&self, old: &File, new: &File) -> bool {
        let Findings { read, searched, .. } = self.borrow_dependent();
        let is_searched = |symbol: Symbol| {
            let mut code = symbol.readings().flat_map(|reading| reading.all(Kind::Body)).flat_map(Code::descendants);
            code.any(|code| code.is_name() && searched.contains(code.name()))
        };
        have_same_surface(Some(old), Some(new))
            && old.symbols().zip(new.symbols()).all(|(old, new)| {
                is_unedited(old, new)
                    || (differs_only_in_bodies(old, new)
                        && !read.contains(&old)
                        && !is_searched(old)
                        && !is_searched(new))
            })
    }
}

/// Both versions of each C# file that differs; `None` if a source has come or gone, or a Razor file differs.
fn edited_files<'s>(traced: &'s Index, index: &'s Index) -> Option<Vec<(&'s File, &'s File)>> {
    let (mut olds, mut edited) = (traced.files.values().peekable(), Vec::new());
    for new in index.files.values() {
        while let Some(gone) = olds.next_if(|old| !Arc::ptr_eq(old, new) && old.path < new.path) {
            (!is_source(&gone.path)).then_some(())?;
        }
        match olds.next_if(|old| Arc::ptr_eq(old, new) || old.path == new.path) {
            Some(old) if Arc::ptr_eq(old, new) => {}
            Some(old) if new.is_csharp() => edited.push((&**old, &**new)),
            _ => (!is_source(&new.path)).then_some(())?,
        }
    }
    olds.all(|gone| !is_source(&gone.path)).then_some(edited)
}

fn is_unedited<'s>(old: Symbol<'s>, new: Symbol<'s>) -> bool {
    // Nodes leave out operators, which the text of a condition has. A type's text is mostly its members'.
    let text = |symbol: Symbol<'s>| symbol.file.text().slice(symbol.declaration().span.clone());
    (old.kind().is_type() || text(old) == text(new))
        && old.readings().flat_map(outline).eq(new.readings().flat_map(outline))
}

/// The bodies come last, so that the nodes before them keep their places.
fn differs_only_in_bodies<'s>(old: Symbol<'s>, new: Symbol<'s>) -> bool {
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
