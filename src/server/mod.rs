//! The gRPC server: listens, serves until told to stop, and drains.

mod access;
mod admission;
mod call;
mod connection;
mod framing;
mod games;
mod inbox;
mod limits;
mod listen;
mod metrics;
mod monitor;
mod outbox;
mod pacer;
mod route;
mod solve;
mod solve_batch;
mod standard;
#[cfg(test)]
mod tests;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub(crate) use access::{Access, tls_acceptor};
pub(crate) use limits::{Limits, Settings};
pub(crate) use listen::{bind, bind_default};

use crate::engine::Pool;
use admission::Memory;
use metrics::Metrics;
use standard::Standard;

/// The end of the drain timeout that is kept for telling unfinished calls that they failed.
const FAREWELL: Duration = Duration::from_millis(250);

/// What every connection and call works with.
struct Shared {
    limits: Limits,
    access: Access,
    pool: Pool,
    memory: Memory,
    metrics: Metrics,
    standard: Standard,
    calls: Arc<Semaphore>,
    health_calls: Arc<Semaphore>,
    /// The solver calls under way, which a drain waits for.
    working: TaskTracker,
    shutdown: Shutdown,
}

/// The two steps of stopping.
#[derive(Clone, Default)]
struct Shutdown {
    /// No new work is read.
    draining: CancellationToken,
    /// Whatever is still open ends.
    closing: CancellationToken,
}

impl Shutdown {
    /// A copy that does not contend for this one's lock.
    fn child(&self) -> Self {
        Self { draining: self.draining.child_token(), closing: self.closing.child_token() }
    }
}

pub(crate) struct Server(Arc<Shared>);

impl Server {
    pub(crate) async fn new(limits: Limits, access: Access) -> io::Result<Self> {
        Ok(Self(Arc::new(Shared {
            pool: Pool::new(limits.threads)?,
            memory: Memory::new(&limits),
            metrics: Metrics::new(&limits),
            standard: Standard::new(&limits).await.map_err(io::Error::other)?,
            calls: Arc::new(Semaphore::new(limits.calls)),
            health_calls: Arc::new(Semaphore::new(limits.calls)),
            working: TaskTracker::new(),
            shutdown: Shutdown::default(),
            limits,
            access,
        })))
    }

    /// Serves until `stop`, then drains for at most the drain timeout.
    pub(crate) async fn run(
        self,
        listeners: Vec<TcpListener>,
        monitors: Vec<TcpListener>,
        stop: impl Future<Output = ()>,
    ) {
        let Self(shared) = self;
        let tasks = TaskTracker::new();
        let connections = Arc::new(Semaphore::new(shared.limits.connections));
        for listener in listeners {
            let (slots, serve) = (connections.clone(), connection::serve);
            tasks.spawn(listen::accept(shared.clone(), listener, slots, tasks.clone(), serve));
        }
        for listener in monitors {
            let (slots, serve) = (Arc::new(Semaphore::new(monitor::CONNECTIONS)), monitor::serve);
            tasks.spawn(listen::accept(shared.clone(), listener, slots, TaskTracker::new(), serve));
        }
        stop.await;

        // Listeners stay open through the drain so that health checks get their answer.
        let drain_timeout = shared.limits.drain_timeout;
        let end = Instant::now() + drain_timeout;
        tracing::info!(calls = shared.working.len(), "draining");
        shared.standard.stop_serving().await;
        shared.shutdown.draining.cancel();
        shared.working.close();
        if timeout_at(end - FAREWELL.min(drain_timeout / 2), shared.working.wait()).await.is_err() {
            tracing::warn!(
                calls = shared.working.len(),
                "--drain-timeout is up; ending the calls left"
            );
        }
        shared.shutdown.closing.cancel();
        tasks.close();
        let _ = timeout_at(end - (FAREWELL / 5).min(drain_timeout / 10), tasks.wait()).await;
        tracing::info!("stopped");
    }
}
