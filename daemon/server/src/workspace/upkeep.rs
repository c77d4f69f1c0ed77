//! Background work that follows the snapshots. No answer is wrong for its being behind.

use std::sync::Arc;
use std::time::Duration;

use fuse_engine::index::WordIndexer;
use tokio::time::sleep;

use super::writer::Message;
use super::{Activity, Link};
use crate::compiler::Compiler;

/// Searching this many files from the overlay costs less than a commit.
pub const OVERLAY_FILES: usize = 64;
const WORDS_PAUSE: Duration = Duration::from_secs(1);
/// Lets a burst of changes, such as a checkout, end before projects load.
const LOAD_PAUSE: Duration = Duration::from_millis(30);
/// Long enough for the next save of a series, and for its bindings.
const GRAPH_PAUSE: Duration = Duration::from_millis(100);

pub async fn commit_words(mut link: Link, activity: Arc<Activity>) {
    let mut indexer = None;
    while link.snapshots.wait_for(|snapshot| snapshot.index().uncommitted() > OVERLAY_FILES).await.is_ok() {
        let _ = tokio::time::timeout(WORDS_PAUSE, activity.words_wanted.notified()).await;
        let snapshot = link.latest();
        let commit = move || -> anyhow::Result<_> {
            let mut indexer = indexer.map_or_else(WordIndexer::new, Ok)?;
            Ok((indexer.commit(snapshot.index())?, indexer))
        };
        match tokio::task::spawn_blocking(commit).await.unwrap_or_else(|panic| Err(panic.into())) {
            Ok((words, kept)) => {
                indexer = Some(kept);
                link.send(Message::Words(words));
                let _ = link.current().await;
            }
            Err(error) => return tracing::warn!("words are searched without their index: {error}"),
        }
    }
}

pub async fn follow_projects(link: Link, compiler: Arc<Compiler>) {
    loop {
        compiler.load_requests.until_behind().await;
        sleep(LOAD_PAUSE).await;
        // The round is read first, so that the snapshot holds every change which asked for it.
        let round = compiler.load_requests.latest();
        let Ok(snapshot) = link.current().await else { return };
        link.send(Message::Loaded(round, compiler.load(&snapshot).await));
        compiler.load_requests.until_completed(round).await;
    }
}

pub async fn warm_graphs(link: Link, activity: Arc<Activity>) {
    // Every new snapshot ends in a round of binding, and one from before that would soon be replaced.
    let mut bound = activity.bound.subscribe();
    while bound.changed().await.is_ok() {
        sleep(GRAPH_PAUSE).await;
        if bound.borrow_and_update().0 >= link.latest().index().revision {
            warm_graph(&link).await;
        }
    }
}

pub async fn warm_graph(link: &Link) {
    let snapshot = link.latest();
    let link = link.clone();
    let warm = move || snapshot.query(|graph| graph.warm(|| Arc::ptr_eq(&snapshot, &link.latest())));
    // A bug here shows when the question comes.
    let _ = tokio::task::spawn_blocking(warm).await;
}
