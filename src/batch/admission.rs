//! Refuses games that can never fit in memory, before any of it is taken.

use bytesize::ByteSize;

use super::{Estimate, Shape};
use crate::error::{Error, ErrorKind};
use crate::games::{Rules, Variant};

/// The most memory that one game may take.
#[derive(Debug)]
pub(crate) struct GameLimit {
    bytes: u64,
    /// Ends the error's sentence, such as "this machine has 8 GiB".
    origin: String,
}

impl GameLimit {
    pub(crate) fn new(bytes: u64, origin: String) -> Self {
        Self { bytes, origin }
    }

    /// What the game will take, or an error if that is past the limit.
    pub(crate) fn admit(&self, shape: Shape) -> Result<Estimate, Error> {
        let estimate = Estimate::of(shape);
        let needed = estimate.cost().bytes;
        if needed <= self.bytes {
            return Ok(estimate);
        }
        let (len, needed, origin) = (shape.len, ByteSize(needed), &self.origin);
        let message = format!("{len} values need {needed} of memory, and {origin}");
        Err(Error::new(ErrorKind::TooLarge, message))
    }

    /// The longest row that is admitted under the default rules, with no analysis.
    pub(crate) fn max_length(&self, variant: Variant) -> u64 {
        let parameter = Rules::default().parameter(variant).unwrap_or_default();
        let (mut admitted, mut refused) = (0u64, u64::from(u32::MAX) + 1);
        while refused - admitted > 1 {
            let middle = admitted.midpoint(refused);
            match self.admit(Shape::plain(variant, parameter, middle as usize)) {
                Ok(_) => admitted = middle,
                Err(_) => refused = middle,
            }
        }
        admitted
    }
}
