//! Everything that differs between Linux, macOS and Windows: folders, sockets, users, processes and file events.

use std::io;

use interprocess::local_socket::ListenerOptions;
use interprocess::local_socket::tokio::prelude::*;
pub use interprocess::local_socket::tokio::{Listener, Stream};

pub mod allocator;
#[cfg_attr(target_os = "linux", path = "inotify.rs")]
#[cfg_attr(not(target_os = "linux"), path = "no_events.rs")]
mod events;
mod home;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;
#[cfg(target_os = "linux")]
mod polled_stdio;
#[cfg(target_os = "linux")]
mod readiness;

pub use events::FileEvents;
pub use home::Home;
pub use os::{
    change_stamp, copy_executable_bits, copy_owner, delivers_file_events, ensure_private_folder, file_identity,
    is_hard_linked, kill_process_tree, lead_process_tree, leave_parent, link, prepare_detached, system_dotnet_roots,
    termination, tied_to_input,
};
#[cfg(target_os = "linux")]
pub use polled_stdio::{stdin, stdout};
#[cfg(not(target_os = "linux"))]
pub use tokio::io::{stdin, stdout};

/// Connects to the daemon of `home`, if it runs as this user.
pub async fn connect(home: &Home) -> io::Result<Stream> {
    let stream = Stream::connect(os::socket_name(home)?).await?;
    os::require_same_user(&stream)?;
    Ok(stream)
}

/// Binds the socket of `home`, replacing a dead daemon's. Only the holder of the lock may call this.
pub fn listen(home: &Home) -> io::Result<Listener> {
    os::restrict(ListenerOptions::new().name(os::socket_name(home)?))?.create_tokio()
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

fn short_digest(home: &Home) -> String {
    blake3::hash(home.run_folder().as_os_str().as_encoded_bytes()).to_hex()[..24].to_owned()
}
