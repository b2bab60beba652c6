//! A call's replies: in order, counted until they are written to the socket.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use bytes::{Buf, Bytes};
use h2::{Reason, SendStream};
use http::HeaderMap;
use tokio::time::Instant;
use tonic::Status;

use crate::engine::{Lease, Task};

/// Framed messages, with the lease that covers them.
pub(super) struct Answer {
    pub(super) bytes: Bytes,
    pub(super) _lease: Option<Lease>,
}

/// An answer in h2's hands. h2 drops it once it is written, or is reset between two frames.
pub(super) struct Reply {
    answer: Answer,
    len: usize,
    backlog: Arc<Mutex<Backlog>>,
}

/// The replies in h2's hands.
struct Backlog {
    replies: usize,
    bytes: usize,
    /// When a byte was last written, or the first reply was queued.
    moved: Instant,
    waker: Option<Waker>,
}

fn lock(backlog: &Mutex<Backlog>) -> MutexGuard<'_, Backlog> {
    backlog.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Buf for Reply {
    fn remaining(&self) -> usize {
        self.answer.bytes.len()
    }

    fn chunk(&self) -> &[u8] {
        &self.answer.bytes
    }

    fn advance(&mut self, count: usize) {
        self.answer.bytes.advance(count);
        lock(&self.backlog).moved = Instant::now();
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        let mut backlog = lock(&self.backlog);
        backlog.replies -= 1;
        backlog.bytes -= self.len;
        if let Some(waker) = backlog.waker.take() {
            waker.wake();
        }
    }
}

pub(super) enum Pending {
    Ready(Answer),
    Solving(Task<Answer>),
}

pub(super) struct Outbox {
    stream: SendStream<Reply>,
    pending: VecDeque<Pending>,
    backlog: Arc<Mutex<Backlog>>,
}

impl Outbox {
    pub(super) fn new(stream: SendStream<Reply>) -> Self {
        let backlog = Backlog { replies: 0, bytes: 0, moved: Instant::now(), waker: None };
        Self { stream, pending: VecDeque::new(), backlog: Arc::new(Mutex::new(backlog)) }
    }

    pub(super) fn push(&mut self, pending: Pending) {
        self.pending.push_back(pending);
    }

    /// Hands the answers that are next in order and ready to h2.
    pub(super) fn pump(&mut self, cx: &mut Context) -> Result<(), Status> {
        let left = || Status::cancelled("the client left");
        while let Some(next) = self.pending.pop_front() {
            let answer = match next {
                Pending::Ready(answer) => answer,
                Pending::Solving(mut task) => match Pin::new(&mut task).poll(cx) {
                    Poll::Ready(answer) => {
                        answer.map_err(|error| Status::internal(error.to_string()))?
                    }
                    Poll::Pending => {
                        self.pending.push_front(Pending::Solving(task));
                        break;
                    }
                },
            };
            let reply = self.track(answer);
            self.stream.send_data(reply, false).map_err(|_| left())?;
        }
        if self.stream.poll_reset(cx).is_ready() { Err(left()) } else { Ok(()) }
    }

    fn track(&self, answer: Answer) -> Reply {
        let (mut backlog, len) = (lock(&self.backlog), answer.bytes.len());
        if backlog.replies == 0 {
            backlog.moved = Instant::now();
        }
        backlog.replies += 1;
        backlog.bytes += len;
        Reply { answer, len, backlog: self.backlog.clone() }
    }

    pub(super) fn is_idle(&self) -> bool {
        self.pending.is_empty() && lock(&self.backlog).replies == 0
    }

    pub(super) fn all_handed_over(&self) -> bool {
        self.pending.is_empty()
    }

    /// Ready once fewer than `limit` answers are being solved or written.
    pub(super) fn poll_fewer_than(&self, limit: usize, cx: &mut Context) -> Poll<()> {
        let mut backlog = lock(&self.backlog);
        if self.pending.len() + backlog.replies < limit {
            return Poll::Ready(());
        }
        backlog.waker = Some(cx.waker().clone());
        Poll::Pending
    }

    /// If replies wait to be written: since when none has moved, and their bytes.
    pub(super) fn unsent(&self) -> Option<(Instant, usize)> {
        let backlog = lock(&self.backlog);
        (backlog.replies > 0).then_some((backlog.moved, backlog.bytes))
    }

    /// Cancels what is unsolved, and queues the status behind the replies.
    pub(super) fn end(&mut self, status: &Status) {
        self.pending.clear();
        let mut trailers = HeaderMap::new();
        if status.add_header(&mut trailers).is_err() || self.stream.send_trailers(trailers).is_err()
        {
            self.reset(Reason::INTERNAL_ERROR);
        }
    }

    /// Drops the unsent replies.
    pub(super) fn reset(&mut self, reason: Reason) {
        self.stream.send_reset(reason);
    }
}
