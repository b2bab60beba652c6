//! Sends each row of a batch down the cheapest path that is exact for it: 32-bit lanes, 64-bit
//! lanes, or alone.

use std::marker::PhantomData;

use fearless_simd::SimdBase;

use super::BatchScores;
use super::cost::lanes_effort;
use super::grouping::{Bin, Bins, FEWEST_IN_LANES, Run};
use crate::error::Error;
use crate::games::{
    Game, Kernel, OptionalKernel, Scores, Variant, WithGame, WithKernel, checked_magnitude,
};
use crate::pace::{Pace, STRIDE, room_for};
use crate::simd::{
    Gathered, Group, Isa, Lanes, MAX_LANE_ROW, Slot, Transposed, Values, Vectors, Width,
    WithVectors,
};

/// Where the rows lie in their array.
#[derive(Clone, Copy)]
pub(crate) enum Layout<'a> {
    /// One after another, with these lengths.
    Packed(&'a [u32]),
    /// Anywhere. Their indices count up from zero.
    Scattered(&'a [Slot]),
}

impl Layout<'_> {
    fn len(self) -> usize {
        match self {
            Self::Packed(lengths) => lengths.len(),
            Self::Scattered(slots) => slots.len(),
        }
    }

    fn for_each(self, mut visit: impl FnMut(Slot)) {
        match self {
            Self::Packed(lengths) => {
                let mut start = 0;
                for (index, &len) in lengths.iter().enumerate() {
                    visit(Slot { index, start, len: len as usize });
                    start += len as usize;
                }
            }
            Self::Scattered(slots) => slots.iter().copied().for_each(visit),
        }
    }
}

pub(super) fn solve(
    isa: Isa,
    variant: Variant,
    parameter: usize,
    values: Values,
    layout: Layout,
    pace: &mut Pace,
) -> BatchScores {
    #[cfg(test)]
    super::faults::inject(values, pace);
    let mut results = BatchScores::zeros(layout.len());
    let batch = Batch { values, layout, parameter, pace, results: &mut results };
    variant.with_game((isa, batch));
    results.errors.sort_unstable_by_key(|(row, _)| *row);
    results
}

struct Batch<'a, 'p> {
    values: Values<'a>,
    layout: Layout<'a>,
    parameter: usize,
    pace: &'a mut Pace<'p>,
    results: &'a mut BatchScores,
}

impl WithGame for (Isa, Batch<'_, '_>) {
    type Output = ();

    fn run<G: Game>(self) {
        let (isa, mut batch) = self;
        let has_company = batch.layout.len() >= FEWEST_IN_LANES;
        if !has_company || G::Kernel::with((isa, batch.reborrow())).is_none() {
            batch.solve_each_alone::<G>();
        }
    }
}

impl WithKernel for (Isa, Batch<'_, '_>) {
    type Output = ();

    fn run<K: Kernel>(self) {
        let (isa, batch) = self;
        isa.run((PhantomData::<K>, batch));
    }
}

impl<G: Kernel> WithVectors for (PhantomData<G>, Batch<'_, '_>) {
    fn scalar(self) {
        let (_, mut batch) = self;
        batch.solve_each_alone::<G>();
    }

    fn vectors<X: Vectors>(self, vectors: X) {
        let (game, batch) = self;
        let mut narrow = Narrow {
            vectors,
            game,
            batch,
            scratch: Vec::new(),
            spare: Vec::new(),
            too_wide: Vec::new(),
            lone: Vec::new(),
        };
        match narrow.batch.values.width {
            Width::I8 => narrow.solve_all::<1>(),
            Width::I16 => narrow.solve_all::<2>(),
            Width::I32 => narrow.solve_all::<4>(),
            Width::I64 => narrow.solve_all::<8>(),
        }
        // Each pass frees its scratch before the next takes any.
        let Narrow { mut batch, scratch, too_wide, mut lone, .. } = narrow;
        drop(scratch);
        if !too_wide.is_empty() {
            batch.solve_wide::<G, X>(vectors, &too_wide, &mut lone);
        }
        lone.into_iter().for_each(|slot| batch.solve_alone::<G>(slot));
    }
}

