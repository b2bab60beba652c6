//! Lines, move values and losses.

use fastrand::Rng;

use super::oracle::check_solution;
use super::{random_row, random_rules, row_for_minimax};
use crate::error::ErrorKind;
use crate::games::plain::{Minimax, State};
use crate::games::{Query, Solution, Variant};

#[test]
fn analysis_from_random_positions_and_rules() {
    let rng = &mut Rng::with_seed(5);
    for &variant in Variant::ALL {
        for round in 0..600 {
            let len = rng.usize(..if round % 10 == 0 { 40 } else { 14 });
            let row = row_for_minimax(variant, rng, len, [1, 4, 1000, 1 << 50][round % 4]);
            let rules = random_rules(variant, rng);
            let (mut state, mut played) = (State::opening(variant, rules, &row), Vec::new());
            for _ in 0..rng.usize(..=len) {
                let Some(step) = rng.choice((Minimax::new(variant).moves)(&state)) else { break };
                played.push(step.number);
                state = step.next;
            }
            let bare = Query::new(variant, &row).rules(rules).played(&played);
            let full = bare.include_line().include_moves().include_losses();
            let solution = full.solve().unwrap();
            check_solution(full, &solution);
            assert_eq!(bare.solve().unwrap(), Solution::from(solution.scores), "{bare:?}");

            let legal = (Minimax::new(variant).moves)(&state);
            let illegal =
                (rng.u32(..3)..).find(|&number| legal.iter().all(|step| step.number != number));
            let wrong = [&played[..], &[illegal.unwrap(), 1]].concat();
            let error = full.played(&wrong).solve().unwrap_err();
            assert_eq!(error.kind(), ErrorKind::IllegalMove, "{full:?}");
            assert!(error.to_string().starts_with(&format!("played[{}]", played.len())), "{error}");
        }
    }
}

#[test]
fn long_games_against_the_plain_recurrences() {
    let rng = &mut Rng::with_seed(11);
    for &variant in Variant::ALL {
        let plain = variant.plain();
        for (round, len) in [60, 120, 150, 200, 250, 330].into_iter().enumerate() {
            let (row, rules) =
                (random_row(rng, len, [1000, 3][round % 2]), random_rules(variant, rng));
            let (mut state, mut played, mut losses) =
                (State::opening(variant, rules, &row), Vec::new(), Vec::new());
            let mut best = (plain.margin)(&state);
            for _ in 0..6 {
                // Early moves leave a long game.
                let Some(step) =
                    (plain.moves)(&state).into_iter().take(rng.usize(1..9)).next_back()
                else {
                    break;
                };
                let reply = (plain.margin)(&step.next);
                losses.push((best - step.points + reply) as u64);
                played.push(step.number);
                (state, best) = (step.next, reply);
            }
            let query = Query::new(variant, &row).rules(rules).played(&played);
            let solution = query.include_line().include_moves().include_losses().solve().unwrap();
            assert_eq!(solution.losses, losses, "{query:?}");

            let legal = (plain.moves)(&state);
            assert_eq!(solution.moves.len(), legal.len(), "{query:?}");
            for step in rng.choose_multiple(legal, 4) {
                let given = solution.moves.iter().find(|open| open.choice == step.number).unwrap();
                let wanted = best - step.points + (plain.margin)(&step.next);
                assert_eq!(i128::from(given.loss), wanted, "move {} of {query:?}", step.number);
            }

            let mut gains = Vec::new();
            for chosen in solution.line {
                let step = (plain.moves)(&state).into_iter().find(|step| step.number == chosen);
                let step = step.unwrap_or_else(|| panic!("the line of {query:?} is illegal"));
                gains.push(step.points);
                state = step.next;
            }
            assert!((plain.moves)(&state).is_empty(), "the line of {query:?} stops early");
            assert_eq!(
                gains.iter().rev().fold(0, |reply, points| points - reply),
                best,
                "{query:?}"
            );
        }
    }
}
