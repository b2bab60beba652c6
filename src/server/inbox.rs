//! A call's request bytes.
//!
//! Frames are taken from h2 as they arrive and joined, but the client gets its window back only
//! when their bytes are used. So a call that waits holds one window of plain bytes and no more.

use std::task::{Context, Poll};

use h2::RecvStream;
use tonic::Status;

use super::framing::{Gzip, PREFIX_BYTES, Prefix};
use super::limits::WINDOW;

pub(super) struct Inbox {
    stream: RecvStream,
    buffer: Vec<u8>,
    /// Where the unused bytes of `buffer` start.
    head: usize,
    /// Used bytes whose window is not yet given back.
    owed: usize,
    /// A large message on its way in, and its full length.
    large: Option<(Vec<u8>, usize)>,
    ended: bool,
}

impl Inbox {
    pub(super) fn new(stream: RecvStream) -> Self {
        Self { stream, buffer: Vec::new(), head: 0, owed: 0, large: None, ended: false }
    }

    /// Takes what has arrived, and returns the window for what was used.
    pub(super) fn pump(&mut self, cx: &mut Context) -> Result<(), Status> {
        while !self.ended
            && let Poll::Ready(frame) = self.stream.poll_data(cx)
        {
            match frame {
                Some(Ok(bytes)) => self.store(&bytes),
                Some(Err(_)) => return Err(Status::cancelled("the client left")),
                None => self.ended = true,
            }
        }
        if self.owed > 0 {
            // This fails only on a stream that is gone, which the next poll reports.
            let _ = self.stream.flow_control().release_capacity(std::mem::take(&mut self.owed));
        }
        Ok(())
    }

    fn store(&mut self, mut bytes: &[u8]) {
        if let Some((message, len)) = &mut self.large {
            let (own, rest) = bytes.split_at(bytes.len().min(*len - message.len()));
            message.extend_from_slice(own);
            self.owed += own.len();
            bytes = rest;
        }
        if self.buffer.len() + bytes.len() > self.buffer.capacity() {
            self.buffer.drain(..std::mem::take(&mut self.head));
            let needed = self.buffer.len() + bytes.len();
            let roomy = (2 * needed).min(WINDOW as usize).max(needed);
            self.buffer.reserve_exact(roomy - self.buffer.len());
        }
        self.buffer.extend_from_slice(bytes);
    }

    pub(super) fn unused(&self) -> &[u8] {
        &self.buffer[self.head..]
    }

    /// Whether the client has sent all that it will.
    pub(super) fn ended(&self) -> bool {
        self.ended
    }

    pub(super) fn consume(&mut self, count: usize) {
        self.head += count;
        self.owed += count;
        if self.head == self.buffer.len() {
            self.buffer.clear();
            self.head = 0;
        }
    }

    /// The next message's prefix, if that has arrived.
    pub(super) fn prefix(&self, gzip: Gzip) -> Result<Option<Prefix>, Status> {
        self.unused().first_chunk().map(|&prefix| gzip.read_prefix(prefix)).transpose()
    }

    /// The next message's payload, if that has arrived whole.
    pub(super) fn payload(&self, prefix: Prefix) -> Option<&[u8]> {
        self.unused()[PREFIX_BYTES..].get(..prefix.len)
    }

    /// Moves the next message to a buffer of its own, where the rest of it goes as it arrives.
    pub(super) fn start_large(&mut self, len: usize) {
        let arrived = &self.unused()[PREFIX_BYTES..];
        let mut message = Vec::with_capacity(len);
        message.extend_from_slice(&arrived[..len.min(arrived.len())]);
        self.consume(PREFIX_BYTES + message.len());
        self.large = Some((message, len));
    }

    pub(super) fn large_received(&self) -> usize {
        self.large.as_ref().map_or(0, |(message, _)| message.len())
    }

    /// The large message, whole or not.
    pub(super) fn take_large(&mut self) -> Vec<u8> {
        self.large.take().map(|(message, _)| message).unwrap_or_default()
    }
}
