//! A request's body, which joins the frames that wait to be read.
//!
//! hyper returns a frame's window when it is taken from h2, so a slow service must leave frames
//! there, at some 250 bytes each however small. Here the connection takes every frame at once, and
//! the window is returned only when the service reads. A waiting stream holds one window of plain
//! bytes and no more.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use bytes::Bytes;
use h2::RecvStream;
use http_body::Frame;

use super::traffic::Traffic;
use super::windows::NARROW;
use crate::server::engine::lock;

/// The most that the service gets in one read.
const BLOCK_BYTES: usize = 32 << 10;

pub(crate) struct RequestBody(Arc<Mutex<State>>);

struct State {
    /// `None` once the service has dropped the body.
    stream: Option<RecvStream>,
    blocks: VecDeque<Vec<u8>>,
    /// The bytes in `blocks`.
    waiting: usize,
    traffic: Arc<Traffic>,
    /// Set when the last frame has arrived or the stream has failed.
    end: Option<Result<(), h2::Error>>,
    /// Wakes the service when there is something to read.
    reader: Option<Waker>,
    /// Wakes the connection's task when the service drops the body.
    collector: Option<Waker>,
}

impl State {
    fn set_waiting(&mut self, waiting: usize) {
        let old = std::mem::replace(&mut self.waiting, waiting);
        let beyond_narrow = |bytes: usize| bytes.saturating_sub(NARROW as usize);
        self.traffic.waiting.change(old, waiting);
        self.traffic.waiting_beyond_narrow.change(beyond_narrow(old), beyond_narrow(waiting));
    }

    /// Lets the client send this many bytes more.
    fn consume(&mut self, count: usize) {
        self.set_waiting(self.waiting - count);
        self.traffic.consumed.add(count);
        if let Some(stream) = &mut self.stream {
            // This fails only on a stream that is gone, which `end` reports.
            let _ = stream.flow_control().release_capacity(count);
        }
    }
}

impl RequestBody {
    /// The body, and the future that collects its frames. The connection's task must poll the
    /// future, so that it runs whenever h2 has read frames.
    pub(super) fn new(
        stream: RecvStream,
        traffic: Arc<Traffic>,
    ) -> (Self, impl Future<Output = ()>) {
        let state = Arc::new(Mutex::new(State {
            end: stream.is_end_stream().then_some(Ok(())),
            stream: Some(stream),
            blocks: VecDeque::new(),
            waiting: 0,
            traffic,
            reader: None,
            collector: None,
        }));
        let collector = Collector(state.clone());
        (Self(state), poll_fn(move |cx| collector.poll(cx)))
    }
}

struct Collector(Arc<Mutex<State>>);

impl Collector {
    fn poll(&self, cx: &mut Context) -> Poll<()> {
        let state = &mut *lock(&self.0);
        let Some(stream) = &mut state.stream else { return Poll::Ready(()) };
        let mut waiting = state.waiting;
        while state.end.is_none()
            && let Poll::Ready(frame) = stream.poll_data(cx)
        {
            match frame {
                Some(Ok(bytes)) => {
                    append(&mut state.blocks, &bytes);
                    waiting += bytes.len();
                }
                Some(Err(error)) => state.end = Some(Err(error)),
                None => state.end = Some(Ok(())),
            }
        }
        state.set_waiting(waiting);
        if (state.end.is_some() || !state.blocks.is_empty())
            && let Some(reader) = state.reader.take()
        {
            reader.wake();
        }
        if state.end.is_some() {
            return Poll::Ready(());
        }
        state.collector = Some(cx.waker().clone());
        Poll::Pending
    }
}

impl Drop for Collector {
    /// If the connection ends first, the reader must not wait for ever.
    fn drop(&mut self) {
        let mut state = lock(&self.0);
        state.end.get_or_insert_with(|| Err(h2::Reason::CANCEL.into()));
        if let Some(reader) = state.reader.take() {
            reader.wake();
        }
    }
}

/// Fills the last block, and puts the rest of `bytes` in new blocks.
fn append(blocks: &mut VecDeque<Vec<u8>>, mut bytes: &[u8]) {
    if let Some(last) = blocks.back_mut() {
        let (fitting, rest) = bytes.split_at(bytes.len().min(BLOCK_BYTES - last.len()));
        if last.capacity() - last.len() < fitting.len() {
            last.reserve_exact(BLOCK_BYTES - last.len());
        }
        last.extend_from_slice(fitting);
        bytes = rest;
    }
    blocks.extend(bytes.chunks(BLOCK_BYTES).map(Vec::from));
}

impl http_body::Body for RequestBody {
    type Data = Bytes;
    type Error = h2::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, h2::Error>>> {
        let state = &mut *lock(&self.0);
        if let Some(block) = state.blocks.pop_front() {
            state.consume(block.len());
            return Poll::Ready(Some(Ok(Frame::data(block.into()))));
        }
        match &mut state.end {
            // An error is given once, and the body has ended after that.
            Some(end) => match std::mem::replace(end, Ok(())) {
                Ok(()) => Poll::Ready(None),
                Err(error) => Poll::Ready(Some(Err(error))),
            },
            None => {
                state.reader = Some(cx.waker().clone());
                Poll::Pending
            }
        }
    }
}

impl Drop for RequestBody {
    fn drop(&mut self) {
        let mut state = lock(&self.0);
        let unread = state.waiting;
        state.consume(unread);
        state.stream = None;
        state.blocks = VecDeque::new();
        if let Some(collector) = state.collector.take()
            && state.end.is_none()
        {
            collector.wake();
        }
    }
}
