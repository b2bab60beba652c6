//! Stone Game VIII in O(n).
//!
//! Whatever was merged before, a move that ends at stone j scores the prefix sum P[j]. So with j
//! stones merged, the mover's margin is d[j] = max(d[j+1], P[j+1] - d[j+1]): leave the choice of
//! later moves as it is, or stop at the next stone.

use std::ops::Range;

use super::{Board, Effort, Facts, Game, Moves, Spelling};
use crate::error::Error;
use crate::pace::Pace;

pub(super) struct StoneGameViii;

/// How many stones the front one stands for.
fn in_front(merged: usize) -> usize {
    merged.max(1)
}

impl Game for StoneGameViii {
    const FACTS: Facts = Facts {
        name: "stone-game-viii",
        title: "Stone Game VIII",
        aliases: &["1872", "Stone Game 8"],
        summary: "Replace X >= 2 front stones by one stone worth their sum, and score that sum. \
                  The game ends at one stone.",
        typing: "a count of stones",
        rule: None,
        spelling: Spelling::Margin,
    };

    /// How many stones have been merged: none at first.
    type Position = usize;
    /// The mover's margin for each number of merged stones.
    type Table = Vec<i64>;
    type Kernel = ();

    fn opening(_: &Board, _: &mut Pace) -> Result<usize, Error> {
        Ok(0)
    }

    fn legal(board: &Board, &merged: &usize) -> impl Moves {
        2..board.len() + 2 - in_front(merged)
    }

    fn most_moves(len: u64, _: u64) -> u64 {
        len
    }

    fn touched(&merged: &usize, count: usize) -> Range<usize> {
        merged..in_front(merged) + count - 1
    }

    fn play(board: &Board, merged: &mut usize, count: usize) -> i64 {
        *merged = Self::touched(merged, count).end;
        board.sum(0..*merged)
    }

    fn say(count: usize) -> String {
        format!("merge {count}")
    }

    fn tabulate(table: &mut Vec<i64>, board: &Board, pace: &mut Pace) -> Result<(), Error> {
        let margins = pace.cells(table, board.len() + 2, 0)?;
        margins[in_front(board.len())] = 0;
        let mut best = i64::MIN;
        for merged in (1..board.len()).rev() {
            pace.spend(1)?;
            // Only a move far worse than merging everything can saturate.
            best = best.max(board.sum(0..merged + 1).saturating_sub(margins[merged + 1]));
            margins[merged] = best;
        }
        Ok(())
    }

    fn table_effort(len: u64, _: u64) -> Effort {
        Effort { nanos: 3 * len, cells: len + 2 }
    }

    fn margin(
        margins: &mut Vec<i64>,
        _: &Board,
        &merged: &usize,
        _: &mut Pace,
    ) -> Result<i64, Error> {
        Ok(margins[in_front(merged)])
    }
}

#[cfg(test)]
pub(super) mod reference {
    use crate::games::plain::{Move, Plain, State};

    pub(crate) const PLAIN: Plain = Plain::new(moves, margin);

    fn moves(state: &State) -> Vec<Move> {
        let merge = |count| {
            let mut merging = state.taking_front(count, 0);
            merging.next.stones.insert(0, merging.points);
            merging
        };
        (2..=state.stones.len()).map(merge).collect()
    }

    /// Tries every move from every number of merged stones.
    fn margin(state: &State) -> i128 {
        let len = state.stones.len();
        let mut margins = vec![0; len + 2];
        for merged in (1..len).rev() {
            let mut sum: i128 = state.stones[..merged].iter().sum();
            let gains = (merged..len).map(|last| {
                sum += state.stones[last];
                sum - margins[last + 1]
            });
            margins[merged] = gains.max().unwrap();
        }
        margins[1]
    }
}
