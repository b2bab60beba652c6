//! The life of one call.
//!
//! 1. **Admitted**, from its headers alone. It takes a slot, and gets a task of its own, because a
//!    transport stops polling a response whose client does not read.
//! 2. **Running.** Its method turns requests into jobs, whose replies queue in the outbox. The
//!    method's status goes last, so games that were accepted before an error are still answered.
//! 3. **Interrupted**, perhaps, by its deadline, a stall, the end of a drain, the loss of a
//!    stream's token, or a new call that needs its slot while it is idle. Its jobs and unsent
//!    replies are dropped at once, and the status waits for the client to read.
//! 4. **Closed**, when the transport drops the response: it has been sent, or the client has left.
//!    That can happen at any time. It ends the task, cancels its jobs and frees its slot.

use std::future::{pending, poll_fn};
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use http::{HeaderValue, Request, Response};
use http_body::Body as _;
use http_body_util::{BodyStream, StreamBody};
use tokio_util::task::task_tracker::TaskTrackerToken;
use tonic::body::Body;
use tonic::transport::server::TcpConnectInfo;
use tonic::{Code, Status};

use super::access::Access;
use super::framing::Gzip;
use super::headers::{self, Deadline};
use super::inbox::Inbox;
use super::jobs::Jobs;
use super::methods::Method;
use super::metrics::{Counted, Refusal};
use super::outbox::{Outbox, ReplyBody, reset_reason};
use super::report::Report;
use super::requests::Requests;
use super::shared::{Shared, shutting_down};
use super::stall::StallWatch;
use super::unframed::Unframed;
use crate::server::engine::{Caller, Owner, Slot};
use crate::server::poll_when_woken::PollWhenWoken;
use crate::server::stream_reset::StreamReset;

/// How long the client of an interrupted call has to read its status before the stream is reset.
const RESET_DELAY: Duration = Duration::from_secs(2);

pub(super) struct Call {
    shared: Arc<Shared>,
    owner: Owner,
    method: Method,
    gzip: Gzip,
    unframed: Option<Unframed>,
    deadline: Deadline,
    access: Access,
    report: Option<Report>,
    reset: Option<StreamReset>,
    /// Counts a call that solves, for the drain and for the gauge of open streams.
    solving: Option<(TaskTrackerToken, Counted)>,
    slot: Slot,
}

impl Call {
    pub(super) fn admit(shared: Arc<Shared>, request: &Request<Body>) -> Result<Self, Status> {
        let method = Method::of(request.uri().path())?;
        // Taken first, so that a drain either waits for this call or refuses it.
        let token = method.solves().then(|| shared.solving_calls.token());
        if method.solves() && shared.draining.is_cancelled() {
            shared.metrics.refused(Refusal::Draining);
            return Err(shutting_down());
        }
        Ok(Self {
            owner: Owner::new_call(caller_of(request)),
            method,
            slot: shared.call_slots.take(request)?,
            gzip: Gzip::negotiate(request.headers())?,
            unframed: request.extensions().get().cloned(),
            deadline: Deadline::of(request.headers())?,
            access: request.extensions().get().cloned().unwrap_or_default(),
            report: request.extensions().get().cloned(),
            reset: request.extensions().get().cloned(),
            solving: token.map(|token| (token, Counted::new(&shared.metrics.streams))),
            shared,
        })
    }

    /// Spawns the call's task, and returns its response when the headers are due.
    pub(super) async fn start(self, requests: Body) -> Response<Body> {
        let method = self.method;
        let gzip = self.gzip;
        let (outbox, replies) = Outbox::new(self.slot.activity.clone());
        // Spawning moves a future several times, and this one is large.
        tokio::spawn(Box::pin(self.run(Inbox::new(requests), outbox)));
        // A stream's client may wait for the headers before it sends. Other calls hold the headers
        // back, because clients and proxies do not retry a call once they have its headers.
        let mut response = match method {
            Method::Solve => headers::response(Body::new(replies)),
            _ => after_first_reply(replies).await,
        };
        if gzip.replies {
            response.headers_mut().insert("grpc-encoding", HeaderValue::from_static("gzip"));
        }
        response
    }

