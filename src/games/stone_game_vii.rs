//! Stone Game VII in O(n).
//!
//! A move and its reply score the same but for the stone that the reply removes. So the mover's
//! margin is the sum of the stones that the other player removes, and each player wants to remove
//! as little as possible: Predict the Winner on the negated row.

use std::ops::Range;

use super::span::Span;
use super::{Board, Effort, Facts, Game, Moves, Spelling, either_end};
use crate::error::Error;
use crate::pace::Pace;

pub(super) struct StoneGameVii;

impl Game for StoneGameVii {
    const FACTS: Facts = Facts {
        name: "stone-game-vii",
        title: "Stone Game VII",
        aliases: &["1690", "Stone Game 7"],
        summary: "Remove the stone at either end and score the sum of the stones that remain.",
        typing: "a stone's index, L or R",
        rule: None,
        spelling: Spelling::Margin,
    };

    type Position = Span;
    type Table = ();
    type Kernel = ();

    fn opening(board: &Board, _: &mut Pace) -> Result<Span, Error> {
        Ok(Span::whole(board.len()))
    }

    fn legal(_: &Board, at: &Span) -> impl Moves {
        at.ends()
    }

    fn most_moves(_: u64, _: u64) -> u64 {
        2
    }

    fn touched(_: &Span, index: usize) -> Range<usize> {
        index..index + 1
    }

    fn play(board: &Board, at: &mut Span, index: usize) -> i64 {
        at.remove_end(index);
        board.sum(at.stones())
    }

    fn say(index: usize) -> String {
        format!("remove stone {index}")
    }

    fn read(word: &str, at: &Span) -> Option<usize> {
        at.end_named(word)
    }

    fn tabulate((): &mut (), _: &Board, _: &mut Pace) -> Result<(), Error> {
        Ok(())
    }

    fn table_effort(len: u64, _: u64) -> Effort {
        either_end::analysis_effort(len)
    }

    fn margin((): &mut (), board: &Board, at: &Span, pace: &mut Pace) -> Result<i64, Error> {
        let negated = either_end::margin::<-1>(&board.values[at.stones()], pace)?;
        Ok(removed_by_the_other(board, *at, negated))
    }

    fn margins_along(
        (): &mut (),
        board: &Board,
        played: &[u32],
        after: &Span,
        margins: &mut [i64],
        pace: &mut Pace,
    ) -> Result<(), Error> {
        let note =
            |turn: usize, at, negated| margins[turn] = removed_by_the_other(board, at, negated);
        either_end::margins_back::<-1>(board.values, *after, played, Span::is_behind, pace, note)
    }

    fn play_line(
        (): &mut (),
        board: &Board,
        at: &mut Span,
        pace: &mut Pace,
        mut emit: impl FnMut(usize, i64),
    ) -> Result<(), Error> {
        either_end::line::<-1>(board.values, *at, pace, |index| {
            emit(index, Self::play(board, at, index))
        })
    }
}

/// `negated_margin` is what the other removes less what the mover does; the two add up to the sum.
fn removed_by_the_other(board: &Board, at: Span, negated_margin: i64) -> i64 {
    board.sum(at.stones()).midpoint(negated_margin)
}

#[cfg(test)]
pub(super) mod reference {
    use crate::games::plain::{Move, Plain, State, margin_from_ends};

    pub(crate) const PLAIN: Plain = Plain::new(moves, margin);

    fn moves(state: &State) -> Vec<Move> {
        state.removing_an_end(|_, rest| rest)
    }

    fn margin(state: &State) -> i128 {
        margin_from_ends(&state.stones, |_, rest| rest)
    }
}
