//! `SolveBatch`: cuts one request into jobs, each of which makes one part of the reply.

use std::sync::Arc;

use bytes::Bytes;
use tonic::Status;

use crate::batch::{BatchScores, Estimate, Shape, solve_packed};
use crate::engine::Lease;
use crate::error::{Error, catch_panic};
use crate::games::{Cost, Variant};
use crate::pace::{Pace, room_for};
use crate::server::framing::Gzip;
use crate::server::jobs::Jobs;
use crate::server::memory::Memory;
use crate::server::requests::{Message, Requests};
use crate::server::shared::Shared;
use crate::simd::Values;
use crate::wire::{BatchRequest, BatchValues, Packed, encode_part, rejection};

/// Lengths are decoded this many at a time.
const LOOKAHEAD_ROWS: usize = 2048;

/// Rows are weighed this many at a time, by the longest, while that is cheap enough not to matter.
const BLOCK_ROWS: usize = 128;

/// A row's part of the reply.
const PER_ROW: Cost = Cost { nanos: 10, bytes: 0 };

pub(super) async fn solve_batch(
    requests: &mut Requests<'_>,
    jobs: &Jobs<'_>,
) -> Result<(), Status> {
    let (request, lease) = receive(requests).await?;
    requests.expect_no_more_yet()?;
    let BatchRequest { variant, parameter, lengths, mut values } = request;
    let mut cutter = Cutter { variant, parameter, lengths, ahead: Vec::new(), used: 0 };
    let mut first_index = 0;
    while let Some(rows) = cutter.next(&jobs.shared.memory).map_err(rejection)? {
        let (estimate, lease) = (rows.estimate, lease.clone());
        let values = values.split_front(rows.lengths.iter().map(|&len| len as usize).sum());
        let part = Part { variant, parameter, first_index, rows, values, _lease: lease };
        first_index += part.rows.lengths.len() as u32;
        jobs.submit(estimate, move |shared, gzip, pace| part.answer(shared, gzip, pace)).await;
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
            Ok((parse(Bytes::copy_from_slice(message), &mut Pace::unchecked())?.0, None))
        }
        Message::Large(prefix) => {
            let (request, lease) = requests.receive_large(prefix, parse).await?;
            Ok((request, Some(lease)))
        }
    }
}

/// Consecutive rows for one job.
#[derive(Default)]
struct Rows {
    lengths: Vec<u32>,
    estimate: Estimate,
    /// Set for a single row that can never fit in memory.
    refusal: Option<Error>,
}

/// Cuts a batch's rows into jobs.
struct Cutter {
    variant: Variant,
    parameter: usize,
    lengths: Packed<Bytes>,
    /// Lengths that are decoded, of which the first `used` have a job.
    ahead: Vec<u32>,
    used: usize,
}

impl Cutter {
    fn next(&mut self, memory: &Memory) -> Result<Option<Rows>, Error> {
        let (mut rows, mut step) = (Rows::default(), BLOCK_ROWS);
        loop {
            if self.used == self.ahead.len() {
                self.ahead.clear();
                self.used = 0;
                self.lengths
                    .split_front(LOOKAHEAD_ROWS)
                    .append_u32(&mut self.ahead, &mut Pace::unchecked())?;
            }
            let block = &self.ahead[self.used..self.ahead.len().min(self.used + step)];
            let Some(&longest) = block.iter().max() else { break };
            let each = memory.game_limit.admit(Shape::plain(
                self.variant,
                self.parameter,
                longest as usize,
            ));
            match each.map(|each| each.with(PER_ROW)) {
                Ok(each) if rows.estimate.has_room_for(each, block.len(), memory.largest_job()) => {
                    rows.estimate = rows.estimate.plus(each, block.len());
                }
                _ if block.len() > 1 => {
                    step = 1;
                    continue;
                }
                Err(error) if rows.lengths.is_empty() => {
                    (rows.estimate, rows.refusal) = (Estimate::failed(), Some(error));
                }
                _ => break,
            }
            rows.lengths.extend_from_slice(block);
            self.used += block.len();
            if rows.refusal.is_some() {
                break;
            }
        }
        Ok((!rows.lengths.is_empty()).then_some(rows))
    }
}

struct Part {
    variant: Variant,
    parameter: usize,
    first_index: u32,
    rows: Rows,
    values: BatchValues,
    /// Covers the request, which `values` keeps alive.
    _lease: Option<Arc<Lease>>,
}

impl Part {
    fn answer(self, shared: &Shared, gzip: Gzip, pace: &mut Pace) -> Vec<u8> {
        let count = self.rows.lengths.len();
        let batch = catch_panic(|| self.solve(pace)).and_then(|solved| solved);
        let batch = batch.unwrap_or_else(|error| BatchScores::failed(count, &error));
        if pace.stopped() {
            return Vec::new();
        }
        let variant = Some(self.variant);
        shared.metrics.add_games(variant, None, count - batch.errors.len());
        shared
            .metrics
            .count_games(batch.errors.iter().map(|(_, error)| (variant, Some(error.kind()))));
        let mut reply = Vec::with_capacity(8 * count + 32);
        gzip.write(|to| encode_part(self.first_index, &batch, to), &mut reply, pace);
        reply
    }

    fn solve(&self, pace: &mut Pace) -> Result<BatchScores, Error> {
        if let Some(error) = &self.rows.refusal {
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
        Ok(solve_packed(self.variant, self.parameter, values, &self.rows.lengths, pace))
    }
}
