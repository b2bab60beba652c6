//! Cuts a call's request bytes into messages.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::OptionFuture;
use tokio_util::sync::WaitForCancellationFutureOwned;
use tonic::{Code, Status};

use super::framing::{Gzip, PREFIX_BYTES, Prefix, inflate};
use super::inbox::Inbox;
use super::limits::SMALL_MESSAGE;
use super::shared::{Shared, shutting_down};
use super::stall::StallWatch;
use super::unframed::Unframed;
use super::upload::{Incoming, Upload, cut_short};
use crate::server::engine::{Activity, Busy, Lease, Owner};
use crate::server::poll_when_woken::PollWhenWoken;
use crate::solver::Pace;

/// Parsing this much protobuf usually takes less time than handing it to another thread.
const PARSED_IN_PLACE: usize = 2 << 20;

/// A request that has arrived, or begun to.
pub(super) enum Message<'a> {
    Small(&'a [u8]),
    /// For [`Requests::receive_large`].
    Large(Incoming),
}

/// The messages of one call, read only when its method asks for them.
///
/// A stream alternates [`Requests::has_message`] with [`Requests::take`]. A method with one request
/// calls [`Requests::only`], and [`Requests::expect_end`] follows. While any of these waits for the
/// client, the call counts as idle, unless it has replies outstanding. A drain ends the wait.
pub(super) struct Requests<'a> {
    shared: &'a Arc<Shared>,
    owner: Owner,
    inbox: &'a mut Inbox,
    gzip: Gzip,
    unframed: Option<&'a Unframed>,
    stall_watch: &'a StallWatch<'a>,
    /// `None` for a call that goes on through a drain.
    draining: Option<PollWhenWoken<WaitForCancellationFutureOwned>>,
    /// Whether the call has one request. A drain lets it finish an upload that has begun.
    has_one_request: bool,
    activity: &'a Activity,
    /// Held unless the call waits for its client to begin, or to go on with, a small message.
    busy: Option<Busy>,
    /// The last small message that came compressed.
    inflated: Vec<u8>,
}

impl<'a> Requests<'a> {
    pub(super) fn new(
        shared: &'a Arc<Shared>,
        owner: Owner,
        inbox: &'a mut Inbox,
        gzip: Gzip,
        unframed: Option<&'a Unframed>,
        stall_watch: &'a StallWatch<'a>,
        activity: &'a Activity,
    ) -> Self {
        // A child token spares this call from contending for the lock of the shared parent.
        let draining = Some(PollWhenWoken::new(shared.draining.child_token().cancelled_owned()));
        Self {
            shared,
            owner,
            inbox,
            gzip,
            unframed,
            stall_watch,
            draining,
            has_one_request: false,
            activity,
            busy: Some(activity.busy()),
            inflated: Vec::new(),
        }
    }

    pub(super) fn ignore_drain(&mut self) {
        self.draining = None;
    }

    pub(super) fn is_unframed(&self) -> bool {
        self.unframed.is_some()
    }

    pub(super) fn are_compressed(&self) -> bool {
        self.gzip.requests
    }

    /// Waits until [`Requests::take`] has a message, and returns false at the end of the requests.
    /// It reads what else has arrived too, so that small games can share a job.
    pub(super) async fn has_message(&mut self) -> Result<bool, Status> {
        self.busy = None;
        let has_message = poll_fn(|cx| self.poll_has_message(cx)).await;
        self.busy = Some(self.activity.busy());
        has_message
    }

    fn poll_has_message(&mut self, cx: &mut Context) -> Poll<Result<bool, Status>> {
        let unused_before = self.inbox.unused().len();
        // Pending is fine: a whole message may have arrived without filling the inbox.
        let _ = self.inbox.poll_fill(PREFIX_BYTES + SMALL_MESSAGE, cx)?;
        if self.inbox.ended() && self.inbox.unused().is_empty() {
            return Poll::Ready(Ok(false));
        }
        if self.drain_has_begun(cx) {
            return Poll::Ready(Err(shutting_down()));
        }
        if let Some(prefix) = self.prefix()?
            && (self.is_large(prefix) || self.is_whole(prefix))
        {
            return Poll::Ready(Ok(true));
        }
        if self.inbox.ended() {
            return Poll::Ready(Err(cut_short()));
        }
        if self.inbox.unused().len() > unused_before {
            self.activity.touch();
        }
        Poll::Pending
    }

