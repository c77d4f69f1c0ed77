//! The daemon's start and end. Only the holder of the lock touches the socket, the store or the log.

use std::fs::{File, TryLockError};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use clap::Parser;
use fuse_engine::STACK_BYTES;
use fuse_proto::{EXIT_ALREADY_RUNNING, Home, VERSION, platform};

use crate::config::Config;
use crate::daemon::Daemon;
use crate::{editing, grpc, janitor, logging};

const DRAIN: Duration = Duration::from_secs(3);
/// A client that looks whether a daemon lives holds the lock for an instant.
const LOCK_ATTEMPTS: u32 = 10;

/// The Fuse daemon. fusectl and fuse-mcp start it when they need it; run directly, it stays in the foreground.
#[derive(Parser)]
#[command(name = "fused", version)]
struct Options {
    /// Detach from the client that started it, and end when idle
    #[arg(long)]
    auto_started: bool,
}

pub fn main() -> ExitCode {
    let options = Options::parse();
    if options.auto_started {
        platform::leave_parent();
    }
    run(&options).unwrap_or_else(|error| {
        tracing::error!("{error:#}");
        eprintln!("fused: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(options: &Options) -> anyhow::Result<ExitCode> {
    let home = Home::locate()?;
    let Some(lock) = take_lock(&home)? else {
        eprintln!("fused: already running");
        return Ok(ExitCode::from(EXIT_ALREADY_RUNNING));
    };
    // Held until the process is gone, since the store and the socket stay open until then.
    std::mem::forget(lock);
    logging::start(&home)?;
    editing::finish_interrupted(&home);
    let config = Config::read(&home.config_file())?;
    rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global()?;
    let runtime = tokio::runtime::Builder::new_multi_thread().thread_stack_size(STACK_BYTES).enable_all().build()?;
    runtime.block_on(serve(Arc::new(Daemon::new(home, config)), options.auto_started))?;
    runtime.shutdown_background();
    Ok(ExitCode::SUCCESS)
}

fn take_lock(home: &Home) -> anyhow::Result<Option<File>> {
    platform::ensure_private_folder(&home.run_folder())?;
    let path = home.lock_file();
    let lock = File::options().create(true).append(true).open(&path).with_context(|| path.display().to_string())?;
    for _ in 0..LOCK_ATTEMPTS {
        match lock.try_lock() {
            Ok(()) => return Ok(Some(lock)),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
            Err(TryLockError::Error(error)) => return Err(error).with_context(|| path.display().to_string()),
        }
    }
    Ok(None)
}

async fn serve(daemon: Arc<Daemon>, ends_when_idle: bool) -> anyhow::Result<()> {
    let listener = platform::listen(&daemon.services.home).context("the socket cannot be bound")?;
    tracing::info!("fused {VERSION} started, pid {}", std::process::id());
    let mut serving = tokio::spawn(grpc::serve(daemon.clone(), listener));
    let reason = tokio::select! {
        () = daemon.stopping.cancelled() => "a client asked".to_owned(),
        signal = platform::termination() => signal.map_or_else(|error| error.to_string(), |()| "a signal".to_owned()),
        reason = janitor::run(&daemon, ends_when_idle) => reason.to_owned(),
        failure = &mut serving => format!("the server failed: {failure:?}"),
    };
    tracing::info!("stopping: {reason}");
    daemon.stopping.cancel();
    if !serving.is_finished() {
        let _ = tokio::time::timeout(DRAIN, serving).await;
    }
    daemon.close().await;
    Ok(())
}
