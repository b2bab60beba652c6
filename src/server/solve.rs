//! The `Solve` call: gathers the messages that are waiting into jobs.

use std::mem::take;

use bytes::Bytes;
use prost::Message;
use tonic::Status;

use super::Shared;
use super::admission::Memory;
use super::call::{Call, Next, unpack};
use super::framing::{Gzip, Prefix};
use super::limits::MAX_ID_BYTES;
use crate::batch::{Estimate, Mixed, Outcome, Shape};
use crate::error::{Error, ErrorKind};
use crate::games::{Answer, Cost, DEFAULT_PLAYERS, Variant};
use crate::pace::Pace;
use crate::wire::{GameRequest, pb};

/// A job takes no more messages once it has this many bytes of them.
const JOB_MESSAGE_BYTES: usize = 32 << 10;

/// Decoding a message and encoding its reply.
const PER_MESSAGE: Cost = Cost { nanos: 250, bytes: 320 };
const INFLATING: Cost = Cost { nanos: 15_000, bytes: 0 };

pub(super) async fn solve(call: &mut Call<'_>) -> Result<(), Status> {
    let mut judge = Judge::default();
    while call.has_message().await? {
        let mut job = Job::default();
        // Games read before a bad message are still answered.
        let gathered = gather(call, &mut judge, &mut job).await;
        if !call.is_broken() {
            job.submit(call).await?;
        }
        gathered?;
    }
    Ok(())
}

/// Adds the messages that have arrived to `job`, and submits it early if the next would not fit.
async fn gather(call: &mut Call<'_>, judge: &mut Judge, job: &mut Job) -> Result<(), Status> {
    let memory = &call.shared.memory;
    let mut id = String::new();
    while job.messages.len() < JOB_MESSAGE_BYTES {
        let start = job.messages.len();
        let inflated = match call.take_message(&mut job.messages)? {
            Next::Small { inflated } => inflated,
            Next::Large(prefix) if job.sizes.is_empty() => return solve_large(call, prefix).await,
            Next::Large(_) | Next::Nothing => break,
        };
        let request = GameRequest::parse(&job.messages[start..], id, &mut Pace::unchecked())?;
        let mut game = judge.weigh(memory, &request);
        id = request.id;
        if inflated {
            game.estimate = game.estimate.with(INFLATING);
        }
        if job.weight.estimate.has_room_for(game.estimate, 1, memory.largest_job()) {
            job.add(job.messages.len() - start, game);
        } else {
            let mut next = Job { messages: job.messages.split_off(start), ..Job::default() };
            next.add(next.messages.len(), game);
            std::mem::replace(job, next).submit(call).await?;
            if call.is_draining() {
                break;
            }
        }
    }
    Ok(())
}

async fn solve_large(call: &mut Call<'_>, prefix: Prefix) -> Result<(), Status> {
    let (message, shared) = (call.receive_large(prefix).await?, call.shared.clone());
    let examined = call.examine(message, move |message, pace| {
        let (bytes, lease) = unpack(message, pace)?;
        let game = Judge::default()
            .weigh(&shared.memory, &GameRequest::parse(&bytes, String::new(), pace)?);
        Ok((bytes, lease, game))
    });
    let (bytes, lease, weight): (Bytes, _, _) = examined.await?;
    let gzip = call.gzip;
    call.holds_message = true;
    let job = move |shared: &Shared, pace: &mut Pace| {
        let replies = answer(shared, &bytes, &[bytes.len() as u32], weight, gzip, pace);
        drop((bytes, lease));
        replies
    };
    call.submit(weight.estimate, job).await?;
    call.holds_message = false;
    Ok(())
}

/// What some games will take.
#[derive(Clone, Copy, Default)]
struct Weight {
    estimate: Estimate,
    values: usize,
    played: usize,
    /// Whether any of them is refused.
    refusals: bool,
}

#[derive(Default)]
struct Job {
    messages: Vec<u8>,
    sizes: Vec<u32>,
    weight: Weight,
}

impl Job {
    fn add(&mut self, size: usize, game: Weight) {
        self.sizes.push(size as u32);
        self.weight.estimate = self.weight.estimate.plus(game.estimate, 1);
        self.weight.values += game.values;
        self.weight.played += game.played;
        self.weight.refusals |= game.refusals;
    }

    async fn submit(self, call: &mut Call<'_>) -> Result<(), Status> {
        let (Self { messages, sizes, weight }, gzip) = (self, call.gzip);
        if sizes.is_empty() {
            return Ok(());
        }
        let estimate = weight.estimate.with(Cost { nanos: 0, bytes: messages.capacity() as u64 });
        call.submit(estimate, move |shared, pace| {
            answer(shared, &messages, &sizes, weight, gzip, pace)
        })
        .await
    }
}

