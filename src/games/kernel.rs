//! The optional capability to score one row in each lane of a vector.

use super::{Effort, Game, Scores};
use crate::error::Error;
use crate::pace::Pace;
use crate::simd::{Columns, Lanes, Single};

/// A game whose scores can be found with no branch on the values.
pub(crate) trait Kernel: Game {
    /// What a whole vector of such rows takes, if they should go into lanes. Where it gives an
    /// effort for a length, it must give one for every shorter length.
    fn lanes_effort(len: u64, parameter: u64) -> Option<Effort>;

    /// The first and the second score of one row a lane.
    fn score_lanes<C: Columns>(
        columns: &mut C,
        parameter: usize,
        scratch: &mut Vec<C::Lanes>,
        pace: &mut Pace,
    ) -> Result<[C::Lanes; 2], Error>;
}

/// Work that is generic over the kernel.
pub(crate) trait WithKernel {
    type Output;
    fn run<K: Kernel>(self) -> Self::Output;
}

/// A [`Kernel`], or `()` for a game that has none.
pub(crate) trait OptionalKernel {
    /// Does the work if there is a kernel.
    fn with<W: WithKernel>(work: W) -> Option<W::Output>;
}

impl<K: Kernel> OptionalKernel for K {
    #[inline(always)]
    fn with<W: WithKernel>(work: W) -> Option<W::Output> {
        Some(work.run::<K>())
    }
}

impl OptionalKernel for () {
    fn with<W: WithKernel>(_: W) -> Option<W::Output> {
        None
    }
}

/// Scores one row with the game's kernel, in the narrowest integer that holds it.
pub(super) fn in_one_lane<K: Kernel>(
    row: &[i64],
    magnitude: u64,
    parameter: usize,
    pace: &mut Pace,
) -> Result<Scores, Error> {
    let [first, second] = if magnitude <= <i32 as Lanes>::MAX as u64 {
        let mut columns = Single { row, zero: 0i32 };
        K::score_lanes(&mut columns, parameter, &mut Vec::new(), pace)?.map(i64::from)
    } else {
        K::score_lanes(&mut Single { row, zero: 0i64 }, parameter, &mut Vec::new(), pace)?
    };
    Ok(Scores { first, second })
}
