//! One call in progress.
//!
//! A handler is straight-line code that waits only through this type. While it waits, the call
//! keeps taking frames and sending replies, and ends it on a cancel, a deadline or a stall.

mod receive;

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use h2::Reason;
use tokio::time::{Instant, Sleep, sleep, sleep_until};
use tokio_util::sync::WaitForCancellationFutureOwned;
use tonic::{Code, Status};

pub(super) use receive::{Next, unpack};

use super::admission::LARGE_REPLY;
use super::framing::Gzip;
use super::inbox::Inbox;
use super::metrics::{Counted, Refusal};
use super::outbox::{Answer, Outbox, Pending};
use super::{Shared, Shutdown};
use crate::batch::Estimate;
use crate::error::catch_panic;
use crate::pace::Pace;

/// Work up to this size is cheaper to do in place than to hand to another thread.
const INLINE_NANOS: u64 = 25_000;
const INLINE_BYTES: u64 = 160 << 10;

/// How often unsent replies are checked for a stall.
const STALL_TICK: Duration = Duration::from_millis(250);

/// A call that reads nothing for this long is ended if it holds memory that others wait for.
const HOARD_TIMEOUT: Duration = Duration::from_secs(5);

/// How long a large reply may stay half written after its stream is reset.
const FROZEN_TIMEOUT: Duration = Duration::from_secs(2);

/// How long replies that are already solved may delay the news of a failure.
const GRACE: Duration = Duration::from_millis(50);

/// What a call found of its connection.
#[derive(PartialEq, Eq)]
pub(super) enum Socket {
    Usable,
    /// It holds a large reply that can be neither written nor dropped.
    Frozen,
}

pub(super) struct Call<'a> {
    pub(super) shared: &'a Arc<Shared>,
    pub(super) gzip: Gzip,
    pub(super) inbox: Inbox,
    pub(super) outbox: Outbox,
    /// The games accepted so far.
    pub(super) games: &'a mut usize,
    /// Whether a large request is kept, until its last job starts.
    pub(super) holds_message: bool,
    draining: Pin<Box<WaitForCancellationFutureOwned>>,
    closing: Pin<Box<WaitForCancellationFutureOwned>>,
    deadline: Option<Pin<Box<Sleep>>>,
    stall_check: Option<Pin<Box<Sleep>>>,
    /// Whether the call cannot go on, as opposed to its request being refused.
    broken: bool,
}

pub(super) fn shutting_down() -> Status {
    Status::unavailable("the server is shutting down; send the unanswered games again")
}

impl<'a> Call<'a> {
    pub(super) fn new(
        shared: &'a Arc<Shared>,
        shutdown: &Shutdown,
        (inbox, outbox): (Inbox, Outbox),
        gzip: Gzip,
        timeout: Option<Duration>,
        games: &'a mut usize,
    ) -> Self {
        Self {
            shared,
            gzip,
            inbox,
            outbox,
            games,
            holds_message: false,
            draining: Box::pin(shutdown.draining.clone().cancelled_owned()),
            closing: Box::pin(shutdown.closing.clone().cancelled_owned()),
            deadline: timeout.map(|timeout| Box::pin(sleep(timeout))),
            stall_check: None,
            broken: false,
        }
    }

    pub(super) fn is_broken(&self) -> bool {
        self.broken
    }

    pub(super) fn is_draining(&self) -> bool {
        self.shared.shutdown.draining.is_cancelled()
    }

    /// Waits until `ready` is, doing the call's duties meanwhile.
    pub(super) async fn until<T>(
        &mut self,
        mut ready: impl FnMut(&mut Self, &mut Context) -> Poll<T>,
    ) -> Result<T, Status> {
        poll_fn(|cx| {
            self.do_duties(cx).inspect_err(|_| self.broken = true)?;
            let outcome = ready(self, cx);
            if outcome.is_pending() && self.closing.as_mut().poll(cx).is_ready() {
                self.broken = true;
                return Poll::Ready(Err(shutting_down()));
            }
            outcome.map(Ok)
        })
        .await
    }

    pub(super) async fn wait<T>(&mut self, future: impl Future<Output = T>) -> Result<T, Status> {
        let mut future = pin!(future);
        self.until(|_, cx| future.as_mut().poll(cx)).await
    }

    fn do_duties(&mut self, cx: &mut Context) -> Result<(), Status> {
        self.inbox.pump(cx)?;
        if self.deadline.as_mut().is_some_and(|deadline| deadline.as_mut().poll(cx).is_ready()) {
            return Err(Status::deadline_exceeded("the deadline passed"));
        }
        self.outbox.pump(cx)?;
        self.check_stall(cx)
    }

