//! One stream: calls the service, and sends its response as fast as the client reads.

use std::convert::Infallible;
use std::error::Error;
use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::{Buf, Bytes};
use futures_util::FutureExt;
use h2::server::SendResponse;
use h2::{Reason, SendStream};
use http::{Request, Response};
use http_body::Body;
use http_body_util::BodyExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tower_service::Service;

use super::request_body::RequestBody;
use crate::server::poll_when_woken::PollWhenWoken;
use crate::server::stream_reset::StreamReset;

/// The body is polled only while fewer of its buffers than this wait to be written.
const BUFFERS_IN_FLIGHT: u32 = 4;

/// A service that this transport can serve.
pub(crate) trait HttpService:
    Service<Request<RequestBody>, Response = Response<Self::Body>, Error = Infallible, Future: Send>
    + Clone
    + Send
    + 'static
{
    type Body: Body<Data = Bytes, Error: Error + Send> + Send;
}

impl<S, B> HttpService for S
where
    S: Service<Request<RequestBody>, Response = Response<B>, Error = Infallible, Future: Send>,
    S: Clone + Send + 'static,
    B: Body<Data = Bytes, Error: Error + Send> + Send,
{
    type Body = B;
}

/// The bytes of a response that h2 has yet to write. h2 then drops them, which frees the permit.
pub(super) struct SendBuffer {
    bytes: Bytes,
    _permit: OwnedSemaphorePermit,
}

impl Buf for SendBuffer {
    fn remaining(&self) -> usize {
        self.bytes.len()
    }

    fn chunk(&self) -> &[u8] {
        &self.bytes
    }

    fn advance(&mut self, count: usize) {
        self.bytes.advance(count);
    }
}

/// The stream was reset, or its connection has closed.
struct Gone;

impl From<h2::Error> for Gone {
    fn from(_: h2::Error) -> Self {
        Self
    }
}

/// Returns when the response is written or abandoned. A panic resets this stream alone.
pub(super) async fn serve(
    service: impl HttpService,
    mut request: Request<RequestBody>,
    mut respond: SendResponse<SendBuffer>,
) {
    let reset = StreamReset::default();
    request.extensions_mut().insert(reset.clone());
    let answering = AssertUnwindSafe(answer(service, request, &mut respond)).catch_unwind();
    let reason = tokio::select! {
        biased;
        answered = answering => match answered {
            Ok(_) => return,
            Err(_panic) => Reason::INTERNAL_ERROR,
        },
        reason = PollWhenWoken::new(reset.requested()) => reason,
    };
    respond.send_reset(reason);
}

async fn answer(
    mut service: impl HttpService,
    request: Request<RequestBody>,
    respond: &mut SendResponse<SendBuffer>,
) -> Result<(), Gone> {
    let calling = async {
        poll_fn(|cx| service.poll_ready(cx)).await?;
        service.call(request).await
    };
    let Ok(response) = unless_reset(|cx| respond.poll_reset(cx), calling).await?;
    let (head, body) = response.into_parts();
    let is_empty = body.is_end_stream();
    let stream = respond.send_response(Response::from_parts(head, ()), is_empty)?;
    if is_empty { Ok(()) } else { send_body(pin!(body), stream).await }
}

async fn send_body(
    mut body: Pin<&mut impl Body<Data = Bytes, Error: Error>>,
    mut stream: SendStream<SendBuffer>,
) -> Result<(), Gone> {
    let room = Arc::new(Semaphore::new(BUFFERS_IN_FLIGHT as usize));
    loop {
        let next = async { (room.clone().acquire_owned().await, body.frame().await) };
        let (permit, frame) = unless_reset(|cx| stream.poll_reset(cx), next).await?;
        let buffer = |bytes| permit.map(|_permit| SendBuffer { bytes, _permit }).map_err(|_| Gone);
        let frame = match frame {
            Some(Ok(frame)) => frame,
            Some(Err(error)) => {
                stream.send_reset(reason_of(&error));
                return Err(Gone);
            }
            None => {
                stream.send_data(buffer(Bytes::new())?, true)?;
                break;
            }
        };
        match frame.into_data() {
            Ok(bytes) => stream.send_data(buffer(bytes)?, false)?,
            Err(not_data) => {
                stream.send_trailers(not_data.into_trailers().unwrap_or_default())?;
                break;
            }
        }
    }
    // The body is kept until all is written, so that the service's limits count this stream.
    let written = room.acquire_many(BUFFERS_IN_FLIGHT);
    unless_reset(|cx| stream.poll_reset(cx), written).await.map(drop)
}

/// Runs `work`, but gives up if the client resets the stream while `work` waits.
async fn unless_reset<T>(
    mut poll_reset: impl FnMut(&mut Context) -> Poll<Result<Reason, h2::Error>>,
    work: impl Future<Output = T>,
) -> Result<T, Gone> {
    let mut work = pin!(work);
    poll_fn(|cx| match work.as_mut().poll(cx) {
        Poll::Ready(output) => Poll::Ready(Ok(output)),
        Poll::Pending => poll_reset(cx).map(|_| Err(Gone)),
    })
    .await
}

/// As in hyper, a body chooses the reason by having an h2 error among its error's causes.
fn reason_of(error: &dyn Error) -> Reason {
    let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
    let chosen = causes.find_map(|cause| cause.downcast_ref::<h2::Error>()?.reason());
    chosen.unwrap_or(Reason::INTERNAL_ERROR)
}
