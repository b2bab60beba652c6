//! Requests that many tests send, and ways to collect their replies.

use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Status, Streaming};

use super::Stub;
use super::pb::solve_response::Outcome;
use super::pb::{
    self, SolveBatchRequest, SolveBatchResponse, SolveRequest, SolveResponse, Variant,
};

pub fn game(variant: Variant, values: &[i64]) -> SolveRequest {
    SolveRequest { variant: variant.into(), values: values.into(), ..Default::default() }
}

/// Bimal wins it, 7 to 6.
pub fn classic() -> SolveRequest {
    game(Variant::StoneGameIii, &[1, 2, 3, 7])
}

/// Stone Game II, whose time and memory grow with the square of `piles`.
pub fn heavy(piles: usize) -> SolveRequest {
    game(Variant::StoneGameIi, &random_row(&mut fastrand::Rng::with_seed(1), piles))
}

pub fn random_row(rng: &mut fastrand::Rng, len: usize) -> Vec<i64> {
    // Termites has no move without a zero.
    (0..len).map(|_| if rng.u8(..16) == 0 { 0 } else { rng.i64(-10_000..=10_000) }).collect()
}

pub fn batch(variant: Variant, rows: &[Vec<i64>]) -> SolveBatchRequest {
    let lengths = rows.iter().map(|row| row.len() as u32).collect();
    SolveBatchRequest {
        variant: variant.into(),
        values: rows.concat(),
        lengths,
        ..Default::default()
    }
}

/// Ten bytes a row.
pub fn zeros(rows: usize) -> SolveBatchRequest {
    batch(Variant::StoneGameIii, &vec![vec![0; 9]; rows])
}

/// The same batch with raw values of `size` bytes.
pub fn as_raw(mut batch: SolveBatchRequest, size: usize) -> SolveBatchRequest {
    let data = batch
        .values
        .drain(..)
        .flat_map(|value| value.to_le_bytes().into_iter().take(size))
        .collect();
    SolveBatchRequest {
        raw_values: Some(pb::RawValues { r#type: size.ilog2() as i32 + 1, data }),
        ..batch
    }
}

/// The number in the schema of every variant that the library has.
pub fn variant_numbers() -> Vec<i32> {
    let number = |variant: &stonegame::Variant| {
        let name = format!("VARIANT_{}", variant.name().to_uppercase().replace('-', "_"));
        Variant::from_str_name(&name).unwrap_or_else(|| panic!("the schema lacks {name}")) as i32
    };
    stonegame::Variant::ALL.iter().map(number).collect()
}

pub fn library_variant(number: i32) -> stonegame::Variant {
    Variant::try_from(number).unwrap().as_str_name().parse().unwrap()
}

/// What the library says, which its own tests hold against minimax.
pub fn scores_of(variant: i32, row: &[i64]) -> (i64, i64) {
    let scores = stonegame::solve(library_variant(variant), row).unwrap();
    (scores.first(), scores.second())
}

impl SolveResponse {
    #[track_caller]
    pub fn solution(&self) -> &pb::Solution {
        match &self.outcome {
            Some(Outcome::Solution(solution)) => solution,
            other => panic!("wanted a solution, got {other:?}"),
        }
    }

    #[track_caller]
    pub fn scores(&self) -> (i64, i64) {
        (self.solution().first_score, self.solution().second_score)
    }

    #[track_caller]
    pub fn error(&self) -> &pb::Error {
        match &self.outcome {
            Some(Outcome::Error(error)) => error,
            other => panic!("wanted an error, got {other:?}"),
        }
    }
}

/// A `Solve` call that stays open until the sender is dropped.
pub async fn open(
    stub: &mut Stub,
) -> Result<(mpsc::UnboundedSender<SolveRequest>, Streaming<SolveResponse>), Status> {
    let (sender, requests) = mpsc::unbounded_channel();
    Ok((sender, stub.solve(UnboundedReceiverStream::new(requests)).await?.into_inner()))
}

pub async fn collect<T>(mut stream: Streaming<T>) -> Result<Vec<T>, Status> {
    let mut messages = Vec::new();
    while let Some(message) = stream.message().await? {
        messages.push(message);
    }
    Ok(messages)
}

pub async fn solve_all(
    stub: &mut Stub,
    games: Vec<SolveRequest>,
) -> Result<Vec<SolveResponse>, Status> {
    collect(stub.solve(tokio_stream::iter(games)).await?.into_inner()).await
}

/// The parts joined into one.
pub async fn solve_batch(
    stub: &mut Stub,
    batch: SolveBatchRequest,
) -> Result<SolveBatchResponse, Status> {
    let mut whole = SolveBatchResponse::default();
    for part in collect(stub.solve_batch(batch).await?.into_inner()).await? {
        assert_eq!(part.first_index as usize, whole.verdicts.len());
        whole.verdicts.extend(part.verdicts);
        whole.first_scores.extend(part.first_scores);
        whole.second_scores.extend(part.second_scores);
        whole.errors.extend(part.errors);
    }
    Ok(whole)
}

impl SolveBatchResponse {
    pub fn scores(&self) -> Vec<(i64, i64)> {
        self.first_scores.iter().copied().zip(self.second_scores.iter().copied()).collect()
    }
}
