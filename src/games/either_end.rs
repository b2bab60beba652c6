//! Taking and scoring the stone at either end, in O(n).
//!
//! The method is Tomasz Idziaszek's, from "An optimal algorithm for calculating the profit in the
//! coins in a row game". Three neighbours a, b, c with b >= a and b >= c can be fused into one stone
//! worth a - b + c without changing the margin. Once no such peak is left the row is a valley, and
//! taking the larger end is best.
//!
//! Every stone is worth its value times `SIGN`.

use std::collections::VecDeque;

use super::Effort;
use super::span::Span;
use crate::error::Error;
use crate::pace::{Pace, STRIDE, room_for};

/// What any of the functions here takes.
pub(super) fn analysis_effort(len: u64) -> Effort {
    Effort { nanos: 30 * len, cells: (size_of::<Entry>() / size_of::<i64>()) as u64 * len }
}

/// A stone of the valley, perhaps fused from several.
pub(super) trait Stone: Copy {
    fn new(value: i64) -> Self;
    fn value(self) -> i64;
    fn fuse(self, peak: Self, other: Self) -> Self;
}

impl Stone for i64 {
    fn new(value: i64) -> Self {
        value
    }

    fn value(self) -> i64 {
        self
    }

    fn fuse(self, peak: Self, other: Self) -> Self {
        self - peak + other
    }
}

/// With the number of stones that it stands for.
impl Stone for (i64, usize) {
    fn new(value: i64) -> Self {
        (value, 1)
    }

    fn value(self) -> i64 {
        self.0
    }

    fn fuse(self, peak: Self, other: Self) -> Self {
        (self.0.fuse(peak.0, other.0), self.1 + peak.1 + other.1)
    }
}

#[inline(always)]
fn is_peak(before: i64, middle: i64, after: i64) -> bool {
    middle >= before.max(after)
}

/// Fuses from the front, then shows `take` the stones as they are taken and whether from the front.
#[inline(always)]
fn play_valley<const SIGN: i64, S: Stone>(
    values: &[i64],
    pace: &mut Pace,
    mut take: impl FnMut(S, bool, &mut Pace) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut valley: Vec<S> = room_for(values.len())?;
    for stride in values.chunks(STRIDE / 2) {
        for &value in stride {
            let mut stone = S::new(SIGN * value);
            while let [.., before, peak] = valley[..]
                && is_peak(before.value(), peak.value(), stone.value())
            {
                stone = before.fuse(peak, stone);
                valley.truncate(valley.len() - 2);
            }
            valley.push(stone);
        }
        pace.spend(2 * stride.len())?;
    }
    let mut rest = &valley[..];
    while let (Some(&front), Some(&back)) = (rest.first(), rest.last()) {
        let from_front = front.value() >= back.value();
        rest = if from_front { &rest[1..] } else { &rest[..rest.len() - 1] };
        take(if from_front { front } else { back }, from_front, pace)?;
    }
    Ok(())
}

pub(super) fn margin<const SIGN: i64>(values: &[i64], pace: &mut Pace) -> Result<i64, Error> {
    let (mut margin, mut sign) = (0, 1);
    play_valley::<SIGN, i64>(values, pace, |stone, _, pace| {
        margin += sign * stone;
        sign = -sign;
        pace.spend(1)
    })?;
    Ok(margin)
}

/// Taking a fused stone means taking all that it stands for, in a run from the same end.
pub(super) fn line<const SIGN: i64>(
    values: &[i64],
    mut at: Span,
    pace: &mut Pace,
    mut emit: impl FnMut(usize),
) -> Result<(), Error> {
    play_valley::<SIGN, (i64, usize)>(&values[at.stones()], pace, |(_, count), from_front, pace| {
        for _ in 0..count {
            let index = if from_front { at.front } else { at.back - 1 };
            at.remove_end(index);
            emit(index);
            pace.spend(1)?;
        }
        Ok(())
    })
}

