//! One connection.
//!
//! A connection starts with the TLS and HTTP/2 handshakes, each with a timeout. Then its task reads
//! and writes frames, and each stream gets a task of its own. The connection ends when the client
//! hangs up or misses a ping, or after a GOAWAY, once the streams are done. It then lingers before
//! the socket closes, because closing could destroy replies that the kernel still holds.
//!
//! Two timers can cut that short. One starts when the server is closing, and the other when the
//! client's certificate is no longer trusted.

use std::future::{pending, poll_fn};
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures_util::future::OptionFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use http::Request;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader};
use tokio::time::{sleep, timeout};
use tokio_util::either::Either;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::frame_limiter::FrameLimiter;
use super::keep_alive::keep_alive;
use super::peer::Peer;
use super::request_body::RequestBody;
use super::signpost::{self, TELLING_BYTES};
use super::stream::{self, HttpService, SendBuffer};
use super::tls::{ClientCertificate, Tls};
use super::traffic::{Traffic, time_on_a_slow_link};
use super::windows::{self, Windows};
use crate::server::engine::Budget;
use crate::server::poll_when_woken::PollWhenWoken;

const STREAMS: u32 = 128;
const MAX_HEADER_BYTES: u32 = 8 << 10;
const MAX_FRAME_BYTES: u32 = 64 << 10;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// A closing connection waits this long for the client to hang up, and longer by the time that
/// all it has written would take on a slow link.
pub(super) const SHORTEST_LINGER: Duration = Duration::from_millis(300);

