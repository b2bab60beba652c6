//! Rows that catch wrong solutions, for `generate --tests` and `check`.
//!
//! Start at `Suite::prepared` below. `probes.rs` lists the kinds of row that it searches for.

mod probes;

use std::collections::HashSet;

use crate::puzzles::generate::{Draw, Generator, fingerprint};
use crate::puzzles::problems::Bounds;
use crate::solver::Question;
use probes::Probe;

/// After drawing this many known rows in succession, the suite assumes that no new row is left.
const MOST_REPEATS: usize = 10_000;
/// Too long for exponential time, and short enough to read.
const MIDDLING: usize = 60;
const LONGEST: &str = "the most values, at random";

#[derive(Clone)]
pub(crate) struct Case {
    /// What it is for.
    pub(crate) why: &'static str,
    /// The name under which it is graded, with others.
    pub(crate) group: &'static str,
    pub(crate) values: Vec<i64>,
}

impl Case {
    pub(crate) fn is_longest_at_random(&self) -> bool {
        self.why == LONGEST
    }
}

/// Gives no row twice, and none outside the generator's bounds.
#[derive(Clone)]
pub(crate) struct Suite<'a> {
    generator: &'a Generator,
    question: &'a Question,
    seen: HashSet<u64>,
    drawn: u64,
    /// The group of the cases that are being made.
    group: &'static str,
}

/// A value from the bounds, the row's length and its place in the row.
type Pattern = fn(Bounds, usize, usize) -> i64;

const PATTERNS: [(&str, Pattern); 7] = [
    ("highest and lowest in turn", |bounds, _, place| [bounds.highest, bounds.lowest][place % 2]),
    ("all highest", |bounds, _, _| bounds.highest),
    ("all lowest", |bounds, _, _| bounds.lowest),
    ("lowest and highest in turn", |bounds, _, place| [bounds.lowest, bounds.highest][place % 2]),
    ("all nearest to zero", |bounds, _, _| bounds.simplest()),
    ("rising", rising),
    ("falling", |bounds, len, place| rising(bounds, len, len - 1 - place)),
];

fn rising(bounds: Bounds, len: usize, place: usize) -> i64 {
    let span = i128::from(bounds.highest) - i128::from(bounds.lowest);
    (i128::from(bounds.lowest) + span * place as i128 / (len.max(2) - 1) as i128) as i64
}

/// Rows on which every margin or score is 0 or -1, which a memo may take for "not yet known".
fn memo_traps(bounds: Bounds, len: usize) -> impl Iterator<Item = (&'static str, Vec<i64>)> {
    let traps = [
        ("defeats 0 as \"not yet known\"", [bounds.simplest(); 4]),
        ("defeats -1 as \"not yet known\"", [-2, 0, 0, 1]),
        ("defeats -1 as \"not yet known\"", [-2, -2, -2, -1]),
        ("defeats -1 as \"not yet known\"", [0, 0, -1, -1]),
    ];
    let fits = move |value: &i64| (bounds.lowest..=bounds.highest).contains(value);
    let traps = traps.into_iter().filter(move |(_, values)| len >= 4 && values.iter().all(fits));
    traps.map(move |(why, [first, middle, last_but_one, last])| {
        (why, [&[first][..], &vec![middle; len - 3], &[last_but_one, last]].concat())
    })
}

/// Parts of the range, the plainest first: near zero, all of it, and its two ends.
fn ranges(bounds: Bounds) -> [Bounds; 5] {
    let between = |low: i64, high: i64| Bounds {
        lowest: low.max(bounds.lowest),
        highest: high.min(bounds.highest),
        ..bounds
    };
    let simplest = bounds.simplest();
    let near_zero = |reach| between(simplest.saturating_sub(reach), simplest.saturating_add(reach));
    let tenth = (bounds.highest.abs_diff(bounds.lowest) / 10) as i64;
    [
        near_zero(2),
        near_zero(9),
        bounds,
        between(bounds.lowest, bounds.lowest + tenth),
        between(bounds.highest - tenth, bounds.highest),
    ]
}

impl<'a> Suite<'a> {
    pub(crate) fn new(generator: &'a Generator, question: &'a Question) -> Self {
        Self { generator, question, seen: HashSet::new(), drawn: 0, group: "" }
    }

