//! Games of any variants, rules and analysis, solved together so that like ones share vectors.

use std::ops::Range;

use super::{Layout, Shape, solver};
use crate::error::{Error, catch_panic};
use crate::games::{Include, Query, Rules, Solution, Variant};
use crate::pace::Pace;
use crate::simd::{Isa, Slot, Values};

pub(crate) type Outcome = Result<Solution, Error>;

/// A list of games, whose values and played moves lie end to end in two arrays.
#[derive(Debug, Default)]
pub(crate) struct Mixed {
    pub(crate) values: Vec<i64>,
    pub(crate) played: Vec<u32>,
    entries: Vec<Result<Entry, Error>>,
    /// Where the values and the moves of the next game start.
    next: (usize, usize),
}

#[derive(Debug)]
struct Entry {
    variant: Variant,
    rules: Rules,
    include: Include,
    values: Range<usize>,
    played: Range<usize>,
}

impl Mixed {
    pub(crate) fn with_capacity(games: usize, values: usize, played: usize) -> Self {
        Self {
            values: Vec::with_capacity(values),
            played: Vec::with_capacity(played),
            entries: Vec::with_capacity(games),
            next: (0, 0),
        }
    }

    /// Adds a game, which takes as many of the next `values` and `played` as its shape says.
    pub(crate) fn push(&mut self, shape: Shape, rules: Rules) {
        let Shape { variant, include, .. } = shape;
        let values = self.next.0..self.next.0 + shape.len;
        let played = self.next.1..self.next.1 + shape.played;
        self.next = (values.end, played.end);
        self.entries.push(Ok(Entry { variant, rules, include, values, played }));
    }

    /// Adds a game whose outcome is this error. It takes no values.
    pub(crate) fn fail(&mut self, error: Error) {
        self.entries.push(Err(error));
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn query(&self, index: usize) -> Result<Query<'_>, &Error> {
        self.entries[index].as_ref().map(|entry| Query {
            variant: entry.variant,
            rules: entry.rules,
            include: entry.include,
            values: &self.values[entry.values.clone()],
            played: &self.played[entry.played.clone()],
        })
    }

    /// The games that need only scores, in groups of one variant and one set of rules.
    pub(crate) fn plain_groups(&self) -> Vec<PlainGroup> {
        let mut plain = Vec::with_capacity(self.len());
        for (index, entry) in self.entries.iter().enumerate() {
            if let Ok(entry) = entry
                && entry.include.scores_suffice(entry.played.len())
            {
                plain.push((entry.variant, entry.rules, index));
            }
        }
        plain.sort_unstable();
        let groups = plain.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).map(|games| PlainGroup {
            variant: games[0].0,
            rules: games[0].1,
            games: games.iter().map(|game| game.2).collect(),
        });
        groups.collect()
    }

    pub(crate) fn to_analyse(&self) -> impl Iterator<Item = Query<'_>> {
        (0..self.len())
            .flat_map(|index| self.query(index))
            .filter(|query| !query.include.scores_suffice(query.played.len()))
    }

    /// Each game's outcome so far: its error, `analyse`'s result, or a blank for a plain game.
    pub(crate) fn outcomes(&self, mut analyse: impl FnMut(Query) -> Outcome) -> Vec<Outcome> {
        let outcome = |index| match self.query(index) {
            Err(error) => Err(error.clone()),
            Ok(query) if query.include.scores_suffice(query.played.len()) => {
                Ok(Solution::default())
            }
            Ok(query) => analyse(query),
        };
        (0..self.len()).map(outcome).collect()
    }

    /// Each game's outcome. A panic in a solver fails every game that had no error of its own.
    pub(crate) fn solve(&self, pace: &mut Pace) -> Vec<Outcome> {
        catch_panic(|| self.solve_unguarded(pace)).unwrap_or_else(|panic| {
            let own_errors = self.entries.iter().map(|entry| entry.as_ref().err());
            own_errors.map(|own| Err(own.unwrap_or(&panic).clone())).collect()
        })
    }

    fn solve_unguarded(&self, pace: &mut Pace) -> Vec<Outcome> {
        let mut outcomes = self.outcomes(|query| query.solve_paced(pace));
        for group in self.plain_groups() {
            let batch = group.rules.parameter(group.variant).map(|parameter| {
                let entries = group.games.iter().flat_map(|&game| &self.entries[game]);
                let mut slots = Vec::with_capacity(group.games.len());
                slots.extend(entries.enumerate().map(|(index, entry)| Slot {
                    index,
                    start: entry.values.start,
                    len: entry.values.len(),
                }));
                let (values, layout) = (Values::of(&self.values), Layout::Scattered(&slots));
                solver::solve(Isa::best(), group.variant, parameter, values, layout, pace)
            });
            group.record(batch, &mut outcomes);
        }
        outcomes
    }
}

/// Games of a [`Mixed`] that can be solved as one batch.
pub(crate) struct PlainGroup {
    pub(crate) variant: Variant,
    pub(crate) rules: Rules,
    pub(crate) games: Vec<usize>,
}

impl PlainGroup {
    pub(crate) fn record(
        &self,
        batch: Result<super::BatchScores, Error>,
        outcomes: &mut [Outcome],
    ) {
        match batch {
            Ok(batch) => {
                for (&game, scores) in self.games.iter().zip(batch.scores) {
                    if let Ok(solution) = &mut outcomes[game] {
                        solution.scores = scores;
                    }
                }
                for (row, error) in batch.errors {
                    outcomes[self.games[row]] = Err(error);
                }
            }
            Err(error) => self.games.iter().for_each(|&game| outcomes[game] = Err(error.clone())),
        }
    }
}
