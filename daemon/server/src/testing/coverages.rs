//! What runs have shown of each test project: kept in the store, and learned from what the recorder wrote.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fuse_engine::index::{Index, Symbol};
use fuse_engine::test_selection::{Coverage, Probe, Root, Trace};
use parking_lot::Mutex;
use serde::Deserialize;

use crate::building::Mirror;
use crate::store::Store;

/// As `Recorder.cs` numbers methods.
const ROW_BITS: u32 = 24;
const MOST_IN_MEMORY: usize = 64;
/// Changes with the way that records are made or stored.
const FORMAT: &str = "coverage 1";

/// The store writes in the background, so the latest are here too.
#[derive(Default)]
pub struct Coverages(Mutex<HashMap<blake3::Hash, Arc<Coverage>>>);

/// `setup` tells how the tests ran: their frameworks, and the build's settings.
pub struct Key<'a> {
    pub project: &'a str,
    pub context: u64,
    pub setup: &'a str,
}

impl Key<'_> {
    fn digest(&self) -> blake3::Hash {
        blake3::hash(format!("{FORMAT}\0{}\0{}\0{}", self.project, self.context, self.setup).as_bytes())
    }
}

impl Coverages {
    pub fn get(&self, store: &Store, key: &Key) -> Option<Arc<Coverage>> {
        let digest = key.digest();
        let known = self.0.lock().get(&digest).cloned();
        known.or_else(|| Some(self.remember(digest, store.get(digest.as_bytes())?)))
    }

    pub fn put(&self, store: &Store, key: &Key, coverage: Coverage) {
        let digest = key.digest();
        store.put(digest.as_bytes().to_vec(), key.project, self.remember(digest, coverage), |kept| &**kept);
    }

    fn remember(&self, digest: blake3::Hash, coverage: Coverage) -> Arc<Coverage> {
        let mut known = self.0.lock();
        if known.len() >= MOST_IN_MEMORY {
            known.clear();
        }
        known.entry(digest).insert_entry(Arc::new(coverage)).get().clone()
    }
}

/// The twin of the host's `ProbeMap`.
#[derive(Deserialize)]
struct ProbeMap {
    files: Vec<PathBuf>,
    /// A row, a file, a line and a column.
    methods: Vec<(u64, usize, u32, u32)>,
}

/// What a recorder wrote, in a process whose assemblies of these names had probes.
pub fn trace<'s>(hits: &str, probed: &[String], folder: &Path, mirror: &Mirror, index: &'s Index) -> Option<Trace<'s>> {
    let mut trace = Trace::default();
    let mut assemblies = Vec::new();
    let mut is_whole = false;
    for line in hits.lines() {
        let numbers = |list: &str| list.split_whitespace().map(str::parse).collect::<Result<Vec<Probe>, _>>().ok();
        match line.split('\t').collect::<Vec<_>>()[..] {
            ["A", name] => assemblies.push(name),
            ["R", class, method, hits] => {
                trace.roots.push(Root { class: class.to_owned(), method: method.parse().ok()?, hits: numbers(hits)? })
            }
            ["M", _, method, hits] => _ = trace.memoizers.insert(method.parse().ok()?, numbers(hits)?),
            ["S", _, _, hits] => trace.shared = numbers(hits)?,
            ["E"] => is_whole = true,
            _ => return None,
        }
    }
    // Those that never ran are known too: no test runs them.
    assemblies.extend(probed.iter().map(String::as_str).filter(|name| !assemblies.contains(name)).collect::<Vec<_>>());
    for (position, name) in (0_u64..).zip(assemblies).filter(|(_, name)| probed.iter().any(|known| known == name)) {
        let symbols = symbols_in(&folder.join(format!("{name}.json")), mirror, index)?;
        let symbols: Vec<_> = symbols.into_iter().map(|(row, symbol)| (position << ROW_BITS | row, symbol)).collect();
        // Another process ran it, as a test may start the application.
        if folder.join(format!("{name}.stray")).exists() {
            trace.shared.extend(symbols.iter().map(|(probe, _)| probe));
        }
        trace.symbols.extend(symbols);
    }
    is_whole.then_some(trace)
}

fn symbols_in<'s>(map: &Path, mirror: &Mirror, index: &'s Index) -> Option<Vec<(u64, Symbol<'s>)>> {
    let ProbeMap { files, methods } = serde_json::from_slice(&fs::read(map).ok()?).ok()?;
    let files: Vec<_> = files.iter().map(|path| index.file(&mirror.relative(path)?)).collect();
    let symbol = |&(row, file, line, column): &(u64, usize, u32, u32)| {
        Some((row, (*files.get(file)?)?.symbol_at(line, column)?))
    };
    Some(methods.iter().filter_map(symbol).collect())
}
