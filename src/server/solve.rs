//! The `Solve` call: gathers the messages that are waiting into jobs.

use std::mem::take;

use tonic::Status;

use super::call::{Call, Next, unpack};
use super::framing::Prefix;
use super::games::{Admitter, Games};
use crate::games::Cost;
use crate::pace::Pace;
use crate::wire::GameRequest;

/// A job takes no more messages once it has this many bytes of them.
const JOB_MESSAGE_BYTES: usize = 32 << 10;

pub(super) async fn solve(call: &mut Call<'_>) -> Result<(), Status> {
    let mut admitter = Admitter::new(&call.shared.memory.game_limit);
    while call.has_message().await? {
        let mut games = Games::default();
        // Games read before a bad message are still answered.
        let gathered = gather(call, &mut admitter, &mut games).await;
        if !call.is_broken() {
            submit(call, games).await?;
        }
        gathered?;
    }
    Ok(())
}

async fn gather(
    call: &mut Call<'_>,
    admitter: &mut Admitter<'_>,
    games: &mut Games,
) -> Result<(), Status> {
    let (mut message, mut id, mut bytes) = (Vec::new(), String::new(), 0);
    while bytes < JOB_MESSAGE_BYTES {
        message.clear();
        match call.take_message(&mut message)? {
            Next::Small => bytes += message.len(),
            Next::Large(prefix) if games.is_empty() => return solve_large(call, prefix).await,
            Next::Large(_) | Next::Nothing => break,
        }
        let game = admitter.admit(GameRequest::parse(&message, id, &mut Pace::unchecked())?);
        if !games.estimate.has_room_for(game.estimate, 1, call.shared.memory.largest_job()) {
            submit(call, take(games)).await?;
            if call.is_draining() {
                bytes = JOB_MESSAGE_BYTES;
            }
        }
        id = games.push(game);
    }
    Ok(())
}

async fn submit(call: &mut Call<'_>, games: Games) -> Result<(), Status> {
    if games.is_empty() {
        return Ok(());
    }
    let (gzip, bytes) = (call.gzip, games.packed_bytes() as u64);
    let estimate = games.estimate.with(Cost { nanos: 0, bytes });
    call.submit(estimate, move |shared, pace| games.answer(shared, gzip, pace)).await
}

async fn solve_large(call: &mut Call<'_>, prefix: Prefix) -> Result<(), Status> {
    let (message, shared) = (call.receive_large(prefix).await?, call.shared.clone());
    let examined = call.examine(message, move |message, pace| {
        let (bytes, mut lease) = unpack(message, pace)?;
        let (request, mut games) =
            (GameRequest::parse(&bytes, String::new(), pace)?, Games::default());
        games.push(Admitter::new(&shared.memory.game_limit).admit(request));
        drop(bytes);
        lease.shrink_to(games.packed_bytes());
        Ok((games, lease))
    });
    let ((games, lease), gzip) = (examined.await?, call.gzip);
    call.holds_message = true;
    call.submit(games.estimate, move |shared, pace| {
        let _lease = lease;
        games.answer(shared, gzip, pace)
    })
    .await?;
    call.holds_message = false;
    Ok(())
}