impl<'p> Batch<'_, 'p> {
    fn reborrow(&mut self) -> Batch<'_, 'p> {
        Batch { pace: self.pace, results: self.results, ..*self }
    }

    fn solve_each_alone<G: Game>(&mut self) {
        self.layout.for_each(|slot| self.solve_alone::<G>(slot));
    }

    #[cold]
    fn fail(&mut self, slot: Slot, error: Error) {
        self.results.errors.push((slot.index, error));
    }

    fn solve_alone<G: Game>(&mut self, slot: Slot) {
        if self.pace.stopped() {
            return;
        }
        match self.scores_alone::<G>(self.values.row(slot)) {
            Ok(scores) => self.results.scores[slot.index] = scores,
            Err(error) => self.fail(slot, error),
        }
    }

    fn scores_alone<G: Game>(&mut self, row: Values) -> Result<Scores, Error> {
        if let Some(values) = row.as_i64() {
            let magnitude = checked_magnitude(row, self.pace)?;
            return G::scores(values, magnitude, self.parameter, self.pace);
        }
        let mut widened = room_for(row.len())?;
        for start in (0..row.len()).step_by(STRIDE) {
            row.slice(start..row.len().min(start + STRIDE)).for_each(|value| widened.push(value));
            self.pace.spend(widened.len() - start)?;
        }
        let magnitude = checked_magnitude(Values::of(&widened), self.pace)?;
        G::scores(&widened, magnitude, self.parameter, self.pace)
    }

    /// Solves rows past 32 bits in 64-bit lanes, and adds those that find no company to `lone`.
    fn solve_wide<G: Kernel, X: Vectors>(
        &mut self,
        vectors: X,
        rows: &[Slot],
        lone: &mut Vec<Slot>,
    ) {
        let mut fitting = Vec::with_capacity(rows.len());
        for &slot in rows {
            match checked_magnitude(self.values.row(slot), self.pace) {
                Ok(_) => fitting.push(slot),
                Err(error) => self.fail(slot, error),
            }
        }
        let (mut bins, mut scratch) = (Bins::default(), Vec::new());
        let mut solve = |group: &Bin| {
            if group.count() < FEWEST_IN_LANES.min(X::Wide::COUNT) || self.pace.stopped() {
                return lone.extend(group.slots());
            }
            vectors.enter(
                #[inline(always)]
                || {
                    let zero = X::Wide::splat(vectors.simd(), 0);
                    let mut columns = Gathered { values: self.values, group, zero };
                    let scores =
                        G::score_lanes(&mut columns, self.parameter, &mut scratch, self.pace);
                    self.record(group, scores);
                },
            );
        };
        fitting.into_iter().for_each(|slot| bins.add(slot, X::Wide::COUNT, &mut solve));
        bins.finish(X::Wide::COUNT, &mut solve);
    }

    #[inline(always)]
    fn record<V: Lanes, R: Group>(&mut self, group: R, scores: Result<[V; 2], Error>) {
        match scores {
            Ok([first, second]) if R::CONSECUTIVE => {
                let own = &mut self.results.scores[group.slot(0).index..][..V::COUNT];
                for (lane, scores) in own.iter_mut().enumerate() {
                    *scores = Scores { first: first.lane(lane), second: second.lane(lane) };
                }
            }

            // Lanes past the count repeat a row, so writing them is harmless and saves a branch.
            Ok([first, second]) => {
                let scores = &mut self.results.scores[..];
                for lane in 0..V::COUNT {
                    let (first, second) = (first.lane(lane), second.lane(lane));
                    scores[group.slot(lane).index] = Scores { first, second };
                }
            }
            Err(error) => {
                (0..group.count()).for_each(|lane| self.fail(group.slot(lane), error.clone()));
            }
        }
    }
}

/// The first pass: every row that may go into a lane is tried in 32 bits.
struct Narrow<'a, 'p, G, X: Vectors> {
    vectors: X,
    game: PhantomData<G>,
    batch: Batch<'a, 'p>,
    scratch: Vec<X::Narrow>,
    spare: Vec<u8>,
    too_wide: Vec<Slot>,
    lone: Vec<Slot>,
}

