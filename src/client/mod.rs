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

mod certificates;
mod connect;
mod pieces;
mod retry;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use prost::Message;
use tokio::sync::Semaphore;
use tonic::{Code, Status};

pub(crate) use certificates::certificate_advice;
pub use connect::Builder;
pub use retry::ClientError;

use crate::batch::{BatchScores, Outcome, check_lengths};
use crate::error::{Error, ErrorKind};
use crate::games::{Query, Rules, Scores, Solution, Variant};
use crate::simd::Value;
use crate::wire::pb;
use pieces::Piece;
use retry::Retry;

/// Calls at once, over a client and all its clones.
pub(crate) const CALLS_IN_FLIGHT: usize = 8;

/// A connection to a server. Clones are cheap and share it. It needs a Tokio runtime.
#[derive(Clone)]
pub struct Client {
    stub: connect::Stub,
    max_message_bytes: usize,
    retry_for: Duration,
    timeout: Option<Duration>,
    calls: Arc<Semaphore>,
    /// Set once the server has turned out to be older than `SolveOne`.
    lacks_solve_one: Arc<AtomicBool>,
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

    /// The server's variants and limits.
    ///
    /// # Errors
    /// The call failed and could not be retried in time.
    pub async fn describe(&self) -> Result<pb::DescribeResponse, ClientError> {
        let call = || async { self.stub.clone().describe(pb::DescribeRequest {}).await };
        Ok(self.in_time(Retry::new(self.retry_for).run(call)).await?.into_inner())
    }

    /// [`Query::solve`] on the server.
    ///
    /// # Errors
    /// The outer error is the call's, which could not be retried in time. The inner is the game's.
    pub async fn solve(&self, query: Query<'_>) -> Result<Result<Solution, Error>, ClientError> {
        let request = pb::SolveRequest::from(query);
        if let Err(error) = self.check_size(request.encoded_len()) {
            return Ok(Err(error));
        }
        self.in_time(Retry::new(self.retry_for).run(|| self.solve_once(&request))).await
    }

    async fn solve_once(&self, request: &pb::SolveRequest) -> Result<Outcome, Status> {
        if !self.lacks_solve_one.load(Relaxed) {
            match self.stub.clone().solve_one(request.clone()).await {
                Err(status) if status.code() == Code::Unimplemented => {
                    self.lacks_solve_one.store(true, Relaxed);
                }
                response => return outcome_of(response?.into_inner()),
            }
        }
        let mut outcomes = Vec::with_capacity(1);
        self.stream(vec![request.clone()], &mut outcomes).await?;
        Ok(outcomes.remove(0))
    }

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

    /// [`solve_batch`](crate::solve_batch) on the server, for a batch of any size.
    ///
    /// # Errors
    /// The batch is misshapen, or a call failed and could not be retried in time.
    pub async fn solve_batch<T: Value>(
        &self,
        variant: Variant,
        rules: Rules,
        values: &[T],
        lengths: &[u32],
    ) -> Result<BatchScores, ClientError> {
        let invalid = |error: Error| ClientError::invalid(error.to_string());
        rules.parameter(variant).map_err(invalid)?;
        check_lengths(lengths.iter().map(|&len| u64::from(len)).sum(), values.len())
            .map_err(invalid)?;
        let pieces = pieces::cut(values, lengths, self.max_message_bytes);
        let calls: Vec<_> =
            pieces.into_iter().map(|piece| self.solve_piece(variant, rules, piece)).collect();
        let mut parts = stream::iter(calls).buffered(CALLS_IN_FLIGHT);
        self.in_time(async {
            let mut batch = BatchScores::default();
            while let Some(part) = parts.try_next().await? {
                let offset = batch.len();
                batch
                    .errors
                    .extend(part.errors.into_iter().map(|(row, error)| (offset + row, error)));
                batch.scores.extend(part.scores);
            }
            Ok(batch)
        })
        .await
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
        let mut refusals = Vec::with_capacity(queries.len());
        for &query in queries {
            let request = pb::SolveRequest::from(query);
            let refusal = self.check_size(request.encoded_len()).err();
            requests.extend(refusal.is_none().then_some(request));
            refusals.push(refusal);
        }
        let mut outcomes = self.in_time(self.stream_all(&requests)).await?.into_iter();
        Ok(refusals
            .into_iter()
            .filter_map(|refusal| refusal.map(Err).or_else(|| outcomes.next()))
            .collect())
    }

