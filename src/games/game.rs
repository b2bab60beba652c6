//! What a game must supply.

use std::ops::Add;

use super::position::{Moves, Position, Row};
use super::{OptionalKernel, Rule, Scores, Spelling};
use crate::error::{Error, ErrorKind};
use crate::pace::{Pace, STRIDE};
use crate::simd::Values;

/// What there is to say about a game.
#[derive(Debug)]
pub(crate) struct Facts {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    /// Other titles and LeetCode numbers.
    pub(crate) aliases: &'static [&'static str],
    pub(crate) summary: &'static str,
    /// A move in words, with `{}` for its number.
    pub(crate) move_phrase: &'static str,
    pub(crate) rule: Option<Rule>,
    pub(crate) spelling: Spelling,
}

/// What one row takes: about this many nanoseconds, and at most this many integers of scratch.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Effort {
    pub(crate) nanos: u64,
    pub(crate) cells: u64,
}

/// A rough time and an upper bound on memory, known before solving.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Cost {
    pub(crate) nanos: u64,
    pub(crate) bytes: u64,
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let nanos = self.nanos.saturating_add(other.nanos);
        Self { nanos, bytes: self.bytes.saturating_add(other.bytes) }
    }
}

impl From<Effort> for Cost {
    fn from(effort: Effort) -> Self {
        Self { nanos: effort.nanos, bytes: effort.cells.saturating_mul(8) }
    }
}

/// A game's rules, algorithms and costs. `parameter` is the value of the game's [`Rule`].
///
/// The required items give scores and analysis. The others are faster ways to the same results.
/// Every row that reaches a game has an absolute sum that fits its integers.
pub(crate) trait Game: Sized {
    const FACTS: Facts;

    /// Whatever answers [`Game::margin`].
    type Table;

    /// `Self` if the game is a [`Kernel`](super::Kernel), and otherwise `()`.
    type Kernel: OptionalKernel;

    /// The rules once more, naively and with no shared code, for the tests' minimax.
    #[cfg(test)]
    fn plain_moves(state: &super::plain::State) -> Vec<super::plain::Move>;

    fn legal(at: Position) -> Moves;

    /// The points that a legal move scores, and the position after it.
    fn play(row: &Row, at: Position, chosen: usize) -> (i64, Position);

    fn tabulate(row: &Row, parameter: usize, pace: &mut Pace) -> Result<Self::Table, Error>;

    /// What the table and every question to it take.
    fn table_effort(len: u64, parameter: u64) -> Effort;

    /// By how much the mover outscores the other from `at` on.
    fn margin(table: &Self::Table, row: &Row, at: Position, pace: &mut Pace) -> Result<i64, Error>;

    /// [`Game::margin`] at each of the successive positions of one game.
    fn margins_along(
        table: &Self::Table,
        row: &Row,
        path: &[Position],
        pace: &mut Pace,
    ) -> Result<Vec<i64>, Error> {
        let mut margins = Vec::with_capacity(path.len());
        for &at in path {
            pace.spend(1)?;
            margins.push(Self::margin(table, row, at, pace)?);
        }
        Ok(margins)
    }

    /// Shows `emit` a line of perfect play from `at`: the smallest best move each turn. Finding a
    /// move of x stones takes x look-ups, so the line takes O(n) of them.
    fn line(
        table: &Self::Table,
        row: &Row,
        mut at: Position,
        pace: &mut Pace,
        mut emit: impl FnMut(usize),
    ) -> Result<(), Error> {
        'turns: loop {
            let best = Self::margin(table, row, at, pace)?;
            for chosen in Self::legal(at).iter() {
                pace.spend(2)?;
                let (points, next) = Self::play(row, at, chosen);
                if points.checked_sub(Self::margin(table, row, next, pace)?) == Some(best) {
                    emit(chosen);
                    at = next;
                    continue 'turns;
                }
            }
            return Ok(());
        }
    }

    /// The scores of one row whose absolute values add up to `_magnitude`.
    fn scores(
        values: &[i64],
        _magnitude: u64,
        parameter: usize,
        pace: &mut Pace,
    ) -> Result<Scores, Error> {
        super::analysis::scores_of_line::<Self>(values, parameter, pace)
    }

    /// What [`Game::scores`] takes.
    fn effort(len: u64, parameter: u64) -> Effort {
        let table = Self::table_effort(len, parameter);
        Effort { nanos: table.nanos + 15 * len, cells: table.cells + len + 1 }
    }
}

/// Work that is generic over the game.
pub(crate) trait WithGame {
    type Output;
    fn run<G: Game>(self) -> Self::Output;
}

/// The sum of the absolute values, if it fits an `i64`. It bounds every share and margin of a row.
pub(crate) fn checked_magnitude(values: Values, pace: &mut Pace) -> Result<u64, Error> {
    let mut magnitude = 0u64;
    for start in (0..values.len()).step_by(STRIDE) {
        let stride = values.slice(start..values.len().min(start + STRIDE));
        magnitude = magnitude.saturating_add(stride.magnitude());
        pace.spend(stride.len())?;
    }
    if magnitude > i64::MAX as u64 {
        let message = "the absolute values add up to more than 2^63 - 1; scale the row down";
        return Err(Error::new(ErrorKind::Overflow, message));
    }
    Ok(magnitude)
}
