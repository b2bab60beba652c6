//! Moves as people type them, and as they are told to people.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use super::progress::Progress;
use super::{Board, Facts, Game, Query, Variant, WithGame, checked_magnitude};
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

    fn opening<G: Game>(self) -> Result<(Board<'a>, Progress<G>), Error> {
        let (parameter, pace) = (self.rules.parameter(self.variant)?, &mut Pace::unchecked());
        checked_magnitude(Values::of(self.values), pace)?;
        let board = Board::new(self.values, parameter, pace)?;
        let game = Progress::opening(&board, pace)?;
        Ok((board, game))
    }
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
