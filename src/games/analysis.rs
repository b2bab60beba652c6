//! Lines, move values and losses, for any game.

use super::position::{Position, Row};
use super::{Cost, Game, Include, MoveValue, Query, Scores, Solution, Turn, checked_magnitude};
use crate::error::{Error, ErrorKind};
use crate::pace::{Pace, STRIDE, room_for};
use crate::simd::Values;

/// A game under way. Scores are 128-bit because some games score a stone many times.
#[derive(Clone, Copy)]
struct Progress {
    at: Position,
    scores: [i128; 2],
    mover: usize,
}

impl Progress {
    fn opening(len: usize, parameter: usize) -> Self {
        Self { at: Position { front: 0, back: len, parameter }, scores: [0; 2], mover: 0 }
    }

    fn play<G: Game>(&mut self, row: &Row, chosen: usize) -> i64 {
        let (points, next) = G::play(row, self.at, chosen);
        self.scores[self.mover] += i128::from(points);
        self.mover ^= 1;
        self.at = next;
        points
    }

    /// Plays the move at `place` in a user's list.
    fn play_checked<G: Game>(
        &mut self,
        row: &Row,
        place: usize,
        chosen: u32,
    ) -> Result<i64, Error> {
        let legal = G::legal(self.at);
        if !legal.contains(chosen as usize) {
            let message = format!("played[{place}] = {chosen} is illegal: {legal}");
            return Err(Error::new(ErrorKind::IllegalMove, message));
        }
        Ok(self.play::<G>(row, chosen as usize))
    }

    /// The final first score minus the second, if the mover gains `margin` from here on.
    fn final_margin(&self, margin: i64) -> i128 {
        let sign = if self.mover == 0 { 1 } else { -1 };
        self.scores[0] - self.scores[1] + sign * i128::from(margin)
    }

    fn scores(&self) -> Result<Scores, Error> {
        fit::<i64>(self.final_margin(0), "the margin")?;
        let first = fit(self.scores[0], "the first score")?;
        Ok(Scores { first, second: fit(self.scores[1], "the second score")? })
    }
}

fn fit<T: TryFrom<i128>>(number: i128, what: &str) -> Result<T, Error> {
    T::try_from(number).map_err(|_| {
        let message = format!("{what}, {number}, does not fit 64 bits; scale the row down");
        Error::new(ErrorKind::Overflow, message)
    })
}

/// The scores at the end of the line of perfect play.
pub(super) fn scores_of_line<G: Game>(
    values: &[i64],
    parameter: usize,
    pace: &mut Pace,
) -> Result<Scores, Error> {
    let row = Row::new(values, pace)?;
    let table = G::tabulate(&row, parameter, pace)?;
    let mut game = Progress::opening(values.len(), parameter);
    G::line(&table, &row, game.at, pace, |chosen| {
        game.play::<G>(&row, chosen);
    })?;
    game.scores()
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
    let row = Row::new(values, pace)?;
    let mut game = Progress::opening(values.len(), parameter);
    let graded = if include.losses { played.len().min(values.len()) } else { 0 };
    let (mut path, mut points) = (room_for(graded + 1)?, room_for(graded)?);
    path.push(game.at);
    for (place, &chosen) in played.iter().enumerate() {
        pace.spend(2)?;
        let scored = game.play_checked::<G>(&row, place, chosen)?;
        if include.losses {
            path.push(game.at);
            points.push(scored);
        }
    }

    let table = G::tabulate(&row, parameter, pace)?;
    let mut solution = Solution::default();
    if graded > 0 {
        let margins = G::margins_along(&table, &row, &path, pace)?;
        solution.losses = room_for(graded)?;
        for (pair, &scored) in margins.windows(2).zip(&points) {
            pace.spend(1)?;
            solution.losses.push(loss(pair[0], scored, pair[1])?);
        }
    }
    if include.moves {
        solution.moves = move_values::<G>(&table, &row, game, pace)?;
    }
    if include.line {
        solution.line = room_for(game.at.stones().len())?;
    }
    G::line(&table, &row, game.at, pace, |chosen| {
        game.play::<G>(&row, chosen);
        if include.line {
            solution.line.push(chosen as u32);
        }
    })?;
    solution.scores = game.scores()?;
    Ok(solution)
}

/// What a mover gives away who could have had `best`, scores `points` and leaves the other `reply`.
fn loss(best: i64, points: i64, reply: i64) -> Result<u64, Error> {
    fit(i128::from(best) - i128::from(points) + i128::from(reply), "a loss")
}

fn move_values<G: Game>(
    table: &G::Table,
    row: &Row,
    game: Progress,
    pace: &mut Pace,
) -> Result<Vec<MoveValue>, Error> {
    let best = G::margin(table, row, game.at, pace)?;
    let legal = G::legal(game.at).iter();
    let mut moves = room_for(legal.len())?;
    for chosen in legal {
        pace.spend(4)?;
        let mut after = game;
        let points = after.play::<G>(row, chosen);
        let reply = G::margin(table, row, after.at, pace)?;
        let margin = fit(after.final_margin(reply), "a move's margin")?;
        moves.push(MoveValue { choice: chosen as u32, margin, loss: loss(best, points, reply)? });
    }
    rank(&mut moves, pace)?;
    Ok(moves)
}

/// Sorts by loss and then by move, in halves, so that millions of moves still reach checkpoints.
fn rank(moves: &mut [MoveValue], pace: &mut Pace) -> Result<(), Error> {
    let key = |value: &MoveValue| (value.loss, value.choice);
    pace.spend(moves.len())?;
    if moves.len() <= STRIDE {
        moves.sort_unstable_by_key(key);
        return Ok(());
    }
    let (better, _, worse) = moves.select_nth_unstable_by_key(moves.len() / 2, key);
    rank(better, pace)?;
    rank(worse, pace)
}

pub(super) fn turns<G: Game>(query: Query) -> Result<Vec<Turn>, Error> {
    let pace = &mut Pace::unchecked();
    checked_magnitude(Values::of(query.values), pace)?;
    let row = Row::new(query.values, pace)?;
    let mut game = Progress::opening(query.values.len(), query.rules.parameter(query.variant)?);
    let turn = |(place, &chosen)| {
        let before = game.at;
        let points = game.play_checked::<G>(&row, place, chosen)?;
        let from_front = game.at.front > before.front;
        let stones =
            if from_front { before.front..game.at.front } else { game.at.back..before.back };
        Ok(Turn { stones, points })
    };
    query.played.iter().enumerate().map(turn).collect()
}

/// Bytes are counted for each part of the solution twice over or more: as it is, and written out.
pub(super) fn cost<G: Game>(include: Include, parameter: usize, len: usize, played: usize) -> Cost {
    // No position has more moves than the widest opening, or than M can grow to allow.
    let opening = G::legal(Progress::opening(len, parameter).at).iter().len();
    let widest = match G::FACTS.rule {
        Some(super::Rule::InitialM) => len,
        _ => opening,
    };
    let parts = [
        (true, len + 1, 20, 8),
        (include.line, len, 5, 4 + 5),
        (include.moves, widest, 100, 24 + 31),
        (include.losses, played.min(len) + 1, 150, 48 + 10),
    ];
    let table = Cost::from(G::table_effort(len as u64, parameter as u64));
    let wanted = parts.into_iter().filter(|part| part.0);
    wanted.fold(table + Cost { nanos: 200, bytes: 256 }, |cost, (_, count, nanos, bytes)| {
        cost + Cost { nanos: count as u64 * nanos, bytes: count as u64 * bytes }
    })
}
