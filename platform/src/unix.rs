use std::fs::{self, DirBuilder, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, lchown, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use interprocess::local_socket::traits::StreamCommon;
use interprocess::local_socket::{GenericFilePath, ListenerOptions, Name, ToFsName};
use rustix::process::{Pid, Signal, geteuid, kill_process_group, setsid};
use tokio::signal::unix::{SignalKind, signal};

use super::Stream;
use crate::{FileStamp, Home, LOADER_VARIABLES};

const MAX_SOCKET_PATH_BYTES: usize = 100;

pub(super) fn socket_name(home: &Home) -> io::Result<Name<'static>> {
    let mut path = home.run_folder().join("fused.sock");
    if path.as_os_str().len() > MAX_SOCKET_PATH_BYTES {
        // Not TMPDIR, which differs between the clients of one daemon.
        let folder = PathBuf::from(format!("/tmp/fuse-{}", geteuid().as_raw()));
        ensure_private_folder(&folder)?;
        path = folder.join(super::short_digest(&home.run_folder()));
    }
    path.to_fs_name::<GenericFilePath>()
}

pub(super) fn restrict(options: ListenerOptions<'_>) -> io::Result<ListenerOptions<'_>> {
    // The private folder keeps others out, and the lock shows that a socket in the way is dead.
    Ok(options.try_overwrite(true))
}

pub(super) fn require_same_user(stream: &Stream) -> io::Result<()> {
    if stream.peer_creds()?.euid() == Some(geteuid().as_raw()) {
        Ok(())
    } else {
        Err(io::Error::new(io::ErrorKind::PermissionDenied, "the other end of the socket belongs to another user"))
    }
}

/// Creates a folder that only this user can enter, or verifies that it is one.
pub fn ensure_private_folder(folder: &Path) -> io::Result<()> {
    let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", folder.display()));
    DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(named)?;
    let found = fs::symlink_metadata(folder).map_err(named)?;
    if found.uid() != geteuid().as_raw() {
        return Err(named(io::Error::new(io::ErrorKind::PermissionDenied, "it belongs to another user")));
    }
    if found.mode() & 0o077 != 0 {
        fs::set_permissions(folder, Permissions::from_mode(0o700)).map_err(named)?;
    }
    Ok(())
}

/// Starts a daemon, which on Unix detaches itself.
pub fn spawn_detached(daemon: &mut Command) -> io::Result<Child> {
    daemon.spawn()
}

/// Leaves the starting client's session, and closes the descriptors inherited from it.
/// Must run before this process opens any of its own.
pub fn leave_parent() {
    // Fails only for a group leader, which a shell has already set apart.
    let _ = setsid();
    let entries = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let inherited: Vec<i32> = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    let still_open = |descriptor: &i32| fs::metadata(format!("/dev/fd/{descriptor}")).is_ok();
    for descriptor in inherited.into_iter().filter(|descriptor| *descriptor > 2).filter(still_open) {
        #[expect(unsafe_code, reason = "no safe call closes a descriptor that nothing owns")]
        // SAFETY: it is open, and no value in this process owns it yet.
        unsafe {
            rustix::io::close(descriptor);
        }
    }
}

/// Makes a child fit to be the root of a [`ProcessTree`].
pub fn lead_process_tree(child: &mut Command) {
    child.process_group(0);
}

/// Ends a child and all that it started, when dropped.
pub struct ProcessTree {
    group: Option<Pid>,
    /// Should this process be killed, its closing does the same.
    _input: Option<tokio::process::ChildStdin>,
}

impl ProcessTree {
    pub fn of(child: &mut tokio::process::Child) -> Self {
        Self { group: child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)), _input: child.stdin.take() }
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        if let Some(group) = self.group {
            // Fails only when the whole tree has already ended.
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

/// On Unix each child is [`tied_to_input`] instead.
pub fn end_children_with_us() -> io::Result<()> {
    Ok(())
}

/// Completes when the system asks this process to end.
pub async fn termination() -> io::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    tokio::select! {
        _ = terminate.recv() => Ok(()),
        _ = interrupt.recv() => Ok(()),
    }
}

pub(super) fn stamp(_path: &Path, found: &Metadata) -> FileStamp {
    FileStamp {
        len: found.len(),
        changed: found.ctime().saturating_mul(1_000_000_000).saturating_add(found.ctime_nsec()),
        has_change_time: true,
        identity: found.ino(),
        is_hard_linked: found.nlink() > 1,
    }
}

/// The path without links.
pub fn canonical(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    fs::canonicalize(path)
}

/// Unix gives no name a second meaning.
pub fn is_file_name(_name: &str) -> bool {
    true
}

/// On Unix an open file stands in nobody's way.
pub fn is_held(_error: &io::Error) -> bool {
    false
}

/// False on file systems that other machines write to, such as a container's mount of its host.
#[cfg(target_os = "linux")]
pub fn delivers_file_events(folder: &Path) -> bool {
    const NFS: u32 = 0x6969;
    const PLAN_9: u32 = 0x0102_1997;
    const FUSE_OR_VIRTIOFS: u32 = 0x6573_5546;
    const CIFS: u32 = 0xFF53_4D42;
    const SMB2: u32 = 0xFE53_4D42;
    const VIRTUALBOX: u32 = 0x786F_4256;
    const CEPH: u32 = 0x00C3_6400;
    rustix::fs::statfs(folder).is_ok_and(|found| {
        ![NFS, PLAN_9, FUSE_OR_VIRTIOFS, CIFS, SMB2, VIRTUALBOX, CEPH].contains(&(found.f_type as u32))
    })
}

/// On HFS+, a save that exchanges two files would leave the watch on the wrong one.
#[cfg(target_os = "macos")]
pub fn delivers_file_events(folder: &Path) -> bool {
    rustix::fs::statfs(folder).is_ok_and(|found| found.f_fstypename.map(i8::cast_unsigned).starts_with(b"apfs\0"))
}

/// Where installers put .NET.
pub fn system_dotnet_roots() -> Vec<PathBuf> {
    ["/usr/share/dotnet", "/usr/lib/dotnet", "/usr/lib64/dotnet", "/usr/local/share/dotnet"].map(PathBuf::from).into()
}

/// A command for a program whose process tree ends when its input closes, as it does if this process is killed.
pub fn tied_to_input(program: &Path) -> Command {
    let exports = LOADER_VARIABLES.map(|name| format!(r#"[ -z "$FUSE_{name}" ] || export {name}="$FUSE_{name}"; "#));
    let tie = r#"exec 3<&0 </dev/null; (read -r _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$0" "$@" 3<&-"#;
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(exports.concat() + tie).arg(program);
    lead_process_tree(&mut shell);
    shell
}

pub fn link_folder(target: &Path, at: &Path) -> io::Result<()> {
    symlink(target, at)
}

pub fn link_file(_original: &Path, target: &Path, at: &Path) -> io::Result<()> {
    symlink(target, at)
}

/// Restoring it then needs no room on the disk.
pub fn back_up(file: &Path, to: &Path) -> io::Result<()> {
    fs::hard_link(file, to).or_else(|_| fs::copy(file, to).map(drop))
}

/// Does nothing where this user may not give the file away.
pub fn copy_owner(from: &Path, to: &Path) {
    let _ = fs::metadata(from).and_then(|from| lchown(to, Some(from.uid()), Some(from.gid())));
}

/// Lets a copy be run if its original can be. If that could not be read, neither can the copy.
pub fn copy_access(original: Option<&Metadata>, to: &Path) -> io::Result<()> {
    fs::set_permissions(to, Permissions::from_mode(original.map_or(0, |it| 0o644 | (it.mode() & 0o111))))
}
