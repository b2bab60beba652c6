//! Lets large games run side by side only as far as they fit this machine's memory.

use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError};

use super::memory;

/// What the process needs beside its games. The allocator reserves addresses for each thread.
const OWN_MEMORY: u64 = 64 << 20;
const OWN_ADDRESSES: u64 = 384 << 20;
const LEAST_AT_ONCE: u64 = 16 << 20;

/// The memory for games at once. Where it is not known, allocation is left to fail.
pub(crate) fn capacity() -> u64 {
    static CAPACITY: LazyLock<u64> = LazyLock::new(|| {
        let addresses = memory::address_limit().unwrap_or(u64::MAX).saturating_sub(OWN_ADDRESSES);
        memory::total().saturating_sub(OWN_MEMORY).min(addresses).max(LEAST_AT_ONCE)
    });
    *CAPACITY
}

/// Grants up to [`capacity`] at once. Each allowance counts only its own grants.
#[derive(Default)]
pub(crate) struct Allowance {
    taken: Mutex<u64>,
    given_back: Condvar,
}

/// Memory that may be used until this is dropped.
pub(crate) struct Grant {
    allowance: Arc<Allowance>,
    bytes: u64,
}

impl Allowance {
    /// Blocks until the bytes are free. More than the capacity is granted when nothing else is,
    /// since an estimate is an upper bound, and past an address limit a game fails cleanly.
    pub(crate) fn take(self: &Arc<Self>, bytes: u64) -> Grant {
        let bytes = bytes.min(capacity());
        let taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.given_back.wait_while(taken, |taken| bytes > capacity() - *taken);
        *waited.unwrap_or_else(PoisonError::into_inner) += bytes;
        Grant { allowance: self.clone(), bytes }
    }
}

impl Drop for Grant {
    fn drop(&mut self) {
        *self.allowance.taken.lock().unwrap_or_else(PoisonError::into_inner) -= self.bytes;
        self.allowance.given_back.notify_all();
    }
}
