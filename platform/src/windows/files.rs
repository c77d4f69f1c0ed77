use std::fs::{self, File, Metadata};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt, symlink_dir, symlink_file};
use std::os::windows::io::AsRawHandle;
use std::path::{self, Component, Path, PathBuf, Prefix};

use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION, ERROR_USER_MAPPED_FILE,
};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT,
    FILE_ID_INFO, FILE_READ_ATTRIBUTES, FileBasicInfo, FileIdInfo, GetFileInformationByHandle,
    GetFileInformationByHandleEx,
};
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleW, GetProcAddress};
use windows_sys::{s, w};

use super::{copy_owner, succeeded};
use crate::FileStamp;

/// Windows counts tenths of a microsecond since 1601.
const TICKS_AT_1970: i64 = 116_444_736_000_000_000;

/// The path without links, in the form that MSBuild and people write: no `\\?\`, however long it is.
pub fn canonical(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let verbatim = fs::canonicalize(path)?;
    let usual = verbatim.to_str().and_then(|text| match text.strip_prefix(r"\\?\UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => text.strip_prefix(r"\\?\").map(str::to_owned),
    });
    Ok(usual.filter(|usual| means_itself(usual)).map_or(verbatim, PathBuf::from))
}

/// False for what Windows refuses, or takes for something else: `a.cs.`, `a.cs:stream`, `nul`.
pub fn is_file_name(name: &str) -> bool {
    !name.contains(|c| c < ' ' || r#"<>:"|?*"#.contains(c)) && means_itself(&format!(r"C:\{name}"))
}

fn means_itself(path: &str) -> bool {
    path::absolute(path).is_ok_and(|meant| meant.as_os_str() == path)
}

/// A folder's listing has no change time, and its sizes can be out of date, so the file itself is asked.
pub(crate) fn stamp(path: &Path, found: &Metadata) -> FileStamp {
    opened_stamp(path, found.is_symlink()).unwrap_or_else(|_| FileStamp {
        len: found.len(),
        changed: nanoseconds(found.last_write_time().cast_signed()),
        has_change_time: false,
        identity: found.creation_time(),
        is_hard_linked: false,
    })
}

fn opened_stamp(path: &Path, is_link: bool) -> io::Result<FileStamp> {
    let flags = FILE_FLAG_BACKUP_SEMANTICS | if is_link { FILE_FLAG_OPEN_REPARSE_POINT } else { 0 };
    // Asking for no more than this never meets a sharing violation.
    let file = File::options().access_mode(FILE_READ_ATTRIBUTES).custom_flags(flags).open(path)?;
    let (mut times, mut about) = (FILE_BASIC_INFO::default(), BY_HANDLE_FILE_INFORMATION::default());
    let size = size_of_val(&times) as u32;
    // SAFETY: the handle is open, and each call gets the structure that it fills.
    unsafe {
        succeeded(GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, (&raw mut times).cast(), size))?;
        succeeded(GetFileInformationByHandle(file.as_raw_handle(), &mut about))?;
    }
    let joined = |high, low| (u64::from(high) << 32) | u64::from(low);
    let mut long = FILE_ID_INFO::default();
    let size = size_of_val(&long) as u32;
    // SAFETY: as above.
    let has_long_id =
        unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileIdInfo, (&raw mut long).cast(), size) } != 0;
    // The short index is not unique on ReFS, which Dev Drives use.
    let identity = if has_long_id {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(long.FileId.Identifier)
    } else {
        joined(about.nFileIndexHigh, about.nFileIndexLow)
    };
    // FAT keeps none.
    let has_change_time = times.ChangeTime != 0;
    Ok(FileStamp {
        len: joined(about.nFileSizeHigh, about.nFileSizeLow),
        changed: nanoseconds(if has_change_time { times.ChangeTime } else { times.LastWriteTime }),
        has_change_time,
        identity,
        is_hard_linked: about.nNumberOfLinks > 1,
    })
}

fn nanoseconds(ticks: i64) -> i64 {
    ticks.saturating_sub(TICKS_AT_1970).saturating_mul(100)
}

/// Whether another program may have the file open, as editors and virus scanners do for a moment.
pub fn is_held(error: &io::Error) -> bool {
    let held = [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION, ERROR_USER_MAPPED_FILE];
    error.raw_os_error().is_some_and(|code| held.contains(&code.cast_unsigned()))
}

/// False for a share, WSL's among them, and under Wine, which loses track of folders that move.
pub fn delivers_file_events(folder: &Path) -> bool {
    // SAFETY: both names end with a zero, and every process has this library.
    let wine = unsafe { GetProcAddress(GetModuleHandleW(w!("ntdll.dll")), s!("wine_get_version")) };
    is_local(folder) && wine.is_none()
}

/// The [`canonical`] path of a mapped drive is its share's.
fn is_local(path: &Path) -> bool {
    let Some(Component::Prefix(prefix)) = path.components().next() else { return false };
    matches!(prefix.kind(), Prefix::Disk(_) | Prefix::VerbatimDisk(_))
}

/// A junction needs no privilege, but cannot lead to a share.
pub fn link_folder(target: &Path, at: &Path) -> io::Result<()> {
    if is_local(target) {
        return junction::create(target, at);
    }
    symlink_dir(target, at).map_err(|error| {
        io::Error::new(error.kind(), format!("a link to {} needs Windows's Developer Mode: {error}", target.display()))
    })
}

/// Links need a privilege, so `original` is copied, unless `target` only stands for it and a link can be made.
pub fn link_file(original: &Path, target: &Path, at: &Path) -> io::Result<()> {
    if original != target && symlink_file(target, at).is_ok() { Ok(()) } else { fs::copy(original, at).map(drop) }
}

/// Not a hard link, which could not be removed while an editor has the file open.
pub fn back_up(file: &Path, to: &Path) -> io::Result<()> {
    fs::copy(file, to).map(|_| copy_owner(file, to))
}

pub fn copy_access(_original: Option<&Metadata>, _to: &Path) -> io::Result<()> {
    Ok(())
}
