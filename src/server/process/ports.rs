//! A running server, from its first connection to the end of its drain.
//!
//! A drain has four steps. Health and readiness fail, and for the drain delay all else goes on, so
//! that load balancers can notice. Connections then get a GOAWAY. The solver finishes what it has
//! accepted, while the ports stay open for health checks. Last, whatever is still open is ended, and
//! connections get a moment to deliver that news.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use ::http::HeaderValue;
use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::server::NamedService;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use super::log_queue::LogQueue;
use super::metrics::ProcessMetrics;
use super::monitor;
use super::secrets::Secrets;
use crate::server::engine::{Budget, Slots};
use crate::server::http::{self, HttpServices};
use crate::server::poll_when_woken::PollWhenWoken;
use crate::server::routes::{Offers, Services, offers, wrong_port};
use crate::server::service::{Counted, Refusal, SolverService};
use crate::server::transport::{
    Failure, Listener, Peer, ShortConnections, Socket, Tls, Transport, accept,
};
use crate::wire::certificates::certificate_advice;

/// The GOAWAY is sent at most this long before the drain delay ends, so that calls already on their
/// way are still accepted.
const TIME_TO_LEAVE: Duration = Duration::from_secs(1);
/// The end of the drain timeout that is kept for telling unfinished calls that they failed.
const TIME_TO_FAIL_CALLS: Duration = Duration::from_millis(150);
/// The very end of the drain timeout, which is kept for the process to exit.
const TIME_TO_EXIT: Duration = Duration::from_millis(100);

/// Wide windows get an eighth of the memory limit, and at most this. Those bytes come out of the
/// 128 MiB that the process may take beyond its limit.
const MOST_FOR_WIDE_WINDOWS: u64 = 64 << 20;

/// Connections for probes: those past the limit, and as many again on the monitoring port.
const PROBE_CONNECTIONS: usize = 64;
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);

