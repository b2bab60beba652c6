//! A client for a stonegame server, which splits batches, overlaps calls and retries.
//!
//! ```no_run
//! use stonegame::client::Client;
//! use stonegame::{Query, Rules, Variant};
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let client = Client::builder("localhost:50051").connect().await?;
//! let solution = client.solve(Query::new(Variant::StoneGameIii, &[1, 2, 3, 7])).await??;
//! assert_eq!(solution.scores.margin(), -1);
//!
//! let values = [1, 2, 3, 7, -1, -2, -3];
//! let batch = client.solve_batch(Variant::StoneGameIii, Rules::default(), &values, &[4, 3]).await?;
//! assert_eq!(batch.len(), 2);
//! # Ok(())
//! # }
//! ```

// Read this file first, for single games, and then `batch.rs`. `connect.rs` makes a client,
// `connection.rs` makes one try of a call, and `retry.rs` decides whether to try again.

mod batch;
mod connect;
mod connection;
mod request;
mod retry;
mod socket;

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream;
use prost::Message;
use tokio::sync::Semaphore;
use tonic::{Code, Status};

pub use connect::Builder;
pub(crate) use request::weigh;
pub use retry::ClientError;

use crate::solver::{Error, ErrorKind, Query, Solution};
use crate::wire::pb;
use connection::{Connection, Stub};
use retry::{Progress, Retry};

type Outcome = Result<Solution, Error>;

/// Batch requests and `solve_all` streams at once, over a client and all its clones.
pub(crate) const CALLS_IN_FLIGHT: usize = 8;

/// A connection to a server. Clones are cheap and share it. It needs a Tokio runtime.
#[derive(Clone)]
pub struct Client {
    connection: Arc<Connection>,
    max_message_bytes: usize,
    retry_for: Duration,
    timeout: Option<Duration>,
    /// Set if all calls of this client and its clones belong to one operation.
    progress: Option<Progress>,
    calls: Arc<Semaphore>,
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Client").finish_non_exhaustive()
    }
}

impl Client {
    /// Starts on a connection to `host:port`, to `unix:PATH`, or to an `http://` or `https://` URL.
    pub fn builder(address: impl Into<String>) -> Builder {
        Builder::new(address.into())
    }

