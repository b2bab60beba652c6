//! Exact solvers for two-player games on a row of valued stones.
//!
//! [`solve`] scores one game, [`solve_batch`] many at once in vector lanes, and a [`Query`] shows
//! why: the best line, the value of every move, and what each played move gave away. The
//! [`client`] asks a server the same questions.
//!
//! ```
//! use stonegame::{Variant, Verdict};
//!
//! let scores = stonegame::solve(Variant::StoneGameIii, &[1, 2, 3, 7])?;
//! assert_eq!((scores.first(), scores.second()), (6, 7));
//! assert_eq!(scores.verdict(), Verdict::SecondWins);
//! assert_eq!(Variant::StoneGameIii.answer(scores), "Bimal");
//! # Ok::<(), stonegame::Error>(())
//! ```
//!
//! Every row whose absolute values add up to at most `i64::MAX` is solved exactly. A result that
//! does not fit is an [`Error`], never a wrapped number.

mod batch;
#[doc(hidden)]
pub mod cli;
pub mod client;
mod engine;
mod error;
mod games;
mod pace;
mod server;
mod simd;
mod wire;

pub use batch::{BatchIter, BatchScores, solve_batch, solve_batch_cancellable};
pub use error::{Error, ErrorKind};
pub use games::{MoveValue, Query, Rules, Scores, Solution, Variant, Verdict};
pub use simd::Value;

/// The scores of one game under the default rules and perfect play.
///
/// # Errors
/// Overflow, or too little memory.
pub fn solve(variant: Variant, values: &[i64]) -> Result<Scores, Error> {
    Query::new(variant, values).solve().map(|solution| solution.scores)
}
