//! Plain minimax over lists of stones: the reference that the tests hold every solver against.

use std::collections::HashMap;

use super::{Game, Rule, Rules, Variant, WithGame};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct State {
    pub(crate) stones: Vec<i128>,
    pub(crate) first_index: usize,
    pub(crate) parameter: usize,
}

pub(crate) struct Move {
    pub(crate) number: u32,
    pub(crate) points: i128,
    pub(crate) next: State,
}

impl State {
    pub(crate) fn opening(variant: Variant, rules: Rules, values: &[i64]) -> Self {
        let parameter = match (variant.facts().rule, rules.max_take, rules.initial_m) {
            (Some(Rule::MaxTake), 0, _) => 3,
            (Some(Rule::InitialM), _, 0) => 1,
            (_, max_take, initial_m) => max_take.max(initial_m),
        };
        let stones = values.iter().map(|&value| value.into()).collect();
        Self { stones, first_index: 0, parameter: parameter as usize }
    }

    pub(crate) fn taking_front(&self, count: usize, parameter: usize) -> Move {
        let (taken, rest) = self.stones.split_at(count);
        let next = Self { stones: rest.to_vec(), first_index: 0, parameter };
        Move { number: count as u32, points: taken.iter().sum(), next }
    }

    pub(crate) fn removing_an_end(&self, points: fn(i128, &[i128]) -> i128) -> Vec<Move> {
        let is_end = |&place: &usize| place == 0 || place + 1 == self.stones.len();
        let remove = |place| {
            let mut next = self.clone();
            let removed = next.stones.remove(place);
            next.first_index += usize::from(place == 0);
            let number = (self.first_index + place) as u32;
            Move { number, points: points(removed, &next.stones), next }
        };
        (0..self.stones.len()).filter(is_end).map(remove).collect()
    }
}

pub(crate) struct Minimax {
    pub(crate) moves: fn(&State) -> Vec<Move>,
    known: HashMap<State, i128>,
}

impl Minimax {
    pub(crate) fn new(variant: Variant) -> Self {
        struct PlainMoves;
        impl WithGame for PlainMoves {
            type Output = fn(&State) -> Vec<Move>;
            fn run<G: Game>(self) -> Self::Output {
                G::plain_moves
            }
        }
        Self { moves: variant.with_game(PlainMoves), known: HashMap::new() }
    }

    /// By how much the mover outscores the other.
    pub(crate) fn margin(&mut self, state: &State) -> i128 {
        if let Some(&margin) = self.known.get(state) {
            return margin;
        }
        let moves = (self.moves)(state);
        let best = moves.iter().map(|step| step.points - self.margin(&step.next)).max();
        *self.known.entry(state.clone()).or_insert(best.unwrap_or(0))
    }
}
