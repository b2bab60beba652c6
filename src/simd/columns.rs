//! Turns rows into columns: column `j` holds value `j` of every lane's row.

use fearless_simd::prelude::*;

use super::{Lanes, MAX_LANES, Slot, Values, Vectors, Width};
use crate::error::Error;
use crate::pace::{Pace, STRIDE};

/// A kernel's input. Rows shorter than the longest are padded with zeros at the back.
pub(crate) trait Columns {
    type Lanes: Lanes;

    fn zero(&self) -> Self::Lanes;
    fn shortest(&self) -> usize;
    fn longest(&self) -> usize;
    fn lengths(&self) -> Self::Lanes;

    /// Shows `visit` each column with its index, last first.
    fn read_back(
        &mut self,
        pace: &mut Pace,
        visit: impl FnMut(usize, Self::Lanes),
    ) -> Result<(), Error>;

    /// After `read_back`: whether every row is too wide for its lane, so that more work is waste.
    fn all_too_wide(&self) -> bool {
        false
    }
}

/// Rows that share a vector.
pub(crate) trait Group: Copy {
    /// How many lanes hold a row of their own.
    fn count(self) -> usize;
    /// Lanes past the count repeat a row.
    fn slot(self, lane: usize) -> Slot;
    fn shortest(self) -> usize;
    fn longest(self) -> usize;
    /// Where the earliest and the latest row start.
    fn starts(self) -> (usize, usize);
    /// Whether the rows' indices count up by one.
    const CONSECUTIVE: bool;
}

/// One row in one plain integer.
pub(crate) struct Single<'a, V> {
    pub(crate) row: &'a [i64],
    pub(crate) zero: V,
}

impl<V: Lanes> Columns for Single<'_, V> {
    type Lanes = V;

    fn zero(&self) -> V {
        self.zero
    }

    fn shortest(&self) -> usize {
        self.row.len()
    }

    fn longest(&self) -> usize {
        self.row.len()
    }

    fn lengths(&self) -> V {
        self.zero.fill(self.row.len() as i64)
    }

    #[inline(always)]
    fn read_back(&mut self, pace: &mut Pace, mut visit: impl FnMut(usize, V)) -> Result<(), Error> {
        for (stride, values) in self.row.chunks(STRIDE).enumerate().rev() {
            for (offset, &value) in values.iter().enumerate().rev() {
                visit(stride * STRIDE + offset, self.zero.fill(value));
            }
            pace.spend(values.len())?;
        }
        Ok(())
    }
}

/// Rows of 32- or 64-bit values known to fit their lanes, read value by value.
pub(crate) struct Gathered<'a, V, G> {
    pub(crate) values: Values<'a>,
    pub(crate) group: G,
    pub(crate) zero: V,
}

impl<V: Lanes, G: Group> Columns for Gathered<'_, V, G> {
    type Lanes = V;

    #[inline(always)]
    fn zero(&self) -> V {
        self.zero
    }

    #[inline(always)]
    fn shortest(&self) -> usize {
        self.group.shortest()
    }

    #[inline(always)]
    fn longest(&self) -> usize {
        self.group.longest()
    }

    #[inline(always)]
    fn lengths(&self) -> V {
        lengths(self.zero, self.group)
    }

    #[inline(always)]
    fn read_back(&mut self, pace: &mut Pace, mut visit: impl FnMut(usize, V)) -> Result<(), Error> {
        let mut rows = [self.values; MAX_LANES];
        for (lane, row) in rows.iter_mut().enumerate().take(V::COUNT) {
            *row = self.values.row(self.group.slot(lane));
        }
        for column in (0..self.longest()).rev() {
            let values = match self.values.width {
                Width::I64 => self.zero.with_lanes(
                    #[inline(always)]
                    |lane| {
                        rows[lane]
                            .bytes
                            .as_chunks()
                            .0
                            .get(column)
                            .map_or(0, |&value| i64::from_le_bytes(value))
                    },
                ),
                _ => self.zero.with_lanes(
                    #[inline(always)]
                    |lane| {
                        rows[lane]
                            .bytes
                            .as_chunks()
                            .0
                            .get(column)
                            .map_or(0, |&value| i32::from_le_bytes(value).into())
                    },
                ),
            };
            visit(column, values);
        }
        pace.spend(self.longest() * V::COUNT)
    }
}

#[inline(always)]
fn lengths<V: Lanes>(zero: V, group: impl Group) -> V {
    zero.with_lanes(
        #[inline(always)]
        |lane| group.slot(lane).len as i64,
    )
}

/// Rows of `SIZE`-byte values, transposed in registers into 32-bit lanes.
///
/// The range check rides along with the transpose, so the rows are assumed to fit, and those that
/// turn out not to are marked in `too_wide`.
pub(crate) struct Transposed<'a, X, G, const SIZE: usize> {
    vectors: X,
    values: Values<'a>,
    group: G,
    spare: &'a mut Vec<u8>,
    /// One bit a lane, set by `read_back`.
    pub(crate) too_wide: u64,
}

impl<'a, X: Vectors, G: Group, const SIZE: usize> Transposed<'a, X, G, SIZE> {
    /// Values in 16 bytes.
    const BLOCK: usize = 16 / SIZE;

    #[inline(always)]
    pub(crate) fn new(vectors: X, values: Values<'a>, group: G, spare: &'a mut Vec<u8>) -> Self {
        Self { vectors, values, group, spare, too_wide: 0 }
    }

