//! Decides when a client that makes no progress loses its call.
//!
//! A slow reader cannot be told from one that has stopped: gRPC libraries buffer replies, and
//! reopen their window rarely. So before the stall timeout, a call is ended only for what it holds.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tokio::time::sleep;
use tonic::Status;

use super::limits::Limits;
use super::metrics::Refusal;
use super::outbox::Outbox;
use super::shared::Shared;
use crate::server::engine::{Lease, Stalled, lock};

/// After this long without progress, a call is ended if no call slot is free.
const LONG_STALL: Duration = Duration::from_secs(60);

/// How often a stalled call is looked at.
const TICK: Duration = Duration::from_millis(250);

const UNREAD_CAUSES: &str = "either it writes without reading, or it reads so slowly that its \
    library has not asked for more; read while you write, and keep fewer games in flight";

/// Times the stalls of one call: replies that are left unread, or an upload that hardly moves.
///
/// A stall passes three thresholds, and progress starts it over.
///
/// 1. After the patience (5 s by default), the call's leases are marked as stalled. The call is
///    ended if they keep another call waiting, and the larger stalled calls go first.
/// 2. After [`LONG_STALL`], the call is also ended if every call slot is taken.
/// 3. After the stall timeout with no progress at all, the call is ended whatever it holds.
pub(super) struct StallWatch<'a> {
    shared: &'a Shared,
    /// The lease of the call's latest large message, for as long as the message is kept.
    message: Mutex<Weak<Lease>>,
}

impl<'a> StallWatch<'a> {
    pub(super) fn new(shared: &'a Shared) -> Self {
        Self { shared, message: Mutex::default() }
    }

    pub(super) fn note_message(&self, lease: &Arc<Lease>) {
        *lock(&self.message) = Arc::downgrade(lease);
    }

    /// Returns when the client has left its replies unread for too long.
    pub(super) async fn unread_replies(&self, outbox: &Outbox) -> Status {
        let mut has_warned = false;
        let stalled_for = || {
            let time = outbox.stalled_for();
            if time >= LONG_STALL && !has_warned {
                has_warned = true;
                tracing::warn!("a client has read no reply for {LONG_STALL:?}: {UNREAD_CAUSES}");
            }
            Stall { silent: time, slow: time }
        };
        let mark_leases = |marks: &mut Stalled| {
            outbox.visit_leases(|lease| marks.add(lease));
            let message = lock(&self.message).upgrade();
            if let Some(lease) = message {
                marks.add(&lease);
            }
        };
        let how_long = self.too_long(stalled_for, mark_leases).await;
        self.ended(&format!("the client read no reply {how_long}: {UNREAD_CAUSES}"))
    }

    /// Returns when a stall has lasted too long, with the words that say how long.
    pub(super) async fn too_long(
        &self,
        mut stalled_for: impl FnMut() -> Stall,
        mark_leases: impl Fn(&mut Stalled),
    ) -> String {
        let Limits { stall_timeout, patience, .. } = self.shared.limits;
        let names = &self.shared.limits.names;
        loop {
            let Stall { silent, slow } = stalled_for();
            // The marks last through the sleep, so that other stalled calls count these leases.
            let mut marks = Stalled::default();
            if silent >= stall_timeout {
                return format!("for {stall_timeout:?} ({})", names.stall_timeout);
            }
            if slow >= patience {
                mark_leases(&mut marks);
            }
            let blocks_a_slot = slow >= LONG_STALL && self.shared.call_slots.slots.are_all_taken();
            let blocks_memory = marks.is_in_the_way();
            if blocks_memory || blocks_a_slot {
                let needed = if blocks_memory { "memory" } else { "place among the open calls" };
                return format!(
                    "for {}s while others needed its {needed} (so before {}; raise {})",
                    slow.as_secs(),
                    names.stall_timeout,
                    names.memory_limit,
                );
            }
            let until_timeout = stall_timeout.saturating_sub(silent);
            let until_marking = patience.saturating_sub(slow);
            sleep(until_timeout.min(until_marking).max(TICK)).await;
        }
    }

    /// Counts a call that is ended for a stall, and returns its status.
    pub(super) fn ended(&self, cause: &str) -> Status {
        self.shared.metrics.refused(Refusal::Stalled);
        Status::resource_exhausted(format!("stalled: {cause}"))
    }
}

/// How long a client has been stalled, by two measures.
pub(super) struct Stall {
    /// The time since any byte moved.
    pub(super) silent: Duration,
    /// The time since enough bytes moved to count as progress.
    pub(super) slow: Duration,
}
