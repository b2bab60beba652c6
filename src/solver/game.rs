//! What a game must supply.

use std::hash::Hash;
use std::ops::Range;

use super::{
    AnswerKind, Board, Effort, Error, Moves, Notation, OwnRule, Pace, Scores, WithKernel,
    WithLaneGame,
};
use crate::solver::simd::Values;

/// The most rows that [`Game::look_ahead`] is told of at once.
pub(crate) const LOOK_AHEAD: usize = 8;

/// A game's names, its rule, and how it is described to a person.
#[derive(Debug)]
pub(crate) struct Facts {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    /// Other titles and LeetCode numbers.
    pub(crate) aliases: &'static [&'static str],
    pub(crate) summary: &'static str,
    pub(crate) notation: Notation,
    pub(crate) rule: Option<OwnRule>,
    /// What the game's best-known problem asks for.
    pub(crate) answer: AnswerKind,
    pub(crate) surface: Surface,
    /// Whether the game is over in one move unless some values are negative.
    pub(crate) needs_negatives: bool,
}

/// What the values stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Surface {
    /// Stones in a line.
    Row,
    /// Stones in a ring.
    Circle,
    /// Cells in a line, of which the zeros are empty.
    Cells,
    /// Stones in a line, in which all that were taken stay at the front as one, worth their sum.
    Heap,
}

/// A game's rules, algorithms and costs. `parameter` is the value of the game's rule.
///
/// The required items give scores and analysis. `has_move`, `first_never_loses`, `read` and `effort`
/// describe the game, so check that their defaults hold for it. The others are faster ways to solve it.
/// Callers pass only legal moves, and only rows whose absolute sum fits the game's integers.
pub(crate) trait Game: Sized + 'static {
    const FACTS: Facts;

    /// All that changes from turn to turn, but for the scores.
    type Position: Clone + Eq + Hash + Send + Sync;

    /// The solved positions, in whatever form lets [`Game::margin`] look one up.
    type Table: Default + Send;

    fn opening(board: &Board, pace: &mut Pace) -> Result<Self::Position, Error>;

    fn legal(board: &Board, at: &Self::Position) -> impl Moves;

    /// Whether the opening has a legal move.
    #[inline(always)]
    fn has_move(values: Values) -> bool {
        values.len() > 0
    }

    /// Whether the first player is known to win or tie on every such row.
    fn first_never_loses(_len: usize, has_no_negatives: bool, _parameter: usize) -> bool {
        has_no_negatives && Self::FACTS.needs_negatives
    }

    /// The most legal moves that any position has.
    fn most_moves(len: u64, parameter: u64) -> u64;

    /// The indices that this move removes or merges.
    fn touched(at: &Self::Position, chosen: usize) -> Range<usize>;

    /// Makes a move and returns the points that it scores.
    fn play(board: &Board, at: &mut Self::Position, chosen: usize) -> i64;

    /// A legal move in words that cannot be misread, and that have no comma.
    ///
    /// Typed words are matched against only a few moves: the first two legal moves, and for a number
    /// n in the words, the moves n, 2n - 1 and 2n. So the words must lead to the move in that way.
    fn say(board: &Board, at: &Self::Position, chosen: usize) -> String;

    /// What may be done in a position that has a move, as a sentence without its full stop.
    fn state(board: &Board, at: &Self::Position) -> String;

    /// The indices of the stones that are left, in order.
    fn remaining(board: &Board, at: &Self::Position) -> Vec<usize>;

    /// The move, legal or not, that a word in capitals stands for.
    fn read(_word: &str, _at: &Self::Position) -> Option<usize> {
        None
    }

    /// Solves `board` into `table`, which may still hold the solution of another board.
    fn tabulate(table: &mut Self::Table, board: &Board, pace: &mut Pace) -> Result<(), Error>;

    /// Announces up to [`LOOK_AHEAD`] rows that will be tabulated next, so that a game can solve
    /// them side by side. The rows are not yet checked, so their sums may overflow.
    fn look_ahead(
        _table: &mut Self::Table,
        _rows: &[&[i64]],
        _parameter: usize,
        _pace: &mut Pace,
    ) -> Result<(), Error> {
        Ok(())
    }

    /// The time and memory to build the table, and to look up every position that an analysis needs.
    fn table_effort(len: u64, parameter: u64) -> Effort;

    /// By how much the mover outscores the other from `at` on.
    fn margin(
        table: &mut Self::Table,
        board: &Board,
        at: &Self::Position,
        pace: &mut Pace,
    ) -> Result<i64, Error>;

    /// Calls `emit` for each legal move but `known`, in order. The arguments are the move, its
    /// points, and the other player's margin after the move.
    fn try_moves(
        table: &mut Self::Table,
        board: &Board,
        at: &Self::Position,
        known: usize,
        pace: &mut Pace,
        emit: impl FnMut(usize, i64, i64),
    ) -> Result<(), Error> {
        try_each_move::<Self>(table, board, at, known, pace, emit)
    }

    /// Fills `margins` with the margin before each of the `played` moves, and at the position
    /// `_after` them all.
    #[inline(always)]
    fn margins_along(
        table: &mut Self::Table,
        board: &Board,
        played: &[u32],
        _after: &Self::Position,
        margins: &mut [i64],
        pace: &mut Pace,
    ) -> Result<(), Error> {
        let mut at = Self::opening(board, pace)?;
        margins[0] = Self::margin(table, board, &at, pace)?;
        for (margin, &chosen) in margins[1..].iter_mut().zip(played) {
            pace.spend(2)?;
            Self::play(board, &mut at, chosen as usize);
            *margin = Self::margin(table, board, &at, pace)?;
        }
        Ok(())
    }

    /// Plays perfectly from `at`, and calls `emit` with each move and its points. The default plays
    /// the smallest best move each turn. The caller checks that the line reaches the end of the game.
    fn play_line(
        table: &mut Self::Table,
        board: &Board,
        at: &mut Self::Position,
        pace: &mut Pace,
        emit: impl FnMut(usize, i64),
    ) -> Result<(), Error> {
        play_smallest_best::<Self>(table, board, at, pace, emit)
    }

    /// The first move of [`Game::play_line`]. A game with a line of its own uses [`first_of_line`].
    fn best_move(
        table: &mut Self::Table,
        board: &Board,
        at: &Self::Position,
        pace: &mut Pace,
    ) -> Result<Option<usize>, Error> {
        let best = Self::margin(table, board, at, pace)?;
        for chosen in Self::legal(board, at).iter() {
            let mut next = at.clone();
            let points = Self::play(board, &mut next, chosen);
            if points.checked_sub(Self::margin(table, board, &next, pace)?) == Some(best) {
                return Ok(Some(chosen));
            }
            pace.spend(2)?;
        }
        Ok(None)
    }

    /// The scores of one row whose absolute values add up to at most `_bound`.
    fn scores(
        values: &[i64],
        _bound: u64,
        parameter: usize,
        pace: &mut Pace,
    ) -> Result<Scores, Error> {
        super::analysis::scores_of_line::<Self>(values, parameter, pace)
    }

    /// Does the work with the game's [`Kernel`](super::Kernel) for this rule, if it has one.
    fn with_kernel<W: WithKernel>(_parameter: usize, _work: W) -> Option<W::Output> {
        None
    }

    /// Does the work with the game's [`LaneGame`](super::LaneGame) for this rule, if it has one.
    fn with_lane_game<W: WithLaneGame>(_parameter: usize, _work: W) -> Option<W::Output> {
        None
    }

    /// The time and memory that [`Game::scores`] takes.
    fn effort(len: u64, parameter: u64) -> Effort {
        const NANOS_A_MOVE: u64 = 15;
        let table = Self::table_effort(len, parameter);
        let prefix_sums = len + 1;
        Effort { nanos: table.nanos + NANOS_A_MOVE * len, cells: table.cells + prefix_sums }
    }
}

