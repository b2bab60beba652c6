//! The Coin Game in O(n²) time, with about n²/8 cells of scratch.
//!
//! With S[i] the sum from coin i on, the mover's share is f(i, m) = S[i] - min f(i+x, x) over x in
//! 1..=2m. The terms do not depend on m, so one running minimum gives every m at a coin.

use super::kernel::in_one_lane;
use super::position::{Moves, Position, Row};
use super::sums::Sums;
use super::{Effort, Facts, Game, Kernel, Rule, Scores, Spelling};
use crate::error::Error;
use crate::pace::{Pace, room_for};
use crate::simd::{Columns, Lanes, Single};

pub(super) struct CoinGame;

impl Game for CoinGame {
    const FACTS: Facts = Facts {
        name: "coin-game",
        title: "Coin Game",
        aliases: &["A Coin Game"],
        summary: "Take X coins from the front, 1 <= X <= 2M, and score them; then M = X. \
                  M starts at initial_m (1).",
        move_phrase: "take {}",
        rule: Some(Rule::InitialM),
        spelling: Spelling::FirstScore,
    };

    type Table = (Layout, Vec<i64>);
    type Kernel = Self;

    #[cfg(test)]
    fn plain_moves(state: &super::plain::State) -> Vec<super::plain::Move> {
        let counts = (1..=state.stones.len()).filter(|&x| x <= 2 * state.parameter);
        counts.map(|x| state.taking_front(x, x)).collect()
    }

    fn legal(at: Position) -> Moves {
        at.takes(at.parameter.saturating_mul(2))
    }

    fn play(row: &Row, at: Position, count: usize) -> (i64, Position) {
        at.take_front(row, count, count)
    }

    fn tabulate(row: &Row, initial_m: usize, pace: &mut Pace) -> Result<Self::Table, Error> {
        let (layout, mut shares) = (Layout::new(row.values.len(), initial_m)?, Vec::new());
        solve(&layout, 0, &mut Single { row: row.values, zero: 0i64 }, &mut shares, pace)?;
        Ok((layout, shares))
    }

    fn table_effort(len: u64, initial_m: u64) -> Effort {
        let side = len + 2 * initial_m.min(len);
        let states = (side.saturating_mul(side) / 8).min(len.saturating_mul(len) / 4);
        // Past the cache, each of the two reads a state is several times dearer.
        let nanos = states.saturating_mul(if len > 2000 { 12 } else { 4 });
        Effort { nanos: nanos.saturating_add(10 * len), cells: states + 4 * len + 8 }
    }

    fn margin(table: &Self::Table, row: &Row, at: Position, _: &mut Pace) -> Result<i64, Error> {
        let (layout, shares) = table;
        Ok(row.margin_of_share(at, shares[layout.cell(at.front, at.parameter)]))
    }

    fn scores(
        row: &[i64],
        magnitude: u64,
        initial_m: usize,
        pace: &mut Pace,
    ) -> Result<Scores, Error> {
        in_one_lane::<Self>(row, magnitude, initial_m, pace)
    }

    fn effort(len: u64, initial_m: u64) -> Effort {
        Self::table_effort(len, initial_m)
    }
}

impl Kernel for CoinGame {
    fn lanes_effort(len: u64, initial_m: u64) -> Option<Effort> {
        let alone = Self::effort(len, initial_m);
        Some(Effort { nanos: alone.nanos.saturating_mul(2), ..alone })
    }

    #[inline(always)]
    fn score_lanes<C: Columns>(
        columns: &mut C,
        initial_m: usize,
        scratch: &mut Vec<C::Lanes>,
        pace: &mut Pace,
    ) -> Result<[C::Lanes; 2], Error> {
        solve(&Layout::new(columns.longest(), initial_m)?, columns.zero(), columns, scratch, pace)
    }
}

/// Where the shares at each coin lie: one cell for each M from 1 that is reachable and still binds.
pub(super) struct Layout {
    /// One for each coin, one for the end of the row, and the number of cells.
    starts: Vec<usize>,
}

impl Layout {
    fn new(len: usize, initial_m: usize) -> Result<Self, Error> {
        let mut starts = room_for(len + 2)?;
        let mut cells = 0usize;
        for coin in 0..=len {
            starts.push(cells);
            let reachable = initial_m.saturating_add(coin / 2);
            cells = cells.saturating_add(reachable.min((len - coin).div_ceil(2)).max(1));
        }
        starts.push(cells);
        Ok(Self { starts })
    }

    /// An M past the coin's last cell no longer binds, and shares that cell.
    #[inline(always)]
    fn cell(&self, coin: usize, m: usize) -> usize {
        self.starts[coin].saturating_add(m).min(self.starts[coin + 1]) - 1
    }
}

/// Returns both scores, and leaves the table at the start of `scratch`.
#[inline(never)]
fn solve<V: Lanes>(
    layout: &Layout,
    zero: V,
    rows: &mut dyn Sums<V>,
    scratch: &mut Vec<V>,
    pace: &mut Pace,
) -> Result<[V; 2], Error> {
    let len = layout.starts.len() - 2;
    let cells = layout.starts[len + 1];
    let (shares, sums) =
        pace.cells(scratch, cells.saturating_add(len + 1), zero)?.split_at_mut(cells);
    if !rows.suffix_sums(sums, pace)? {
        return Ok([zero; 2]);
    }
    zero.enter(
        #[inline(always)]
        || {
            shares[cells - 1] = zero;
            for coin in (0..len).rev() {
                let own = layout.starts[coin]..layout.starts[coin + 1];
                pace.spend(4 * own.len())?;
                let mut least = zero.fill(V::MAX);
                for (m, cell) in (1..).zip(own) {
                    for x in [2 * m - 1, (2 * m).min(len - coin)] {
                        least = least.least(shares[layout.cell(coin + x, x)]);
                    }
                    shares[cell] = sums[coin].minus(least);
                }
            }
            let first = shares[layout.starts[1] - 1];
            Ok([first, sums[0].minus(first)])
        },
    )
}
