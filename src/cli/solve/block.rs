//! The unit that is read, solved and written.

use std::ops::Range;

use crate::batch::{Estimate, Mixed};
use crate::games::{Include, Variant};

/// Consecutive games of one input.
#[derive(Default)]
pub(super) struct Block {
    pub(super) source: String,
    pub(super) games: Mixed,
    pub(super) labels: Vec<Label>,
    pub(super) ids: String,
    pub(super) estimate: Estimate,
}

/// What a result shows of its game.
pub(super) struct Label {
    pub(super) line: u64,
    /// In the block's `ids`.
    pub(super) id: Range<usize>,
    pub(super) variant: Option<Variant>,
    pub(super) include: Include,
}
