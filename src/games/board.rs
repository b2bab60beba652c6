//! What stays the same throughout a game.

use std::ops::Range;

use crate::error::Error;
use crate::pace::{Pace, room_for};

/// A row whose absolute sum fits an `i64`, and the rule that it is played under.
pub(crate) struct Board<'a> {
    pub(crate) values: &'a [i64],
    /// The value of the game's rule, or zero if it has none.
    pub(crate) parameter: usize,
    prefix_sums: Vec<i64>,
}

impl<'a> Board<'a> {
    pub(crate) fn new(values: &'a [i64], parameter: usize, pace: &mut Pace) -> Result<Self, Error> {
        let mut prefix_sums = room_for(values.len() + 1)?;
        let mut sum = 0;
        prefix_sums.push(sum);
        for value in values {
            sum += value;
            prefix_sums.push(sum);
            pace.spend(1)?;
        }
        Ok(Self { values, parameter, prefix_sums })
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn sum(&self, stones: Range<usize>) -> i64 {
        self.prefix_sums[stones.end] - self.prefix_sums[stones.start]
    }

    /// The margin of a player who gets `share` of these stones, while the other gets the rest.
    pub(crate) fn margin_of_share(&self, stones: Range<usize>, share: i64) -> i64 {
        share - (self.sum(stones) - share)
    }
}