/// A client past the limit is told this soon to connect again, when it may find a slot.
const OVERFLOW_AGE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct PortSettings {
    pub(crate) drain_delay: Duration,
    pub(crate) drain_timeout: Duration,
    pub(crate) max_connection_age: Option<Duration>,
    pub(crate) cors_origins: Vec<HeaderValue>,
    /// Whether HTTP requests must be addressed to this machine by a name of loopback.
    pub(crate) is_private: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Protocol {
    Grpc,
    Http,
}

pub(crate) struct Server {
    solver: SolverService,
    health: HealthReporter,
    transport: Transport<Services>,
    http: Transport<HttpServices>,
    /// For connections past the limit, which get health and the page, and are refused all else.
    overflow: Transport<Services>,
    http_overflow: Transport<HttpServices>,
    /// For HTTP/2 on the HTTP port.
    http2_signpost: Transport<Services>,
    /// As many connections in all as the solver takes calls.
    connection_slots: Slots,
    is_ready: AtomicBool,
    drain_delay: Duration,
    drain_timeout: Duration,
    metrics: ProcessMetrics,
}

impl Server {
    pub(crate) async fn new(
        solver: SolverService,
        options: PortSettings,
        secrets: &Secrets,
        [grpc_port, http_port]: [Option<&Listener>; 2],
        log: LogQueue,
    ) -> Result<Arc<Self>, String> {
        let PortSettings {
            drain_delay,
            drain_timeout,
            max_connection_age,
            cors_origins,
            is_private,
        } = options;
        let metrics = ProcessMetrics::new(secrets, log);
        let tls = secrets.tls();
        let closing = CancellationToken::new();
        let health = HealthReporter::new();
        health.set_serving::<SolverService>().await;
        let signpost = signpost(http_port, tls.is_some());
        let Offers { everything, health_only } =
            offers(&solver, &health, secrets.tokens(), &metrics.calls, &signpost, &closing)
                .map_err(|error| format!("cannot start: {error}"))?;
        let transport = Transport {
            service: everything,
            signpost: Some(signpost.into()),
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
        let http = http_transport(&transport, &cors_origins, is_private);
        let http_overflow = http_transport(&overflow, &cors_origins, is_private);
        let to_grpc = wrong_port(&solver, &metrics.calls, signpost_to_grpc(grpc_port));
        Ok(Arc::new(Self {
            http2_signpost: transport.beside(to_grpc, None, None),
            connection_slots: solver.call_slots().slots.as_many_again(),
            solver,
            health,
            transport,
            http,
            overflow,
            http_overflow,
            is_ready: true.into(),
            drain_delay,
            drain_timeout,
            metrics,
        }))
    }

    /// Serves `protocol` on these listeners. A connection past the limit is served as a probe.
    pub(crate) fn listen(self: &Arc<Self>, protocol: Protocol, listeners: Vec<Listener>) {
        let probes = Arc::new(ShortConnections::new(PROBE_CONNECTIONS));
        for listener in listeners {
            let probes = probes.clone();
            let mut was_full = false;
            self.accept(listener, move |server, socket, peer| {
                let slot = server.connection_slots.take(peer.activity().clone());
                let is_full = slot.is_none();
                if is_full && !was_full {
                    tracing::warn!(%peer, "at the limit of connections; new ones get only health checks");
                }
                was_full = is_full;
                if let Some(slot) = slot {
                    server.transport.tasks.clone().spawn(async move {
                        let counters = server.solver.counters();
                        let _counted = Counted::new(&counters.connections);
                        tokio::select! {
                            () = server.serve(protocol, true, socket, peer) => {}
                            () = PollWhenWoken::new(slot.activity.evicted()) => {
                                counters.refused(Refusal::Idle);
                            }
                        }
                    });
                } else {
                    server.solver.counters().refused(Refusal::TooManyConnections);
                    probes.spawn(PROBE_TIMEOUT, async move {
                        server.serve(protocol, false, socket, peer).await;
                    });
                }
            });
        }
    }

    /// Serves metrics and probes on these listeners.
    pub(crate) fn listen_for_monitoring(self: &Arc<Self>, listeners: Vec<Listener>) {
        let probes = Arc::new(ShortConnections::new(PROBE_CONNECTIONS));
        for listener in listeners {
            let probes = probes.clone();
            self.accept(listener, move |server, socket, _| {
                probes.spawn(PROBE_TIMEOUT, async move {
                    let metrics = || server.metrics.render(&server.solver);
                    monitor::serve(socket, metrics, || server.is_ready.load(Relaxed)).await;
                });
            });
        }
    }

    fn accept(
        self: &Arc<Self>,
        listener: Listener,
        mut serve: impl FnMut(Arc<Self>, Socket, Peer) + Send + 'static,
    ) {
        let server = self.clone();
        let metrics = self.solver.counters().clone();
        let failed = move || metrics.refused(Refusal::AcceptFailed);
        let accepting =
            accept(listener, failed, move |socket, peer| serve(server.clone(), socket, peer));
        self.transport
            .tasks
            .spawn(self.transport.closing.clone().run_until_cancelled_owned(accepting));
    }

    async fn serve(&self, protocol: Protocol, has_slot: bool, socket: Socket, peer: Peer) {
        let (grpc, http) = if has_slot {
            (&self.transport, &self.http)
        } else {
            (&self.overflow, &self.http_overflow)
        };
        let served = match protocol {
            Protocol::Grpc => grpc.serve(socket, &peer).await,
            Protocol::Http => http.serve_http1(socket, &peer, &self.http2_signpost).await,
        };
        if let Err(failure) = served {
            self.report_failure(&failure, &peer);
        }
    }

    /// Logs a failed connection, at a level that depends on whether an operator can mend the cause.
    fn report_failure(&self, failure: &Failure, peer: &Peer) {
        if matches!(failure, Failure::Tls(_)) {
            self.solver.counters().refused(Refusal::TlsHandshake);
        }
        let error = failure.to_string();
        if let Some(advice) = certificate_advice(&error) {
            tracing::warn!(%peer, "a client's certificate was refused: {advice}");
        } else if matches!(failure, Failure::MissedPing) || error.contains("certificate") {
            tracing::info!(%peer, error, "connection failed");
        } else {
            tracing::debug!(%peer, error, "connection failed");
        }
    }

    /// Takes the drain delay, and then at most the drain timeout.
    pub(crate) async fn drain(&self) {
        self.stop_being_ready().await;
        self.finish_calls().await;
    }

    async fn stop_being_ready(&self) {
        self.is_ready.store(false, Relaxed);
        for service in ["", SolverService::NAME] {
            self.health.set_service_status(service, ServingStatus::NotServing).await;
        }
        if self.drain_delay.is_zero() {
            self.transport.draining.cancel();
            return;
        }
        tracing::info!(delay = ?self.drain_delay, "no longer ready, but still serving");
        let time_to_leave = TIME_TO_LEAVE.min(self.drain_delay / 4);
        sleep(self.drain_delay - time_to_leave).await;
        self.transport.draining.cancel();
        sleep(time_to_leave).await;
    }

    async fn finish_calls(&self) {
        let Self { solver, transport, drain_timeout, .. } = self;
        let end = Instant::now() + *drain_timeout - TIME_TO_EXIT.min(*drain_timeout / 10);
        let time_to_solve =
            *drain_timeout - (TIME_TO_FAIL_CALLS + TIME_TO_EXIT).min(*drain_timeout / 2);
        let open = solver.counters().streams.get();
        // The drain is polled first, so new calls are already refused when this line is logged.
        let announce = async { tracing::info!(calls = open, "draining") };
        let (calls, ()) = tokio::join!(biased; solver.drain(time_to_solve), announce);
        if calls > 0 {
            tracing::warn!(calls, "--drain-timeout is up; ending the calls left");
        }
        transport.closing.cancel();
        transport.tasks.close();
        let _ = timeout_at(end, transport.tasks.wait()).await;
        tracing::info!("stopped");
    }
}

/// The HTTP port's transport, which turns its calls into calls of the services of `grpc`.
fn http_transport(
    grpc: &Transport<Services>,
    cors_origins: &[HeaderValue],
    is_private: bool,
) -> Transport<HttpServices> {
    let tls = grpc.tls.as_ref().map(Tls::for_http1);
    let signpost =
        tls.is_some().then(|| "This port speaks TLS. Use https:// in the address.".into());
    grpc.beside(http::services(grpc.service.clone(), cors_origins, is_private), tls, signpost)
}

/// What plain HTTP is told on a gRPC port.
fn signpost(http_port: Option<&Listener>, has_tls: bool) -> String {
    let scheme = if has_tls { "https" } else { "http" };
    let remedy = match http_port {
        Some(Listener::Tcp(_, address)) if address.ip().is_unspecified() => {
            format!("use {scheme} on port {} of this host (--http-listen)", address.port())
        }
        Some(Listener::Tcp(_, address)) => format!("go to {scheme}://{address}/ (--http-listen)"),
        #[cfg(unix)]
        Some(socket) => format!("use {socket} (--http-listen)"),
        None => "start the server with --http-listen localhost:8080 and go there".into(),
    };
    format!("This is stonegame's gRPC port. For JSON and the page, {remedy}.")
}

/// What HTTP/2 is told on an HTTP port.
fn signpost_to_grpc(grpc_port: Option<&Listener>) -> String {
    let remedy =
        grpc_port.map_or("run `stonegame serve`".into(), |port| format!("use {port} (--listen)"));
    format!("This is stonegame's HTTP/1.1 port, for JSON and the page. For gRPC, {remedy}.")
}