    /// Column `at` of a transposed block, and bits that are set where a value exceeds 32 bits.
    #[inline(always)]
    fn unpack(words: &[X::Narrow; 4], at: usize, zero: X::Narrow) -> (X::Narrow, X::Narrow) {
        if SIZE == Width::I64 as usize {
            let (low, high) = (words[2 * at], words[2 * at + 1]);
            return (low, high ^ (low >> 31));
        }
        let spare_bits = 32 - 8 * SIZE as u32;
        let bits_below = 8 * (at * SIZE % 4) as u32;
        ((words[at * SIZE / 4] << (spare_bits - bits_below)) >> spare_bits, zero)
    }
}

/// Copies the rows apart with zeros between, for a group whose last block would overrun the array.
#[cold]
fn pad(values: Values, group: impl Group, lanes: usize, span: usize, spare: &mut Vec<u8>) {
    spare.clear();
    spare.reserve_exact(lanes * span);
    for lane in 0..lanes {
        spare.extend_from_slice(values.row(group.slot(lane)).bytes);
        spare.resize((lane + 1) * span, 0);
    }
}

/// Of the `suspects`, the lanes whose absolute sum is indeed past 32 bits.
#[cold]
fn confirm_too_wide(values: Values, group: impl Group, suspects: u64) -> u64 {
    let is_wide = |&lane: &usize| {
        suspects >> lane & 1 == 1 && values.row(group.slot(lane)).magnitude() > i32::MAX as u64
    };
    (0..group.count()).filter(is_wide).map(|lane| 1 << lane).sum()
}

impl<X: Vectors, G: Group, const SIZE: usize> Columns for Transposed<'_, X, G, SIZE> {
    type Lanes = X::Narrow;

    #[inline(always)]
    fn zero(&self) -> X::Narrow {
        X::Narrow::splat(self.vectors.simd(), 0)
    }

    #[inline(always)]
    fn shortest(&self) -> usize {
        self.group.shortest()
    }

    #[inline(always)]
    fn longest(&self) -> usize {
        self.group.longest()
    }

    #[inline(always)]
    fn lengths(&self) -> X::Narrow {
        lengths(self.zero(), self.group)
    }

    #[inline(always)]
    fn all_too_wide(&self) -> bool {
        self.too_wide == (1 << self.group.count()) - 1
    }

    #[inline(always)]
    fn read_back(
        &mut self,
        pace: &mut Pace,
        mut visit: impl FnMut(usize, X::Narrow),
    ) -> Result<(), Error> {
        let (group, zero, lengths) = (self.group, self.zero(), self.lengths());
        let longest = group.longest();
        let blocks = longest.div_ceil(Self::BLOCK);
        let span = blocks * 16;

        let mut rows: [&[[u8; 16]]; MAX_LANES] = [&[]; MAX_LANES];
        let lanes = rows.iter_mut().enumerate().take(X::Narrow::COUNT);
        // In a run, offsets into this window are the same for every group, and so are their checks.
        let (first, last) = group.starts();
        if let Some(window) = self
            .values
            .bytes
            .get(first * SIZE..)
            .and_then(|rest| rest.get(..(last - first) * SIZE + span))
        {
            for (lane, row) in lanes {
                *row = window[(group.slot(lane).start - first) * SIZE..][..span].as_chunks().0;
            }
        } else {
            pad(self.values, group, X::Narrow::COUNT, span, self.spare);
            for (lane, row) in lanes {
                *row = self.spare[lane * span..][..span].as_chunks().0;
            }
        }

        // `longest` values in -2^bits..2^bits add up to less than 2^31. Adding 2^bits moves that
        // range to 0..2^(bits + 1), so any higher bit in `biased` marks a suspect.
        let bits = (longest as u32 | 1).leading_zeros() - 1;
        let bias = zero.fill(1 << bits);
        let (mut biased, mut high_bits) = (zero, zero);

        // A macro, because the compiler does not unroll a loop of 8 or 16 of these by itself.
        macro_rules! read_block {
            ($block:expr, $ragged:literal) => {
                read_block!($block, $ragged, 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0)
            };
            ($block:expr, $ragged:literal, $($at:literal)*) => {{
                let words = self.vectors.transpose(#[inline(always)] |lane| rows[lane][$block]);
                $(
                    let (at, first): (usize, usize) = ($at, $block * Self::BLOCK);
                    if const { $at < Self::BLOCK } && (!$ragged || first + at < longest) {
                        let (mut values, mut high) = Self::unpack(&words, at, zero);
                        if $ragged {
                            let inside = lengths.simd_gt((first + at) as i32);
                            values = inside.select(values, zero);
                            high = inside.select(high, zero);
                        }
                        biased |= values + bias;
                        high_bits |= high;
                        visit(first + at, values);
                    }
                )*
            }};
        }
        let whole = (group.shortest() / Self::BLOCK).min(blocks);
        for block in (whole..blocks).rev() {
            read_block!(block, true);
        }
        for block in (0..whole).rev() {
            read_block!(block, false);
        }

        if SIZE > Width::I16 as usize {
            let suspects = ((biased >> (bits + 1)) | high_bits).simd_ne(0).to_bitmask();
            if suspects != 0 {
                self.too_wide = confirm_too_wide(self.values, group, suspects);
            }
        }
        pace.spend(longest + 1)
    }
}
