//! Stone Game III in O(n).
//!
//! With S[i] the sum from stone i on, the mover's share is best[i] = S[i] - min(best[i+1..=i+k]).
//! For k = 3 the window is three registers; for any other k it is a monotonic queue.

use std::collections::VecDeque;
use std::ops::Range;

use super::front::Front;
use super::kernel::in_one_lane;
use super::{Board, Effort, Facts, Game, Kernel, Moves, OwnRule, Rule, Scores, Spelling};
use crate::error::Error;
use crate::pace::{Pace, room_for};
use crate::simd::{Columns, Lanes};

pub(super) struct StoneGameIii;

/// The `max_take` that the kernel solves.
const THREE: usize = 3;

impl Game for StoneGameIii {
    const FACTS: Facts = Facts {
        name: "stone-game-iii",
        title: "Stone Game III",
        aliases: &["1406", "Stone Game 3"],
        summary: "Take 1 to max_take (3) stones from the front and score their values.",
        typing: "a count of stones",
        rule: Some(OwnRule { rule: Rule::MaxTake, default: 3 }),
        spelling: Spelling::Winner,
    };

    type Position = Front;
    /// The mover's share from each stone on.
    type Table = Vec<i64>;
    type Kernel = Self;

    fn opening(board: &Board, _: &mut Pace) -> Result<Front, Error> {
        Ok(Front { next: 0, most: board.parameter })
    }

    fn legal(board: &Board, at: &Front) -> impl Moves {
        at.counts(board)
    }

    fn most_moves(len: u64, max_take: u64) -> u64 {
        max_take.min(len)
    }

    fn touched(at: &Front, count: usize) -> Range<usize> {
        at.first(count)
    }

    fn play(board: &Board, at: &mut Front, count: usize) -> i64 {
        at.take(board, count)
    }

    fn say(count: usize) -> String {
        format!("take {count}")
    }

    fn tabulate(table: &mut Vec<i64>, board: &Board, pace: &mut Pace) -> Result<(), Error> {
        *table = shares(board.values, board.parameter, pace)?;
        Ok(())
    }

    fn table_effort(len: u64, max_take: u64) -> Effort {
        Effort { nanos: 15 * len, cells: len + max_take.min(len) + 2 }
    }

    fn margin(
        shares: &mut Vec<i64>,
        board: &Board,
        at: &Front,
        _: &mut Pace,
    ) -> Result<i64, Error> {
        Ok(at.margin_of_share(board, shares[at.next]))
    }

    fn scores(
        row: &[i64],
        magnitude: u64,
        max_take: usize,
        pace: &mut Pace,
    ) -> Result<Scores, Error> {
        if max_take == THREE {
            return in_one_lane::<Self>(row, magnitude, max_take, pace);
        }
        Ok(Scores::sharing(row.iter().sum(), shares(row, max_take, pace)?[0]))
    }

    fn effort(len: u64, max_take: u64) -> Effort {
        match max_take as usize {
            THREE => Effort { nanos: 2 * len, cells: 0 },
            _ => Self::table_effort(len, max_take),
        }
    }
}

impl Kernel for StoneGameIii {
    fn lanes_effort(len: u64, max_take: u64) -> Option<Effort> {
        (max_take as usize == THREE).then_some(Effort { nanos: 2 * len, cells: 0 })
    }

    #[inline(always)]
    fn score_lanes<C: Columns>(
        columns: &mut C,
        _: usize,
        _: &mut Vec<C::Lanes>,
        pace: &mut Pace,
    ) -> Result<[C::Lanes; 2], Error> {
        let mut sum = columns.zero();
        let [mut next, mut second, mut third] = [sum; THREE];
        columns.read_back(
            pace,
            #[inline(always)]
            |_, column| {
                sum = sum.plus(column);
                (next, second, third) = (sum.minus(next.least(second.least(third))), next, second);
            },
        )?;
        Ok([next, sum.minus(next)])
    }
}

fn shares(values: &[i64], max_take: usize, pace: &mut Pace) -> Result<Vec<i64>, Error> {
    let mut shares = Vec::new();
    pace.cells(&mut shares, values.len() + 1, 0)?;
    // Indices within reach whose share is below that of every nearer one; the least is at the back.
    let mut window = VecDeque::from(room_for(max_take.min(values.len()) + 1)?);
    let mut sum = 0;
    for (index, value) in values.iter().enumerate().rev() {
        pace.spend(3)?;
        while window.front().is_some_and(|&nearest| shares[nearest] >= shares[index + 1]) {
            window.pop_front();
        }
        window.push_front(index + 1);
        if window[window.len() - 1] - index > max_take {
            window.pop_back();
        }
        sum += value;
        shares[index] = sum - shares[window[window.len() - 1]];
    }
    Ok(shares)
}

#[cfg(test)]
pub(super) mod reference {
    use crate::games::plain::{Move, Plain, State, margin_from_front};

    pub(crate) const PLAIN: Plain = Plain { default_parameter: 3, ..Plain::new(moves, margin) };

    fn moves(state: &State) -> Vec<Move> {
        let counts = (1..=state.stones.len()).filter(|&count| count <= state.parameter);
        counts.map(|count| state.taking_front(count, state.parameter)).collect()
    }

    fn margin(state: &State) -> i128 {
        margin_from_front(state, |max_take| max_take, |max_take, _| max_take)
    }
}