/// Why a connection did not end in good order.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("the TLS handshake failed: {0}")]
    Tls(std::io::Error),
    #[error("a handshake took more than {HANDSHAKE_TIMEOUT:?}")]
    SlowHandshake,
    #[error("a keepalive ping got no answer")]
    MissedPing,
    #[error(transparent)]
    Http2(#[from] h2::Error),
    #[error(transparent)]
    Http1(#[from] hyper::Error),
    #[error("the client spoke plain HTTP/1")]
    WrongPort,
}

/// What all connections have in common.
#[derive(Clone)]
pub(crate) struct Transport<S> {
    pub(crate) service: S,
    pub(crate) tls: Option<Tls>,
    /// The answer to plain HTTP/1, if this port does not speak it.
    pub(crate) signpost: Option<Arc<str>>,
    /// Tracks the task of every stream.
    pub(crate) tasks: TaskTracker,
    /// Sends a GOAWAY on the connections that are open. Later connections stay, for health checks.
    pub(crate) draining: CancellationToken,
    /// Sends a GOAWAY on every connection, and closes it once it has lingered.
    pub(crate) closing: CancellationToken,
    /// Sends a GOAWAY on a connection of about this age. Its open streams go on.
    pub(crate) max_age: Option<Duration>,
    pub(crate) longest_linger: Duration,
    /// The memory for requests that fast clients may send ahead.
    pub(crate) wide_windows: Budget,
}

impl<S> Transport<S> {
    /// Another port of the same server.
    pub(crate) fn beside<T>(
        &self,
        service: T,
        tls: Option<Tls>,
        signpost: Option<Arc<str>>,
    ) -> Transport<T> {
        Transport {
            service,
            tls,
            signpost,
            tasks: self.tasks.clone(),
            draining: self.draining.clone(),
            closing: self.closing.clone(),
            max_age: self.max_age,
            longest_linger: self.longest_linger,
            wide_windows: self.wide_windows.clone(),
        }
    }

    /// Turns away a client that has the wrong port, and makes the TLS handshake if there is one.
    pub(super) async fn secure<T: AsyncRead + AsyncWrite + Unpin>(
        &self,
        socket: T,
        peer: &Peer,
    ) -> Result<impl AsyncRead + AsyncWrite + Unpin + use<S, T>, Failure> {
        // Later reads are larger than this buffer, and bypass it.
        let mut socket = BufReader::with_capacity(TELLING_BYTES, socket);
        in_time(async {
            if let Some(line) = &self.signpost
                && socket.fill_buf().await.is_ok_and(signpost::is_http1)
            {
                signpost::answer(socket, line).await;
                return Err(Failure::WrongPort);
            }
            let Some(tls) = &self.tls else { return Ok(Either::Left(socket)) };
            let stream = tls.acceptor().accept(socket).await.map_err(Failure::Tls)?;
            if let Some(chain) = stream.get_ref().1.peer_certificates() {
                peer.set_certificate(ClientCertificate::new(chain));
            }
            Ok(Either::Right(Box::new(stream)))
        })
        .await?
    }

    /// Returns when the client should be asked to connect anew.
    pub(super) async fn time_to_leave(&self, peer: &Peer) {
        // A connection that was made during the drain stays until the end, for health checks.
        let stop = if self.draining.is_cancelled() { &self.closing } else { &self.draining };
        // Jitter keeps connections that were made together from returning together.
        let age =
            self.max_age.map_or(Duration::MAX, |age| age.mul_f64(0.9 + 0.2 * fastrand::f64()));
        let distrusted = peer.certificate().map(|certificate| certificate.distrusted.cancelled());
        tokio::select! {
            () = stop.child_token().cancelled_owned() => {}
            () = sleep(age) => {}
            Some(()) = OptionFuture::from(distrusted) => {}
        }
    }

    /// Returns when a client whose certificate is no longer trusted has had its time to finish.
    pub(super) async fn time_to_cut_off(&self, peer: &Peer) {
        let Some((tls, certificate)) = self.tls.as_ref().zip(peer.certificate()) else {
            return pending().await;
        };
        tls.until_distrusted(certificate).await;
        sleep(self.longest_linger).await;
    }
}

impl<S: HttpService + Sync> Transport<S> {
    pub(crate) async fn serve(
        &self,
        socket: impl AsyncRead + AsyncWrite + Unpin,
        peer: &Peer,
    ) -> Result<(), Failure> {
        // A child token has its own lock, so connections do not contend for the parent's.
        let closing = self.closing.child_token();
        let traffic = Arc::<Traffic>::default();
        let out_of_time = async {
            closing.cancelled().await;
            sleep(self.linger(&traffic)).await;
        };
        let serving = async {
            let mut io = self.secure(socket, peer).await?;
            let frames = FrameLimiter::new(&mut io, &traffic);
            tokio::select! {
                biased;
                served = self.serve_streams(frames, &traffic, peer) => served?,
                () = PollWhenWoken::new(self.time_to_cut_off(peer)) => return Ok(()),
            }
            let mut unread = tokio::io::sink();
            let _ = timeout(self.linger(&traffic), tokio::io::copy(&mut io, &mut unread)).await;
            Ok(())
        };
        tokio::select! {
            biased;
            served = serving => served,
            () = PollWhenWoken::new(out_of_time) => Ok(()),
        }
    }

    fn linger(&self, traffic: &Traffic) -> Duration {
        SHORTEST_LINGER + time_on_a_slow_link(traffic.bytes_written.get()).min(self.longest_linger)
    }

    /// Makes the HTTP/2 handshake, and then drives the connection until it ends.
    async fn serve_streams(
        &self,
        io: impl AsyncRead + AsyncWrite + Unpin,
        traffic: &Arc<Traffic>,
        peer: &Peer,
    ) -> Result<(), Failure> {
        let mut connection = in_time(settings().handshake::<_, SendBuffer>(io)).await??;
        let mut leave = PollWhenWoken::new(self.time_to_leave(peer));
        let mut leaving = false;
        let mut missed_ping = pin!(keep_alive(connection.ping_pong(), traffic, peer.activity()));
        let mut windows = Windows::new(&self.wide_windows, traffic);
        let mut collectors = FuturesUnordered::new();
        poll_fn(|cx| {
            if !leaving && leave.poll_unpin(cx).is_ready() {
                leaving = true;
                connection.graceful_shutdown();
            }
            while let Poll::Ready(accepted) = connection.poll_accept(cx) {
                let Some((request, respond)) = accepted.transpose()? else {
                    return Poll::Ready(Ok(()));
                };
                let (mut head, frames) = request.into_parts();
                peer.mark(&mut head.extensions);
                let (body, collector) = RequestBody::new(frames, traffic.clone());
                collectors.push(collector);
                let request = Request::from_parts(head, body);
                self.tasks.spawn(stream::serve(self.service.clone(), request, respond));
            }
            // Moves the frames that h2 has just read into their requests' bodies.
            while let Poll::Ready(Some(())) = collectors.poll_next_unpin(cx) {}
            if missed_ping.as_mut().poll(cx).is_ready() {
                return Poll::Ready(Err(Failure::MissedPing));
            }
            if windows.adjust(&mut connection, cx) {
                cx.waker().wake_by_ref();
            }
            Poll::Pending
        })
        .await
    }
}

fn settings() -> h2::server::Builder {
    let mut settings = h2::server::Builder::new();
    settings
        .max_concurrent_streams(STREAMS)
        .initial_window_size(windows::NARROW)
        .initial_connection_window_size(windows::CONNECTION)
        .max_frame_size(MAX_FRAME_BYTES)
        .max_header_list_size(MAX_HEADER_BYTES)
        // The frame limiter bounds what these two guards would, without ending the connection.
        .data_frame_budget(usize::MAX)
        .max_pending_accept_reset_streams(4 * STREAMS as usize)
        .max_concurrent_reset_streams(STREAMS as usize);
    settings
}

async fn in_time<T>(handshake: impl Future<Output = T>) -> Result<T, Failure> {
    timeout(HANDSHAKE_TIMEOUT, handshake).await.map_err(|_| Failure::SlowHandshake)
}
