//! Reads a call's messages within the memory limit.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use bytes::Bytes;
use tokio::time::{Instant, timeout};
use tokio_util::sync::WaitForCancellationFutureOwned;
use tonic::Status;

use super::framing::{Gzip, PREFIX_BYTES, Prefix, inflate};
use super::inbox::Inbox;
use super::limits::SMALL_MESSAGE;
use super::metrics::Refusal;
use super::shared::{Shared, shutting_down};
use super::stall::{StallWatch, TICK};
use crate::engine::Lease;
use crate::pace::Pace;

/// While others wait for memory, a large message must keep up this rate, with this much slack.
const LEAST_BYTES_A_SECOND: f64 = 256.0 * 1024.0;
const SLACK: Duration = Duration::from_secs(1);

/// The first look at a large message: a plain one is skimmed, and a compressed one inflated.
const SKIM_NANOS_PER_BYTE: u64 = 1;
const INFLATE_NANOS_PER_BYTE: u64 = 20;

/// A request that has arrived, or begun to.
pub(super) enum Message<'a> {
    Small(&'a [u8]),
    /// For [`Requests::receive_large`].
    Large(Prefix),
}

pub(super) struct Requests<'a> {
    shared: &'a Arc<Shared>,
    inbox: &'a mut Inbox,
    gzip: Gzip,
    stall_watch: &'a StallWatch<'a>,
    /// `None` for a call that goes on through a drain.
    draining: Option<Pin<Box<WaitForCancellationFutureOwned>>>,
    /// The last small message that came compressed.
    inflated: Vec<u8>,
}

impl<'a> Requests<'a> {
    pub(super) fn new(
        shared: &'a Arc<Shared>,
        inbox: &'a mut Inbox,
        gzip: Gzip,
        stall_watch: &'a StallWatch<'a>,
    ) -> Self {
        // A child does not contend with other calls for the token's lock.
        let draining = Some(Box::pin(shared.draining.child_token().cancelled_owned()));
        Self { shared, inbox, gzip, stall_watch, draining, inflated: Vec::new() }
    }

    pub(super) fn ignore_drain(&mut self) {
        self.draining = None;
    }

    pub(super) fn are_compressed(&self) -> bool {
        self.gzip.requests
    }

    /// Waits until [`Requests::take`] has a message, and returns false at the end of the requests.
    /// It reads what else has arrived too, so that small games can share a job.
    pub(super) async fn has_message(&mut self) -> Result<bool, Status> {
        poll_fn(|cx| {
            let _ = self.inbox.poll_fill(PREFIX_BYTES + SMALL_MESSAGE, cx)?;
            if self.inbox.ended() && self.inbox.unused().is_empty() {
                return Poll::Ready(Ok(false));
            }
            if self.draining.as_mut().is_some_and(|drain| drain.as_mut().poll(cx).is_ready()) {
                return Poll::Ready(Err(shutting_down()));
            }
            match self.prefix()? {
                Some(prefix) if self.is_large(prefix) || self.is_whole(prefix) => {
                    Poll::Ready(Ok(true))
                }
                _ if self.inbox.ended() => Poll::Ready(Err(cut_short())),
                _ => Poll::Pending,
            }
        })
        .await
    }

