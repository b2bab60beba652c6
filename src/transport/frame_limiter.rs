//! Keeps h2 from reading more than a few hundred frames before their streams get to take them.
//!
//! h2 spends some 250 bytes on each frame that it holds, however small. Its own guard against that
//! ends the connection, which a well-behaved client of tiny messages can trip.

use std::io;
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

const PREFACE_BYTES: usize = 24;
const HEADER_BYTES: usize = 9;
/// How far one read may go past the end of the current frame.
const LOOKAHEAD: usize = 2048;
const FRAMES_PER_TURN: usize = 64;

pub(super) struct FrameLimiter<'a, T> {
    io: T,
    /// Counts the bytes that go the other way.
    written: &'a AtomicU64,
    /// Bytes until the next frame's header.
    payload_left: usize,
    header_seen: usize,
    declared_len: usize,
    frames: usize,
}

impl<'a, T> FrameLimiter<'a, T> {
    pub(super) fn new(io: T, written: &'a AtomicU64) -> Self {
        Self {
            io,
            written,
            payload_left: PREFACE_BYTES,
            header_seen: 0,
            declared_len: 0,
            frames: 0,
        }
    }

    fn wrote(&self, count: usize) -> usize {
        self.written.fetch_add(count as u64, Relaxed);
        count
    }

    fn count_frames(&mut self, mut bytes: &[u8]) {
        loop {
            let skipped = self.payload_left.min(bytes.len());
            self.payload_left -= skipped;
            let Some((&byte, rest)) = bytes[skipped..].split_first() else { return };
            bytes = rest;
            // A header starts with the payload's length in three bytes.
            if self.header_seen < 3 {
                self.declared_len = self.declared_len << 8 | usize::from(byte);
            }
            self.header_seen = (self.header_seen + 1) % HEADER_BYTES;
            if self.header_seen == 0 {
                self.payload_left = std::mem::take(&mut self.declared_len);
                self.frames += 1;
            }
        }
    }
}

impl<T: AsyncRead + Unpin> AsyncRead for FrameLimiter<'_, T> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.frames >= FRAMES_PER_TURN {
            self.frames = 0;
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        let (before, limit) = (buf.filled().len(), self.payload_left + LOOKAHEAD);
        let read = if buf.remaining() <= limit {
            Pin::new(&mut self.io).poll_read(cx, buf)
        } else {
            let mut limited = ReadBuf::new(buf.initialize_unfilled_to(limit));
            let read = Pin::new(&mut self.io).poll_read(cx, &mut limited);
            let count = limited.filled().len();
            buf.advance(count);
            read
        };
        if read.is_pending() {
            self.frames = 0;
        }
        ready!(read)?;
        self.count_frames(&buf.filled()[before..]);
        Poll::Ready(Ok(()))
    }
}

impl<T: AsyncWrite + Unpin> AsyncWrite for FrameLimiter<'_, T> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write(cx, bytes).map_ok(|count| self.wrote(count))
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write_vectored(cx, slices).map_ok(|count| self.wrote(count))
    }

    fn is_write_vectored(&self) -> bool {
        self.io.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(cx)
    }
}
