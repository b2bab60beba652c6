//! Predict the Winner: O(n) for a row alone, and the O(n²) recurrence for short rows in lanes,
//! where it wins because it has no branch to mispredict.

use std::ops::Range;

use super::span::Span;
use super::sums::Sums;
use super::{Board, Effort, Facts, Game, Kernel, Moves, Scores, Spelling, either_end};
use crate::error::Error;
use crate::pace::Pace;
use crate::simd::{Columns, Lanes};

pub(super) struct PredictTheWinner;

/// About where the two methods take the same time, with eight lanes.
const LONGEST_IN_LANES: u64 = 160;

impl Game for PredictTheWinner {
    const FACTS: Facts = Facts {
        name: "predict-the-winner",
        title: "Predict the Winner",
        aliases: &["486", "877", "Removal Game"],
        summary: "Take the stone at either end and score its value.",
        typing: "a stone's index, L or R",
        rule: None,
        spelling: Spelling::FirstDoesNotLose,
    };

    type Position = Span;
    type Table = ();
    type Kernel = Self;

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
        board.values[index]
    }

    fn say(index: usize) -> String {
        format!("take stone {index}")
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
        either_end::margin::<1>(&board.values[at.stones()], pace)
    }

    fn margins_along(
        (): &mut (),
        board: &Board,
        played: &[u32],
        after: &Span,
        margins: &mut [i64],
        pace: &mut Pace,
    ) -> Result<(), Error> {
        let note = |turn: usize, _, margin| margins[turn] = margin;
        either_end::margins_back::<1>(board.values, *after, played, Span::is_behind, pace, note)
    }

    fn play_line(
        (): &mut (),
        board: &Board,
        at: &mut Span,
        pace: &mut Pace,
        mut emit: impl FnMut(usize, i64),
    ) -> Result<(), Error> {
        either_end::line::<1>(board.values, *at, pace, |index| {
            emit(index, Self::play(board, at, index))
        })
    }

    fn scores(row: &[i64], _: u64, _: usize, pace: &mut Pace) -> Result<Scores, Error> {
        let total = row.iter().sum::<i64>();
        Ok(Scores::sharing(total, total.midpoint(either_end::margin::<1>(row, pace)?)))
    }

    fn effort(len: u64, _: u64) -> Effort {
        Effort { nanos: 10 * len, cells: len }
    }
}

impl Kernel for PredictTheWinner {
    fn lanes_effort(len: u64, _: u64) -> Option<Effort> {
        (len <= LONGEST_IN_LANES)
            .then(|| Effort { nanos: len * len / 3 + 2 * len, cells: 2 * len + 2 })
    }

    #[inline(always)]
    fn score_lanes<C: Columns>(
        columns: &mut C,
        _: usize,
        scratch: &mut Vec<C::Lanes>,
        pace: &mut Pace,
    ) -> Result<[C::Lanes; 2], Error> {
        let (len, zero) = (columns.longest(), columns.zero());
        let (sums, shares) = pace.cells(scratch, 2 * (len + 1), zero)?.split_at_mut(len + 1);
        if !columns.suffix_sums(sums, pace)? {
            return Ok([zero; 2]);
        }
        share_prefixes(sums, shares);
        pace.spend(len * len / 4)?;

        // Padding would change this game, so each lane reads the share at its own length.
        let lengths = columns.lengths();
        let mut first = shares[len];
        for (end, &share) in shares.iter().enumerate().take(len).skip(columns.shortest()) {
            first = share.where_equal(lengths, zero.fill(end as i64), first);
        }
        Ok([first, sums[0].minus(first)])
    }
}

/// Sets `shares[j]` to the mover's share of the first j stones.
///
/// The share of stones i..j is their sum less the smaller share of the two rows one stone shorter.
/// The start i moves to the front two stones at a time, which halves the loads and stores and runs
/// two chains side by side.
#[inline(never)]
fn share_prefixes<V: Lanes>(sums: &[V], shares: &mut [V]) {
    let len = sums.len() - 1;
    let zero = sums[len];
    zero.enter(
        #[inline(always)]
        || {
            shares[len] = zero;
            if len % 2 == 1 {
                (shares[len - 1], shares[len]) = (zero, sums[len - 1]);
            }
            for start in (0..len / 2).rev().map(|pair| 2 * pair) {
                let (outer_sum, inner_sum) = (sums[start], sums[start + 1]);
                let (mut outer, mut inner) = (outer_sum.minus(inner_sum), zero);
                (shares[start], shares[start + 1]) = (zero, outer);
                for (share, &beyond) in shares[start + 2..].iter_mut().zip(&sums[start + 2..]) {
                    inner = inner_sum.minus(beyond).minus(inner.least(*share));
                    outer = outer_sum.minus(beyond).minus(outer.least(inner));
                    *share = outer;
                }
            }
        },
    );
}

#[cfg(test)]
pub(super) mod reference {
    use crate::games::plain::{Move, Plain, State, margin_from_ends};

    pub(crate) const PLAIN: Plain = Plain::new(moves, margin);

    fn moves(state: &State) -> Vec<Move> {
        state.removing_an_end(|removed, _| removed)
    }

    fn margin(state: &State) -> i128 {
        margin_from_ends(&state.stones, |removed, _| removed)
    }
}
