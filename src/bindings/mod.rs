//! What the Python extension needs beyond the public API. No part of the stable API.
//!
//! Start here: each function is a thin wrapper for one of the extension's calls. `parallel.rs` solves
//! batches on threads, and `names.rs` is a test of the package's list of names.

#[cfg(all(test, feature = "cli"))]
mod names;
mod parallel;

pub use parallel::{Column, solve_columns};

use crate::formats::explanation::Explanation;
use crate::puzzles::difficulty::Difficulty;
use crate::puzzles::generate::{GeneratedRows, Generator, left_out_notice};
use crate::puzzles::problems::Problem;
use crate::puzzles::reward::{Attempt, rewards};
use crate::solver::{
    Error, Include, Pace, Players, Position, Prompt, Query, Question, Scores, Shape, Solution,
    Transcript, Variant,
};
use crate::system::{memory, threads_or_cores};

/// The variant with this number in the schema.
pub fn variant(number: i32) -> Option<Variant> {
    Variant::from_number(number.into())
}

/// The number of the schema's `Verdict`.
pub fn verdict_number(scores: Scores) -> u8 {
    scores.verdict().number()
}

/// Calls `with` on the text of [`Variant::answer`], with no allocation.
pub fn with_answer<R>(variant: Variant, scores: Scores, with: impl FnOnce(&str) -> R) -> R {
    with(Question::plain(variant).answer(scores).as_str(&mut Default::default()))
}

/// The schema's `ErrorCode` without its prefix.
pub fn code(error: &Error) -> String {
    error.kind().name().to_ascii_uppercase()
}

/// About how many nanoseconds the game takes, or an error if it cannot fit this machine's memory.
pub fn admit(query: Query) -> Result<u64, Error> {
    Ok(memory::admit(Shape::of(query)?)?.cost().nanos)
}

/// Solves a game whose moves were typed. `numbers` gets their numbers.
pub fn solve_typed(
    query: Query,
    typed: &str,
    numbers: &mut Vec<u32>,
    is_cancelled: impl Fn() -> bool,
) -> Result<Solution, Error> {
    let may_go_on = || !is_cancelled();
    let pace = &mut Pace::new(&may_go_on);
    query.after_typed(typed, numbers, pace)?.solve_paced(pace)
}

/// The position after any number of typed moves.
pub fn after_typed(position: &Position, typed: &str) -> Result<Position, Error> {
    let mut after = position.clone();
    after.advance_typed(typed)?;
    Ok(after)
}

/// The position after the played moves, with its game solved. Fails if memory is too small.
pub fn solved_position(query: Query, is_cancelled: impl Fn() -> bool) -> Result<Position, Error> {
    admit(Query { include: Include::ALL, ..query })?;
    let position = query.position()?;
    let may_go_on = || !is_cancelled();
    position.value_paced(&mut Pace::new(&may_go_on))?;
    Ok(position)
}

/// A move, its words, its first stone and their count, its points, and for a mistake a better move.
pub type Told = (u32, String, usize, usize, i64, Option<(u32, String)>);

/// What each played move and each move of the line does, and the position after the played moves.
pub fn transcript(
    query: Query,
    solution: &Solution,
    is_cancelled: impl Fn() -> bool,
) -> Result<(Vec<Told>, Position), Error> {
    let may_go_on = || !is_cancelled();
    let Transcript { turns, position } = Transcript::new(
        query,
        solution.as_ref(),
        |_| true,
        usize::MAX,
        &mut Pace::new(&may_go_on),
    )?;
    let told = turns.into_iter().map(|turn| {
        (turn.chosen, turn.words, turn.stones.start, turn.stones.len(), turn.points, turn.better)
    });
    Ok((told.collect(), position))
}

/// What `stonegame explain` prints: whole, and also split into the stones and the words.
pub struct Drawing {
    /// The whole text.
    pub text: String,
    /// The index and the value of each stone that is shown, and the turn that takes it.
    pub stones: Vec<(usize, i64, Option<usize>)>,
    /// The text without its drawing of the stones.
    pub words: String,
}

/// `played` has typed moves. `answer` is as for `--answer`.
pub fn explain(
    query: Query,
    played: &str,
    players: [String; 2],
    answer: &str,
    is_cancelled: impl Fn() -> bool,
) -> Result<Drawing, Error> {
    let mut moves = Vec::new();
    let may_go_on = || !is_cancelled();
    let query = query.after_typed(played, &mut moves, &mut Pace::new(&may_go_on))?;
    let answer = answer.parse()?;
    let players = Players::Given(players.into());
    let question =
        Question { rules: query.rules, answer, players, ..Question::plain(query.variant) };
    let explanation = Explanation::new(query, &question, false, &mut Pace::new(&may_go_on))?;
    let text = explanation.tell();
    let words = explanation.tell_around(String::new());
    Ok(Drawing { text, stones: explanation.shown_stones().collect(), words })
}

/// The generator with these threads, or one for each core, as far as memory allows.
pub fn fit(generator: Generator, threads: Option<usize>) -> Result<Generator, Error> {
    generator.threads_that_fit(threads_or_cores(threads))
}

/// The generator with equal shares of what `--balance` calls `name`.
pub fn balance(generator: Generator, name: &str) -> Result<Generator, Error> {
    generator.balance_by(name)
}

/// A row's `greedy_loss` and `best_gap`.
pub fn difficulty(
    query: Query,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<(i64, Option<i64>), Error> {
    let may_go_on = || !is_cancelled();
    let Difficulty { greedy_loss, best_gap } = Difficulty::of(query, &mut Pace::new(&may_go_on))?;
    if is_cancelled() { Err(Error::cancelled()) } else { Ok((greedy_loss, best_gap)) }
}

/// A row's `prompt` and `solution`.
pub fn prompt(query: Query, is_cancelled: &dyn Fn() -> bool) -> Result<(String, String), Error> {
    admit(query.include_line())?;
    let may_go_on = || !is_cancelled();
    let Prompt { prompt, solution } = Prompt::of(query, &mut Pace::new(&may_go_on))?;
    if is_cancelled() { Err(Error::cancelled()) } else { Ok((prompt, solution)) }
}

/// What to tell a person about the lengths that these rows leave out, if there are any.
pub fn left_out(rows: &GeneratedRows) -> Option<String> {
    left_out_notice(rows.lengths_left_out())
}

/// What each row's typed moves earn, from 0 to 1.
pub fn reward<'a>(
    games: impl Iterator<Item = (Query<'a>, &'a str)>,
    is_partial: bool,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<Vec<f64>, Error> {
    let attempts = Vec::from_iter(games.map(|(opening, typed)| Attempt { opening, typed }));
    for attempt in &attempts {
        admit(attempt.opening.include_line())?;
    }
    let may_go_on = || !is_cancelled();
    rewards(&attempts, is_partial, &mut Pace::new(&may_go_on))
}

/// A problem's variant, its kind of answer as for `--answer`, its `max_take`, and its players.
pub type Posed = (&'static str, &'static str, u32, [&'static str; 2]);

/// Finds a problem as `--problem` does.
pub fn problem(name: &str) -> Result<Posed, Error> {
    let Problem { variant, rules, answer, players, .. } = Problem::find(name)?;
    Ok((variant.name(), answer.name(), rules.max_take, **players))
}
