//! What the names in the facts refer to, and the edges that follow. Everything here is worked out on demand.

mod bound;
mod calls;
mod expressions;
mod hierarchy;
mod memo;
mod mentions;
mod references;
mod scopes;
mod types;

use std::sync::{Arc, OnceLock};

use bound::UnspelledUse;
pub use calls::Callee;
pub use expressions::Meaning;
pub(crate) use memo::Memo;
use rustc_hash::FxHashMap;
use scopes::Import;
pub use types::{Definition, Substitution, Type};

use crate::facts::{Modifier, SymbolKind};
use crate::index::{Bindings, Code, Index, Symbol};
use crate::reach::Url;
use crate::search::Corpus;
use crate::wiring::Wiring;

/// One index and what has been derived from it so far.
pub struct Graph<'s> {
    pub index: &'s Index,
    global_imports: OnceLock<Vec<Vec<Import<'s>>>>,
    supertypes: Memo<Symbol<'s>, Arc<[Type<'s>]>>,
    /// By a file's address.
    current_bindings: Memo<usize, Option<&'s Bindings>>,
    bound_symbols: Memo<(&'s str, u64), Option<Symbol<'s>>>,
    unspelled: OnceLock<FxHashMap<&'s str, Vec<UnspelledUse<'s>>>>,
    references: Memo<Symbol<'s>, Arc<[Code<'s>]>>,
    /// By the member that starts an application.
    pub(crate) controllers: Memo<Symbol<'s>, Vec<Symbol<'s>>>,
    wiring: OnceLock<Wiring<'s>>,
    corpus: OnceLock<Corpus<'s>>,
    urls: OnceLock<Vec<Url<'s>>>,
}

impl<'s> Graph<'s> {
    pub fn new(index: &'s Index) -> Self {
        Self {
            index,
            global_imports: OnceLock::new(),
            supertypes: Memo::default(),
            current_bindings: Memo::default(),
            bound_symbols: Memo::default(),
            unspelled: OnceLock::new(),
            references: Memo::default(),
            controllers: Memo::default(),
            wiring: OnceLock::new(),
            corpus: OnceLock::new(),
            urls: OnceLock::new(),
        }
    }

    /// Works out beforehand what most questions need, for as long as that is still wanted.
    pub fn warm(&self, is_wanted: impl Fn() -> bool) {
        let steps: [fn(&Self); 7] = [
            |graph| graph.index.catalogue.prepare(),
            |graph| _ = graph.wiring().handlings(graph),
            |graph| _ = graph.wiring().links(graph),
            |graph| _ = graph.wiring().faults(graph),
            |graph| _ = graph.wiring().summary(),
            |graph| _ = graph.urls(),
            |graph| _ = graph.index.words.is_some().then(|| graph.corpus()),
        ];
        steps.into_iter().take_while(|_| is_wanted()).for_each(|step| step(self));
    }

    pub(crate) fn wiring(&self) -> &Wiring<'s> {
        self.wiring.get_or_init(|| Wiring::follow(self))
    }

    pub(crate) fn corpus(&self) -> &Corpus<'s> {
        self.corpus.get_or_init(|| Corpus::of(self.index))
    }

    pub(crate) fn urls(&self) -> &[Url<'s>] {
        self.urls.get_or_init(|| Url::all(self))
    }

    /// Whether a symbol is visible outside its assembly.
    pub fn is_public_api(&self, symbol: Symbol<'s>) -> bool {
        let is_exposed = |symbol: Symbol| {
            let is_open_holder =
                symbol.parent().is_some_and(|holder| matches!(holder.kind(), SymbolKind::Interface | SymbolKind::Enum));
            !symbol.is(Modifier::Private)
                && (symbol.is(Modifier::Public)
                    || symbol.is(Modifier::Protected)
                    || (is_open_holder && !symbol.is(Modifier::Internal)))
        };
        symbol.ancestry().all(|each| {
            if each.kind().is_type() { self.parts(each).into_iter().any(is_exposed) } else { is_exposed(each) }
        })
    }

    pub fn is_test(&self, symbol: Symbol<'s>) -> bool {
        self.index.projects.is_test(symbol.file)
    }
}

self_cell::self_cell!(
    /// An immutable [`Index`] with its [`Graph`]; readers share it without waiting for the writer.
    pub struct Snapshot {
        owner: Index,
        #[not_covariant]
        dependent: Graph,
    }
);

impl Snapshot {
    pub fn of(index: Index) -> Self {
        Self::new(index, |index| Graph::new(index))
    }

    pub fn index(&self) -> &Index {
        self.borrow_owner()
    }

    pub fn query<R>(&self, query: impl for<'s> FnOnce(&Graph<'s>) -> R) -> R {
        self.with_dependent(|_, graph| query(graph))
    }
}
