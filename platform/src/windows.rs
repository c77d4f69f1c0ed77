use std::fs::{self, Metadata};
use std::os::windows::io::{AsRawHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::UNIX_EPOCH;
use std::{env, io};

use interprocess::local_socket::{GenericNamespaced, ListenerOptions, Name, ToNsName};
use interprocess::os::windows::local_socket::ListenerOptionsExt;
use interprocess::os::windows::security_descriptor::SecurityDescriptor;

use super::Stream;
use crate::Home;

const CREATE_NEW_PROCESS_GROUP: u32 = 0x0000_0200;
const CREATE_NO_WINDOW: u32 = 0x0800_0000;
const HANDLE_FLAG_INHERIT: u32 = 1;

pub(super) fn socket_name(home: &Home) -> io::Result<Name<'static>> {
    format!("fuse-{}", super::short_digest(home)).to_ns_name::<GenericNamespaced>()
}

pub(super) fn restrict(options: ListenerOptions<'_>) -> io::Result<ListenerOptions<'_>> {
    let owner_only = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
    Ok(options.security_descriptor(owner_only))
}

pub(super) fn require_same_user(_stream: &Stream) -> io::Result<()> {
    // The pipe's access list has already refused everyone else.
    Ok(())
}

/// Creates a folder, which inherits the access list of the user's profile.
pub fn ensure_private_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

/// Sets up the command that starts a daemon, so that it holds neither our console nor our pipes.
#[expect(unsafe_code, reason = "the standard library cannot stop a child from inheriting our standard handles")]
pub fn prepare_detached(daemon: &mut Command) {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: the call only clears a flag, and fails harmlessly on a missing handle.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    daemon.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
}

/// On Windows the client has already detached the daemon.
pub fn leave_parent() {}

/// Makes a child the root of a tree that [`kill_process_tree`] can end.
pub fn lead_process_tree(child: &mut Command) {
    child.creation_flags(CREATE_NO_WINDOW);
}

pub fn kill_process_tree(root: u32) {
    // Fails only when the whole tree has already ended.
    let _ = Command::new("taskkill")
        .args(["/F", "/T", "/PID", &root.to_string()])
        .creation_flags(CREATE_NO_WINDOW)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status();
}

/// Completes when the system asks this process to end.
pub async fn termination() -> io::Result<()> {
    tokio::signal::ctrl_c().await
}

/// Nanoseconds since 1970 of a file's last change.
pub fn change_stamp(file: &Metadata) -> i64 {
    let since = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    since.and_then(|since| i64::try_from(since.as_nanos()).ok()).unwrap_or(i64::MAX)
}

/// Whether it has another name, through which a write raises no event here. Windows is swept, so it need not tell.
pub fn is_hard_linked(_file: &Metadata) -> bool {
    false
}

/// Changes when another file or folder takes this one's place.
pub fn file_identity(file: &Metadata) -> u64 {
    std::os::windows::fs::MetadataExt::creation_time(file)
}

pub fn delivers_file_events(_folder: &Path) -> bool {
    true
}

/// Where installers put .NET.
pub fn system_dotnet_roots() -> Vec<PathBuf> {
    env::var_os("ProgramFiles").map(|folder| Path::new(&folder).join("dotnet")).into_iter().collect()
}

/// A command for a program whose process tree can be ended. Here it outlives this process if that is killed.
pub fn tied_to_input(program: &Path) -> Command {
    let mut command = Command::new(program);
    lead_process_tree(&mut command);
    command
}

pub fn link(target: &Path, at: &Path) -> io::Result<()> {
    if target.is_dir() { std::os::windows::fs::symlink_dir(target, at) } else { fs::copy(target, at).map(drop) }
}

/// A new file inherits the access list of its folder.
pub fn copy_owner(_from: &Metadata, _to: &fs::File) {}

pub fn copy_executable_bits(_from: &Metadata, _to: &Path) -> io::Result<()> {
    Ok(())
}
