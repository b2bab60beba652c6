//! A game under way.

use std::fmt::Display;

use super::{Board, Game, Moves, Scores};
use crate::error::{Error, ErrorKind};
use crate::pace::Pace;

/// Scores are 128-bit because some games score a stone many times.
pub(super) struct Progress<G: Game> {
    pub(super) at: G::Position,
    /// That of the player who moves next, and the other's.
    scores: [i128; 2],
    first_moves_next: bool,
}

impl<G: Game> Progress<G> {
    pub(super) fn opening(board: &Board, pace: &mut Pace) -> Result<Self, Error> {
        Ok(Self { at: G::opening(board, pace)?, scores: [0; 2], first_moves_next: true })
    }

    /// Makes a legal move and returns its points.
    #[inline]
    pub(super) fn play(&mut self, board: &Board, chosen: usize) -> i64 {
        let points = G::play(board, &mut self.at, chosen);
        self.scores = [self.scores[1], self.scores[0] + i128::from(points)];
        self.first_moves_next = !self.first_moves_next;
        points
    }

    /// Checks the move at `place` in a user's list, which the user wrote as `typed`.
    #[inline]
    pub(super) fn check(
        &self,
        board: &Board,
        place: usize,
        chosen: usize,
        typed: impl Display,
    ) -> Result<(), Error> {
        let legal = G::legal(board, &self.at);
        if legal.contains(chosen) {
            return Ok(());
        }
        let message = format!("played[{place}] = {typed} is illegal: {}", legal.advice());
        Err(Error::new(ErrorKind::IllegalMove, message))
    }

    pub(super) fn is_over(&self, board: &Board) -> bool {
        G::legal(board, &self.at).is_empty()
    }

    /// The final first score minus the second, if the mover gains `margin` from here on.
    pub(super) fn final_margin(&self, margin: i128) -> i128 {
        let movers = self.scores[0] - self.scores[1] + margin;
        if self.first_moves_next { movers } else { -movers }
    }

    pub(super) fn first_moves_next(&self) -> bool {
        self.first_moves_next
    }

    pub(super) fn scores(&self) -> Result<Scores, Error> {
        let [mover, other] = self.scores;
        let (first, second) = if self.first_moves_next { (mover, other) } else { (other, mover) };
        fit::<i64>(first - second, "the margin")?;
        Ok(Scores {
            first: fit(first, "the first score")?,
            second: fit(second, "the second score")?,
        })
    }
}

#[inline]
pub(super) fn fit<T: TryFrom<i128>>(number: i128, what: &str) -> Result<T, Error> {
    T::try_from(number).map_err(|_| {
        let message = format!("{what}, {number}, does not fit 64 bits; scale the row down");
        Error::new(ErrorKind::Overflow, message)
    })
}
