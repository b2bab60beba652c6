//! Every game in the list, on every path and instruction set, against plain minimax.

use std::cell::Cell;

use fastrand::Rng;

use super::*;
use crate::games::plain::{Minimax, State};
use crate::games::{Include, Query, Rule, Scores, Solution};
use crate::simd::Width;

fn every_isa() -> Vec<Isa> {
    let with_emulations = |isa| match isa {
        #[cfg(target_arch = "x86_64")]
        Isa::Avx2(simd) => vec![isa, Isa::Emulated128(simd), Isa::Emulated512(simd)],
        _ => vec![isa],
    };
    Isa::available().into_iter().flat_map(with_emulations).collect()
}

fn random_rules(variant: Variant, rng: &mut Rng) -> Rules {
    let value = rng.choice([0, 0, 0, 0, 1, 2, 3, 4, 5, 7, 12, u32::MAX]).unwrap();
    match variant.facts().rule.map(|own| own.rule) {
        Some(Rule::MaxTake) => Rules::default().max_take(value),
        Some(Rule::InitialM) => Rules::default().initial_m(value),
        None => Rules::default(),
    }
}

fn random_row(rng: &mut Rng, len: usize, bound: i64) -> Vec<i64> {
    let low = rng.choice([-bound, -bound, 0]).unwrap();
    (0..len).map(|_| rng.i64(low..=bound)).collect()
}

/// A row whose absolute values add up to exactly `magnitude`.
fn row_of_magnitude(rng: &mut Rng, len: usize, magnitude: u64) -> Vec<i64> {
    let mut cuts: Vec<u64> = (1..len).map(|_| rng.u64(..=magnitude)).collect();
    cuts.extend([0, magnitude]);
    cuts.sort_unstable();
    let signs = rng.choice([[1, 1], [-1, -1], [1, -1]]).unwrap();
    let signed = |pair: &[u64]| ((pair[1] - pair[0]) as i64).wrapping_mul(signs[rng.usize(..2)]);
    cuts.windows(2).map(signed).collect()
}

/// The scores that minimax allows: those of the solver's line, once each move of it proves best.
fn expected(variant: Variant, rules: Rules, row: &[i64]) -> Result<Scores, ErrorKind> {
    if row.iter().map(|&value| i128::from(value).abs()).sum::<i128>() > i64::MAX.into() {
        return Err(ErrorKind::Overflow);
    }
    let query = Query::new(variant, row).rules(rules).include_line();
    match query.solve() {
        Ok(solution) => Ok(check_solution(query, &solution)),
        Err(error) => {
            assert!(error.to_string().contains("score"), "{query:?}: {error}");
            assert!(
                matches!(variant.facts().spelling, crate::games::Spelling::Margin),
                "{query:?}"
            );
            Err(error.kind())
        }
    }
}

/// Replays the played moves and the line under the plain rules, checking every claim on the way.
fn check_solution(query: Query, solution: &Solution) -> Scores {
    let mut minimax = Minimax::new(query.variant);
    let mut state = State::opening(query.variant, query.rules, query.values);
    let (mut scores, mut losses) = ([0i128; 2], Vec::new());
    let all_moves = [query.played, &solution.line].concat();
    for turn in 0..=all_moves.len() {
        let best = minimax.margin(&state);
        let sign = if turn % 2 == 0 { 1 } else { -1 };
        let mut open: Vec<_> = (minimax.moves)(&state)
            .into_iter()
            .map(|step| (best - (step.points - minimax.margin(&step.next)), step))
            .collect();
        open.sort_by_key(|(loss, step)| (*loss, step.number));
        if turn == query.played.len() && query.include.moves {
            let lead = scores[0] - scores[1];
            let wanted: Vec<_> = open
                .iter()
                .map(|(loss, step)| (step.number, lead + sign * (best - loss), *loss))
                .collect();
            let given: Vec<_> =
                solution.moves.iter().map(|m| (m.choice, m.margin.into(), m.loss.into())).collect();
            assert_eq!(given, wanted, "moves of {query:?}");
        }
        let Some(&chosen) = all_moves.get(turn) else {
            assert!(open.is_empty(), "the line of {query:?} stops early");
            break;
        };
        let found = open.into_iter().find(|(_, step)| step.number == chosen);
        let (loss, step) = found.unwrap_or_else(|| panic!("move {turn} of {query:?} is illegal"));
        assert!(turn < query.played.len() || loss == 0, "move {turn} of {query:?} loses {loss}");
        losses.push(loss as u64);
        scores[turn % 2] += step.points;
        state = step.next;
    }
    losses.truncate(if query.include.losses { query.played.len() } else { 0 });
    assert_eq!(solution.losses, losses, "losses of {query:?}");
    assert_eq!(
        [solution.scores.first, solution.scores.second].map(i128::from),
        scores,
        "{query:?}"
    );
    solution.scores
}