    /// The call's task: serves the call, and winds it down if it is interrupted.
    async fn run(mut self, mut inbox: Inbox, outbox: Outbox) {
        let Some(status) = self.serve(&mut inbox, &outbox).await else { return };
        if let Some(report) = &self.report {
            report.end(&status);
        }
        let code = status.code();
        outbox.interrupt(status);
        self.solving = None;
        // A client that is blocked in a write reads again only when its requests are taken.
        let unblock = async {
            tokio::join!(inbox.discard_all(), self.reset_later(code));
            pending().await
        };
        tokio::select! {
            () = outbox.closed() => {}
            () = unblock => {}
        }
    }

    /// Runs until the call is closed, or returns the status that interrupts it.
    async fn serve(&self, inbox: &mut Inbox, outbox: &Outbox) -> Option<Status> {
        let Self { shared, owner, method, gzip, unframed, deadline, .. } = self;
        let stall_watch = StallWatch::new(shared);
        let answer = async {
            let mut requests = Requests::new(
                shared,
                *owner,
                inbox,
                *gzip,
                unframed.as_ref(),
                &stall_watch,
                &self.slot.activity,
            );
            let codec = unframed.as_ref().and_then(|unframed| unframed.codec.as_ref());
            let jobs = Jobs::new(shared, *owner, outbox, *gzip, codec, self.report.as_ref());
            let outcome = method.answer(&mut requests, &jobs).await;
            outbox.finish(outcome.err().unwrap_or_else(|| Status::ok("")), *deadline);
            // The call can still be interrupted until the transport has sent everything.
            pending().await
        };
        tokio::select! {
            biased;
            () = outbox.closed() => None,
            status = PollWhenWoken::new(self.interruption(&stall_watch, outbox)) => Some(status),
            never = answer => never,
        }
    }

    /// Waits for the first event that interrupts the call, and returns its status.
    async fn interruption(&self, stall_watch: &StallWatch<'_>, outbox: &Outbox) -> Status {
        let drained = self.shared.drained.child_token();
        tokio::select! {
            biased;
            status = self.deadline.passed() => status,
            // Only a stream can last for ever. Rotating credentials must not fail other calls.
            status = self.access.withdrawn(), if matches!(self.method, Method::Solve) => status,
            status = stall_watch.unread_replies(outbox) => status,
            status = self.shared.call_slots.evicted(&self.slot) => status,
            () = drained.cancelled(), if self.method.solves() => shutting_down(),
        }
    }

    async fn reset_later(&self, code: Code) {
        // No reset reason maps to UNAVAILABLE. Clients report that code when the connection closes.
        if let Some(reset) = &self.reset
            && code != Code::Unavailable
        {
            tokio::time::sleep(RESET_DELAY).await;
            reset.request(reset_reason(code));
        }
    }
}

/// Our own transport and gate name the caller. tonic's transport gives only a TCP address.
fn caller_of(request: &Request<Body>) -> Caller {
    let extensions = request.extensions();
    let by_address = || Some(Caller::known_by(extensions.get::<TcpConnectInfo>()?.remote_addr()?));
    extensions.get().copied().or_else(by_address).unwrap_or_default()
}

/// Waits for the first frame, and then returns the response. A call that ends with no reply gets
/// its status in the headers.
async fn after_first_reply(mut replies: ReplyBody) -> Response<Body> {
    match poll_fn(|cx| Pin::new(&mut replies).poll_frame(cx)).await {
        Some(Ok(frame)) if frame.is_trailers() => {
            let mut response = headers::response(Body::empty());
            response.headers_mut().extend(frame.into_trailers().unwrap_or_default());
            response
        }
        first => {
            let frames = stream::iter(first).chain(BodyStream::new(replies));
            headers::response(Body::new(StreamBody::new(frames)))
        }
    }
}
