//! A running server, from its first connection to the end of its drain.
//!
//! A drain has three steps. Health turns NOT_SERVING and connections get a GOAWAY. The solver then
//! finishes what it has accepted, while the ports stay open for health checks. Last, whatever is
//! still open is ended, and connections get a moment to deliver that news.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::server::NamedService;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;
use tracing_appender::non_blocking::ErrorCounter;

use super::monitor;
use super::routes::{Services, services};
use crate::engine::Budget;
use crate::server::{Counted, Refusal, SolverService};
use crate::transport::{AcceptProblem, Failure, Peer, Transport, accept};

/// The end of the drain timeout that is kept for telling unfinished calls that they failed.
const TIME_TO_FAIL_CALLS: Duration = Duration::from_millis(150);
/// The very end of it, which is kept for the process to exit.
const TIME_TO_EXIT: Duration = Duration::from_millis(100);

/// This comes out of the 128 MiB that the process may take beyond its memory limit.
const MOST_FOR_WIDE_WINDOWS: u64 = 64 << 20;

/// Has no `Debug`, so that the token cannot reach a log.
pub(super) struct Options {
    pub(super) tls: Option<TlsAcceptor>,
    pub(super) token: Option<String>,
    pub(super) drain_timeout: Duration,
}

pub(super) struct Server {
    solver: SolverService,
    health: HealthReporter,
    transport: Transport<Services>,
    drain_timeout: Duration,
    dropped_log_lines: ErrorCounter,
}

impl Server {
    pub(super) async fn new(
        solver: SolverService,
        options: Options,
        dropped_log_lines: ErrorCounter,
    ) -> Result<Arc<Self>, String> {
        let Options { tls, token, drain_timeout } = options;
        let (health, closing) = (HealthReporter::new(), CancellationToken::new());
        health.set_serving::<SolverService>().await;
        let transport = Transport {
            service: services(&solver, &health, token.as_deref(), &closing)
                .map_err(|error| format!("cannot start: {error}"))?,
            tls,
            tasks: TaskTracker::new(),
            draining: CancellationToken::new(),
            closing,
            longest_linger: drain_timeout,
            wide_windows: Budget::new((solver.memory_limit() / 8).min(MOST_FOR_WIDE_WINDOWS)),
        };
        Ok(Arc::new(Self { solver, health, transport, drain_timeout, dropped_log_lines }))
    }

    /// Serves gRPC on these listeners, with as many connections in all as the solver takes calls.
    pub(super) fn listen(self: &Arc<Self>, listeners: Vec<TcpListener>) {
        let slots = Arc::new(Semaphore::new(self.solver.call_slots().count()));
        for listener in listeners {
            self.accept(listener, slots.clone(), self.transport.tasks.clone(), Self::serve_grpc);
        }
    }

    /// Serves metrics and probes on these listeners. A drain does not wait for their connections.
    pub(super) fn listen_for_monitoring(self: &Arc<Self>, listeners: Vec<TcpListener>) {
        let slots = Arc::new(Semaphore::new(monitor::CONNECTIONS));
        for listener in listeners {
            self.accept(listener, slots.clone(), TaskTracker::new(), Self::serve_monitoring);
        }
    }

    fn accept<F: Future<Output = ()> + Send + 'static>(
        self: &Arc<Self>,
        listener: TcpListener,
        slots: Arc<Semaphore>,
        tasks: TaskTracker,
        serve: fn(Arc<Self>, TcpStream, SocketAddr) -> F,
    ) {
        let (server, metrics) = (self.clone(), self.solver.counters().clone());
        let count = move |problem| {
            metrics.refused(match problem {
                AcceptProblem::Failed => Refusal::AcceptFailed,
                AcceptProblem::NoFreeSlot => Refusal::TooManyConnections,
            });
        };
        let serve = move |socket, peer| serve(server.clone(), socket, peer);
        let accepting = accept(listener, slots, tasks, count, serve);
        tokio::spawn(self.transport.closing.clone().run_until_cancelled_owned(accepting));
    }

    async fn serve_grpc(self: Arc<Self>, socket: TcpStream, peer: SocketAddr) {
        let (metrics, peer) = (self.solver.counters(), Peer::new(peer));
        let _open = Counted::new(&metrics.connections);
        let Err(failure) = self.transport.serve(socket, &peer).await else { return };
        if matches!(failure, Failure::Tls(_)) {
            metrics.refused(Refusal::TlsHandshake);
        }
        let error = failure.to_string();
        if matches!(failure, Failure::MissedPing) {
            tracing::info!(%peer, error, "connection failed");
        } else {
            tracing::debug!(%peer, error, "connection failed");
        }
    }

    async fn serve_monitoring(self: Arc<Self>, socket: TcpStream, _: SocketAddr) {
        let dropped = self.dropped_log_lines.dropped_lines() as u64;
        self.solver.counters().dropped_log_lines.inner().fetch_max(dropped, Relaxed);
        monitor::serve(socket, &self.solver, &self.transport.draining).await;
    }

    /// Takes at most the drain timeout.
    pub(super) async fn drain(&self) {
        let Self { solver, health, transport, drain_timeout, .. } = self;
        let end = Instant::now() + *drain_timeout - TIME_TO_EXIT.min(*drain_timeout / 10);
        let time_to_solve =
            *drain_timeout - (TIME_TO_FAIL_CALLS + TIME_TO_EXIT).min(*drain_timeout / 2);
        tracing::info!(calls = solver.counters().streams.get(), "draining");
        for service in ["", SolverService::NAME] {
            health.set_service_status(service, ServingStatus::NotServing).await;
        }
        transport.draining.cancel();
        let calls = solver.drain(time_to_solve).await;
        if calls > 0 {
            tracing::warn!(calls, "--drain-timeout is up; ending the calls left");
        }
        transport.closing.cancel();
        transport.tasks.close();
        let _ = timeout_at(end, transport.tasks.wait()).await;
        tracing::info!("stopped");
    }
}