    fn check_stall(&mut self, cx: &mut Context) -> Result<(), Status> {
        while self.stall_check.as_mut().is_none_or(|tick| tick.as_mut().poll(cx).is_ready()) {
            self.stall_check = None;
            let Some((moved, bytes)) = self.outbox.unsent() else { break };
            let (stalled, limit) = (moved.elapsed(), self.shared.limits.stall_timeout);
            let hoards = || self.shared.memory.is_held_up_by(bytes, self.holds_message);
            let reason = match () {
                () if stalled >= limit => format!("for {limit:?} (--stall-timeout)"),
                () if stalled >= HOARD_TIMEOUT && hoards() => {
                    "while others waited for memory".into()
                }
                () => {
                    self.stall_check = Some(Box::pin(sleep_until(Instant::now() + STALL_TICK)));
                    continue;
                }
            };
            self.shared.metrics.refused(Refusal::Stalled);
            let message =
                format!("stalled: the client read no reply {reason}; read while you write");
            return Err(Status::resource_exhausted(message));
        }
        Ok(())
    }

    /// Has `job` turn some games into framed replies, once the call and the memory have room.
    pub(super) async fn submit(
        &mut self,
        estimate: Estimate,
        job: impl FnOnce(&Shared, &mut Pace) -> Vec<u8> + Send + 'static,
    ) -> Result<(), Status> {
        let (shared, cost) = (self.shared, estimate.cost());
        let inline = cost.nanos <= INLINE_NANOS && cost.bytes <= INLINE_BYTES;
        // The call's own allowance covers one small reply, so a small game never waits for memory.
        let (mut lease, mut queued) = (None, Instant::now());
        if !(inline && self.outbox.is_idle()) {
            self.until(|call, cx| call.outbox.poll_fewer_than(shared.limits.jobs_per_call, cx))
                .await?;
            queued = Instant::now();
            lease = Some(self.wait(shared.memory.jobs.lease(cost.bytes)).await?);
        }
        *self.games += estimate.games();
        let counted = Counted::new(&shared.metrics.jobs);
        let run = move |shared: &Shared, pace: &mut Pace| {
            let (started, _counted) = (Instant::now(), counted);
            let bytes = job(shared, pace).into_boxed_slice();
            shared.metrics.job_done(estimate.games(), started - queued, started.elapsed());
            if let Some(lease) = &mut lease {
                shared.memory.keep_for_reply(lease, bytes.len());
            }
            Answer { bytes: bytes.into(), _lease: lease }
        };
        self.outbox.push(if inline {
            let answer = catch_panic(|| run(shared, &mut Pace::unchecked()));
            Pending::Ready(answer.map_err(|error| Status::internal(error.to_string()))?)
        } else {
            let owned = shared.clone();
            Pending::Solving(shared.pool.spawn(cost.nanos, move |pace| run(&owned, pace)))
        });
        Ok(())
    }

    /// Ends the call with the handler's outcome, after the replies to all accepted games.
    pub(super) async fn finish(mut self, outcome: Result<(), Status>) -> (Status, Socket) {
        let mut status = outcome.err().unwrap_or_else(|| Status::ok(""));
        self.holds_message = false;
        if !self.broken {
            let solved = |call: &mut Self, _: &mut Context| match call.outbox.all_handed_over() {
                true => Poll::Ready(()),
                false => Poll::Pending,
            };
            status = self.until(solved).await.err().unwrap_or(status);
        }
        self.outbox.end(&status);
        if !self.broken {
            // The call keeps its place until the client has taken its replies, or stalls.
            status = self
                .until(|call, cx| call.outbox.poll_fewer_than(1, cx))
                .await
                .err()
                .unwrap_or(status);
        }
        if self.is_written_within(GRACE).await {
            return (status, Socket::Usable);
        }
        // Trailers cannot pass unread replies. Clients map these codes to the same statuses.
        self.outbox.reset(match status.code() {
            Code::ResourceExhausted => Reason::ENHANCE_YOUR_CALM,
            Code::Unavailable => Reason::REFUSED_STREAM,
            _ => Reason::CANCEL,
        });
        // h2 keeps the reply that it is in the middle of, and with it that reply's lease.
        let is_large = self.outbox.unsent().is_some_and(|(_, bytes)| bytes >= LARGE_REPLY);
        let frozen = is_large && !self.is_written_within(FROZEN_TIMEOUT).await;
        (status, if frozen { Socket::Frozen } else { Socket::Usable })
    }

    async fn is_written_within(&mut self, time: Duration) -> bool {
        let written = poll_fn(|cx| {
            let _ = self.inbox.pump(cx);
            self.outbox.poll_fewer_than(1, cx)
        });
        tokio::time::timeout(time, written).await.is_ok()
    }
}
