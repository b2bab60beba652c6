//! A running server, from its first connection to the end of its drain.
//!
//! A drain has three steps. Health turns NOT_SERVING and connections get a GOAWAY. The solver then
//! finishes what it has accepted, while the ports stay open for health checks. Last, whatever is
//! still open is ended, and connections get a moment to deliver that news.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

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
use super::routes::{Offers, Services, offers};
use crate::client::certificate_advice;
use crate::engine::Budget;
use crate::server::{Counted, Refusal, SolverService};
use crate::transport::{Failure, Listener, Peer, ShortConnections, Socket, Transport, accept};

/// The end of the drain timeout that is kept for telling unfinished calls that they failed.
const TIME_TO_FAIL_CALLS: Duration = Duration::from_millis(150);
/// The very end of it, which is kept for the process to exit.
const TIME_TO_EXIT: Duration = Duration::from_millis(100);

/// This comes out of the 128 MiB that the process may take beyond its memory limit.
const MOST_FOR_WIDE_WINDOWS: u64 = 64 << 20;

/// Connections for probes: those past the limit, and as many again on the monitoring port.
const PROBE_CONNECTIONS: usize = 64;
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);

/// A client past the limit is told this soon to connect again, when it may find a slot.
const OVERFLOW_AGE: Duration = Duration::from_secs(1);

/// Has no `Debug`, so that the token cannot reach a log.
pub(super) struct Options {
    pub(super) tls: Option<TlsAcceptor>,
    pub(super) token: Option<String>,
    pub(super) drain_timeout: Duration,
    pub(super) max_connection_age: Option<Duration>,
}

pub(super) struct Server {
    solver: SolverService,
    health: HealthReporter,
    transport: Transport<Services>,
    /// Serves health alone, to connections past the limit.
    overflow: Transport<Services>,
    drain_timeout: Duration,
    dropped_log_lines: ErrorCounter,
}

impl Server {
    pub(super) async fn new(
        solver: SolverService,
        options: Options,
        dropped_log_lines: ErrorCounter,
    ) -> Result<Arc<Self>, String> {
        let Options { tls, token, drain_timeout, max_connection_age } = options;
        let (health, closing) = (HealthReporter::new(), CancellationToken::new());
        health.set_serving::<SolverService>().await;
        let Offers { everything, health_only } =
            offers(&solver, &health, token.as_deref(), &closing)
                .map_err(|error| format!("cannot start: {error}"))?;
        let transport = Transport {
            service: everything,
            tls,
            tasks: TaskTracker::new(),
            draining: CancellationToken::new(),
            closing,
            max_age: max_connection_age,
            longest_linger: drain_timeout,
            wide_windows: Budget::new((solver.memory_limit() / 8).min(MOST_FOR_WIDE_WINDOWS)),
        };
        let overflow =
            Transport { service: health_only, max_age: Some(OVERFLOW_AGE), ..transport.clone() };
        Ok(Arc::new(Self { solver, health, transport, overflow, drain_timeout, dropped_log_lines }))
    }

    /// Serves gRPC on these listeners, with as many connections in all as the solver takes calls.
    pub(super) fn listen(self: &Arc<Self>, listeners: Vec<Listener>) {
        let slots = Arc::new(Semaphore::new(self.solver.call_slots().count()));
        let probes = Arc::new(ShortConnections::new(PROBE_CONNECTIONS));
        for listener in listeners {
            let (slots, probes, mut was_full) = (slots.clone(), probes.clone(), false);
            self.accept(listener, move |server, socket, peer| {
                let slot = slots.clone().try_acquire_owned();
                if !std::mem::replace(&mut was_full, slot.is_err()) && was_full {
                    tracing::warn!(%peer, "at the limit of connections; new ones get only health checks");
                }
                if let Ok(slot) = slot {
                    server.transport.tasks.clone().spawn(async move {
                        let _held = (slot, Counted::new(&server.solver.counters().connections));
                        server.serve_grpc(&server.transport, socket, peer).await;
                    });
                } else {
                    server.solver.counters().refused(Refusal::TooManyConnections);
                    probes.spawn(PROBE_TIMEOUT, async move {
                        server.serve_grpc(&server.overflow, socket, peer).await;
                    });
                }
            });
        }
    }

    /// Serves metrics and probes on these listeners.
    pub(super) fn listen_for_monitoring(self: &Arc<Self>, listeners: Vec<Listener>) {
        let probes = Arc::new(ShortConnections::new(PROBE_CONNECTIONS));
        for listener in listeners {
            let probes = probes.clone();
            self.accept(listener, move |server, socket, _| {
                let dropped = server.dropped_log_lines.dropped_lines() as u64;
                server.solver.counters().dropped_log_lines.inner().fetch_max(dropped, Relaxed);
                probes.spawn(PROBE_TIMEOUT, async move {
                    monitor::serve(socket, &server.solver, &server.transport.draining).await;
                });
            });
        }
    }

    fn accept(
        self: &Arc<Self>,
        listener: Listener,
        mut serve: impl FnMut(Arc<Self>, Socket, Peer) + Send + 'static,
    ) {
        let (server, metrics) = (self.clone(), self.solver.counters().clone());
        let failed = move || metrics.refused(Refusal::AcceptFailed);
        let accepting =
            accept(listener, failed, move |socket, peer| serve(server.clone(), socket, peer));
        self.transport
            .tasks
            .spawn(self.transport.closing.clone().run_until_cancelled_owned(accepting));
    }

    async fn serve_grpc(&self, transport: &Transport<Services>, socket: Socket, peer: Peer) {
        let Err(failure) = transport.serve(socket, &peer).await else { return };
        if matches!(failure, Failure::Tls(_)) {
            self.solver.counters().refused(Refusal::TlsHandshake);
        }
        let error = failure.to_string();
        if let Some(advice) = certificate_advice(&error) {
            tracing::warn!(%peer, "a client's certificate was refused: {advice}");
        } else if matches!(failure, Failure::MissedPing) {
            tracing::info!(%peer, error, "connection failed");
        } else {
            tracing::debug!(%peer, error, "connection failed");
        }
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
