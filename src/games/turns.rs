//! Moves as people type them, and as they are told to people.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use super::progress::Progress;
use super::{Board, Facts, Game, Moves, Query, Variant, WithGame, checked_magnitude};
use crate::error::{Error, ErrorKind, quoted};
use crate::pace::Pace;
use crate::simd::Values;

/// A move's number, or a word such as `L` whose meaning depends on the game and the position.
#[derive(Debug, Clone)]
pub(crate) enum TypedMove {
    Number(u32),
    /// In capitals.
    Word(String),
}

/// Refuses a word that no game knows.
impl FromStr for TypedMove {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let word = text.trim().to_ascii_uppercase();
        match word.parse() {
            Ok(number) => Ok(Self::Number(number)),
            Err(_) if Variant::ALL.iter().any(|variant| variant.knows(&word)) => {
                Ok(Self::Word(word))
            }
            Err(_) => Err(format!(
                "{} is not a move of any game; `stonegame variants` says how to type one",
                quoted(text)
            )),
        }
    }
}

impl fmt::Display for TypedMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Word(word) => word.fmt(f),
        }
    }
}

/// What one move did.
#[derive(Debug, Clone)]
pub(crate) struct Turn {
    /// The stones that this move was the first to touch.
    pub(crate) stones: Range<usize>,
    pub(crate) points: i64,
}

impl<'a> Query<'a> {
    /// The numbers of moves that were typed for this game, from its opening.
    pub(crate) fn numbers_of(self, typed: &[TypedMove]) -> Result<Vec<u32>, Error> {
        struct Numbers<'a>(Query<'a>, &'a [TypedMove]);
        impl WithGame for Numbers<'_> {
            type Output = Result<Vec<u32>, Error>;
            fn run<G: Game>(self) -> Self::Output {
                let (board, mut game) = self.0.opening::<G>()?;
                let number = |(place, typed): (usize, &TypedMove)| {
                    let chosen = match typed {
                        TypedMove::Number(number) => *number as usize,
                        TypedMove::Word(word) => G::read(word, &game.at).ok_or_else(|| {
                            let Facts { name, typing, .. } = G::FACTS;
                            let message = format!(
                                "played[{place}] = {word} is illegal: in {name} a move is {typing}"
                            );
                            Error::new(ErrorKind::IllegalMove, message)
                        })?,
                    };
                    game.check(&board, place, chosen, typed)?;
                    game.play(&board, chosen);
                    Ok(chosen as u32)
                };
                self.1.iter().enumerate().map(number).collect()
            }
        }
        self.variant.with_game(Numbers(self, typed))
    }

    /// What each of the played moves did.
    pub(crate) fn turns(self) -> Result<Vec<Turn>, Error> {
        struct Turns<'a>(Query<'a>);
        impl WithGame for Turns<'_> {
            type Output = Result<Vec<Turn>, Error>;
            fn run<G: Game>(self) -> Self::Output {
                let (board, mut game) = self.0.opening::<G>()?;
                let turn = |(place, &chosen): (usize, &u32)| {
                    game.check(&board, place, chosen as usize, chosen)?;
                    let stones = G::touched(&game.at, chosen as usize);
                    Ok(Turn { stones, points: game.play(&board, chosen as usize) })
                };
                self.0.played.iter().enumerate().map(turn).collect()
            }
        }
        self.variant.with_game(Turns(self))
    }

    /// For each of these turns, which ascend and were mistakes, the smallest best move.
    pub(crate) fn better_moves(self, mistakes: &[usize]) -> Result<Vec<u32>, Error> {
        struct Better<'a>(Query<'a>, &'a [usize]);
        impl WithGame for Better<'_> {
            type Output = Result<Vec<u32>, Error>;
            fn run<G: Game>(self) -> Self::Output {
                let Self(query, mistakes) = self;
                let ((board, mut game), pace) = (query.opening::<G>()?, &mut Pace::unchecked());
                let (mut table, mut better) = (G::Table::default(), Vec::new());
                if !mistakes.is_empty() {
                    G::tabulate(&mut table, &board, pace)?;
                }
                for (turn, &chosen) in query.played.iter().enumerate() {
                    if mistakes.get(better.len()) == Some(&turn) {
                        better.push(better_than::<G>(
                            chosen as usize,
                            &mut table,
                            &board,
                            &game.at,
                        )?);
                    }
                    game.play(&board, chosen as usize);
                }
                Ok(better)
            }
        }
        self.variant.with_game(Better(self, mistakes))
    }

    fn opening<G: Game>(self) -> Result<(Board<'a>, Progress<G>), Error> {
        let (parameter, pace) = (self.rules.parameter(self.variant)?, &mut Pace::unchecked());
        checked_magnitude(Values::of(self.values), pace)?;
        let board = Board::new(self.values, parameter, pace)?;
        let game = Progress::opening(&board, pace)?;
        Ok((board, game))
    }
}

fn better_than<G: Game>(
    mistake: usize,
    table: &mut G::Table,
    board: &Board,
    at: &G::Position,
) -> Result<u32, Error> {
    let legal = G::legal(board, at);
    let mut others = legal.iter().filter(|&other| other != mistake);
    if let (Some(only), None) = (others.next(), others.next()) {
        return Ok(only as u32);
    }
    let mut best = (i128::MIN, mistake);
    G::try_moves(table, board, at, &mut Pace::unchecked(), |chosen, points, reply| {
        let gain = i128::from(points) - i128::from(reply);
        if gain > best.0 {
            best = (gain, chosen);
        }
    })?;
    Ok(best.1 as u32)
}

impl Variant {
    fn knows(self, word: &str) -> bool {
        struct Knows<'a>(Query<'a>, &'a str);
        impl WithGame for Knows<'_> {
            type Output = bool;
            fn run<G: Game>(self) -> bool {
                self.0.opening::<G>().is_ok_and(|(_, game)| G::read(self.1, &game.at).is_some())
            }
        }
        self.with_game(Knows(Query::new(self, &[]), word))
    }

    /// A move in words, such as "take 2".
    pub(crate) fn say(self, chosen: u32) -> String {
        struct Say(u32);
        impl WithGame for Say {
            type Output = String;
            fn run<G: Game>(self) -> String {
                G::say(self.0 as usize)
            }
        }
        self.with_game(Say(chosen))
    }
}
