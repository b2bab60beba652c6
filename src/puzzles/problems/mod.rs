//! The problems that judges have made of the games.
//!
//! Start at `Problem` below. `list.rs` has every problem, `bounds.rs` the rows that a problem allows,
//! and `layout.rs` its input and output.

mod bounds;
mod layout;
mod list;

pub(crate) use bounds::{Bounds, Demand};
pub(crate) use layout::{GamesPerInput, Layout};
pub(crate) use list::PROBLEMS;

use crate::solver::{
    AnswerKind, Error, ErrorKind, Rules, USUAL_PLAYERS, Variant, bare_name, letters_and_digits,
    quoted,
};

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Problem {
    pub(crate) name: &'static str,
    /// The usual title comes first.
    pub(crate) titles: &'static [&'static str],
    pub(crate) variant: Variant,
    pub(crate) rules: Rules,
    pub(crate) answer: AnswerKind,
    pub(crate) players: &'static [&'static str; 2],
    pub(crate) layout: Layout,
    pub(crate) bounds: Bounds,
    /// The name before `.in` and `.out`, where the judge has files in place of stdin and stdout.
    pub(crate) files: Option<&'static str>,
    /// The statement allows any values whose sum is no more than that of the largest row.
    only_the_sum_is_bounded: bool,
    unstated: &'static [Unstated],
}

/// A bound that no statement was found for. It shapes the rows that are made, and is no rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Unstated {
    Length,
    Values,
    Cases,
}

impl Problem {
    const fn new(
        name: &'static str,
        titles: &'static [&'static str],
        variant: Variant,
        layout: Layout,
        answer: AnswerKind,
        bounds: Bounds,
    ) -> Self {
        let rules = Rules { max_take: 0, initial_m: 0 };
        Self {
            name,
            titles,
            variant,
            rules,
            answer,
            players: USUAL_PLAYERS,
            layout,
            bounds,
            files: None,
            only_the_sum_is_bounded: false,
            unstated: &[],
        }
    }

    const fn players(self, players: &'static [&'static str; 2]) -> Self {
        Self { players, ..self }
    }

    const fn files(self, name: &'static str) -> Self {
        Self { files: Some(name), ..self }
    }

    const fn only_the_sum_is_bounded(self) -> Self {
        Self { only_the_sum_is_bounded: true, ..self }
    }

    const fn unstated(self, unstated: &'static [Unstated]) -> Self {
        Self { unstated, ..self }
    }

    const fn max_take(mut self, max_take: u32) -> Self {
        self.rules.max_take = max_take;
        self
    }

    /// Takes a name, a title or the judge's number, in any letter case.
    pub(crate) fn find(text: &str) -> Result<&'static Self, Error> {
        let wanted = bare_name(text);
        let whole = letters_and_digits(text);
        let is_named = |problem: &&Self| {
            problem.bare_names().any(|name| name == wanted) || problem.number() == Some(&whole)
        };
        PROBLEMS.iter().find(is_named).ok_or_else(|| {
            let cause = Variant::namesake(&wanted);
            let cause = cause.unwrap_or_else(|| format!("unknown problem {}", quoted(text)));
            let names: Vec<_> = PROBLEMS.iter().map(|problem| problem.name).collect();
            let message = format!("{cause}; choose one of {}", names.join(", "));
            Error::new(ErrorKind::UnknownVariant, message)
        })
    }

    /// Its bounds, but for those that are not the judge's.
    pub(crate) fn stated_bounds(&self) -> Bounds {
        let mut bounds = self.bounds;
        if self.unstated.contains(&Unstated::Length) {
            bounds.shortest = 0;
            bounds.longest = usize::MAX;
        }
        if self.unstated.contains(&Unstated::Values) {
            bounds.lowest = i64::MIN;
            bounds.highest = i64::MAX;
        }
        bounds
    }

    /// The bounds that are not the judge's, such as "the length and the values".
    fn own_bounds(&self) -> Option<String> {
        let mut own = Vec::from_iter(self.unstated.iter().map(|bound| match bound {
            Unstated::Length => "the length",
            Unstated::Values => "the values",
            Unstated::Cases => "the number of cases",
        }));
        if self.only_the_sum_is_bounded {
            own.push("the highest value");
        }
        (!own.is_empty()).then(|| own.join(" and "))
    }

    /// The bounds for a message, which says if any of them are ours and not the judge's.
    pub(crate) fn bounds_in_words(&self) -> String {
        match self.own_bounds() {
            Some(own) => {
                format!("{} (for {own}, the bounds are ours and not the judge's)", self.bounds)
            }
            None => self.bounds.to_string(),
        }
    }

    /// Says which of the judge's bounds a row breaks, if it does.
    pub(crate) fn broken_bound(&self, row: &[i64]) -> Option<String> {
        let fault = self.fault_of(row)?;
        Some(format!(
            "the row has {fault}, which {} does not allow, so a solution to that may answer otherwise",
            self.name
        ))
    }

    /// The first thing in the row that the judge does not allow, such as "a value below 1".
    fn fault_of(&self, row: &[i64]) -> Option<String> {
        let bounds = self.stated_bounds();
        let Bounds { shortest, longest, lowest, highest, demand, .. } = bounds;
        if row.len() < shortest {
            return Some(format!("fewer than {shortest} values"));
        }
        if row.len() > longest {
            return Some(format!("more than {longest} values"));
        }
        if !bounds.allows_length(row.len()) {
            return Some("an odd number of values".into());
        }
        if row.iter().any(|&value| value < lowest) {
            return Some(format!("a value below {lowest}"));
        }
        if self.only_the_sum_is_bounded {
            let most = i128::from(highest) * longest as i128;
            let sum: i128 = row.iter().copied().map(i128::from).sum();
            return (sum > most).then(|| format!("a sum above {most}"));
        }
        if row.iter().any(|&value| value > highest) {
            return Some(format!("a value above {highest}"));
        }
        let demand = demand?;
        (!bounds.meets_demand(row)).then(|| demand.when_broken().into())
    }

    /// Its name and titles as [`bare_name`] gives them, so `leetcode-877` is `877`.
    pub(crate) fn bare_names(&self) -> impl Iterator<Item = String> {
        std::iter::once(&self.name).chain(self.titles).map(|name| bare_name(name))
    }

    fn number(&self) -> Option<&str> {
        self.name.rsplit('-').next().filter(|last| last.contains(|c: char| c.is_ascii_digit()))
    }
}