    /// If no drain has begun, the task is woken when one does.
    fn drain_has_begun(&mut self, cx: &mut Context) -> bool {
        self.draining.as_mut().is_some_and(|drain| drain.poll_unpin(cx).is_ready())
    }

    /// The next message, or `None` if too little of it has been read.
    #[inline]
    pub(super) fn take(&mut self) -> Result<Option<Message<'_>>, Status> {
        let Some(prefix) = self.prefix()? else { return Ok(None) };
        if self.is_large(prefix) {
            return Ok(Some(Message::Large(prefix.into())));
        }
        if !self.is_whole(prefix) {
            return Ok(None);
        }
        let framed_len = PREFIX_BYTES + prefix.len;
        if !prefix.compressed {
            return Ok(Some(Message::Small(&self.inbox.take(framed_len)[PREFIX_BYTES..])));
        }
        self.inflated.clear();
        let payload = &self.inbox.unused()[PREFIX_BYTES..framed_len];
        let limit = self.small_limit();
        if !inflate(payload, limit, &mut self.inflated, &mut Pace::unchecked())? {
            // The message is small only while compressed. It stays in the inbox for an upload.
            return Ok(Some(Message::Large(prefix.into())));
        }
        self.inbox.take(framed_len);
        Ok(Some(Message::Small(&self.inflated)))
    }

    /// The message of a method that takes exactly one.
    pub(super) async fn only(&mut self) -> Result<Message<'_>, Status> {
        self.has_one_request = true;
        if let Some(unframed) = self.unframed {
            return Ok(Message::Large(unframed.into()));
        }
        let message = if self.has_message().await? { self.take()? } else { None };
        message.ok_or_else(|| Status::internal("this method takes one request, and got none"))
    }

    /// Waits for the end of the requests, which must come next.
    pub(super) async fn expect_end(&mut self) -> Result<(), Status> {
        self.busy = None;
        poll_fn(|cx| {
            let filled = self.inbox.poll_fill(1, cx)?;
            // A drain does not wait for a client that leaves its request open.
            let draining = self.drain_has_begun(cx);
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

    /// The next message's prefix, if all of the prefix has arrived.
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

    /// Reads a large message into leased memory, and has `parse` read it. `parse` also
    /// returns how many bytes it keeps, which may be up to twice the message.
    pub(super) async fn receive_large<T: Send + 'static>(
        &mut self,
        incoming: Incoming,
        parse: impl Fn(Bytes, &mut Pace) -> Result<(T, usize), Status> + Send + 'static,
    ) -> Result<(T, Arc<Lease>), Status> {
        if self.unframed.is_none() {
            self.inbox.take(PREFIX_BYTES);
        }
        self.busy = None;
        let receiving = Upload::receive(
            self.shared,
            self.owner,
            self.inbox,
            self.stall_watch,
            self.activity,
            incoming,
        );
        let draining = if self.has_one_request { None } else { self.draining.as_mut() };
        let upload = tokio::select! {
            biased;
            // Boxed, so that this large future does not enlarge calls with only small messages.
            upload = Box::pin(receiving) => upload?,
            Some(()) = OptionFuture::from(draining) => return Err(shutting_down()),
        };
        self.busy = Some(self.activity.busy());
        let codec = self.unframed.and_then(|unframed| unframed.codec.clone());
        let most_in_place = if codec.is_some() { 0 } else { PARSED_IN_PLACE };
        let parsing = upload.parse(self.shared, most_in_place, move |mut body, pace| {
            if let Some(codec) = &codec {
                body = codec.decode(&body, pace)?.into();
            }
            parse(body, pace)
        });
        let (parsed, lease) = Box::pin(parsing).await.map_err(|status| match status.code() {
            // An unreadable body is INTERNAL in gRPC, but INVALID_ARGUMENT in Connect.
            Code::Internal if self.is_unframed() => Status::invalid_argument(status.message()),
            _ => status,
        })?;
        let lease = Arc::new(lease);
        self.stall_watch.note_message(&lease);
        Ok((parsed, lease))
    }
}
