//! One HTTP/2 connection and all of its calls, in one task.

use std::error::Error;
use std::future::poll_fn;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::task::Poll;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use h2::{Ping, PingPong};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_util::either::Either;

use super::call::Socket;
use super::limits::{MAX_FRAME_BYTES, MAX_HEADER_BYTES, STREAMS_PER_CONNECTION, WINDOW};
use super::metrics::{Counted, Refusal};
use super::outbox::Reply;
use super::pacer::Pacer;
use super::{Shared, route};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(60);
const KEEPALIVE_TIMEOUT: Duration = Duration::from_secs(20);

/// A closing connection waits this long for the client to hang up, and longer by what its replies
/// could take at the rate below: the kernel may still hold them, and closing could destroy them.
const LINGER: Duration = Duration::from_millis(300);
const SLOW_BYTES_A_SECOND: f64 = 64.0 * 1024.0;

type Failure = Box<dyn Error + Send + Sync>;

pub(super) async fn serve(shared: Arc<Shared>, socket: TcpStream, peer: SocketAddr) {
    let _open = Counted::new(&shared.metrics.connections);
    let closing = shared.shutdown.closing.child_token();
    let written = AtomicU64::new(0);
    let out_of_time = async {
        closing.cancelled().await;
        sleep(linger(&shared, &written)).await;
    };
    tokio::select! {
        biased;
        ended = serve_socket(&shared, socket, peer, &written) => if let Err(error) = ended {
            tracing::debug!(%peer, error = error.to_string(), "connection failed");
        },
        () = out_of_time => {}
    }
}

fn linger(shared: &Shared, written: &AtomicU64) -> Duration {
    let in_transit = Duration::from_secs_f64(written.load(Relaxed) as f64 / SLOW_BYTES_A_SECOND);
    LINGER + in_transit.min(shared.limits.drain_timeout)
}

async fn serve_socket(
    shared: &Arc<Shared>,
    socket: TcpStream,
    peer: SocketAddr,
    written: &AtomicU64,
) -> Result<(), Failure> {
    socket.set_nodelay(true)?;
    let mut io = match &shared.access.tls {
        None => Either::Left(socket),
        Some(tls) => match timeout(HANDSHAKE_TIMEOUT, tls.accept(socket)).await? {
            Ok(secured) => Either::Right(Box::new(secured)),
            Err(error) => {
                shared.metrics.refused(Refusal::TlsHandshake);
                return Err(error.into());
            }
        },
    };
    serve_calls(shared, Pacer::new(&mut io, written), peer).await?;
    let _ =
        timeout(linger(shared, written), tokio::io::copy(&mut io, &mut tokio::io::sink())).await;
    Ok(())
}

async fn serve_calls(
    shared: &Arc<Shared>,
    io: impl AsyncRead + AsyncWrite + Unpin,
    peer: SocketAddr,
) -> Result<(), Failure> {
    let handshake = h2::server::Builder::new()
        .max_concurrent_streams(STREAMS_PER_CONNECTION)
        .initial_window_size(WINDOW)
        // Every stream can fill its window, so a waiting call never blocks another.
        .initial_connection_window_size(WINDOW * (STREAMS_PER_CONNECTION + 1))
        .max_frame_size(MAX_FRAME_BYTES)
        .max_header_list_size(MAX_HEADER_BYTES)
        // The pacer bounds what these two guards would, without ending the connection.
        .data_frame_budget(usize::MAX)
        .max_pending_accept_reset_streams(4 * STREAMS_PER_CONNECTION as usize)
        .max_concurrent_reset_streams(STREAMS_PER_CONNECTION as usize)
        .handshake::<_, Reply>(io);
    let mut connection = timeout(HANDSHAKE_TIMEOUT, handshake).await??;

    let shutdown = shared.shutdown.child();
    // A connection made during the drain stays, so that its health check is answered.
    let leave =
        if shutdown.draining.is_cancelled() { &shutdown.closing } else { &shutdown.draining };
    let (mut leave, mut leaving) = (pin!(leave.cancelled()), false);
    let mut dead = pin!(keep_alive(connection.ping_pong()));
    let mut calls = FuturesUnordered::new();
    poll_fn(|cx| {
        if !leaving && leave.as_mut().poll(cx).is_ready() {
            leaving = true;
            connection.graceful_shutdown();
        }
        if dead.as_mut().poll(cx).is_ready() {
            tracing::info!(%peer, "no answer to a keepalive ping; closing the connection");
            return Poll::Ready(Err("no answer to a ping".into()));
        }
        let closed = loop {
            let Poll::Ready(accepted) = connection.poll_accept(cx) else { break false };
            let Some((request, respond)) = accepted.transpose()? else { break true };
            calls.push(route::serve(shared, &shutdown, peer, request, respond));
        };
        while let Poll::Ready(Some(socket)) = calls.poll_next_unpin(cx) {
            if socket == Socket::Frozen {
                tracing::info!(%peer, "the client has stopped reading its socket; closing it");
                return Poll::Ready(Err("the socket is frozen".into()));
            }
        }
        if closed { Poll::Ready(Ok(())) } else { Poll::Pending }
    })
    .await
}

/// Ends when the client misses a ping.
async fn keep_alive(pings: Option<PingPong>) {
    let Some(mut pings) = pings else { return std::future::pending().await };
    loop {
        sleep(KEEPALIVE_INTERVAL).await;
        if !matches!(timeout(KEEPALIVE_TIMEOUT, pings.ping(Ping::opaque())).await, Ok(Ok(_))) {
            return;
        }
    }
}
