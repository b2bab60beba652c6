//! A large message.
//!
//! It leases its whole length for as long as it arrives quickly, so that fast uploads finish one
//! after another and do not all stop halfway. A slow one gives that back, and leases as it arrives.

use std::future::poll_fn;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use tokio::time::{Instant, timeout};
use tonic::Status;

use super::framing::{PREFIX_BYTES, Prefix, inflate, inflated_len};
use super::inbox::Inbox;
use super::limits::SMALL_MESSAGE;
use super::memory::Growth;
use super::metrics::Refusal;
use super::shared::Shared;
use super::stall::{Stall, StallWatch};
use crate::engine::{Lease, Stalled};
use crate::pace::Pace;

/// Fewer bytes than this do not count as progress while others need the upload's memory.
const REAL_PROGRESS: usize = 32 << 10;

/// An upload is quick while each such period brings this fraction of it.
const QUICK_PERIOD: Duration = Duration::from_millis(200);
const QUICK_FRACTION: usize = 10;

/// Guesses for a compressed message whose end, which states its length, has yet to arrive.
const LIKELY_INFLATION: usize = 2;
const PLAUSIBLE_INFLATION: usize = 6;

const PARSE_NANOS_PER_BYTE: usize = 1;
const INFLATE_NANOS_PER_BYTE: usize = 5;

/// A whole message, as it was sent.
pub(super) struct Upload {
    bytes: Vec<u8>,
    compressed: bool,
    lease: Lease,
    /// How far `lease` may grow.
    claim: u64,
}

impl Upload {
    /// Reads the message whose prefix is at the front of the inbox.
    pub(super) async fn receive(
        shared: &Shared,
        inbox: &mut Inbox,
        stall_watch: &StallWatch<'_>,
        Prefix { compressed, len }: Prefix,
    ) -> Result<Self, Status> {
        let limit = shared.limits.max_message_bytes;
        if len > limit {
            return Err(too_large(shared, &format!("of {len} bytes is past")));
        }
        // What arrives first is within the call's allowance.
        let mut reader = Reader { inbox, stall_watch, len, bytes: Vec::new() };
        reader.inbox.take(PREFIX_BYTES);
        reader.read_up_to(len.min(SMALL_MESSAGE), None).await?;

        let inflating_to = |size: usize| twice(size.clamp(len, limit));
        let growth = if !compressed {
            Growth::exactly(twice(len))
        } else if reader.bytes.len() == len {
            Growth {
                most: twice(limit),
                ..Growth::exactly(inflating_to(inflated_len(&reader.bytes)))
            }
        } else {
            let [likely, plausible] = [LIKELY_INFLATION, PLAUSIBLE_INFLATION]
                .map(|times| inflating_to(len.saturating_mul(times)));
            Growth { likely, plausible, most: twice(limit) }
        };
        let (mut lease, claim) = shared.memory.messages.start(len as u64, growth).await;
        reader.read_while_quick(&lease).await?;
        while reader.bytes.len() < len {
            let step = len.min(2 * reader.bytes.len());
            reader.bytes.shrink_to(step);
            lease.shrink_to(step as u64);
            lease.grow_to(step as u64, claim).await;
            reader.read_up_to(step, Some(&lease)).await?;
        }
        Ok(Self { bytes: reader.bytes, compressed, lease, claim })
    }

    /// Inflates the message and has `parse` read it, on the pool. `parse` also returns how many
    /// bytes it keeps, which the lease then covers.
    pub(super) async fn parse<T: Send + 'static>(
        mut self,
        shared: &Shared,
        parse: impl FnOnce(Bytes, &mut Pace) -> Result<(T, usize), Status> + Send + 'static,
    ) -> Result<(T, Lease), Status> {
        if self.compressed {
            let limit = shared.limits.max_message_bytes;
            // gzip states the length, but a message of several members understates it.
            for room in [inflated_len(&self.bytes).min(limit), limit] {
                self = self.inflate(shared, room).await?;
                if !self.compressed || room == limit {
                    break;
                }
            }
            if self.compressed {
                return Err(too_large(shared, "inflates to more than"));
            }
        }
        // Parsing may copy the message.
        self.cover(shared, twice(self.bytes.len())).await;
        let Self { bytes, mut lease, .. } = self;
        on_pool(shared, PARSE_NANOS_PER_BYTE * bytes.len(), move |pace| {
            let (parsed, kept) = parse(bytes.into(), pace)?;
            lease.shrink_to(kept as u64);
            Ok((parsed, lease))
        })
        .await
    }

    /// Leaves the message compressed if it inflates to more than `room` bytes.
    async fn inflate(mut self, shared: &Shared, room: usize) -> Result<Self, Status> {
        self.cover(shared, twice(room.max(self.bytes.len()))).await;
        on_pool(shared, INFLATE_NANOS_PER_BYTE * room, move |pace| {
            let mut plain = Vec::with_capacity(room + 1);
            if inflate(&self.bytes, room, &mut plain, pace)? {
                plain.shrink_to_fit();
                (self.bytes, self.compressed) = (plain, false);
            }
            Ok(self)
        })
        .await
    }

    async fn cover(&mut self, shared: &Shared, bytes: u64) {
        if bytes <= self.claim {
            return self.lease.grow_to(bytes, self.claim).await;
        }
        // Only a compressed message in the reserved part can pass its claim.
        let most = twice(shared.limits.max_message_bytes);
        (self.lease, self.claim) = shared.memory.messages.start_again(bytes, most).await;
    }
}