/// Solves the rows as a batch in every value type that holds them, aligned and not.
fn check_batch(
    variant: Variant,
    rules: Rules,
    rows: &[Vec<i64>],
    wanted: &[Result<Scores, ErrorKind>],
) {
    let lengths: Vec<u32> = rows.iter().map(|row| row.len() as u32).collect();
    let parameter = rules.parameter(variant).unwrap();
    for (width, skew) in
        [(Width::I8, 0), (Width::I16, 1), (Width::I32, 3), (Width::I64, 0), (Width::I64, 5)]
    {
        let spare_bits = 64 - 8 * width as u32;
        if rows.iter().flatten().any(|&value| value << spare_bits >> spare_bits != value) {
            continue;
        }
        let mut bytes = vec![0; skew];
        bytes.extend(
            rows.iter().flatten().flat_map(|v| v.to_le_bytes().into_iter().take(width as usize)),
        );
        for isa in every_isa() {
            let (values, layout) =
                (Values { bytes: &bytes[skew..], width }, Layout::Packed(&lengths));
            let batch =
                solver::solve(isa, variant, parameter, values, layout, &mut Pace::unchecked());
            assert_eq!(batch.len(), rows.len());
            for ((given, wanted), row) in batch.iter().zip(wanted).zip(rows) {
                let path = format_args!("{variant} {rules:?} {} {width:?}", isa.name());
                assert_eq!(given.map_err(Error::kind), *wanted, "{path}: {row:?} in {lengths:?}");
            }
        }
    }
}

fn check_against_minimax(variant: Variant, rules: Rules, rows: &[Vec<i64>]) {
    let wanted: Vec<_> = rows.iter().map(|row| expected(variant, rules, row)).collect();
    check_batch(variant, rules, rows, &wanted);
}

#[test]
fn all_tiny_rows() {
    let digits = |len, code: i64| (0..len).map(|place| code / 4i64.pow(place) % 4 - 1).collect();
    let rows: Vec<Vec<i64>> =
        (0..=6).flat_map(|len| (0..4i64.pow(len)).map(move |code| digits(len, code))).collect();
    for &variant in Variant::ALL {
        check_against_minimax(variant, Rules::default(), &rows);
    }
}

#[test]
fn random_batches_of_mixed_lengths_and_widths() {
    let rng = &mut Rng::with_seed(1);
    for &variant in Variant::ALL {
        for round in 0..30 {
            let bound = [3, 127, 32_767, 1 << 26, 1 << 30, 1 << 50][round % 6];
            let (longest, equal) = (rng.usize(..36), rng.bool());
            let row = |_| {
                let len = if equal { longest } else { rng.usize(..=longest) };
                let bound = if rng.u8(..4) == 0 { bound } else { bound.min(100) };
                random_row(rng, len, bound)
            };
            let rows: Vec<_> =
                (0..[1, 3, 7, 8, 9, 15, 16, 17, 33, 50][round % 10]).map(row).collect();
            check_against_minimax(variant, random_rules(variant, rng), &rows);
        }
    }
}

#[test]
fn sums_on_either_side_of_each_lane_limit() {
    let rng = &mut Rng::with_seed(2);
    for &variant in Variant::ALL {
        for limit in [i32::MAX as u64, u32::MAX as u64, i64::MAX as u64] {
            let row = |index: u64| {
                let len = rng.usize(1..10);
                row_of_magnitude(rng, len, limit - 1 + index % 3)
            };
            let mut rows: Vec<_> = (0..120).map(row).collect();
            // Equal values at the edge of what the quick range check lets through.
            for (len, bits) in [(1, 30), (2, 30), (3, 29), (4, 29), (7, 28), (8, 28), (8, 27)] {
                rows.extend(
                    [1 << bits, (1 << bits) - 1, -(1 << bits)].map(|value| vec![value; len]),
                );
            }
            check_against_minimax(variant, Rules::default(), &rows);
        }
    }
}

#[test]
fn long_rows_against_minimax() {
    let rng = &mut Rng::with_seed(3);
    for &variant in Variant::ALL {
        let rows: Vec<_> =
            [63, 64, 65, 100].iter().map(|&len| random_row(rng, len, 10_000)).collect();
        check_against_minimax(variant, Rules::default(), &rows);
        check_against_minimax(variant, random_rules(variant, rng), &rows[..3]);
    }
}

#[test]
fn rows_too_long_for_minimax_agree_on_every_path() {
    let rng = &mut Rng::with_seed(4);
    for &variant in Variant::ALL {
        let linear = Estimate::of(Shape::plain(variant, 1, 70_000)).cost().nanos < 100_000_000;
        let lengths =
            if linear { [159, 160, 161, 65_535, 65_536] } else { [159, 160, 161, 300, 517] };
        let rows: Vec<_> =
            (0..20).map(|index| random_row(rng, lengths[index % 5], 32_767)).collect();
        let of_line =
            |row: &Vec<i64>| Ok(Query::new(variant, row).include_line().solve().unwrap().scores);
        check_batch(
            variant,
            Rules::default(),
            &rows,
            &rows.iter().map(of_line).collect::<Vec<_>>(),
        );
    }
}

