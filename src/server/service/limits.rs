//! The service's limits, and how the memory limit is shared out.

use std::num::NonZeroUsize;
use std::time::Duration;

pub(super) const MAX_ID_BYTES: usize = 1024;

/// A message up to this size is read within its call's allowance. A larger one needs a lease.
pub(super) const SMALL_MESSAGE: usize = 32 << 10;

/// This many copies of a message may exist while it is inflated or parsed.
pub(super) const COPIES: u64 = 2;

/// Each 2 MiB of the memory limit allows one call.
const BYTES_PER_CALL: u64 = 2 << 20;
/// Under a small limit, these calls' buffers pass their share. They then come out of the 128 MiB
/// that the process may use beyond the limit.
const FEWEST_CALLS: u64 = 128;
const MOST_CALLS: u64 = 1 << 20;

/// What error messages call each setting, so that they name what the operator typed.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SettingNames {
    pub(crate) memory_limit: &'static str,
    pub(crate) max_message_size: &'static str,
    pub(crate) stall_timeout: &'static str,
}

/// What an operator chooses.
#[derive(Debug, Clone, Copy)]
pub(super) struct ServiceSettings {
    pub(super) max_message_bytes: u64,
    pub(super) memory_bytes: u64,
    pub(super) stall_timeout: Duration,
    pub(super) patience: Duration,
    pub(super) names: SettingNames,
}

/// The sizes of a share's two parts.
#[derive(Debug, Clone, Copy)]
pub(super) struct ShareBytes {
    /// For small leases only.
    pub(super) reserved: u64,
    /// The most that large leases hold together.
    pub(super) general: u64,
}

/// What follows from the [`ServiceSettings`].
///
/// The memory limit has three shares:
///
/// | Share | Of 1 GiB | Holds |
/// |---|---|---|
/// | 9/32 | 288 MiB | Allowances: connections' and calls' buffers, with a 256 KiB window a call |
/// | 7/32 | 224 MiB | Large messages. 1/32 is reserved for the smaller of them |
/// | 16/32 | 512 MiB | Jobs and their unsent replies. 2/32 is reserved for small jobs |
///
/// A call takes memory from the shares in that order. No holder waits for an earlier share, so
/// waiting cannot deadlock.
#[derive(Debug, Clone, Copy)]
pub(super) struct Limits {
    pub(super) threads: NonZeroUsize,
    pub(super) max_message_bytes: usize,
    pub(super) memory_bytes: u64,
    pub(super) stall_timeout: Duration,
    pub(super) patience: Duration,
    pub(super) calls: usize,
    /// The most jobs of one call that may be queued, running or unsent.
    pub(super) jobs_per_call: usize,
    pub(super) messages: ShareBytes,
    pub(super) jobs: ShareBytes,
    pub(super) names: SettingNames,
}

impl Limits {
    pub(super) fn new(threads: NonZeroUsize, settings: ServiceSettings) -> Self {
        let ServiceSettings { max_message_bytes, memory_bytes, stall_timeout, patience, names } =
            settings;
        // The allowances are not leased: the limit on calls bounds them.
        let thirty_second = memory_bytes / 32;
        let messages = ShareBytes { reserved: thirty_second, general: 6 * thirty_second };
        let jobs = ShareBytes { reserved: 2 * thirty_second, general: 14 * thirty_second };
        let largest_message = (messages.general / COPIES).min(i32::MAX as u64);
        Self {
            threads,
            max_message_bytes: max_message_bytes.min(largest_message) as usize,
            memory_bytes,
            stall_timeout,
            patience,
            calls: (memory_bytes / BYTES_PER_CALL).clamp(FEWEST_CALLS, MOST_CALLS) as usize,
            jobs_per_call: 2 * threads.get() + 2,
            messages,
            jobs,
            names,
        }
    }
}