    async fn stream_all(&self, requests: &[pb::SolveRequest]) -> Result<Vec<Outcome>, ClientError> {
        let mut outcomes = Vec::with_capacity(requests.len());
        let (_permit, mut retry) = (self.calls.acquire().await, Retry::new(self.retry_for));
        while outcomes.len() < requests.len() {
            let before = outcomes.len();
            if let Err(status) = self.stream(requests[before..].to_vec(), &mut outcomes).await {
                retry.after(status, outcomes.len() > before).await?;
            }
        }
        Ok(outcomes)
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

    async fn stream(
        &self,
        requests: Vec<pb::SolveRequest>,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<(), Status> {
        let wanted = outcomes.len() + requests.len();
        let mut responses = self.stub.clone().solve(stream::iter(requests)).await?.into_inner();
        while let Some(response) = responses.message().await? {
            outcomes.push(outcome_of(response)?);
        }
        check_count(outcomes.len(), wanted)
    }

    async fn solve_piece(
        &self,
        variant: Variant,
        rules: Rules,
        piece: Piece<'_, impl Value>,
    ) -> Result<BatchScores, ClientError> {
        if let Err(error) = self.check_size(piece.message_bytes()) {
            return Ok(BatchScores::failed(piece.lengths.len(), &error));
        }
        let mut batch = BatchScores::default();
        let (_permit, mut retry) = (self.calls.acquire().await, Retry::new(self.retry_for));
        while batch.len() < piece.lengths.len() {
            let before = batch.len();
            if let Err(status) = self.batch(piece.request(variant, rules, before), &mut batch).await
            {
                retry.after(status, batch.len() > before).await?;
            }
        }
        Ok(batch)
    }

    /// Appends each part as it arrives, so that a retry asks only for the rest.
    async fn batch(
        &self,
        request: pb::SolveBatchRequest,
        batch: &mut BatchScores,
    ) -> Result<(), Status> {
        let (offset, rows) = (batch.len(), request.lengths.len());
        let mut parts = self.stub.clone().solve_batch(request).await?.into_inner();
        while let Some(part) = parts.message().await? {
            let own = batch.len() - offset..batch.len() - offset + part.first_scores.len();
            let errors_inside =
                part.errors.iter().all(|failed| own.contains(&(failed.index as usize)));
            if part.first_index as usize != own.start
                || part.second_scores.len() != own.len()
                || !errors_inside
            {
                return Err(Status::internal(
                    "the server sent a part that does not follow the last",
                ));
            }
            let scores = part.first_scores.into_iter().zip(part.second_scores);
            batch.scores.extend(scores.map(|(first, second)| Scores { first, second }));
            for failed in part.errors {
                batch.errors.push((
                    offset + failed.index as usize,
                    failed.error.unwrap_or_default().into_error(),
                ));
            }
        }
        batch.errors.sort_by_key(|(row, _)| *row);
        check_count(batch.len() - offset, rows)
    }
}

fn outcome_of(response: pb::SolveResponse) -> Result<Outcome, Status> {
    use pb::solve_response::Outcome;
    match response.outcome {
        Some(Outcome::Solution(solution)) => Ok(Ok(solution.into_solution())),
        Some(Outcome::Error(error)) => Ok(Err(error.into_error())),
        None => Err(Status::internal("the server sent a response with no outcome")),
    }
}

fn check_count(answered: usize, asked: usize) -> Result<(), Status> {
    if answered == asked {
        return Ok(());
    }
    Err(Status::internal(format!("the server answered {answered} of {asked} games")))
}
