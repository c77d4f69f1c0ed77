//! The daemon's log, capped in size.

use std::sync::Mutex;

use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};
use fuse_platform::{self as platform, Home};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

const FILE_BYTES: usize = 2 << 20;
const OLDER_FILES: usize = 2;

pub fn start(home: &Home) -> anyhow::Result<()> {
    platform::ensure_private_folder(&home.log_folder())?;
    let limit = ContentLimit::BytesSurpassed(FILE_BYTES);
    let file = FileRotate::new(home.log_file(), AppendCount::new(OLDER_FILES), limit, Compression::None, None);
    let own = if std::env::var_os("FUSE_DEBUG").is_some() { Level::DEBUG } else { Level::INFO };
    let levels = Targets::new().with_default(Level::WARN).with_target(env!("CARGO_CRATE_NAME"), own);
    tracing_subscriber::fmt()
        .with_max_level(own)
        .with_writer(Mutex::new(file))
        .with_target(false)
        .finish()
        .with(levels)
        .try_init()?;
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    Ok(())
}
