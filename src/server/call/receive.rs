//! Reads a call's messages within the memory limit.

use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use bytes::Bytes;
use tokio::time::{Instant, sleep};
use tonic::{Code, Status};

use super::{Call, STALL_TICK, shutting_down};
use crate::engine::Lease;
use crate::pace::Pace;
use crate::server::framing::{PREFIX_BYTES, Prefix, inflate};
use crate::server::limits::{SMALL_MESSAGE, WINDOW};
use crate::server::metrics::Refusal;

/// While others wait for memory, a large message must keep up this rate, with this much slack.
const LEAST_BYTES_A_SECOND: f64 = 256.0 * 1024.0;
const SLACK: Duration = Duration::from_secs(1);

const TIMED_OUT: &str = "and no more within --stall-timeout";

/// What is at the front of the inbox.
pub(in crate::server) enum Next {
    /// A small message, which has been appended to the caller's buffer.
    Small,
    /// A message for [`Call::receive_large`].
    Large(Prefix),
    /// Less than a message.
    Nothing,
}

/// A large message as it was sent, with a lease of twice the most that it can inflate to.
pub(in crate::server) struct Large {
    bytes: Vec<u8>,
    compressed: bool,
    lease: Lease,
    limit: usize,
}

/// The message's plain bytes, and the lease that covers them and one copy.
pub(in crate::server) fn unpack(message: Large, pace: &mut Pace) -> Result<(Bytes, Lease), Status> {
    let Large { mut bytes, compressed, mut lease, limit } = message;
    if compressed {
        let mut plain = Vec::with_capacity(limit + 1);
        if !inflate(&bytes, limit, &mut plain, pace)? {
            return Err(too_large(format_args!(
                "inflates to more than the limit of {limit} bytes"
            )));
        }
        plain.shrink_to_fit();
        bytes = plain;
    }
    lease.shrink_to(2 * bytes.len());
    Ok((bytes.into(), lease))
}

/// Not RESOURCE_EXHAUSTED, which tells a client to try again.
fn too_large(problem: std::fmt::Arguments) -> Status {
    Status::out_of_range(format!("a message {problem} (--max-message-size); send less at a time"))
}

fn cut_short() -> Status {
    Status::internal("the request ended in the middle of a message")
}