#[test]
fn analysis_from_random_positions_and_rules() {
    let rng = &mut Rng::with_seed(5);
    for &variant in Variant::ALL {
        for round in 0..600 {
            let len = rng.usize(..if round % 10 == 0 { 40 } else { 14 });
            let row = random_row(rng, len, [1, 4, 1000, 1 << 50][round % 4]);
            let rules = random_rules(variant, rng);
            let (mut state, mut played) = (State::opening(variant, rules, &row), Vec::new());
            for _ in 0..rng.usize(..=len) {
                let Some(step) = rng.choice((Minimax::new(variant).moves)(&state)) else { break };
                played.push(step.number);
                state = step.next;
            }
            let bare = Query::new(variant, &row).rules(rules).played(&played);
            let full = bare.include_line().include_moves().include_losses();
            let scores = check_solution(full, &full.solve().unwrap());
            assert_eq!(bare.solve().unwrap(), Solution::from(scores), "{bare:?}");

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
fn mixed_games_get_the_outcomes_that_they_get_alone() {
    let rng = &mut Rng::with_seed(6);
    let mut mixed = Mixed::default();
    for _ in 0..2000 {
        let variant = *rng.choice(Variant::ALL).unwrap();
        let (len, bound) = (rng.usize(..30), rng.choice([9, 9, 9, 1 << 40, i64::MAX]).unwrap());
        mixed.values.extend(random_row(rng, len, bound));
        let ruled = if rng.u8(..20) == 0 { Variant::StoneGameIi } else { variant };
        let rules = random_rules(ruled, rng);
        let include = Include { line: rng.u8(..9) == 0, ..Include::default() };
        mixed.push(Shape { include, ..Shape::plain(variant, 0, len) }, rules);
    }
    for (index, outcome) in mixed.solve(&mut Pace::unchecked()).into_iter().enumerate() {
        let query = mixed.query(index).unwrap();
        assert_eq!(outcome, query.solve(), "{query:?}");
    }
}

#[test]
fn every_path_stops_at_the_first_checkpoint_that_says_so() {
    let row = random_row(&mut Rng::with_seed(7), 200_000, 1000);
    for &variant in Variant::ALL {
        let linear = Estimate::of(Shape::plain(variant, 1, row.len())).cost().nanos < 1_000_000_000;
        let plain = Query::new(variant, &row[..if linear { row.len() } else { 3000 }]);
        for query in [plain, plain.include_line().include_moves()] {
            let calls = Cell::new(0);
            let stopped = query.solve_cancellable(|| calls.replace(calls.get() + 1) >= 8);
            assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled, "{variant}");
            assert_eq!(calls.get(), 9, "{variant}");
        }
        // Rows in narrow lanes, in wide lanes, and alone.
        for (scale, len, rows) in
            [(1, 20, 400_000), (1 << 40, 20, 100_000), (1, plain.values.len(), 1)]
        {
            let values: Vec<i64> = row.iter().cycle().take(len * rows).map(|v| v * scale).collect();
            let (calls, lengths) = (Cell::new(0), vec![len as u32; rows]);
            let is_cancelled = || calls.replace(calls.get() + 1) >= 8;
            let stopped =
                solve_batch_cancellable(variant, Rules::default(), &values, &lengths, is_cancelled);
            let stopped = stopped.map(|batch| batch.len()).map_err(|error| error.kind());
            assert_eq!((stopped, calls.get()), (Err(ErrorKind::Cancelled), 9), "{variant} {len}");
        }
    }
}

#[test]
fn estimates_bound_the_memory_really_used() {
    let rng = &mut Rng::with_seed(8);
    for &variant in Variant::ALL {
        for round in 0..60 {
            let len = if round % 3 == 0 { rng.usize(..40) } else { rng.usize(..1500) };
            let rules = match variant.facts().rule.map(|own| own.rule) {
                Some(Rule::InitialM) if round % 2 == 0 => {
                    Rules::default().initial_m(rng.u32(..=len as u32 / 2))
                }
                _ => random_rules(variant, rng),
            };
            // Wide and rising, so that cells are 64-bit and no stones fuse.
            let row: Vec<i64> = (0..len as i64).map(|index| (index + 1) << 32).collect();
            let plain = Query::new(variant, &row).rules(rules);
            let line = plain.include_line().solve().unwrap().line;
            let full = plain
                .played(&line[..line.len() / 2])
                .include_line()
                .include_moves()
                .include_losses();
            for (query, count) in [(plain, 1), (plain, 5), (full, 1)] {
                let estimate =
                    Estimate::default().plus(Estimate::of(Shape::of(query).unwrap()), count);
                let used = allocation_counter::measure(|| {
                    let mut games = Mixed::with_capacity(count, count * len, query.played.len());
                    for _ in 0..count {
                        games.values.extend(&row);
                        games.played.extend(query.played);
                        games.push(Shape::of(query).unwrap(), rules);
                    }
                    assert!(games.solve(&mut Pace::unchecked()).iter().all(Result::is_ok));
                });
                // The lists of a job of one game, which the caller's share for each message covers.
                let (used, allowed) = (used.bytes_max, estimate.cost().bytes + 320);
                assert!(used <= allowed, "{used} > {allowed}: {count} of {:?}", Shape::of(query));
            }
        }
    }
}
