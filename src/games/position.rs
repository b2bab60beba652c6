//! Positions and moves, in a form that fits every game.

use std::fmt;
use std::ops::Range;

use crate::error::Error;
use crate::pace::{Pace, room_for};

/// A row whose absolute sum fits an `i64`, with its prefix sums.
pub(crate) struct Row<'a> {
    pub(crate) values: &'a [i64],
    prefix: Vec<i64>,
}

impl<'a> Row<'a> {
    pub(crate) fn new(values: &'a [i64], pace: &mut Pace) -> Result<Self, Error> {
        let mut prefix = room_for(values.len() + 1)?;
        let mut sum = 0;
        prefix.push(sum);
        for value in values {
            sum += value;
            prefix.push(sum);
            pace.spend(1)?;
        }
        Ok(Self { values, prefix })
    }

    pub(crate) fn sum(&self, stones: Range<usize>) -> i64 {
        self.prefix[stones.end] - self.prefix[stones.start]
    }

    /// The mover's margin at `at`, given the mover's share of the stones left.
    pub(crate) fn margin_of_share(&self, at: Position, share: i64) -> i64 {
        share - (self.sum(at.stones()) - share)
    }
}

/// The stones not yet touched, and the game's parameter as it stands now.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Position {
    pub(crate) front: usize,
    pub(crate) back: usize,
    pub(crate) parameter: usize,
}

impl Position {
    pub(crate) fn stones(self) -> Range<usize> {
        self.front..self.back
    }

    /// Taking from 1 to `most` stones, as far as there are any.
    pub(crate) fn takes(self, most: usize) -> Moves {
        Moves::Counts(1, most.min(self.stones().len()))
    }

    /// The points and the position after taking `count` front stones.
    pub(crate) fn take_front(self, row: &Row, count: usize, parameter: usize) -> (i64, Self) {
        let front = self.front + count;
        (row.sum(self.front..front), Self { front, parameter, ..self })
    }

    pub(crate) fn ends(self) -> Moves {
        if self.stones().is_empty() { Moves::NONE } else { Moves::Ends(self.front, self.back - 1) }
    }

    pub(crate) fn without_end(self, index: usize) -> Self {
        if index == self.front {
            Self { front: index + 1, ..self }
        } else {
            Self { back: index, ..self }
        }
    }
}

/// The legal moves of a position.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Moves {
    /// Any count from the first to the second.
    Counts(usize, usize),
    /// Either index. They are equal at the last stone.
    Ends(usize, usize),
}

impl Moves {
    const NONE: Self = Self::Counts(1, 0);

    /// In ascending order.
    pub(crate) fn iter(self) -> impl ExactSizeIterator<Item = usize> {
        match self {
            Self::Counts(least, most) => (least..most + 1).step_by(1),
            Self::Ends(front, back) => (front..back + 1).step_by((back - front).max(1)),
        }
    }

    pub(crate) fn contains(self, wanted: usize) -> bool {
        match self {
            Self::Counts(least, most) => (least..=most).contains(&wanted),
            Self::Ends(front, back) => wanted == front || wanted == back,
        }
    }
}

impl fmt::Display for Moves {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Counts(least, most) if least > most => write!(f, "the game is over"),
            Self::Counts(only, same) | Self::Ends(only, same) if only == same => {
                write!(f, "the only legal move is {only}")
            }
            Self::Counts(least, most) => write!(f, "the legal moves are {least} to {most}"),
            Self::Ends(front, back) => write!(f, "the legal moves are {front} and {back}"),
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