fn twice(bytes: usize) -> u64 {
    2 * bytes as u64
}

async fn on_pool<T: Send + 'static>(
    shared: &Shared,
    nanos: usize,
    work: impl FnOnce(&mut Pace) -> Result<T, Status> + Send + 'static,
) -> Result<T, Status> {
    shared
        .pool
        .spawn(nanos as u64, work)
        .await
        .map_err(|error| Status::internal(error.to_string()))?
}

struct Reader<'a, 'b> {
    inbox: &'a mut Inbox,
    stall_watch: &'a StallWatch<'b>,
    len: usize,
    bytes: Vec<u8>,
}

impl Reader<'_, '_> {
    async fn read_while_quick(&mut self, lease: &Lease) -> Result<(), Status> {
        loop {
            let due = self.bytes.len() + self.len / QUICK_FRACTION;
            match timeout(QUICK_PERIOD, self.read_up_to(self.len, Some(lease))).await {
                Ok(read) => return read,
                Err(_) if self.bytes.len() < due => return Ok(()),
                Err(_) => {}
            }
        }
    }

    /// The client is timed only in here, and never while the upload waits for memory.
    async fn read_up_to(&mut self, end: usize, lease: Option<&Lease>) -> Result<(), Status> {
        let Self { inbox, stall_watch, len, bytes } = self;
        bytes.reserve_exact(end - bytes.len());
        let progress = Mutex::new(Progress::new(bytes.len()));
        let progress = || progress.lock().unwrap_or_else(PoisonError::into_inner);
        let reading = poll_fn(|cx| {
            let read = inbox.poll_read_into(bytes, end, cx);
            progress().note(bytes.len());
            read
        });
        let mark = |marks: &mut Stalled| lease.into_iter().for_each(|lease| marks.add(lease));
        tokio::select! {
            biased;
            read = reading => read?,
            when = stall_watch.too_long(|| progress().stall(), mark) => {
                let received = progress().any.0;
                let cause = format!("{received} of a message's {len} bytes arrived, and then next to nothing {when}");
                return Err(stall_watch.ended(&cause));
            }
        }
        if bytes.len() == end { Ok(()) } else { Err(cut_short()) }
    }
}

/// The bytes received, and the time, at the last progress of any size and at the last real one.
struct Progress {
    any: (usize, Instant),
    real: (usize, Instant),
}

impl Progress {
    fn new(received: usize) -> Self {
        let now = (received, Instant::now());
        Self { any: now, real: now }
    }

    fn note(&mut self, received: usize) {
        if received > self.any.0 {
            self.any = (received, Instant::now());
        }
        if received >= self.real.0 + REAL_PROGRESS {
            self.real = self.any;
        }
    }

    fn stall(&self) -> Stall {
        Stall { silent: self.any.1.elapsed(), slow: self.real.1.elapsed() }
    }
}

pub(super) fn cut_short() -> Status {
    Status::internal("the request ended in the middle of a message")
}

/// Not RESOURCE_EXHAUSTED, which tells a client to try again.
fn too_large(shared: &Shared, problem: &str) -> Status {
    shared.metrics.refused(Refusal::MessageTooLarge);
    let (limit, setting) = (shared.limits.max_message_bytes, shared.limits.names.max_message_size);
    Status::out_of_range(format!(
        "a message {problem} the limit of {limit} bytes ({setting}); send less at a time"
    ))
}
