//! Decides when a client that makes no progress loses its call.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use tokio::time::sleep;
use tonic::Status;

use super::metrics::Refusal;
use super::outbox::Outbox;
use super::shared::Shared;
use crate::engine::Lease;

/// How often a stalled call is looked at.
pub(super) const TICK: Duration = Duration::from_millis(250);

/// A call that reads nothing for this long is ended if it holds memory that others wait for.
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct StallWatch<'a> {
    shared: &'a Shared,
    /// The lease of the call's latest large message, for as long as that is kept.
    message: Mutex<Weak<Lease>>,
}

impl<'a> StallWatch<'a> {
    pub(super) fn new(shared: &'a Shared) -> Self {
        Self { shared, message: Mutex::default() }
    }

    pub(super) fn note_message(&self, lease: &Arc<Lease>) {
        *self.message.lock().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(lease);
    }

    /// Returns when the client has left its replies unread for too long.
    pub(super) async fn unread_replies(&self, outbox: &Outbox) -> Status {
        let (limit, flag) =
            (self.shared.limits.stall_timeout, self.shared.limits.names.stall_timeout);
        loop {
            let stalled = outbox.stalled_for();
            let reason = if stalled >= limit {
                format!("for {limit:?} ({flag})")
            } else if stalled >= PATIENCE && self.holds_others_up(outbox) {
                "while others waited for memory".into()
            } else {
                sleep(limit.min(PATIENCE).saturating_sub(stalled).max(TICK)).await;
                continue;
            };
            return self
                .stalled(&format!("the client read no reply {reason}; read while you write"));
        }
    }

    fn holds_others_up(&self, outbox: &Outbox) -> bool {
        let mut unsent = 0;
        outbox.visit_leases(|lease| unsent += lease.bytes());
        let message = self.message.lock().unwrap_or_else(PoisonError::into_inner);
        self.shared.memory.is_held_up_by(unsent, message.strong_count() > 0)
    }

    pub(super) fn stalled(&self, cause: &str) -> Status {
        self.shared.metrics.refused(Refusal::Stalled);
        Status::resource_exhausted(format!("stalled: {cause}"))
    }
}
