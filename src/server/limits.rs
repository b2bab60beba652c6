//! Every limit of the server, and how the memory limit is shared out.

use std::num::NonZeroUsize;
use std::time::Duration;

pub(super) const MAX_ID_BYTES: usize = 1024;
pub(super) const STREAMS_PER_CONNECTION: u32 = 128;
pub(super) const MAX_HEADER_BYTES: u32 = 8 << 10;
pub(super) const MAX_FRAME_BYTES: u32 = 64 << 10;

/// The bytes that a client may send on a call ahead of the server's reading.
pub(super) const WINDOW: u32 = 256 << 10;

/// A message up to this size is read within its call's allowance. A larger one needs a lease.
pub(super) const SMALL_MESSAGE: usize = 32 << 10;

/// Calls, and as many connections, for each of these in the memory limit.
const BYTES_PER_CALL_AND_CONNECTION: u64 = 2 << 20;
const FEWEST_CALLS: u64 = 128;

/// What an operator chooses.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Settings {
    pub(crate) threads: NonZeroUsize,
    pub(crate) max_message_bytes: u64,
    pub(crate) memory_bytes: u64,
    pub(crate) stall_timeout: Duration,
    pub(crate) drain_timeout: Duration,
}

/// What follows from the [`Settings`].
///
/// Memory is taken in a fixed order, a call's allowance, then a message, then a job, and each from
/// its own share. No holder waits for an earlier share, so waiting cannot deadlock.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) threads: NonZeroUsize,
    pub(crate) max_message_bytes: usize,
    pub(super) memory_bytes: u64,
    pub(super) stall_timeout: Duration,
    pub(super) drain_timeout: Duration,
    pub(super) connections: usize,
    pub(super) calls: usize,
    /// Jobs of one call that are queued, running or unsent.
    pub(super) jobs_per_call: usize,
    /// Each share's bytes for small leases only, and for any.
    pub(super) message_share: [u64; 2],
    pub(super) job_share: [u64; 2],
}

impl Limits {
    pub(crate) const LEAST_MEMORY: u64 = 16 << 20;

    pub(crate) fn new(settings: Settings) -> Self {
        let Settings { threads, max_message_bytes, memory_bytes, stall_timeout, drain_timeout } =
            settings;
        // The other 9/32 are the allowances: 320 KiB a call and 256 KiB a connection.
        let share = |parts: [u64; 2]| parts.map(|parts| memory_bytes / 32 * parts);
        let (message_share, job_share) = (share([1, 6]), share([2, 14]));
        let calls =
            (memory_bytes / BYTES_PER_CALL_AND_CONNECTION).clamp(FEWEST_CALLS, 1 << 20) as usize;
        Self {
            threads,
            // A message may be held twice while it is inflated or parsed.
            max_message_bytes: max_message_bytes.min(message_share[1] / 2).min(i32::MAX as u64)
                as usize,
            memory_bytes,
            stall_timeout,
            drain_timeout,
            connections: calls,
            calls,
            jobs_per_call: 2 * threads.get() + 2,
            message_share,
            job_share,
        }
    }
}
