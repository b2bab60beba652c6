//! What this machine has, and the process's share of it.
//!
//! The files stand mostly alone. Read `fan_out.rs` first for threads, and `memory.rs` for the memory
//! that games may use. `ceiling.rs` keeps a server within its limit: the command's allocator in
//! `aligned.rs` reports its blocks there, and `allocator.rs` makes glibc give freed memory back.

#[cfg(feature = "cli")]
pub(crate) mod abort;
#[cfg(feature = "cli")]
pub(crate) mod aligned;
#[cfg(feature = "cli")]
pub(crate) mod allocator;
#[cfg(feature = "bindings")]
pub(crate) mod allowance;
#[cfg(feature = "cli")]
pub(crate) mod ceiling;
#[cfg(feature = "bindings")]
pub(crate) mod cgroup;
pub(crate) mod fan_out;
#[cfg(feature = "bindings")]
pub(crate) mod memory;
#[cfg(feature = "cli")]
pub(crate) mod signals;
#[cfg(feature = "cli")]
pub(crate) mod usage;

/// The count that a user chose, or one thread for each core.
pub(crate) fn threads_or_cores(chosen: Option<usize>) -> usize {
    chosen.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, |cores| cores.get()))
}