    /// The next message, or `None` if too little of it has been read.
    #[inline]
    pub(super) fn take(&mut self) -> Result<Option<Message<'_>>, Status> {
        let Some(prefix) = self.prefix()? else { return Ok(None) };
        if self.is_large(prefix) {
            return Ok(Some(Message::Large(prefix)));
        }
        if !self.is_whole(prefix) {
            return Ok(None);
        }
        let framed_len = PREFIX_BYTES + prefix.len;
        if !prefix.compressed {
            return Ok(Some(Message::Small(&self.inbox.take(framed_len)[PREFIX_BYTES..])));
        }
        self.inflated.clear();
        let (payload, limit) = (&self.inbox.unused()[PREFIX_BYTES..framed_len], self.small_limit());
        if !inflate(payload, limit, &mut self.inflated, &mut Pace::unchecked())? {
            return Ok(Some(Message::Large(prefix)));
        }
        self.inbox.take(framed_len);
        Ok(Some(Message::Small(&self.inflated)))
    }

    /// The message of a method that takes exactly one.
    pub(super) async fn only(&mut self) -> Result<Message<'_>, Status> {
        let message = if self.has_message().await? { self.take()? } else { None };
        message.ok_or_else(|| Status::internal("this method takes one request, and got none"))
    }

    /// Waits for the end of the requests, which must come next.
    pub(super) async fn expect_end(&mut self) -> Result<(), Status> {
        poll_fn(|cx| {
            let filled = self.inbox.poll_fill(1, cx)?;
            // A drain does not wait for a client that leaves its request open.
            let draining =
                self.draining.as_mut().is_some_and(|drain| drain.as_mut().poll(cx).is_ready());
            if filled.is_pending() && !draining {
                Poll::Pending
            } else {
                Poll::Ready(self.expect_no_more_yet())
            }
        })
        .await
    }

    /// Fails if a second message has already begun to arrive.
    pub(super) fn expect_no_more_yet(&self) -> Result<(), Status> {
        match self.inbox.unused() {
            [] => Ok(()),
            _ => Err(Status::internal("this method takes one request, and got more")),
        }
    }

    fn prefix(&self) -> Result<Option<Prefix>, Status> {
        self.inbox.unused().first_chunk().map(|&prefix| self.gzip.read_prefix(prefix)).transpose()
    }

    fn small_limit(&self) -> usize {
        SMALL_MESSAGE.min(self.shared.limits.max_message_bytes)
    }

    fn is_large(&self, prefix: Prefix) -> bool {
        prefix.len > self.small_limit()
    }

    fn is_whole(&self, prefix: Prefix) -> bool {
        self.inbox.unused().len() - PREFIX_BYTES >= prefix.len
    }

    /// Reads a large message into leased memory, and has `parse` read it on the pool. `parse` also
    /// returns how many bytes it keeps, which may be up to twice the message.
    pub(super) async fn receive_large<T: Send + 'static>(
        &mut self,
        prefix: Prefix,
        parse: impl FnOnce(Bytes, &mut Pace) -> Result<(T, usize), Status> + Send + 'static,
    ) -> Result<(T, Arc<Lease>), Status> {
        let (shared, limit) = (self.shared, self.shared.limits.max_message_bytes);
        if prefix.len > limit {
            return Err(too_large(shared, &format!("of {} bytes is past", prefix.len)));
        }
        let mut draining = self.draining.take();
        let received = tokio::select! {
            biased;
            received = self.upload(prefix) => received,
            Some(()) = futures_util::future::OptionFuture::from(draining.as_mut()) => Err(shutting_down()),
        };
        self.draining = draining;
        let (mut bytes, mut lease) = received?;
        let per_byte = if prefix.compressed { INFLATE_NANOS_PER_BYTE } else { SKIM_NANOS_PER_BYTE };
        let owned = shared.clone();
        let task = shared.pool.spawn(per_byte * bytes.len() as u64, move |pace| {
            if prefix.compressed {
                let mut plain = Vec::with_capacity(limit + 1);
                if !inflate(&bytes, limit, &mut plain, pace)? {
                    return Err(too_large(&owned, "inflates to more than"));
                }
                plain.shrink_to_fit();
                bytes = plain;
            }
            let (parsed, kept) = parse(bytes.into(), pace)?;
            lease.shrink_to(kept);
            Ok((parsed, Arc::new(lease)))
        });
        let (parsed, lease) = task.await.map_err(|error| Status::internal(error.to_string()))??;
        self.stall_watch.note_message(&lease);
        Ok((parsed, lease))
    }

    async fn upload(
        &mut self,
        Prefix { compressed, len }: Prefix,
    ) -> Result<(Vec<u8>, Lease), Status> {
        let Shared { limits, memory, .. } = &**self.shared;
        let stalled = |received: usize, reason: &str| {
            self.stall_watch
                .stalled(&format!("{received} of a message's {len} bytes arrived {reason}"))
        };
        let timed_out = format!("and no more within {}", limits.names.stall_timeout);
        // Only a client that has shown that it is sending may wait for memory.
        let first = PREFIX_BYTES + len.min(SMALL_MESSAGE);
        match timeout(limits.stall_timeout, poll_fn(|cx| self.inbox.poll_fill(first, cx))).await {
            Ok(filled) => filled?,
            Err(_) => return Err(stalled(self.inbox.unused().len() - PREFIX_BYTES, &timed_out)),
        }
        let most = if compressed { limits.max_message_bytes } else { len };
        let lease = memory.messages.lease(2 * most as u64).await;
        let mut message = Vec::with_capacity(len);
        let buffered = self.inbox.unused().len().min(PREFIX_BYTES + len);
        message.extend_from_slice(&self.inbox.take(buffered)[PREFIX_BYTES..]);
        let mut moved = Instant::now();
        let mut due = moved + SLACK;
        while message.len() < len {
            let data = timeout(TICK, poll_fn(|cx| self.inbox.poll_data(cx))).await;
            let now = Instant::now();
            if let Ok(data) = data {
                let data = data?.ok_or_else(cut_short)?;
                let (own, rest) = data.split_at(data.len().min(len - message.len()));
                message.extend_from_slice(own);
                self.inbox.put_back(rest);
                let earned = Duration::from_secs_f64(own.len() as f64 / LEAST_BYTES_A_SECOND);
                (moved, due) = (now, (due + earned).min(now + SLACK));
            }
            if now - moved >= limits.stall_timeout {
                return Err(stalled(message.len(), &timed_out));
            }
            if now > due && memory.messages.has_waiters() {
                return Err(stalled(message.len(), "too slowly while others waited for memory"));
            }
        }
        Ok((message, lease))
    }
}

/// Not RESOURCE_EXHAUSTED, which tells a client to try again.
fn too_large(shared: &Shared, problem: &str) -> Status {
    shared.metrics.refused(Refusal::MessageTooLarge);
    let (limit, setting) = (shared.limits.max_message_bytes, shared.limits.names.max_message_size);
    Status::out_of_range(format!(
        "a message {problem} the limit of {limit} bytes ({setting}); send less at a time"
    ))
}

fn cut_short() -> Status {
    Status::internal("the request ended in the middle of a message")
}