    /// A clone whose methods each give up after `timeout`, retries included, with the code
    /// DEADLINE_EXCEEDED. The server then stops the work. By default there is no limit.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self.clone() }
    }

    /// A clone for one long operation. An answer to any of its calls gives all its calls more time to
    /// retry.
    pub(crate) fn for_one_operation(&self) -> Self {
        Self { progress: Some(self.progress.clone().unwrap_or_default()), ..self.clone() }
    }

    fn retry(&self) -> Retry {
        Retry::new(self.retry_for).watching(&self.progress.clone().unwrap_or_default())
    }

    fn note_progress(&self) {
        if let Some(progress) = &self.progress {
            progress.note();
        }
    }

    /// The server's variants and limits.
    ///
    /// # Errors
    /// The call failed and could not be retried in time.
    pub async fn describe(&self) -> Result<pb::DescribeResponse, ClientError> {
        let describe = |mut stub: Stub| async move { stub.describe(pb::DescribeRequest {}).await };
        let retried = self.retry().run(|| self.connection.call(describe));
        Ok(self.in_time(retried).await?.into_inner())
    }

    /// [`Query::solve`] on the server.
    ///
    /// # Errors
    /// The outer error is the call's, which could not be retried in time. The inner is the game's.
    pub async fn solve(&self, query: Query<'_>) -> Result<Result<Solution, Error>, ClientError> {
        let request = match self.request_for(query) {
            Ok(request) => request,
            Err(error) => return Ok(Err(error)),
        };
        let request = &request;
        let solve = |mut stub: Stub| async move {
            match stub.solve_one(request.clone()).await {
                Err(status) if status.code() == Code::Unimplemented => Err(too_old("SolveOne")),
                response => outcome_of(response?.into_inner()),
            }
        };
        self.in_time(self.retry().run(|| self.connection.call(solve))).await
    }

    /// Runs `work` within the timeout that [`Self::with_timeout`] has set, if any.
    async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, ClientError>>,
    ) -> Result<T, ClientError> {
        let Some(timeout) = self.timeout else { return work.await };
        tokio::time::timeout(timeout, work).await.unwrap_or_else(|_| {
            Err(ClientError::of(&Status::deadline_exceeded(format!(
                "no answer within {timeout:?}"
            ))))
        })
    }

    /// [`Query::solve`] on the server for each query, in order.
    ///
    /// # Errors
    /// The call failed and could not be retried in time. A game's own error is in its place.
    pub async fn solve_all(
        &self,
        queries: &[Query<'_>],
    ) -> Result<Vec<Result<Solution, Error>>, ClientError> {
        let mut requests = Vec::with_capacity(queries.len());
        // For each query, the error if it is too large to send.
        let mut refusals = Vec::with_capacity(queries.len());
        for &query in queries {
            match self.request_for(query) {
                Ok(request) => {
                    requests.push(request);
                    refusals.push(None);
                }
                Err(error) => refusals.push(Some(error)),
            }
        }
        let client = self.for_one_operation();
        let mut answers = self.in_time(client.stream_all(requests.into())).await?.into_iter();
        let outcomes = refusals.into_iter().filter_map(|refusal| match refusal {
            Some(error) => Some(Err(error)),
            None => answers.next(),
        });
        Ok(outcomes.collect())
    }

    /// Sends the requests on one stream. After a failure, a new stream sends the unanswered ones.
    async fn stream_all(
        &self,
        requests: Arc<[pb::SolveRequest]>,
    ) -> Result<Vec<Outcome>, ClientError> {
        let mut outcomes = Vec::with_capacity(requests.len());
        let _permit = self.calls.acquire().await;
        let mut retry = self.retry();
        while outcomes.len() < requests.len() {
            let call = self
                .connection
                .call(|stub| self.stream_rest(stub, requests.clone(), &mut outcomes));
            if let Err(status) = call.await {
                retry.after(status).await?;
            }
        }
        Ok(outcomes)
    }

    /// Sends the requests that have no outcome yet, and appends each outcome as it arrives.
    async fn stream_rest(
        &self,
        mut stub: Stub,
        requests: Arc<[pb::SolveRequest]>,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<(), Status> {
        let rest = outcomes.len()..requests.len();
        let sent = stream::iter(rest.clone().map(move |index| requests[index].clone()));
        let mut responses = stub.solve(sent).await?.into_inner();
        while let Some(response) = responses.message().await? {
            if outcomes.len() == rest.end {
                // No retry can mend this: the earlier replies may have gone to the wrong games.
                return Err(Status::data_loss("a reply came that no game asked for"));
            }
            outcomes.push(outcome_of(response)?);
            self.note_progress();
        }
        check_count(outcomes.len() - rest.start, rest.len())
    }

    fn request_for(&self, query: Query) -> Result<pb::SolveRequest, Error> {
        let request = pb::SolveRequest::from(query);
        self.check_size(request.encoded_len())?;
        Ok(request)
    }

    fn check_size(&self, bytes: usize) -> Result<(), Error> {
        let limit = self.max_message_bytes;
        if bytes <= limit {
            return Ok(());
        }
        let message =
            format!("the row takes {bytes} bytes, past the server's --max-message-size of {limit}");
        Err(Error::new(ErrorKind::TooLarge, message))
    }
}

fn outcome_of(response: pb::SolveResponse) -> Result<Outcome, Status> {
    use pb::solve_response::Outcome::{Error, Solution};
    match response.outcome {
        Some(Solution(solution)) if solution.finished.is_none() => Err(too_old("`finished`")),
        Some(Solution(solution)) => Ok(Ok(solution.into_solution())),
        Some(Error(error))
            if error.code() == pb::ErrorCode::IllegalMove && error.illegal_index.is_none() =>
        {
            Err(too_old("`illegal_index`"))
        }
        Some(Error(error)) => Ok(Err(error.into_error())),
        None => Err(Status::internal("the server sent a response with no outcome")),
    }
}

/// An old server ignores the fields that it does not know, so the rest of its reply may be wrong.
fn too_old(missing: &str) -> Status {
    Status::unimplemented(format!(
        "the server is too old for this client, as it lacks {missing}; upgrade the server"
    ))
}

fn check_count(answered: usize, asked: usize) -> Result<(), Status> {
    if answered == asked {
        return Ok(());
    }
    Err(Status::internal(format!("the server answered {answered} of {asked} games")))
}
