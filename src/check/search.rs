//! Puts the prepared rows to a candidate, and then random ones until the budget is spent.

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};

use super::candidate::Candidate;
use super::examiner::Examiner;
use super::finding::{Finding, SolvedRow};
use super::grade::{Grade, Group};
use crate::puzzles::problems::Bounds;
use crate::puzzles::suite::{Case, Suite};

/// After running out of time or memory on this many tests, a candidate fails those that are left.
const MOST_OVERRUNS: usize = 3;
const RANDOM_GAMES_A_CLASS_PROCESS: usize = 24;

/// The tests, which are the same for every candidate.
pub(super) struct Exam<'a> {
    pub(super) examiner: &'a Examiner,
    pub(super) bounds: Bounds,
    pub(super) prepared: Vec<SolvedRow>,
    /// The judge's input of many games, if it has one.
    many: Vec<SolvedRow>,
    /// How many tests there are.
    pub(super) tests: usize,
    pub(super) groups: Vec<Group>,
    longest_at_random: Vec<i64>,
    /// For the random rows.
    suite: Suite<'a>,
    settings: ExamSettings,
}

#[derive(Clone, Copy)]
pub(crate) struct ExamSettings {
    /// For how long each candidate gets random rows.
    pub(crate) budget: Duration,
    /// Whether to go on after a finding, so as to count what is passed.
    pub(crate) counts_passes: bool,
}

fn rows(cases: impl IntoIterator<Item = Case>) -> Vec<Vec<i64>> {
    cases.into_iter().map(|case| case.values).collect()
}

impl<'a> Exam<'a> {
    pub(super) async fn new(
        examiner: &'a Examiner,
        bounds: Bounds,
        suite: Suite<'a>,
        prepared: Vec<Case>,
        most_games: usize,
        settings: ExamSettings,
    ) -> Result<Self, String> {
        let many = examiner.solve(rows(Suite::many(&prepared, most_games))).await?;
        let longest = prepared.iter().find(|case| case.is_longest_at_random());
        let longest_at_random = longest.map(|case| case.values.clone()).unwrap_or_default();
        let mut games = Vec::new();
        let mut labels = Vec::new();
        for case in prepared {
            for game in examiner.solve(vec![case.values]).await? {
                labels.push((case.group, examiner.answer(&game)));
                games.push(game);
            }
        }
        let mut groups = Group::of_rows(&labels);
        let mut tests = games.len();
        if !many.is_empty() {
            groups.push(Group { name: "many games", tests: vec![tests] });
            tests += 1;
        }
        if !settings.budget.is_zero() {
            groups.push(Group { name: "random rows", tests: vec![tests] });
            tests += 1;
        }
        Ok(Self {
            examiner,
            bounds,
            prepared: games,
            many,
            tests,
            groups,
            longest_at_random,
            suite,
            settings,
        })
    }

    pub(super) fn longest_at_random(&self) -> &[i64] {
        &self.longest_at_random
    }

    pub(super) async fn grade(
        &self,
        candidate: &Candidate,
        threads: usize,
    ) -> Result<Grade, String> {
        let mut grade = Grade::default();
        grade.called = candidate.called.clone();
        if candidate.is_class() {
            self.put_prepared_to_class(candidate, &mut grade).await?;
        } else {
            self.put_prepared_to_program(candidate, threads, &mut grade).await?;
        }
        if self.goes_on(&grade) && !self.many.is_empty() {
            grade.add(self.examiner.first_finding(candidate, &self.many).await?);
        }
        if self.goes_on(&grade) && !self.settings.budget.is_zero() {
            let finding = self.at_random(candidate, threads, &mut grade.random_rows).await?;
            grade.add(finding);
        }
        Ok(grade)
    }

    /// One process gets all the rows. If it dies, a new process gets the rows that are left.
    async fn put_prepared_to_class(
        &self,
        candidate: &Candidate,
        grade: &mut Grade,
    ) -> Result<(), String> {
        let mut rest = &self.prepared[..];
        while self.goes_on(grade) && !rest.is_empty() {
            for test in self.examiner.put(candidate, rest).await? {
                grade.add_row(test, rest[0].values.len());
                rest = &rest[1..];
            }
        }
        Ok(())
    }

    /// Each row gets a process of its own.
    async fn put_prepared_to_program(
        &self,
        candidate: &Candidate,
        threads: usize,
        grade: &mut Grade,
    ) -> Result<(), String> {
        let runs = self.prepared.chunks(1).map(|game| self.examiner.put(candidate, game));
        let mut runs = stream::iter(runs).buffered(threads).zip(stream::iter(&self.prepared));
        while self.goes_on(grade)
            && let Some((tests, game)) = runs.next().await
        {
            for test in tests? {
                grade.add_row(test, game.values.len());
            }
        }
        Ok(())
    }

    fn goes_on(&self, grade: &Grade) -> bool {
        if self.settings.counts_passes {
            grade.overruns() < MOST_OVERRUNS
        } else {
            grade.finding().is_none()
        }
    }

    async fn at_random(
        &self,
        candidate: &Candidate,
        threads: usize,
        tried: &mut usize,
    ) -> Result<Option<Finding>, String> {
        let mut suite = self.suite.clone();
        let started = Instant::now();
        let count = if candidate.is_class() { RANDOM_GAMES_A_CLASS_PROCESS } else { 1 };
        let draw = || {
            let drawn = rows(std::iter::from_fn(|| suite.random()).take(count));
            (!drawn.is_empty() && started.elapsed() < self.settings.budget).then_some(drawn)
        };
        let runs = std::iter::from_fn(draw).map(async |rows| {
            let games = self.examiner.solve(rows).await?;
            Ok::<_, String>((games.len(), self.examiner.first_finding(candidate, &games).await?))
        });
        let mut runs = stream::iter(runs).buffered(threads);
        while let Some((games, finding)) = runs.next().await.transpose()? {
            *tried += games;
            if finding.is_some() {
                return Ok(finding);
            }
        }
        Ok(None)
    }

    /// The answer that every prepared row has, if there are several rows and all agree.
    pub(super) fn only_answer(&self) -> Option<String> {
        let mut answers = self.prepared.iter().map(|game| self.examiner.answer(game));
        let first = answers.next()?;
        let all_agree = self.prepared.len() > 1 && answers.all(|other| other == first);
        all_agree.then_some(first)
    }
}
