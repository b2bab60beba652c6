//! A fixed amount of memory, lent out first come, first served.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A semaphore hands out at most `u32::MAX` permits at once, so a permit is more than a byte.
const UNIT: u64 = 1024;

#[derive(Debug)]
pub(crate) struct Budget {
    units: Arc<Semaphore>,
    capacity: u64,
    lent: Arc<AtomicU64>,
    waiting: AtomicUsize,
}

/// Memory that may be used until this is dropped.
#[derive(Debug)]
pub(crate) struct Lease {
    permit: OwnedSemaphorePermit,
    lent: Arc<AtomicU64>,
}

impl Budget {
    pub(crate) fn new(bytes: u64) -> Self {
        let units = (bytes / UNIT).min(u64::from(u32::MAX >> 3));
        Self {
            units: Arc::new(Semaphore::new(units as usize)),
            capacity: units * UNIT,
            lent: Arc::default(),
            waiting: AtomicUsize::new(0),
        }
    }

    pub(crate) fn capacity(&self) -> u64 {
        self.capacity
    }

    pub(crate) fn in_use(&self) -> u64 {
        self.lent.load(Relaxed) * UNIT
    }

    pub(crate) fn has_waiters(&self) -> bool {
        self.waiting.load(Relaxed) > 0
    }

    /// Never overtakes a waiter.
    pub(crate) fn try_lease(&self, bytes: u64) -> Option<Lease> {
        let permit = self.units.clone().try_acquire_many_owned(self.units_for(bytes));
        permit.ok().map(|permit| self.lend(permit))
    }

    /// A request past the capacity gets all of it: callers refuse what can never fit.
    pub(crate) async fn lease(&self, bytes: u64) -> Lease {
        struct Waiting<'a>(&'a AtomicUsize);
        impl Drop for Waiting<'_> {
            fn drop(&mut self) {
                self.0.fetch_sub(1, Relaxed);
            }
        }
        if let Some(lease) = self.try_lease(bytes) {
            return lease;
        }
        self.waiting.fetch_add(1, Relaxed);
        let _waiting = Waiting(&self.waiting);
        let permit = self.units.clone().acquire_many_owned(self.units_for(bytes)).await;
        self.lend(permit.expect("the semaphore is never closed"))
    }

    fn units_for(&self, bytes: u64) -> u32 {
        bytes.min(self.capacity).div_ceil(UNIT) as u32
    }

    fn lend(&self, permit: OwnedSemaphorePermit) -> Lease {
        self.lent.fetch_add(permit.num_permits() as u64, Relaxed);
        Lease { permit, lent: self.lent.clone() }
    }
}

impl Lease {
    pub(crate) fn bytes(&self) -> usize {
        self.permit.num_permits() * UNIT as usize
    }

    /// Gives back all but `bytes`.
    pub(crate) fn shrink_to(&mut self, bytes: usize) {
        let spare = self.permit.num_permits().saturating_sub(bytes.div_ceil(UNIT as usize));
        self.lent.fetch_sub(spare as u64, Relaxed);
        drop(self.permit.split(spare));
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.lent.fetch_sub(self.permit.num_permits() as u64, Relaxed);
    }
}
