//! `Solve`, which gathers the games that are waiting into jobs, and `SolveOne`.

use std::mem::take;
use std::sync::Arc;

use tonic::Status;

use super::games::{Admitter, Games};
use crate::engine::Lease;
use crate::games::Cost;
use crate::pace::Pace;
use crate::server::framing::Prefix;
use crate::server::jobs::Jobs;
use crate::server::requests::{Message, Requests};
use crate::wire::GameRequest;

/// A job takes no more messages once it has this many bytes of them.
const JOB_MESSAGE_BYTES: usize = 32 << 10;

/// Setting up gzip takes as long as parsing some kilobytes, so a job has few compressed messages.
const GZIP_OVERHEAD_BYTES: usize = 512;

pub(super) async fn solve(requests: &mut Requests<'_>, jobs: &Jobs<'_>) -> Result<(), Status> {
    let mut admitter = Admitter::new(&jobs.shared.memory.game_limit);
    while requests.has_message().await? {
        let mut games = Games::default();
        let gathered = gather(requests, jobs, &mut admitter, &mut games).await;
        // Games read before a bad message are still answered.
        submit(jobs, games, None).await;
        if let Some(large) = gathered? {
            let (game, lease) = receive_large(requests, jobs, large).await?;
            submit(jobs, game, Some(lease)).await;
        }
    }
    Ok(())
}

pub(super) async fn solve_one(requests: &mut Requests<'_>, jobs: &Jobs<'_>) -> Result<(), Status> {
    let (game, lease) = match requests.only().await? {
        Message::Small(message) => {
            (Games::of_one(message, &jobs.shared.memory.game_limit, &mut Pace::unchecked())?, None)
        }
        Message::Large(prefix) => {
            let (game, lease) = receive_large(requests, jobs, prefix).await?;
            (game, Some(lease))
        }
    };
    requests.expect_no_more_yet()?;
    submit(jobs, game, lease).await;
    Ok(())
}

/// Adds the small messages that have arrived to `games`, which it submits whenever they fill a
/// job. If it stops at a large message, it returns that one's prefix.
async fn gather(
    requests: &mut Requests<'_>,
    jobs: &Jobs<'_>,
    admitter: &mut Admitter<'_>,
    games: &mut Games,
) -> Result<Option<Prefix>, Status> {
    let overhead = if requests.are_compressed() { GZIP_OVERHEAD_BYTES } else { 0 };
    let (mut id, mut bytes) = (String::new(), 0);
    while bytes < JOB_MESSAGE_BYTES {
        let message = match requests.take()? {
            Some(Message::Small(message)) => message,
            Some(Message::Large(prefix)) => return Ok(Some(prefix)),
            None => break,
        };
        bytes += message.len() + overhead;
        let game = admitter.admit(GameRequest::parse(message, id, &mut Pace::unchecked())?);
        if games.estimate.has_room_for(game.estimate, 1, jobs.shared.memory.largest_job()) {
            id = games.push(game);
            continue;
        }
        let full = take(games);
        id = games.push(game);
        submit(jobs, full, None).await;
        if jobs.shared.draining.is_cancelled() {
            break;
        }
    }
    Ok(None)
}

async fn receive_large(
    requests: &mut Requests<'_>,
    jobs: &Jobs<'_>,
    prefix: Prefix,
) -> Result<(Games, Arc<Lease>), Status> {
    let shared = jobs.shared.clone();
    let parse = move |message: bytes::Bytes, pace: &mut Pace| {
        let game = Games::of_one(&message, &shared.memory.game_limit, pace)?;
        let kept = game.packed_bytes();
        Ok((game, kept))
    };
    requests.receive_large(prefix, parse).await
}

/// `lease` covers the packed values of a large message. Those of small ones are part of the job.
async fn submit(jobs: &Jobs<'_>, games: Games, lease: Option<Arc<Lease>>) {
    if games.is_empty() {
        return;
    }
    let bytes = if lease.is_some() { 0 } else { games.packed_bytes() as u64 };
    jobs.submit(games.estimate.with(Cost { nanos: 0, bytes }), move |shared, gzip, pace| {
        let _lease = lease;
        games.answer(shared, gzip, pace)
    })
    .await;
}