/// Admits or refuses games. Streams tend to repeat one shape, so it remembers the last.
#[derive(Default)]
struct Judge(Option<(Shape, Estimate)>);

impl Judge {
    fn admit(&mut self, memory: &Memory, request: &GameRequest) -> Result<Estimate, Error> {
        if request.id.len() > MAX_ID_BYTES {
            let message =
                format!("the id has {} bytes, past the limit of {MAX_ID_BYTES}", request.id.len());
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        let variant = Variant::from_number(request.variant)?;
        let shape = Shape {
            variant,
            parameter: request.rules.parameter(variant)?,
            len: request.values.len(),
            played: request.played.len(),
            include: request.include,
        };
        match self.0 {
            Some((last, estimate)) if last == shape => Ok(estimate),
            _ => Ok(self.0.insert((shape, memory.game_limit.admit(shape)?)).1),
        }
    }

    fn weigh(&mut self, memory: &Memory, request: &GameRequest) -> Weight {
        let mut weight = match self.admit(memory, request) {
            Ok(estimate) => Weight {
                estimate,
                values: request.values.len(),
                played: request.played.len(),
                refusals: false,
            },
            Err(_) => Weight { estimate: Estimate::failed(), refusals: true, ..Weight::default() },
        };
        let id_copies = Cost { nanos: 0, bytes: 4 * request.id.len().min(MAX_ID_BYTES) as u64 };
        weight.estimate = weight.estimate.with(PER_MESSAGE + id_copies);
        weight
    }
}

/// Decodes, solves and encodes messages that have been weighed.
fn answer(
    shared: &Shared,
    mut messages: &[u8],
    sizes: &[u32],
    weight: Weight,
    gzip: Gzip,
    pace: &mut Pace,
) -> Vec<u8> {
    let mut games = Mixed::with_capacity(sizes.len(), weight.values, weight.played);
    let (mut ids, mut labels) = (String::new(), Vec::with_capacity(sizes.len()));
    let (mut id, mut judge) = (String::new(), Judge::default());
    for &size in sizes {
        let message = messages.split_off(..size as usize).unwrap_or_default();
        // It parsed before, so only a cancel can stop it.
        let Ok(request) = GameRequest::parse(message, id, pace) else { return Vec::new() };
        let variant = Variant::from_number(request.variant);
        let known = variant.as_ref().ok().copied();
        let admitted =
            if weight.refusals { judge.admit(&shared.memory, &request).map(drop) } else { Ok(()) };
        let decoded = admitted
            .and_then(|()| request.values.append_signed(&mut games.values, pace))
            .and_then(|()| request.played.append_u32(&mut games.played, pace));
        match decoded.and(variant) {
            Ok(variant) => games.push(variant, request.rules, request.include),
            Err(error) => games.fail(error),
        }
        id = request.id;
        ids.push_str(if id.len() <= MAX_ID_BYTES { &id } else { "" });
        labels.push((known, ids.len()));
    }

    let outcomes = games.solve(pace);
    drop(games);
    if pace.stopped() {
        return Vec::new();
    }
    shared.metrics.count_games(
        labels
            .iter()
            .zip(&outcomes)
            .map(|((variant, _), outcome)| (*variant, outcome.as_ref().err().map(Error::kind))),
    );

    let mut replies = Vec::with_capacity(40 * sizes.len() + ids.len());
    let (mut response, mut id_start) = (pb::SolveResponse::default(), 0);
    for ((variant, id_end), outcome) in labels.into_iter().zip(outcomes) {
        response.id.clear();
        response.id.push_str(&ids[std::mem::replace(&mut id_start, id_end)..id_end]);
        fill(&mut response, variant, outcome);
        gzip.write(|to| response.encode_raw(to), &mut replies, pace);
    }
    replies
}

/// Sets the outcome, reusing the last one's string.
fn fill(response: &mut pb::SolveResponse, variant: Option<Variant>, outcome: Outcome) {
    use pb::solve_response::Outcome::{Error, Solution};
    let mut answer = match &mut response.outcome {
        Some(Solution(last)) => take(&mut last.answer),
        _ => String::new(),
    };
    response.outcome = Some(match outcome {
        Ok(solution) => {
            answer.clear();
            if let Some(variant) = variant {
                let spelled = Answer::new(variant, solution.scores, DEFAULT_PLAYERS);
                answer.push_str(spelled.as_str(&mut itoa::Buffer::new()));
            }
            Solution(pb::Solution::new(solution, answer))
        }
        Err(error) => Error((&error).into()),
    });
}
