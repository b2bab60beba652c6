//! Accepts connections, within a limit.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::sync::Mutex;
use std::time::Duration;

use tokio::task::AbortHandle;

use super::listen::{Listener, Socket};
use super::peer::Peer;
use crate::server::engine::lock;

const SHORTEST_BACKOFF: Duration = Duration::from_millis(10);
const LONGEST_BACKOFF: Duration = Duration::from_secs(1);

/// Hands each connection to `serve`, and calls `failed` for each error. Runs until it is dropped.
pub(crate) async fn accept(
    listener: Listener,
    failed: impl Fn(),
    mut serve: impl FnMut(Socket, Peer),
) {
    let mut backoff = SHORTEST_BACKOFF;
    loop {
        match listener.accept().await {
            Ok((socket, peer)) => {
                backoff = SHORTEST_BACKOFF;
                serve(socket, peer);
            }
            Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
            // Out of file descriptors, most likely. Trying again at once would spin.
            Err(error) => {
                tracing::warn!(%error, ?backoff, "cannot accept a connection");
                failed();
                tokio::time::sleep(backoff).await;
                backoff = (2 * backoff).min(LONGEST_BACKOFF);
            }
        }
    }
}

/// The tasks of short connections, of which the oldest makes way for the newest. A probe takes
/// milliseconds, so it gets through however many other connections sit idle.
pub(crate) struct ShortConnections {
    tasks: Mutex<VecDeque<AbortHandle>>,
    limit: usize,
}

impl ShortConnections {
    pub(crate) fn new(limit: usize) -> Self {
        Self { tasks: Mutex::default(), limit }
    }

    /// Runs `serving` for at most `time`.
    pub(crate) fn spawn(&self, time: Duration, serving: impl Future<Output = ()> + Send + 'static) {
        let mut tasks = lock(&self.tasks);
        tasks.retain(|task| !task.is_finished());
        if tasks.len() >= self.limit
            && let Some(oldest) = tasks.pop_front()
        {
            oldest.abort();
        }
        tasks.push_back(tokio::spawn(tokio::time::timeout(time, serving)).abort_handle());
    }
}
