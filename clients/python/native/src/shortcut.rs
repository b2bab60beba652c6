//! The commonest call, a short list under the default rules, with no Python code on its way.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple, PyType};
use stonegame::{Query, Verdict, bindings};

use crate::lists;

/// Even the quadratic games of this many stones take only microseconds.
const LONGEST: usize = 128;

#[pyclass(frozen)]
pub(crate) struct Shortcut {
    numbers: Py<PyDict>,
    /// A class that is laid out as `solution`, but is not frozen.
    draft: Py<PyType>,
    solution: Py<PyType>,
    /// By their numbers in the schema.
    verdicts: [Py<PyAny>; 4],
}

#[pymethods]
impl Shortcut {
    #[new]
    fn new(
        numbers: Py<PyDict>,
        draft: Py<PyType>,
        solution: Py<PyType>,
        verdicts: [Py<PyAny>; 4],
    ) -> Self {
        Self { numbers, draft, solution, verdicts }
    }

    /// `None` for anything out of the ordinary, errors included, which the long way then reports.
    #[pyo3(signature = (variant, values, /))]
    fn solve<'py>(
        &self,
        variant: &Bound<'py, PyAny>,
        values: &Bound<'py, PyAny>,
    ) -> Option<Bound<'py, PyAny>> {
        let py = variant.py();
        let variant =
            bindings::variant(self.numbers.bind(py).get_item(variant).ok()??.extract().ok()?)?;
        let (mut row, mut len) = ([0; LONGEST], 0);
        lists::read(values, |value| {
            *row.get_mut(len)? = value;
            len += 1;
            Some(())
        })?;
        let solved = Query::new(variant, &row[..len]).solve().ok()?;
        let (scores, empty) = (solved.scores, PyTuple::empty(py));
        let verdict = match scores.verdict() {
            Verdict::FirstWins => &self.verdicts[1],
            Verdict::SecondWins => &self.verdicts[2],
            Verdict::Tie => &self.verdicts[3],
        };
        let answer = bindings::with_answer(variant, scores, |text| PyString::new(py, text));

        let solution = self.draft.bind(py).call0().ok()?;
        macro_rules! set {
            ($($name:literal = $value:expr),*) => {
                $(solution.setattr(intern!(py, $name), $value).ok()?;)*
            };
        }
        set!("id" = intern!(py, ""), "answer" = answer, "verdict" = verdict);
        set!("first_score" = scores.first(), "second_score" = scores.second());
        set!("margin" = scores.margin(), "finished" = solved.finished);
        set!("line" = &empty, "moves" = &empty, "losses" = &empty, "__class__" = &self.solution);
        Some(solution)
    }
}