    /// The smallest rows, then short ones that tell something, then extremes, then the largest.
    pub(crate) fn prepared(&mut self) -> Vec<Case> {
        let bounds = self.generator.bounds;
        let mut cases = Vec::new();
        let lengths = || bounds.lengths();
        let (Some(shortest), Some(longest)) = (lengths().next(), lengths().next_back()) else {
            return cases;
        };
        self.group = "shortest rows";
        for value in [bounds.simplest(), bounds.lowest, bounds.highest] {
            self.add("the fewest values", vec![value; shortest], &mut cases);
        }
        for probe in probes::of(self.generator.variant) {
            self.group = probe.group();
            self.search(&probe, &mut cases);
        }
        self.group = "extreme values";
        let short = lengths().find(|&len| len >= 7).unwrap_or(longest);
        self.patterns(short, &mut cases);
        let middling = lengths().find(|&len| len >= MIDDLING).unwrap_or(longest);
        for (why, values) in memo_traps(bounds, middling) {
            self.add(why, values, &mut cases);
        }
        self.group = "longest rows";
        let [_, small_values, ..] = ranges(bounds);
        let next_longest = lengths().nth_back(1).unwrap_or(longest);
        for (why, range, len) in [
            (LONGEST, bounds, longest),
            ("nearly the most values, at random", bounds, next_longest),
            ("the most values, near zero", small_values, longest),
        ] {
            let values = self.draw(range, len, len);
            self.add(why, values, &mut cases);
        }
        self.patterns(longest, &mut cases);
        cases
    }

    /// The games for one input, if it may have several. A long game comes first, to leave its traces
    /// in a table that is not cleared.
    pub(crate) fn many(prepared: &[Case], most: usize) -> Vec<Case> {
        let long = prepared.iter().filter(|case| case.is_longest_at_random());
        let short = prepared.iter().rev().filter(|case| case.values.len() < MIDDLING / 2);
        let many = Vec::from_iter(long.chain(short).take(most).cloned());
        if many.len() > 1 { many } else { Vec::new() }
    }

    /// Mostly short rows, in which a mistake is likelier to reach the answer.
    pub(crate) fn random(&mut self) -> Option<Case> {
        const EXTRA_LENGTHS: [usize; 8] = [12, 8, 20, 12, 40, 20, 150, usize::MAX];
        let bounds = self.generator.bounds;
        (0..MOST_REPEATS).find_map(|_| {
            let turn = self.drawn as usize;
            let longest =
                bounds.shortest.saturating_add(EXTRA_LENGTHS[turn % 8]).min(bounds.longest);
            let values = self.draw(ranges(bounds)[turn % 5], bounds.shortest, longest);
            self.case("at random", values)
        })
    }

    fn patterns(&mut self, len: usize, cases: &mut Vec<Case>) {
        let bounds = self.generator.bounds;
        for (why, pattern) in PATTERNS {
            let values = (0..len).map(|place| pattern(bounds, len, place)).collect();
            self.add(why, values, cases);
        }
    }

    /// Adds up to `probe.rows` rows that the probe accepts, one for each length, shortest first. Of
    /// the longer lengths it tries only some.
    fn search(&mut self, probe: &Probe, cases: &mut Vec<Case>) {
        let bounds = self.generator.bounds;
        let enough = cases.len() + probe.rows;
        let is_tried = |&len: &usize| len <= 12 || len % 8 == 0 || len <= bounds.shortest + 1;
        let tries = |len: usize| probe.effort / len.max(6).pow(2);
        for len in bounds.lengths().take_while(|&len| tries(len) > 0).filter(is_tried).take(20) {
            if let Some(case) = self.search_length(probe, len, tries(len)) {
                cases.push(case);
            }
            if cases.len() == enough {
                return;
            }
        }
    }

    /// The first new row of this length that the probe accepts, with `tries` draws from each range.
    fn search_length(&mut self, probe: &Probe, len: usize, tries: usize) -> Option<Case> {
        for range in ranges(self.generator.bounds) {
            for _ in 0..tries {
                let values = self.draw(range, len, len);
                if probe.accepts(self.generator.query(&values), self.question)
                    && let Some(case) = self.case(probe.why, values)
                {
                    return Some(case);
                }
            }
        }
        None
    }

    fn draw(&mut self, range: Bounds, shortest: usize, longest: usize) -> Vec<i64> {
        let bounds = Bounds { shortest, longest, ..range };
        let surface = self.generator.variant.facts().surface;
        self.drawn += 1;
        let mut values = Draw::new(self.generator.chosen_seed(), bounds, surface).row(self.drawn);
        self.generator.bounds.mend(&mut values);
        values
    }

    fn add(&mut self, why: &'static str, values: Vec<i64>, cases: &mut Vec<Case>) {
        if let Some(case) = self.case(why, values) {
            cases.push(case);
        }
    }

    /// `None` if the row was given before, or cannot be made to fit the bounds.
    fn case(&mut self, why: &'static str, mut values: Vec<i64>) -> Option<Case> {
        let is_new =
            self.generator.bounds.mend(&mut values) && self.seen.insert(fingerprint(&values));
        is_new.then_some(Case { why, group: self.group, values })
    }
}
