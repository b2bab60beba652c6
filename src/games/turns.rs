//! Moves as people type them, and as they are told to people.

use std::ops::Range;

use super::progress::Progress;
use super::{Board, Game, Query, Variant, WithGame, checked_magnitude};
use crate::error::Error;
use crate::pace::Pace;
use crate::simd::Values;

/// What one move did.
#[derive(Debug, Clone)]
pub(crate) struct Turn {
    /// The stones that this move was the first to touch.
    pub(crate) stones: Range<usize>,
    pub(crate) points: i64,
}

impl<'a> Query<'a> {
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
