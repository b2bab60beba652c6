//! Stone Game VIII in O(n).
//!
//! Whatever was merged before, a move that ends at stone j scores the prefix sum P[j]. So with j
//! stones merged, the mover's margin is d[j] = max(d[j+1], P[j+1] - d[j+1]): leave the choice of
//! later moves as it is, or stop at the next stone.

use super::position::{Moves, Position, Row};
use super::{Effort, Facts, Game, Spelling};
use crate::error::Error;
use crate::pace::Pace;

pub(super) struct StoneGameViii;

/// How many stones the front one stands for.
fn merged(at: Position) -> usize {
    at.front.max(1)
}

impl Game for StoneGameViii {
    const FACTS: Facts = Facts {
        name: "stone-game-viii",
        title: "Stone Game VIII",
        aliases: &["1872", "Stone Game 8"],
        summary: "Replace X >= 2 front stones by one stone worth their sum, and score that sum. \
                  The game ends at one stone.",
        move_phrase: "merge {}",
        rule: None,
        spelling: Spelling::Margin,
    };

    /// The mover's margin for each number of merged stones.
    type Table = Vec<i64>;
    type Kernel = ();

    #[cfg(test)]
    fn plain_moves(state: &super::plain::State) -> Vec<super::plain::Move> {
        let merge = |count| {
            let mut merging = state.taking_front(count, 0);
            merging.next.stones.insert(0, merging.points);
            merging
        };
        (2..=state.stones.len()).map(merge).collect()
    }

    fn legal(at: Position) -> Moves {
        Moves::Counts(2, at.back + 1 - merged(at))
    }

    fn play(row: &Row, at: Position, count: usize) -> (i64, Position) {
        let front = merged(at) + count - 1;
        (row.sum(0..front), Position { front, ..at })
    }

    fn tabulate(row: &Row, _: usize, pace: &mut Pace) -> Result<Vec<i64>, Error> {
        let (len, mut margins) = (row.values.len(), Vec::new());
        pace.cells(&mut margins, len + 2, 0)?;
        let mut best = i64::MIN;
        for merged in (1..len).rev() {
            pace.spend(1)?;
            // Only a move far worse than merging everything can saturate.
            best = best.max(row.sum(0..merged + 1).saturating_sub(margins[merged + 1]));
            margins[merged] = best;
        }
        Ok(margins)
    }

    fn table_effort(len: u64, _: u64) -> Effort {
        Effort { nanos: 3 * len, cells: len + 2 }
    }

    fn margin(margins: &Vec<i64>, _: &Row, at: Position, _: &mut Pace) -> Result<i64, Error> {
        Ok(margins[merged(at)])
    }
}
