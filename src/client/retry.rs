//! Which failures are worth another try, and for how long.

use std::error::Error;
use std::io;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::time::{Instant, sleep};
use tonic::{Code, Status};

use crate::wire::certificates::in_plain_words;

const SHORTEST_BACKOFF: Duration = Duration::from_millis(50);
const LONGEST_BACKOFF: Duration = Duration::from_secs(2);

/// Solving has no side effects, so any call may be repeated. The last three are how a proxy reports
/// a replica that it has lost.
const TRANSIENT: [Code; 5] =
    [Code::Unavailable, Code::ResourceExhausted, Code::Cancelled, Code::Internal, Code::Unknown];

/// A call that failed as a whole.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct ClientError {
    code: Code,
    message: String,
}

impl ClientError {
    /// The gRPC status code, such as 14 for UNAVAILABLE or 16 for UNAUTHENTICATED.
    pub fn code(&self) -> i32 {
        self.code.into()
    }

    pub(super) fn invalid(message: impl Into<String>) -> Self {
        Self { code: Code::InvalidArgument, message: message.into() }
    }

    pub(super) fn of(status: &Status) -> Self {
        // A status with a source is not the server's. tonic made it for a broken connection, so its
        // code says little.
        match causes(status).last() {
            Some(cause) => Self {
                code: Code::Unavailable,
                message: format!("the connection failed: {}", in_plain_words(cause)),
            },
            None => Self {
                code: status.code(),
                message: format!("{:?}: {}", status.code(), status.message()),
            },
        }
    }
}

impl From<crate::Error> for ClientError {
    fn from(error: crate::Error) -> Self {
        Self::invalid(error.to_string())
    }
}

fn causes(error: &dyn Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(error.source(), |&cause| cause.source())
}

/// rustls reports a refused certificate as invalid data, and waiting will not mend that.
fn is_tls_refusal(status: &Status) -> bool {
    causes(status)
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::InvalidData)
}

/// When any call of one operation last got an answer. Clones share it.
#[derive(Clone, Default)]
pub(super) struct Progress(Arc<Mutex<Option<Instant>>>);

impl Progress {
    pub(super) fn note(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
    }

    fn latest(&self) -> Option<Instant> {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The retries of one call.
///
/// A clock starts at the first failure, and the call is given up once `patience` has passed. Until
/// then each failure is followed by a backoff, which doubles. If any call of the operation has made
/// progress meanwhile, the next failure resets both the clock and the backoff.
pub(super) struct Retry {
    progress: Progress,
    patience: Duration,
    /// The patience once a server has said that it is busy.
    patience_if_busy: Duration,
    failing_since: Option<Instant>,
    backoff: Duration,
}

impl Retry {
    pub(super) fn new(patience: Duration) -> Self {
        Self {
            progress: Progress::default(),
            patience,
            patience_if_busy: patience,
            failing_since: None,
            backoff: SHORTEST_BACKOFF,
        }
    }

    /// Shares the progress of an operation's other calls.
    pub(super) fn watching(self, progress: &Progress) -> Self {
        Self { progress: progress.clone(), ..self }
    }

    /// Gives up after `limit` at the latest, unless a server says that it is busy. The first try
    /// counts too.
    pub(super) fn unreached_for(self, limit: Duration) -> Self {
        Self { patience: self.patience.min(limit), failing_since: Some(Instant::now()), ..self }
    }

    pub(super) fn time_left(&self) -> Duration {
        self.patience.saturating_sub(self.failing_since.map_or(Duration::ZERO, |at| at.elapsed()))
    }

    /// Makes a call that gives all or nothing, again and again if need be.
    pub(super) async fn run<T, F: Future<Output = Result<T, Status>>>(
        mut self,
        call: impl Fn() -> F,
    ) -> Result<T, ClientError> {
        loop {
            match call().await {
                Ok(answer) => return Ok(answer),
                Err(status) => self.after(status).await?,
            }
        }
    }

    /// Waits for the next try, or gives up.
    pub(super) async fn after(&mut self, status: Status) -> Result<(), ClientError> {
        let mut error = ClientError::of(&status);
        if is_tls_refusal(&status) || !TRANSIENT.contains(&error.code) {
            return Err(error);
        }
        if error.code == Code::ResourceExhausted {
            self.patience = self.patience_if_busy;
        }
        if self.progress.latest() > self.failing_since {
            self.failing_since = None;
            self.backoff = SHORTEST_BACKOFF;
        }
        self.failing_since.get_or_insert_with(Instant::now);
        let left = self.time_left();
        if left.is_zero() {
            error.message += &format!(" (gave up after {:?} of retries)", self.patience);
            return Err(error);
        }
        // Jitter keeps many clients from returning in step.
        sleep(self.backoff.mul_f64(0.5 + fastrand::f64() / 2.0).min(left)).await;
        self.backoff = (2 * self.backoff).min(LONGEST_BACKOFF);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_busy_server_gets_more_time_than_an_absent_one_and_a_refusal_none() {
        let cases = [
            (Code::Unavailable, 5),
            (Code::Unknown, 5),
            (Code::ResourceExhausted, 30),
            (Code::Unauthenticated, 0),
        ];
        for (code, seconds) in cases {
            let retry = Retry::new(Duration::from_secs(30)).unreached_for(Duration::from_secs(5));
            let start = Instant::now();
            retry.run(|| async { Err::<(), _>(Status::new(code, "")) }).await.unwrap_err();
            assert_eq!(start.elapsed().as_secs(), seconds, "{code:?}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn progress_of_another_call_starts_the_clock_anew() {
        let progress = Progress::default();
        let mut retry = Retry::new(Duration::from_secs(2)).watching(&progress);
        for has_progressed in [true, true, true, false] {
            sleep(Duration::from_secs(3)).await;
            if has_progressed {
                progress.note();
            }
            assert_eq!(retry.after(Status::unavailable("")).await.is_ok(), has_progressed);
        }
    }
}
