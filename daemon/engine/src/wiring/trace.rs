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
            let (containers, read) = applications::containers(&Graph::new(index));
            Findings { containers, read, searched: std::mem::take(&mut searched.lock()) }
        })
    }

    /// The index must be one that this holds for.
    pub fn containers_in<'s>(&'s self, index: &'s Index) -> Vec<Container<'s>> {
        let carrier = Carrier::between(self.borrow_owner(), index);
        self.borrow_dependent().containers.iter().map(|container| carrier.container(container)).collect()
    }

    /// Whether a run through these files would find the same.
    pub fn holds_for(&self, index: &Index) -> bool {
        let traced = self.borrow_owner();
        if !Arc::ptr_eq(&traced.projects, &index.projects) {
            return false;
        }
        let (mut olds, mut edited) = (traced.files.values().peekable(), 0);
        for new in index.files.values() {
            while let Some(gone) = olds.next_if(|old| !Arc::ptr_eq(old, new) && old.path < new.path) {
                if is_source(&gone.path) {
                    return false;
                }
            }
            let holds = match olds.next_if(|old| Arc::ptr_eq(old, new) || old.path == new.path) {
                Some(old) if Arc::ptr_eq(old, new) => true,
                Some(old) if new.is_csharp() => {
                    edited += 1;
                    edited <= MOST_EDITED_FILES && self.is_beside_the_point(old, new)
                }
                _ => !is_source(&new.path),
            };
            if !holds {
                return false;
            }
        }
        !olds.any(|gone| is_source(&gone.path)) && !gains_bindings(traced, index)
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

/// Whether the compiler now tells of a file that was read from syntax.
fn gains_bindings(traced: &Index, index: &Index) -> bool {
    let is_bound = |index: &Index, path: &str| index.file(path).and_then(|file| index.current_bindings(file)).is_some();
    let is_same = |path: &str, bindings| {
        traced.bindings.get(path).is_some_and(|known| Arc::ptr_eq(known, bindings))
            && traced.file(path).map(|file| file.content.hash) == index.file(path).map(|file| file.content.hash)
    };
    index
        .bindings
        .iter()
        .any(|(path, bindings)| !is_same(path, bindings) && !is_bound(traced, path) && is_bound(index, path))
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
