//! Vector lanes, one game a lane, and the choice of instruction set.
//!
//! Every function between [`Vectors::enter`] and a vector operation must be `#[inline(always)]`,
//! closures included, or it is compiled without the instruction set.

mod columns;
mod isa;
mod values;

use fearless_simd::{Select, Simd, SimdBase, i32x4, i32x8, i32x16, i64x2, i64x4, i64x8};

pub(crate) use columns::{Columns, Gathered, Group, Single, Transposed};
pub(crate) use isa::{Isa, Vectors, WithVectors};
pub use values::Value;
pub(crate) use values::{Slot, Values, Width};

/// The most lanes that any vector has.
pub(crate) const MAX_LANES: usize = 16;

/// The longest row that goes into a lane. Rows of 16-bit values this long cannot overflow 32 bits.
pub(crate) const MAX_LANE_ROW: usize = u16::MAX as usize;

/// Integers side by side, with wrapping arithmetic. A plain integer is one lane.
pub(crate) trait Lanes: Copy {
    const COUNT: usize;
    /// The largest number that a lane holds.
    const MAX: i64;

    /// `number` in every lane. `self` only proves that the instructions exist.
    fn fill(self, number: i64) -> Self;
    fn with_lanes(self, number: impl Fn(usize) -> i64) -> Self;
    fn lane(self, index: usize) -> i64;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn least(self, other: Self) -> Self;
    /// Runs `work` with this type's instructions enabled.
    fn enter<R>(self, work: impl FnOnce() -> R) -> R;
    /// `self` in the lanes where `a == b`, and `other` in the rest.
    fn where_equal(self, a: Self, b: Self, other: Self) -> Self;
}

/// Lowers each cell to its bound, where that is less.
#[inline(always)]
pub(crate) fn lower<V: Lanes>(cells: &mut [V], bounds: &[V]) {
    for (cell, &bound) in cells.iter_mut().zip(bounds) {
        *cell = cell.least(bound);
    }
}

macro_rules! scalar_lanes {
    ($($word:ty),*) => {$(
        impl Lanes for $word {
            const COUNT: usize = 1;
            const MAX: i64 = <$word>::MAX as i64;
            #[inline(always)]
            fn fill(self, number: i64) -> Self { number as $word }
            #[inline(always)]
            fn with_lanes(self, number: impl Fn(usize) -> i64) -> Self { number(0) as $word }
            #[inline(always)]
            fn lane(self, _: usize) -> i64 { self as i64 }
            #[inline(always)]
            fn plus(self, other: Self) -> Self { self.wrapping_add(other) }
            #[inline(always)]
            fn minus(self, other: Self) -> Self { self.wrapping_sub(other) }
            #[inline(always)]
            fn least(self, other: Self) -> Self { self.min(other) }
            #[inline(always)]
            fn enter<R>(self, work: impl FnOnce() -> R) -> R { work() }
            #[inline(always)]
            fn where_equal(self, a: Self, b: Self, other: Self) -> Self {
                if a == b { self } else { other }
            }
        }
    )*};
}

macro_rules! vector_lanes {
    ($word:ty: $($vector:ident),*) => {$(
        impl<S: Simd> Lanes for $vector<S> {
            const COUNT: usize = Self::LEN;
            const MAX: i64 = <$word>::MAX as i64;
            #[inline(always)]
            fn fill(self, number: i64) -> Self { Self::splat(self.simd, number as $word) }
            #[inline(always)]
            fn with_lanes(self, number: impl Fn(usize) -> i64) -> Self {
                Self::from_fn(self.simd, #[inline(always)] |lane| number(lane) as $word)
            }
            #[inline(always)]
            fn lane(self, index: usize) -> i64 { self[index] as i64 }
            #[inline(always)]
            fn plus(self, other: Self) -> Self { self + other }
            #[inline(always)]
            fn minus(self, other: Self) -> Self { self - other }
            #[inline(always)]
            fn least(self, other: Self) -> Self { self.min(other) }
            #[inline(always)]
            fn enter<R>(self, work: impl FnOnce() -> R) -> R { self.simd.vectorize(work) }
            #[inline(always)]
            fn where_equal(self, a: Self, b: Self, other: Self) -> Self {
                a.simd_eq(b).select(self, other)
            }
        }
    )*};
}

scalar_lanes!(i32, i64);
vector_lanes!(i32: i32x4, i32x8, i32x16);
vector_lanes!(i64: i64x2, i64x4, i64x8);
