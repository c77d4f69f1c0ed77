//! Everything that differs between Linux, macOS and Windows: folders, sockets, users, processes and file events.

use std::io;
use std::path::Path;

use interprocess::local_socket::ListenerOptions;
use interprocess::local_socket::tokio::prelude::*;
pub use interprocess::local_socket::tokio::{Listener, Stream};

pub mod allocator;
#[cfg_attr(target_os = "linux", path = "inotify.rs")]
#[cfg_attr(target_os = "macos", path = "kqueue.rs")]
#[cfg_attr(windows, path = "windows/events.rs")]
mod events;
mod files;
mod home;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod os;
#[cfg(target_os = "linux")]
mod polled_stdio;
#[cfg(unix)]
mod readiness;

pub use events::FileEvents;
pub use files::{FileStamp, NAMES_ARE_LOOSE, patiently, persist, rename, sync};
pub use home::Home;
pub use os::{
    ProcessTree, back_up, canonical, copy_access, copy_owner, delivers_file_events, end_children_with_us,
    ensure_private_folder, is_file_name, is_held, lead_process_tree, leave_parent, link_file, link_folder,
    spawn_detached, system_dotnet_roots, termination, tied_to_input,
};
#[cfg(target_os = "linux")]
pub use polled_stdio::{stdin, stdout};
#[cfg(not(target_os = "linux"))]
pub use tokio::io::{stdin, stdout};

/// macOS takes these from the shell of [`tied_to_input`], which sets them again from `FUSE_` and their name.
pub const LOADER_VARIABLES: [&str; 3] = ["DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH", "DYLD_FRAMEWORK_PATH"];

/// A program that writes without pause must not keep a reader from answering.
const MOST_EVENTS_AT_ONCE: usize = 100_000;

/// Connects to the daemon of `home`, if it runs as this user.
pub async fn connect(home: &Home) -> io::Result<Stream> {
    let stream = Stream::connect(os::socket_name(home)?).await?;
    os::require_same_user(&stream)?;
    Ok(stream)
}

/// Binds the socket of `home`, replacing a dead daemon's. Only the holder of the lock may call this.
pub fn listen(home: &Home) -> io::Result<Listener> {
    // On Windows the name is taken until the last daemon's clients have let go.
    patiently(|| os::restrict(ListenerOptions::new().name(os::socket_name(home)?))?.create_tokio())
}

/// The next connection; one from another user is an error.
pub async fn accept(listener: &Listener) -> io::Result<Stream> {
    let stream = listener.accept().await?;
    os::require_same_user(&stream)?;
    Ok(stream)
}

/// A program's file name on this platform.
pub fn executable(name: &str) -> String {
    format!("{name}{}", std::env::consts::EXE_SUFFIX)
}

fn short_digest(folder: &Path) -> String {
    blake3::hash(folder.as_os_str().as_encoded_bytes()).to_hex()[..24].to_owned()
}
