//! Lines, move values and losses, for any game.

use super::progress::{Progress, fit};
use super::{Board, Cost, Game, Include, MoveValue, Moves, Query, Scores, Solution};
use crate::error::{Error, ErrorKind};
use crate::pace::{Pace, room_for};

// Each part of a solution is held twice: as it is, and written out in a reply.
const PER_GAME: Cost = Cost { nanos: 200, bytes: 256 };
const PER_STONE: Cost = Cost { nanos: 20, bytes: size_of::<i64>() as u64 };
const PER_MOVE_OF_THE_LINE: Cost = Cost { nanos: 5, bytes: size_of::<u32>() as u64 + WIRE_MOVE };
const PER_MOVE_VALUE: Cost =
    Cost { nanos: 100, bytes: size_of::<MoveValue>() as u64 + WIRE_MOVE_VALUE };
/// A played move has its points, a margin and a loss.
const PER_LOSS: Cost = Cost { nanos: 150, bytes: 3 * size_of::<i64>() as u64 + WIRE_LOSS };

// The most bytes that each takes in a reply.
const WIRE_MOVE: u64 = 5;
const WIRE_MOVE_VALUE: u64 = 31;
const WIRE_LOSS: u64 = 10;

/// What analysing a game takes, its solution included.
pub(super) fn cost<G: Game>(include: Include, parameter: u64, len: u64, played: u64) -> Cost {
    let count_if = |is_wanted: bool, count: u64| if is_wanted { count } else { 0 };
    Cost::from(G::table_effort(len, parameter))
        + PER_GAME
        + PER_STONE.times(len + 1)
        + PER_MOVE_OF_THE_LINE.times(count_if(include.line, len))
        + PER_MOVE_VALUE.times(count_if(include.moves, G::most_moves(len, parameter)))
        + PER_LOSS.times(count_if(include.losses, played.min(len) + 1))
}

/// The scores at the end of the line of perfect play.
pub(super) fn scores_of_line<G: Game>(
    values: &[i64],
    parameter: usize,
    pace: &mut Pace,
) -> Result<Scores, Error> {
    let (board, mut table) = (Board::new(values, parameter, pace)?, G::Table::default());
    G::tabulate(&mut table, &board, pace)?;
    play_out(&mut table, &board, Progress::<G>::opening(&board, pace)?, pace, |_| {})
}

pub(super) fn analyse<G: Game>(
    query: Query,
    parameter: usize,
    pace: &mut Pace,
) -> Result<Solution, Error> {
    let Query { values, played, include, .. } = query;
    if u32::try_from(values.len()).is_err() {
        let message = "moves are 32-bit numbers, so analysis takes at most 2^32 - 1 values";
        return Err(Error::new(ErrorKind::TooLarge, message));
    }
    let board = Board::new(values, parameter, pace)?;
    let mut game = Progress::<G>::opening(&board, pace)?;
    let graded = if include.losses { played.len().min(values.len()) } else { 0 };
    let mut points = room_for(graded)?;
    for (place, &chosen) in played.iter().enumerate() {
        pace.spend(2)?;
        game.check(&board, place, chosen as usize, chosen)?;
        let scored = game.play(&board, chosen as usize);
        if include.losses {
            points.push(scored);
        }
    }

    let (mut table, mut solution) = (G::Table::default(), Solution::default());
    G::tabulate(&mut table, &board, pace)?;
    if graded > 0 {
        let mut margins = Vec::new();
        pace.cells(&mut margins, graded + 1, 0)?;
        G::margins_along(&mut table, &board, played, &game.at, &mut margins, pace)?;
        solution.losses = room_for(graded)?;
        for (pair, &scored) in margins.windows(2).zip(&points) {
            pace.spend(1)?;
            solution.losses.push(loss(pair[0], scored, pair[1])?);
        }
    }
    if include.moves {
        solution.moves = move_values(&mut table, &board, &game, pace)?;
    }
    if include.line {
        solution.line = room_for(values.len() - played.len())?;
    }
    solution.scores = play_out(&mut table, &board, game, pace, |chosen| {
        if include.line {
            solution.line.push(chosen as u32);
        }
    })?;
    Ok(solution)
}

/// Plays perfectly to the end, and shows `emit` each move.
fn play_out<G: Game>(
    table: &mut G::Table,
    board: &Board,
    mut game: Progress<G>,
    pace: &mut Pace,
    mut emit: impl FnMut(usize),
) -> Result<Scores, Error> {
    G::play_line(table, board, &mut game.at, pace, |chosen, points| {
        game.tally.add(points);
        emit(chosen);
    })?;
    if !game.is_over(board) {
        let message = format!("the solver of {} found no best move, which is a bug", G::FACTS.name);
        return Err(Error::new(ErrorKind::Internal, message));
    }
    game.tally.scores()
}

/// What a mover gives away who could have had `best`, scores `points` and leaves the other `reply`.
fn loss(best: i64, points: i64, reply: i64) -> Result<u64, Error> {
    fit(i128::from(best) - i128::from(points) + i128::from(reply), "a loss")
}

fn move_values<G: Game>(
    table: &mut G::Table,
    board: &Board,
    game: &Progress<G>,
    pace: &mut Pace,
) -> Result<Vec<MoveValue>, Error> {
    let (mut moves, mut overflow) = (room_for(G::legal(board, &game.at).iter().count())?, None);
    G::try_moves(table, board, &game.at, pace, |chosen, points, reply| {
        match fit(
            game.tally.final_margin(i128::from(points) - i128::from(reply)),
            "a move's margin",
        ) {
            Ok(margin) => moves.push(MoveValue { choice: chosen as u32, margin, loss: 0 }),
            Err(error) => _ = overflow.get_or_insert(error),
        }
    })?;
    overflow.map_or(Ok(()), Err)?;
    let margins = moves.iter().map(|open| open.margin);
    let best =
        if game.tally.second_moves_next { margins.min() } else { margins.max() }.unwrap_or(0);
    moves.iter_mut().for_each(|open| open.loss = open.margin.abs_diff(best));
    pace.sort_by_key(&mut moves, |open| (open.loss, open.choice))?;
    Ok(moves)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::stone_game_iii::StoneGameIii;

    #[test]
    fn a_line_that_finds_no_best_move_is_an_internal_error() {
        let pace = &mut Pace::unchecked();
        let (board, mut table) = (Board::new(&[1, 2, 3, 7, 5], 3, pace).unwrap(), Vec::new());
        StoneGameIii::tabulate(&mut table, &board, pace).unwrap();
        table[0] += 1;
        let game = Progress::<StoneGameIii>::opening(&board, pace).unwrap();
        let error = play_out(&mut table, &board, game, pace, |_| {}).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Internal);
    }
}