/// [`Game::try_moves`] by asking for the margin after each move.
pub(super) fn try_each_move<G: Game>(
    table: &mut G::Table,
    board: &Board,
    at: &G::Position,
    known: usize,
    pace: &mut Pace,
    mut emit: impl FnMut(usize, i64, i64),
) -> Result<(), Error> {
    for chosen in G::legal(board, at).iter().filter(|&chosen| chosen != known) {
        pace.spend(4)?;
        let mut next = at.clone();
        let points = G::play(board, &mut next, chosen);
        emit(chosen, points, G::margin(table, board, &next, pace)?);
    }
    Ok(())
}

/// [`Game::play_line`] by trying the moves in order until one proves best.
#[inline(always)]
pub(super) fn play_smallest_best<G: Game>(
    table: &mut G::Table,
    board: &Board,
    at: &mut G::Position,
    pace: &mut Pace,
    mut emit: impl FnMut(usize, i64),
) -> Result<(), Error> {
    let mut best = G::margin(table, board, at, pace)?;
    'turns: loop {
        let before = at.clone();
        for chosen in G::legal(board, &before).iter() {
            pace.spend(2)?;
            let mut next = before.clone();
            let points = G::play(board, &mut next, chosen);
            let reply = G::margin(table, board, &next, pace)?;
            if points.checked_sub(reply) == Some(best) {
                emit(chosen, points);
                *at = next;
                best = reply;
                continue 'turns;
            }
        }
        return Ok(());
    }
}

/// [`Game::best_move`] by playing the whole line.
pub(super) fn first_of_line<G: Game>(
    table: &mut G::Table,
    board: &Board,
    at: &G::Position,
    pace: &mut Pace,
) -> Result<Option<usize>, Error> {
    let mut first = None;
    G::play_line(table, board, &mut at.clone(), pace, |chosen, _| {
        first.get_or_insert(chosen);
    })?;
    Ok(first)
}

/// Such as "1 stone" or "2 stones".
pub(super) fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// A closure that is generic over the game. It is compiled again for each game, so only hot loops
/// use it. Other code uses [`AnyGame`](super::AnyGame).
pub(crate) trait WithGame {
    type Output;
    fn run<G: Game>(self) -> Self::Output;
}
