//! Left alone, glibc keeps what is freed, in an arena for each thread. Elsewhere these do nothing.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    use std::ffi::c_int;

    pub const TRIM_THRESHOLD: c_int = -1;
    pub const MMAP_THRESHOLD: c_int = -3;

    #[expect(unsafe_code, reason = "the standard library does not tune the allocator")]
    // SAFETY: these are their signatures, and they take any values.
    unsafe extern "C" {
        pub safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
        pub safe fn malloc_trim(kept_bytes: usize) -> c_int;
    }
}

/// From now on, a large block goes back to the system as soon as it is freed.
pub fn keep_no_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        glibc::mallopt(glibc::MMAP_THRESHOLD, 1 << 20);
        glibc::mallopt(glibc::TRIM_THRESHOLD, 4 << 20);
    }
}

/// Gives back the free pages between blocks that are in use. Takes some milliseconds.
pub fn release_free_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    glibc::malloc_trim(0);
}
