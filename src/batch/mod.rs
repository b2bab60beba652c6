//! Many rows in, results in order.

mod admission;
mod cost;
mod grouping;
mod mixed;
mod solver;
#[cfg(test)]
mod tests;

pub(crate) use admission::GameLimit;
pub(crate) use cost::{Estimate, Shape};
pub(crate) use mixed::{Mixed, Outcome};
pub(crate) use solver::Layout;

use crate::error::{Error, ErrorKind};
use crate::games::{Rules, Scores, Variant};
use crate::pace::Pace;
use crate::simd::{Isa, Value, Values};

/// In a test build, a batch that starts with this value panics.
#[cfg(test)]
pub(crate) const POISON: i64 = 0xdead_beef_dead;

/// The scores or the error of each row of a batch, in order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct BatchScores {
    /// Zeros in the place of a row that failed.
    pub(crate) scores: Vec<Scores>,
    /// In the order of their rows.
    pub(crate) errors: Vec<(usize, Error)>,
}

impl BatchScores {
    pub(crate) fn zeros(rows: usize) -> Self {
        Self { scores: vec![Scores::default(); rows], errors: Vec::new() }
    }

    pub(crate) fn failed(rows: usize, error: &Error) -> Self {
        Self { errors: (0..rows).map(|row| (row, error.clone())).collect(), ..Self::zeros(rows) }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.scores.len()
    }

    /// Whether the batch had no rows.
    pub fn is_empty(&self) -> bool {
        self.scores.is_empty()
    }

    /// The result of one row, or `None` past the end.
    pub fn get(&self, row: usize) -> Option<Result<Scores, &Error>> {
        (row < self.len()).then(|| self.result(row))
    }

    /// The result of each row.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Result<Scores, &Error>> {
        (0..self.len()).map(|row| self.result(row))
    }

    fn result(&self, row: usize) -> Result<Scores, &Error> {
        match self.errors.binary_search_by_key(&row, |(failed, _)| *failed) {
            Ok(place) => Err(&self.errors[place].1),
            Err(_) => Ok(self.scores[row]),
        }
    }
}

/// Solves many rows of one game on this thread, one row a vector lane.
///
/// `values` holds the rows one after another, and `lengths` the length of each. Narrower value
/// types are read faster. A row that cannot be solved gets its own error and the rest are solved.
///
/// ```
/// use stonegame::{Rules, Variant, solve_batch};
///
/// let values: [i32; 7] = [1, 2, 3, 7, -1, -2, -3];
/// let batch = solve_batch(Variant::StoneGameIii, Rules::default(), &values, &[4, 3])?;
/// let margins: Vec<i64> = batch.iter().map(|row| row.unwrap().margin()).collect();
/// assert_eq!(margins, [-1, 0]);
/// # Ok::<(), stonegame::Error>(())
/// ```
///
/// # Errors
/// Rules that the variant lacks, or lengths that do not add up to the number of values.
pub fn solve_batch<T: Value>(
    variant: Variant,
    rules: Rules,
    values: &[T],
    lengths: &[u32],
) -> Result<BatchScores, Error> {
    let parameter = rules.parameter(variant)?;
    check_lengths(lengths.iter().map(|&len| u64::from(len)).sum(), values.len())?;
    Ok(solve_packed(variant, parameter, Values::of(values), lengths, &mut Pace::unchecked()))
}

pub(crate) fn check_lengths(total: u64, values: usize) -> Result<(), Error> {
    if total == values as u64 {
        return Ok(());
    }
    let message = format!("the lengths add up to {total}, but there are {values} values");
    Err(Error::new(ErrorKind::InvalidInput, message))
}

/// [`solve_batch`] for a batch whose rules and lengths are checked.
pub(crate) fn solve_packed(
    variant: Variant,
    parameter: usize,
    values: Values,
    lengths: &[u32],
    pace: &mut Pace,
) -> BatchScores {
    solver::solve(Isa::best(), variant, parameter, values, Layout::Packed(lengths), pace)
}
