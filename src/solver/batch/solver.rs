//! Sends each row of a batch down the cheapest path that is exact for it: 32-bit lanes, 64-bit
//! lanes, or alone.
//!
//! A few sampled values decide whether to try 32-bit lanes first. A row that turns out too wide for
//! them is solved again in 64-bit lanes. Very long rows are solved alone, and so are rows with too
//! few other rows of near length.

use std::marker::PhantomData;

use super::BatchScores;
use super::grouping::FEWEST_IN_LANES;
use super::lanes::{Leftovers, solve_in_lanes};
use super::placement::Placement;
use crate::solver::simd::{
    Isa, MAX_LANE_ROW, Narrow, Slot, Values, Vectors, Wide, WithVectors, value_bits,
};
use crate::solver::{Game, Kernel, Pace, Variant, WithGame, WithKernel, magnitude_bound};

/// This many values from each of the first few rows decide which lanes are tried first.
const SAMPLED_ROWS: usize = 4;
const SAMPLED_VALUES: usize = 8;

/// The rows' indices must count up from zero.
pub(super) fn solve(
    isa: Isa,
    variant: Variant,
    parameter: usize,
    values: Values,
    placement: Placement,
    pace: &mut Pace,
) -> BatchScores {
    #[cfg(test)]
    super::faults::inject(values, pace);
    let mut results = BatchScores::zeros(placement.len());
    variant.with_game(Scoring { isa, values, placement, parameter, pace, results: &mut results });
    results.errors.sort_unstable_by_key(|(row, _)| *row);
    for &(row, _) in &results.errors {
        (results.first[row], results.second[row]) = (0, 0);
    }
    results
}

struct Scoring<'a, 'p> {
    isa: Isa,
    values: Values<'a>,
    placement: Placement<'a>,
    parameter: usize,
    pace: &'a mut Pace<'p>,
    results: &'a mut BatchScores,
}

impl WithGame for Scoring<'_, '_> {
    type Output = ();

    fn run<G: Game>(mut self) {
        let unsolved = if self.placement.len() >= FEWEST_IN_LANES {
            // `None` if the game has no kernel, or if the machine has no vectors.
            G::with_kernel(self.parameter, &mut self).flatten()
        } else {
            None
        };
        match unsolved {
            Some(unsolved) => {
                for slots in &unsolved {
                    self.solve_alone::<G>(Placement::Scattered(slots));
                }
            }
            None => self.solve_alone::<G>(self.placement),
        }
    }
}

/// The rows that lanes have left to be solved alone: the lone rows of the 32-bit pass, those of the
/// 64-bit pass, and the rows too wide for 64 bits.
type Unsolved = [Vec<Slot>; 3];

impl WithKernel for &mut Scoring<'_, '_> {
    type Output = Option<Unsolved>;

    fn run<K: Kernel>(self) -> Option<Unsolved> {
        self.isa.run((PhantomData::<K>, self))
    }
}

impl<K: Kernel> WithVectors for (PhantomData<K>, &mut Scoring<'_, '_>) {
    type Output = Unsolved;

    /// Each pass frees its scratch before the next takes any.
    fn run<X: Vectors>(self, vectors: X) -> Unsolved {
        let (_, scoring) = self;
        let Scoring { values, mut placement, parameter, .. } = *scoring;
        let mut narrow = Leftovers::default();
        let mut wide = Leftovers::default();
        if !scoring.looks_wide::<K>() {
            narrow = solve_in_lanes::<K, _>(
                Narrow(vectors),
                values,
                placement,
                parameter,
                scoring.results,
                scoring.pace,
            );
            placement = Placement::Scattered(&narrow.too_wide);
        }
        if placement.len() > 0 {
            wide = solve_in_lanes::<K, _>(
                Wide(vectors),
                values,
                placement,
                parameter,
                scoring.results,
                scoring.pace,
            );
        }
        [narrow.lone, wide.lone, wide.too_wide]
    }
}

impl Scoring<'_, '_> {
    /// Whether so many rows need 64-bit lanes that trying 32 bits first would be a waste. A wrong
    /// guess costs only time.
    fn looks_wide<K: Kernel>(&self) -> bool {
        let is_wide = |&slot: &Slot| {
            let len = slot.len.min(MAX_LANE_ROW);
            let sample = self.values.row(Slot { len: len.min(SAMPLED_VALUES), ..slot });
            let terms = (len * K::growth(len)).min(i32::MAX as usize);
            sample.widest_bits() > value_bits(i32::BITS, terms)
        };
        let wide_rows = self.placement.slots().take(SAMPLED_ROWS).filter(is_wide).count();
        2 * wide_rows >= SAMPLED_ROWS
    }

    #[inline(never)]
    fn solve_alone<G: Game>(&mut self, rows: Placement) {
        let pace = &mut *self.pace;
        let mut buffer = Vec::new();
        for slot in rows.slots() {
            if pace.stopped() {
                return;
            }
            let scores = self.values.row(slot).widened(&mut buffer, pace).and_then(
                #[inline(always)]
                |row| G::scores(row, magnitude_bound(row, pace)?, self.parameter, pace),
            );
            match scores {
                Ok(scores) => self.results.set(slot.index, scores),
                Err(error) => self.results.errors.push((slot.index, error)),
            }
        }
    }
}