/// Shows `emit` each turn of a game, its position and its margin, from the `last` back. That
/// takes O(n log n) in all, because the `taken` stones are put back one by one. `was_front` says
/// whether one of them lay before the stones of a position.
pub(super) fn margins_back<const SIGN: i64>(
    values: &[i64],
    last: Span,
    taken: &[u32],
    was_front: impl Fn(Span, usize) -> bool,
    pace: &mut Pace,
    mut emit: impl FnMut(usize, Span, i64),
) -> Result<(), Error> {
    let mut valley = Valley { stones: room_for(last.len() + taken.len())?.into(), margin: 0 };
    for &value in &values[last.stones()] {
        valley.add(End::Back, SIGN * value);
        pace.spend(8)?;
    }
    let mut at = last;
    emit(taken.len(), at, valley.margin);
    for (turn, &index) in taken.iter().enumerate().rev() {
        if was_front(at, index as usize) {
            at.front -= 1;
            valley.add(End::Front, SIGN * values[at.front]);
        } else {
            valley.add(End::Back, SIGN * values[at.back]);
            at.back += 1;
        }
        emit(turn, at, valley.margin);
        pace.spend(8)?;
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Front,
    Back,
}

/// A valley that grows at both ends and always knows its margin: the alternating sum of its stones
/// in descending order. Sums may wrap on the way; the margins themselves fit.
struct Valley {
    stones: VecDeque<Entry>,
    margin: i64,
}

#[derive(Clone, Copy)]
struct Entry {
    value: i64,
    /// Alternates along the valley.
    sign: i64,
    /// The running sum of `sign * value` before this stone.
    before: i64,
}

impl Entry {
    fn after(self) -> i64 {
        self.before.wrapping_add(self.sign * self.value)
    }
}

impl Valley {
    fn add(&mut self, end: End, mut value: i64) {
        while let (Some(peak), Some(inner)) = (self.nth(end, 0), self.nth(end, 1))
            && is_peak(inner.value, peak.value, value)
        {
            for stone in [peak, inner] {
                match end {
                    End::Front => self.stones.pop_front(),
                    End::Back => self.stones.pop_back(),
                };
                self.toggle(end, stone.value);
            }
            value = inner.value.fuse(peak.value, value);
        }
        self.toggle(end, value);
        let neighbour = self.nth(end, 0).unwrap_or(Entry { value: 0, sign: 1, before: 0 });
        let sign = -neighbour.sign;
        match end {
            End::Front => {
                let before = neighbour.before.wrapping_sub(sign * value);
                self.stones.push_front(Entry { value, sign, before });
            }
            End::Back => self.stones.push_back(Entry { value, sign, before: neighbour.after() }),
        }
    }

    fn nth(&self, end: End, depth: usize) -> Option<Entry> {
        let index = match end {
            End::Front => depth,
            End::Back => self.stones.len().checked_sub(depth + 1)?,
        };
        self.stones.get(index).copied()
    }

    /// Updates the margin for a stone just outside `end` that joins, or has left. Larger stones
    /// form a run at the other end and keep their signs, and all smaller ones change theirs.
    fn toggle(&mut self, end: End, value: i64) {
        let stones = &self.stones;
        let larger = match end {
            End::Front => stones.partition_point(|stone| stone.value <= value)..stones.len(),
            End::Back => 0..stones.partition_point(|stone| stone.value > value),
        };
        let mut kept = 0i64;
        if !larger.is_empty() {
            let (first, last) = (stones[larger.start], stones[larger.end - 1]);
            let largest = match end {
                End::Front => last,
                End::Back => first,
            };
            kept = last.after().wrapping_sub(first.before).wrapping_mul(largest.sign);
        }
        let own = if larger.len() % 2 == 0 { value } else { -value };
        self.margin = kept.wrapping_mul(2).wrapping_sub(self.margin).wrapping_add(own);
    }
}
