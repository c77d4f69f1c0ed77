//! One run through the start-up code, and what it read. It serves every state of the files that differs only elsewhere.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::applications;
use super::model::Container;
use super::remapping::{Places, Remapper};
use super::startup::Reads;
use super::versions::{Pairing, Versions, differs_only_in_bodies, edited_files, is_unedited};
use crate::facts::Kind;
use crate::graph::Graph;
use crate::index::{Bindings, Code, ContentHash, Declarations, File, Index, Symbol, have_same_usings};

/// A trace keeps the versions that it read in memory.
const MOST_EDITED_FILES: usize = 256;

struct Findings<'s> {
    containers: Vec<Container<'s>>,
    read: Reads<'s>,
    /// The files whose names were resolved, with the compiler's bindings where there were any.
    consulted: Vec<(&'s File, Option<&'s Bindings>)>,
}

self_cell::self_cell!(
    struct Run {
        owner: Index,
        #[covariant]
        dependent: Findings,
    }
);

pub struct Trace {
    run: Run,
    /// By path, the last version of a file that was seen to make no difference.
    harmless: Mutex<FxHashMap<Arc<str>, (ContentHash, Places)>>,
    /// The last under which the bindings that it used were seen to hold.
    bound_under: Mutex<Declarations>,
}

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
                if latest.as_ref().is_none_or(|known| known.index().revision <= index.revision) {
                    *latest = Some(fresh.clone());
                }
                fresh
            })
        })
    }
}

impl Trace {
    fn follow(index: &Index) -> Self {
        let run = Run::new(index.recording(), |index| {
            let graph = Graph::new(index);
            let (containers, read) = applications::containers(&graph);
            Findings { containers, read, consulted: graph.consulted_files() }
        });
        Self { run, harmless: Mutex::default(), bound_under: Mutex::new(index.declarations()) }
    }

    /// The one that it was made from.
    pub fn index(&self) -> &Index {
        self.run.borrow_owner()
    }

    /// The index must be one that this holds for.
    pub fn containers_in<'s>(&'s self, index: &'s Index) -> Vec<Container<'s>> {
        let edited = edited_files(self.index(), index).into_iter().flatten();
        let remapper = Remapper::new(edited.filter_map(|[old, new]| Some((old?, new?, self.places([old, new])?))));
        self.run.borrow_dependent().containers.iter().map(|container| remapper.container(container)).collect()
    }

    /// Whether a run through these files would find the same.
    pub fn holds_for(&self, index: &Index) -> bool {
        Arc::ptr_eq(&self.index().projects, &index.projects)
            && edited_files(self.index(), index).is_some_and(|edited| {
                edited.len() <= MOST_EDITED_FILES && edited.into_iter().all(|versions| self.places(versions).is_some())
            })
            && self.is_bound_alike(index)
    }

    /// Whether the compiler still says what it said, and has not spoken since of a file that was read from syntax.
    fn is_bound_alike(&self, index: &Index) -> bool {
        let is_known = *self.bound_under.lock() == index.declarations();
        let is_alike = self.run.borrow_dependent().consulted.iter().all(|(old, bindings)| match bindings {
            Some(bindings) => is_known || index.binding_key(old) == Some(bindings.key),
            None => index.file(&old.path).and_then(|file| index.current_bindings(file)).is_none(),
        });
        if is_alike {
            *self.bound_under.lock() = index.declarations();
        }
        is_alike
    }

    /// Where an edit has put the declarations; `None` if it may change the findings.
    fn places(&self, versions: Versions) -> Option<Places> {
        let compare = || {
            let pairing = Pairing::of(versions);
            self.is_beside_the_point(versions, &pairing).then(|| pairing.places().map(Places::from))?
        };
        let Some(new) = versions[1] else { return compare() };
        if let Some((_, known)) = self.harmless.lock().get(&new.path).filter(|(hash, _)| *hash == new.content.hash) {
            return Some(known.clone());
        }
        let places = compare()?;
        let mut harmless = self.harmless.lock();
        if harmless.len() > 2 * MOST_EDITED_FILES {
            harmless.clear();
        }
        harmless.insert(new.path.clone(), (new.content.hash, places.clone()));
        Some(places)
    }

    fn is_beside_the_point(&self, versions: Versions, Pairing { kept, lone }: &Pairing) -> bool {
        let index = self.index();
        let read = &self.run.borrow_dependent().read;
        let has_same_frame = match versions {
            // Without any `#if`, a type is not asked whether it has other parts.
            [Some(old), Some(new)] => {
                have_same_usings(old, new) && old.facts().branches.is_empty() == new.facts().branches.is_empty()
            }
            _ => versions.into_iter().flatten().all(|file| {
                !file.has_global_usings()
                    && !file.code().any(|code| code.parent().is_none() && index.has_searched(code))
            }),
        };
        let is_searched = |symbol: Symbol| {
            symbol.readings().flat_map(|reading| reading.all(Kind::Body)).any(|body: Code| index.has_searched(body))
        };
        has_same_frame
            && lone.iter().all(|symbol| !read.has(*symbol) && !index.has_asked_for(*symbol))
            && kept.iter().all(|&(old, new)| {
                is_unedited(old, new)
                    || (differs_only_in_bodies(old, new) && !read.has(old) && !is_searched(old) && !is_searched(new))
            })
    }
}