impl Call<'_> {
    /// Waits until [`Call::take_message`] has something. False at the end of the requests.
    pub(in crate::server) async fn has_message(&mut self) -> Result<bool, Status> {
        self.until(|call, cx| {
            let (inbox, next) = (&call.inbox, call.inbox.prefix(call.gzip)?);
            if inbox.ended() && inbox.unused().is_empty() {
                return Poll::Ready(Ok(false));
            }
            if call.draining.as_mut().poll(cx).is_ready() {
                return Poll::Ready(Err(shutting_down()));
            }
            let small = SMALL_MESSAGE.min(call.shared.limits.max_message_bytes);
            match next {
                Some(prefix) if inbox.payload(prefix).is_some() || prefix.len > small => {
                    Poll::Ready(Ok(true))
                }
                _ if inbox.ended() => Poll::Ready(Err(cut_short())),
                _ => Poll::Pending,
            }
        })
        .await?
    }

    /// Never waits.
    #[inline]
    pub(in crate::server) fn take_message(&mut self, buffer: &mut Vec<u8>) -> Result<Next, Status> {
        let Some(prefix) = self.inbox.prefix(self.gzip)? else { return Ok(Next::Nothing) };
        let small = SMALL_MESSAGE.min(self.shared.limits.max_message_bytes);
        if prefix.len > small {
            return Ok(Next::Large(prefix));
        }
        let Some(payload) = self.inbox.payload(prefix) else { return Ok(Next::Nothing) };
        if !prefix.compressed {
            buffer.extend_from_slice(payload);
        } else if !inflate(payload, small, buffer, &mut Pace::unchecked())? {
            return Ok(Next::Large(prefix));
        }
        self.inbox.consume(PREFIX_BYTES + prefix.len);
        Ok(Next::Small)
    }

    pub(in crate::server) async fn receive_large(
        &mut self,
        prefix: Prefix,
    ) -> Result<Large, Status> {
        let (len, limit) = (prefix.len, self.shared.limits.max_message_bytes);
        if len > limit {
            self.shared.metrics.refused(Refusal::MessageTooLarge);
            return Err(too_large(format_args!(
                "of {len} bytes is past the limit of {limit} bytes"
            )));
        }
        let lease =
            self.lease_message(len, 2 * if prefix.compressed { limit } else { len }).await?;
        self.inbox.start_large(len);
        let received = self.receive_rest(len).await;
        let bytes = self.inbox.take_large();
        received.map(|()| Large { bytes, compressed: prefix.compressed, lease, limit })
    }

    async fn lease_message(&mut self, len: usize, bytes: usize) -> Result<Lease, Status> {
        let budget = &self.shared.memory.messages;
        if let Some(lease) = budget.try_lease(bytes as u64) {
            return Ok(lease);
        }
        // Only a client that has shown that it is sending may join the queue.
        let earnest = len.min(WINDOW as usize / 4);
        let mut patience = pin!(sleep(self.shared.limits.stall_timeout));
        let mut lease = pin!(budget.lease(bytes as u64));
        self.until(|call, cx| match call.inbox.unused().len() {
            _ if call.draining.as_mut().poll(cx).is_ready() => Poll::Ready(Err(shutting_down())),
            received if received >= earnest => lease.as_mut().poll(cx).map(Ok),
            _ if call.inbox.ended() => Poll::Ready(Err(cut_short())),
            received => patience
                .as_mut()
                .poll(cx)
                .map(|()| Err(call.stalled(received - PREFIX_BYTES, len, TIMED_OUT))),
        })
        .await?
    }

    fn stalled(&self, received: usize, len: usize, reason: &str) -> Status {
        self.shared.metrics.refused(Refusal::Stalled);
        Status::resource_exhausted(format!(
            "stalled: {received} of a message's {len} bytes arrived {reason}"
        ))
    }

    async fn receive_rest(&mut self, len: usize) -> Result<(), Status> {
        let (mut received, mut moved) = (0, Instant::now());
        let mut due = moved + SLACK;
        loop {
            let mut tick = pin!(sleep(STALL_TICK));
            let whole = self.until(|call, cx| match call.inbox.large_received() == len {
                true => Poll::Ready(Ok(true)),
                false if call.inbox.ended() => Poll::Ready(Err(cut_short())),
                false if call.draining.as_mut().poll(cx).is_ready() => {
                    Poll::Ready(Err(shutting_down()))
                }
                false => tick.as_mut().poll(cx).map(|()| Ok(false)),
            });
            if whole.await?? {
                return Ok(());
            }
            let (now, arrived) = (Instant::now(), self.inbox.large_received() - received);
            if arrived > 0 {
                (received, moved) = (received + arrived, now);
                due = (due + Duration::from_secs_f64(arrived as f64 / LEAST_BYTES_A_SECOND))
                    .min(now + SLACK);
            }
            let reason = if now - moved >= self.shared.limits.stall_timeout {
                TIMED_OUT
            } else if now > due && self.shared.memory.messages.has_waiters() {
                "too slowly while others waited for memory"
            } else {
                continue;
            };
            return Err(self.stalled(received, len, reason));
        }
    }

    /// Runs the first look at a large message on the pool.
    pub(in crate::server) async fn examine<T: Send + 'static>(
        &mut self,
        message: Large,
        look: impl FnOnce(Large, &mut Pace) -> Result<T, Status> + Send + 'static,
    ) -> Result<T, Status> {
        let nanos = message.bytes.len() as u64 * if message.compressed { 20 } else { 1 };
        let task = self.shared.pool.spawn(nanos, |pace| look(message, pace));
        let seen = self.wait(task).await?.map_err(|error| Status::internal(error.to_string()))?;
        if seen.as_ref().is_err_and(|status| status.code() == Code::OutOfRange) {
            self.shared.metrics.refused(Refusal::MessageTooLarge);
        }
        seen
    }
}
