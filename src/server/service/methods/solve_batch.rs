//! `SolveBatch`: cuts one request into jobs, each of which makes one part of the reply.

use std::sync::Arc;

use bytes::Bytes;
use tonic::Status;

use crate::server::engine::Lease;
use crate::server::service::framing::Gzip;
use crate::server::service::jobs::Jobs;
use crate::server::service::requests::{Message, Requests};
use crate::server::service::shared::Shared;
use crate::solver::{
    Batch, BatchSolutions, Cost, Cutter, Error, Include, Pace, Piece, Question, Shape, Values,
    room_for, total,
};
use crate::wire::{BatchRequest, BatchValues, Packed, encode_analysis, encode_part};

/// Encoding one row's result.
const PER_ROW: Cost = Cost { nanos: 10, bytes: 0 };

pub(super) async fn solve_batch(
    requests: &mut Requests<'_>,
    jobs: &Jobs<'_>,
) -> Result<(), Status> {
    let (request, lease) = receive(requests).await?;
    requests.expect_no_more_yet()?;
    let BatchRequest { question, mut lengths, mut values, mut played_lengths, mut played } =
        request;
    // Even `played_lengths` of all zeros asks for `finished` in the reply. Then the zeros can go.
    let is_analysed = question.include != Include::default() || played_lengths.len() > 0;
    if played.len() == 0 {
        played_lengths = Packed::default();
    }
    let memory = &jobs.shared.memory;
    let mut first_index = 0;
    let cutter = Cutter::of_jobs(memory.largest_job);
    let weigh = |len, played| {
        let shape = Shape::of_row(&question, len, played)?;
        Ok(memory.game_limit.admit(shape)?.with(PER_ROW))
    };
    while lengths.len() > 0 {
        // Decoded, the counts of a whole request could be four times its size. So they are decoded
        // one job's worth at a time.
        let next_lengths = lengths.decode_front(cutter.most_games);
        let next_played_lengths = played_lengths.decode_front(cutter.most_games);
        let mut start = 0;
        for Piece { rows, estimate, refusal } in
            cutter.pieces(&next_lengths, &next_played_lengths, weigh)
        {
            let of_piece =
                |counts: &[u32]| counts.get(start..start + rows).unwrap_or_default().to_vec();
            let lengths = of_piece(&next_lengths);
            let played_lengths = of_piece(&next_played_lengths);
            let job = BatchJob {
                question: question.clone(),
                is_analysed,
                first_index,
                values: values.split_front(total(&lengths) as usize),
                played: played.split_front(total(&played_lengths) as usize),
                lengths,
                played_lengths,
                refusal,
                _lease: lease.clone(),
            };
            start += rows;
            first_index += rows as u32;
            jobs.submit(estimate, move |shared, gzip, pace| job.answer(shared, gzip, pace)).await;
        }
    }
    Ok(())
}

async fn receive(
    requests: &mut Requests<'_>,
) -> Result<(BatchRequest, Option<Arc<Lease>>), Status> {
    let parse = |message: Bytes, pace: &mut Pace| {
        let (request, copied) = BatchRequest::parse(&message, pace)?;
        Ok((request, message.len() + copied))
    };
    match requests.only().await? {
        Message::Small(message) => {
            let (request, _) = parse(Bytes::copy_from_slice(message), &mut Pace::unchecked())?;
            Ok((request, None))
        }
        Message::Large(incoming) => {
            let (request, lease) = requests.receive_large(incoming, parse).await?;
            Ok((request, Some(lease)))
        }
    }
}

/// The rows of one job. Their values stay packed until the job has the memory to decode them.
struct BatchJob {
    question: Question,
    /// Whether the reply has more than scores.
    is_analysed: bool,
    first_index: u32,
    values: BatchValues,
    lengths: Vec<u32>,
    played: Packed<Bytes>,
    played_lengths: Vec<u32>,
    /// Why these rows were not admitted. The job then only reports this error.
    refusal: Option<Error>,
    /// Covers the request, which `values` and `played` keep alive.
    _lease: Option<Arc<Lease>>,
}

impl BatchJob {
    fn answer(self, shared: &Shared, gzip: Gzip, pace: &mut Pace) -> Vec<u8> {
        let count = self.lengths.len();
        let question = &self.question;
        let solutions =
            self.solve(pace).unwrap_or_else(|error| BatchSolutions::failed(count, &error));
        if pace.stopped() {
            return Vec::new();
        }
        let variant = Some(question.variant);
        let errors = &solutions.scores.errors;
        shared.metrics.add_games(variant, None, count - errors.len());
        shared.metrics.count_games(errors.iter().map(|(_, error)| (variant, Some(error.kind()))));
        let mut reply = Vec::with_capacity(8 * count + 32);
        let encode = |to: &mut Vec<u8>| {
            encode_part(self.first_index, &solutions.scores, to);
            if self.is_analysed {
                encode_analysis(&solutions, question.include, to);
            }
        };
        gzip.write(encode, &mut reply, pace);
        reply
    }

    fn solve(&self, pace: &mut Pace) -> Result<BatchSolutions, Error> {
        if let Some(error) = &self.refusal {
            return Err(error.clone());
        }
        let mut decoded;
        let values = match &self.values {
            BatchValues::Raw(bytes, width) => Values { bytes, width: *width },
            BatchValues::Packed(packed) => {
                decoded = room_for(packed.len())?;
                packed.append_signed(&mut decoded, pace)?;
                Values::of(&decoded)
            }
        };
        let mut played = room_for(self.played.len())?;
        self.played.append_u32(&mut played, pace)?;
        let batch = Batch {
            values,
            lengths: &self.lengths,
            played: &played,
            played_lengths: &self.played_lengths,
        };
        if self.is_analysed {
            return Ok(batch.solve(&self.question, pace));
        }
        Ok(BatchSolutions { scores: batch.scores(&self.question, pace), ..Default::default() })
    }
}
