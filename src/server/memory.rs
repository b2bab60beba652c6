//! The shares of the memory limit that are lent to messages and jobs.

use bytesize::ByteSize;

use super::limits::{Limits, MAX_ID_BYTES, ShareBytes};
use crate::batch::GameLimit;
use crate::engine::{Budget, Lease};

/// Leases up to these sizes never wait behind larger ones.
const SMALL_MESSAGE_LEASE: u64 = 4 << 20;
const SMALL_JOB_LEASE: u64 = 8 << 20;

/// Unsent replies below this size are kept out of the way of large jobs.
const LARGE_REPLY: usize = 1 << 20;

/// Kept out of a game's own share for its id and the framing of its reply.
const ENVELOPE: u64 = 8 * MAX_ID_BYTES as u64;

/// A share of memory with a part that only small leases may use.
pub(super) struct Share {
    reserved: Budget,
    general: Budget,
    /// The largest lease that may use the reserved part.
    small_lease: u64,
}

impl Share {
    fn new(bytes: ShareBytes, small_lease: u64) -> Self {
        let (reserved, general) = (Budget::new(bytes.reserved), Budget::new(bytes.general));
        Self { small_lease: small_lease.min(reserved.capacity()), reserved, general }
    }

    fn queue_for(&self, bytes: u64) -> &Budget {
        if bytes <= self.small_lease { &self.reserved } else { &self.general }
    }

    fn try_lease(&self, bytes: u64) -> Option<Lease> {
        self.queue_for(bytes).try_lease(bytes).or_else(|| self.general.try_lease(bytes))
    }

    pub(super) async fn lease(&self, bytes: u64) -> Lease {
        match self.try_lease(bytes) {
            Some(lease) => lease,
            None => self.queue_for(bytes).lease(bytes).await,
        }
    }

    pub(super) fn has_waiters(&self) -> bool {
        self.reserved.has_waiters() || self.general.has_waiters()
    }
}

pub(super) struct Memory {
    pub(super) messages: Share,
    pub(super) jobs: Share,
    pub(super) game_limit: GameLimit,
}

impl Memory {
    pub(super) fn new(limits: &Limits) -> Self {
        let jobs = Share::new(limits.jobs, SMALL_JOB_LEASE);
        let (limit, largest) = (ByteSize(limits.memory_bytes), ByteSize(jobs.general.capacity()));
        let origin = format!("{} {limit} allows a game {largest}", limits.names.memory_limit);
        Self {
            messages: Share::new(limits.messages, SMALL_MESSAGE_LEASE),
            jobs,
            game_limit: GameLimit::new(largest.0 - ENVELOPE, origin),
        }
    }

    pub(super) fn in_use(&self) -> u64 {
        [&self.messages, &self.jobs]
            .iter()
            .map(|share| share.reserved.in_use() + share.general.in_use())
            .sum()
    }

    pub(super) fn largest_job(&self) -> u64 {
        self.jobs.general.capacity()
    }

    /// Cuts a finished job's lease down to its reply. Left in the large jobs' part, even a tiny
    /// unread reply would block a game that needs all of that part, and every job behind it.
    pub(super) fn keep_for_reply(&self, lease: &mut Lease, bytes: usize) {
        lease.shrink_to(bytes);
        if bytes < LARGE_REPLY
            && let Some(small) = self.jobs.reserved.try_lease(bytes as u64)
        {
            *lease = small;
        }
    }

    /// Whether anyone waits for what a call with this much unsent holds.
    pub(super) fn is_held_up_by(&self, unsent: usize, holds_message: bool) -> bool {
        self.jobs.reserved.has_waiters()
            || unsent >= LARGE_REPLY && self.jobs.general.has_waiters()
            || holds_message && self.messages.has_waiters()
    }
}
