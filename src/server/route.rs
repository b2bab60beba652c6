//! From a request's headers to its handler, or to a refusal, and to one line in the log.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use h2::RecvStream;
use h2::server::SendResponse;
use http::header::CONTENT_TYPE;
use http::request::Parts;
use http::{HeaderValue, Method, Request, Response, StatusCode};
use tokio::sync::OwnedSemaphorePermit;
use tonic::{Code, Status};

use super::call::{Call, Socket, shutting_down};
use super::framing::{Gzip, timeout};
use super::inbox::Inbox;
use super::metrics::{Counted, Refusal};
use super::outbox::{Outbox, Reply};
use super::{Shared, Shutdown, solve, solve_batch, standard};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Solve,
    SolveBatch,
    Health,
    Other,
}

impl Route {
    fn of(path: &str) -> Self {
        match path {
            "/stonegame.v1.SolverService/Solve" => Self::Solve,
            "/stonegame.v1.SolverService/SolveBatch" => Self::SolveBatch,
            _ if path.starts_with("/grpc.health.v1.Health/") => Self::Health,
            _ => Self::Other,
        }
    }

    fn solves(self) -> bool {
        matches!(self, Self::Solve | Self::SolveBatch)
    }
}

/// Logs the call when it is dropped, so also when its connection breaks.
struct Record {
    method: String,
    peer: SocketAddr,
    started: Instant,
    games: usize,
    status: Option<Status>,
}

impl Drop for Record {
    fn drop(&mut self) {
        let status =
            self.status.take().unwrap_or_else(|| Status::cancelled("the connection closed"));
        // Strings are logged quoted and escaped.
        tracing::info!(
            method = self.method,
            peer = %self.peer,
            status = ?status.code(),
            reason = (status.code() != Code::Ok).then(|| status.message()),
            games = self.games,
            micros = self.started.elapsed().as_micros() as u64,
            "call",
        );
    }
}

pub(super) async fn serve(
    shared: &Arc<Shared>,
    shutdown: &Shutdown,
    peer: SocketAddr,
    request: Request<RecvStream>,
    mut respond: SendResponse<Reply>,
) -> Socket {
    let (head, body) = request.into_parts();
    let route = Route::of(head.uri.path());
    let method = head.uri.path().chars().take(100).collect();
    let mut record = Record { method, peer, started: Instant::now(), games: 0, status: None };
    let _working = route.solves().then(|| shared.working.token());

    let mut response = Response::new(());
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    headers.insert("grpc-accept-encoding", HeaderValue::from_static("identity,gzip"));
    let (_place, gzip, timeout) = match admit(shared, route, &head) {
        Ok(admitted) => admitted,
        Err(status) => {
            let _ = status.add_header(headers);
            if !is_grpc(&head) {
                *response.status_mut() = StatusCode::UNSUPPORTED_MEDIA_TYPE;
            }
            let _ = respond.send_response(response, true);
            record.status = Some(status);
            return Socket::Usable;
        }
    };
    if gzip.replies && route.solves() {
        headers.insert("grpc-encoding", HeaderValue::from_static("gzip"));
    }
    // Headers go first: some clients wait for them before they send a message.
    let Ok(stream) = respond.send_response(response, false) else { return Socket::Usable };
    let _open = route.solves().then(|| Counted::new(&shared.metrics.streams));
    let boxes = (Inbox::new(body), Outbox::new(stream));
    let mut call = Call::new(shared, shutdown, boxes, gzip, timeout, &mut record.games);
    let head = (!route.solves()).then_some(head);
    let outcome = match head {
        Some(head) => standard::serve(&mut call, head).await,
        None if route == Route::Solve => solve::solve(&mut call).await,
        None => solve_batch::solve_batch(&mut call).await,
    };
    let (status, socket) = call.finish(outcome).await;
    record.status = Some(status);
    socket
}

fn is_grpc(head: &Parts) -> bool {
    let content_type = head.headers.get(CONTENT_TYPE).map_or(&b""[..], HeaderValue::as_bytes);
    let suffix = content_type.strip_prefix(b"application/grpc");
    head.method == Method::POST && matches!(suffix, Some([] | [b'+' | b';', ..]))
}

/// Decides from the headers alone, before any message is kept.
fn admit(
    shared: &Shared,
    route: Route,
    head: &Parts,
) -> Result<(OwnedSemaphorePermit, Gzip, Option<Duration>), Status> {
    let refuse = |reason, status| {
        shared.metrics.refused(reason);
        Err(status)
    };
    if !is_grpc(head) {
        return Err(Status::internal(
            "not a gRPC request: POST with content-type application/grpc",
        ));
    }
    if route != Route::Health && !shared.access.allows(&head.headers) {
        let message = "send this server's token as the metadata \"authorization: Bearer TOKEN\"";
        return refuse(Refusal::Unauthenticated, Status::unauthenticated(message));
    }
    if route.solves() && shared.shutdown.draining.is_cancelled() {
        return refuse(Refusal::Draining, shutting_down());
    }
    // Health has places of its own, so that a busy server does not look dead.
    let places = if route == Route::Health { &shared.health_calls } else { &shared.calls };
    let Ok(place) = places.clone().try_acquire_owned() else {
        let message = format!(
            "the server has its limit of {} calls open (--memory-limit)",
            shared.limits.calls
        );
        return refuse(Refusal::TooManyCalls, Status::resource_exhausted(message));
    };
    Ok((place, Gzip::negotiate(&head.headers)?, timeout(&head.headers)?))
}
