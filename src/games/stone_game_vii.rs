//! Stone Game VII in O(n).
//!
//! A move and its reply score the same but for the stone that the reply removes. So the mover's
//! margin is the sum of the stones that the other player removes, and each player wants to remove
//! as little as possible: Predict the Winner on the negated row.

use super::position::{Moves, Position, Row};
use super::{Effort, Facts, Game, Spelling, either_end};
use crate::error::Error;
use crate::pace::Pace;

pub(super) struct StoneGameVii;

impl Game for StoneGameVii {
    const FACTS: Facts = Facts {
        name: "stone-game-vii",
        title: "Stone Game VII",
        aliases: &["1690", "Stone Game 7"],
        summary: "Remove the stone at either end and score the sum of the stones that remain.",
        move_phrase: "remove stone {}",
        rule: None,
        spelling: Spelling::Margin,
    };

    type Table = ();
    type Kernel = ();

    #[cfg(test)]
    fn plain_moves(state: &super::plain::State) -> Vec<super::plain::Move> {
        state.removing_an_end(|_, rest| rest.iter().sum())
    }

    fn legal(at: Position) -> Moves {
        at.ends()
    }

    fn play(row: &Row, at: Position, index: usize) -> (i64, Position) {
        let next = at.without_end(index);
        (row.sum(next.stones()), next)
    }

    fn tabulate(_: &Row, _: usize, _: &mut Pace) -> Result<(), Error> {
        Ok(())
    }

    fn table_effort(len: u64, _: u64) -> Effort {
        Effort { nanos: 30 * len, cells: 3 * len }
    }

    fn margin((): &(), row: &Row, at: Position, pace: &mut Pace) -> Result<i64, Error> {
        let negated = either_end::margin::<-1>(&row.values[at.stones()], pace)?;
        Ok(removed_by_the_other(row, at, negated))
    }

    fn margins_along(
        (): &(),
        row: &Row,
        path: &[Position],
        pace: &mut Pace,
    ) -> Result<Vec<i64>, Error> {
        let mut margins = either_end::margins_along::<-1>(row.values, path, pace)?;
        for (margin, &at) in margins.iter_mut().zip(path) {
            *margin = removed_by_the_other(row, at, *margin);
        }
        Ok(margins)
    }

    fn line(
        (): &(),
        row: &Row,
        at: Position,
        pace: &mut Pace,
        emit: impl FnMut(usize),
    ) -> Result<(), Error> {
        either_end::line::<-1>(row.values, at, pace, emit)
    }
}

/// `negated_margin` is what the other removes less what the mover does; the two add up to the sum.
fn removed_by_the_other(row: &Row, at: Position, negated_margin: i64) -> i64 {
    row.sum(at.stones()).midpoint(negated_margin)
}
