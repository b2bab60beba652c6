//! Decides whether a game can ever fit in memory, and when its job may have that memory.

use bytesize::ByteSize;

use super::limits::{Limits, MAX_ID_BYTES};
use crate::batch::{Estimate, Shape};
use crate::engine::{Budget, Lease};
use crate::error::{Error, ErrorKind};
use crate::games::{Rules, Variant};

/// Jobs up to this size never wait behind a larger one.
const SMALL_JOB: u64 = 8 << 20;

/// Kept out of a game's own share for its id and the framing of its reply.
const ENVELOPE: u64 = 8 * MAX_ID_BYTES as u64;

/// The shares of the memory limit that are lent out.
pub(super) struct Memory {
    pub(super) messages: Budget,
    small_jobs: Budget,
    jobs: Budget,
    limit: u64,
}

impl Memory {
    pub(super) fn new(limits: &Limits) -> Self {
        Self {
            messages: Budget::new(limits.message_share),
            small_jobs: Budget::new(limits.small_job_share),
            jobs: Budget::new(limits.job_share),
            limit: limits.memory_bytes,
        }
    }

    fn shares(&self) -> [&Budget; 3] {
        [&self.messages, &self.small_jobs, &self.jobs]
    }

    pub(super) fn in_use(&self) -> u64 {
        self.shares().iter().map(|share| share.in_use()).sum()
    }

    pub(super) fn is_short(&self) -> bool {
        self.shares().iter().any(|share| share.has_waiters())
    }

    pub(super) fn largest_job(&self) -> u64 {
        self.jobs.capacity()
    }

    pub(super) async fn lease_job(&self, bytes: u64) -> Lease {
        if bytes > SMALL_JOB.min(self.small_jobs.capacity()) {
            return self.jobs.lease(bytes).await;
        }
        match self.small_jobs.try_lease(bytes).or_else(|| self.jobs.try_lease(bytes)) {
            Some(lease) => lease,
            None => self.small_jobs.lease(bytes).await,
        }
    }

    /// What the game takes, or an error if that can never be had.
    pub(super) fn admit(&self, shape: Shape) -> Result<Estimate, Error> {
        let estimate = Estimate::of(shape);
        let needed = estimate.cost().bytes;
        if needed <= self.largest_job() - ENVELOPE {
            return Ok(estimate);
        }
        let message = format!(
            "{} values need {} of memory, and --memory-limit {} allows a game {}",
            shape.len,
            ByteSize(needed),
            ByteSize(self.limit),
            ByteSize(self.largest_job()),
        );
        Err(Error::new(ErrorKind::TooLarge, message))
    }

    /// The longest row that is admitted under the default rules.
    pub(super) fn max_length(&self, variant: Variant) -> u64 {
        let parameter = Rules::default().parameter(variant).unwrap_or_default();
        let (mut admitted, mut refused) = (0u64, u64::from(u32::MAX) + 1);
        while refused - admitted > 1 {
            let middle = admitted.midpoint(refused);
            match self.admit(Shape::plain(variant, parameter, middle as usize)) {
                Ok(_) => admitted = middle,
                Err(_) => refused = middle,
            }
        }
        admitted
    }
}