impl<G: Kernel, X: Vectors> Narrow<'_, '_, G, X> {
    const LANES: usize = X::Narrow::COUNT;

    fn solve_all<const SIZE: usize>(&mut self) {
        let limit = self.first_length_past_lanes();
        let mut bins = Bins::default();
        match self.batch.layout {
            Layout::Packed(lengths) => {
                let (mut index, mut start) = (0, 0);
                while index < lengths.len() {
                    let len = lengths[index] as usize;
                    let runs =
                        if len < limit { equal_runs(&lengths[index..], Self::LANES) } else { 0 };
                    if runs > 0 {
                        self.solve_runs::<SIZE>(Slot { index, start, len }, runs);
                        index += runs * Self::LANES;
                        start += runs * Self::LANES * len;
                        continue;
                    }
                    for &len in lengths[index..].iter().take(4 * Self::LANES) {
                        self.add::<SIZE>(
                            &mut bins,
                            Slot { index, start, len: len as usize },
                            limit,
                        );
                        index += 1;
                        start += len as usize;
                    }
                }
            }
            Layout::Scattered(slots) => {
                slots.iter().for_each(|&slot| self.add::<SIZE>(&mut bins, slot, limit));
            }
        }
        bins.finish(Self::LANES, &mut |bin| self.solve_bin::<SIZE>(bin));
    }

    fn first_length_past_lanes(&self) -> usize {
        let (mut fitting, mut past) = (0, MAX_LANE_ROW + 1);
        while fitting < past {
            let middle = fitting.midpoint(past);
            match lanes_effort::<G>(middle, self.batch.parameter) {
                Some(_) => fitting = middle + 1,
                None => past = middle,
            }
        }
        past
    }

    #[inline(always)]
    fn add<const SIZE: usize>(&mut self, bins: &mut Bins, slot: Slot, limit: usize) {
        if slot.len < limit {
            bins.add(slot, Self::LANES, &mut |bin| self.solve_bin::<SIZE>(bin));
        } else {
            self.lone.push(slot);
        }
    }

    fn solve_runs<const SIZE: usize>(&mut self, mut first: Slot, runs: usize) {
        self.vectors.enter(
            #[inline(always)]
            || {
                for _ in 0..runs {
                    let run = Run { first, count: Self::LANES };
                    self.solve_group::<SIZE>(run);
                    first = run.slot(Self::LANES);
                }
            },
        );
    }

    #[inline(never)]
    fn solve_bin<const SIZE: usize>(&mut self, bin: &Bin) {
        if bin.count() < FEWEST_IN_LANES {
            return self.lone.extend(bin.slots());
        }
        self.vectors.enter(
            #[inline(always)]
            || self.solve_group::<SIZE>(bin),
        );
    }

    #[inline(always)]
    fn solve_group<const SIZE: usize>(&mut self, group: impl Group) {
        let batch = &mut self.batch;
        if batch.pace.stopped() {
            return;
        }
        let mut columns =
            Transposed::<X, _, SIZE>::new(self.vectors, batch.values, group, &mut self.spare);
        let scores = G::score_lanes(&mut columns, batch.parameter, &mut self.scratch, batch.pace);
        let too_wide = if scores.is_ok() { columns.too_wide } else { 0 };
        batch.record(group, scores);
        if too_wide != 0 {
            for lane in (0..group.count()).filter(|lane| too_wide >> lane & 1 == 1) {
                batch.results.scores[group.slot(lane).index] = Scores::default();
                self.too_wide.push(group.slot(lane));
            }
        }
    }
}

/// How many whole vectors of rows at the start of `lengths` have the first one's length.
#[inline(always)]
fn equal_runs(lengths: &[u32], lanes: usize) -> usize {
    let all_equal = |run: &&[u32]| run.iter().fold(0, |bits, len| bits | (len ^ lengths[0])) == 0;
    lengths.chunks_exact(lanes).take_while(all_equal).count()
}
