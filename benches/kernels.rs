//! The batch entry point beside the textbook recurrences, on one thread.
//!
//! `cargo bench --bench kernels [-- NAME]`. With `--curve` it prints time against length as CSV.

mod common;

use std::hint::black_box;
use std::ops::RangeInclusive;

use common::{Rows, duration, median, nanos, selected, textbook};
use stonegame::Variant::{CoinGame, PredictTheWinner, StoneGameIi, StoneGameIii};
use stonegame::{Rules, Value, Variant, solve_batch};

const ROUNDS: usize = 7;

/// Name, game, row lengths, rows a batch, and how many of them the textbook solves a round.
const CASES: &[(&str, Variant, RangeInclusive<u32>, usize, usize)] = &[
    ("III, 20", StoneGameIii, 20..=20, 4096, 4096),
    ("III, 1,000", StoneGameIii, 1000..=1000, 96, 96),
    ("III, 52", StoneGameIii, 52..=52, 2048, 2048),
    ("III, 5 to 100", StoneGameIii, 5..=100, 2048, 2048),
    ("Predict the Winner, 20", PredictTheWinner, 20..=20, 4096, 4096),
    ("Predict the Winner, 52", PredictTheWinner, 52..=52, 2048, 2048),
    ("Predict the Winner, 5 to 100", PredictTheWinner, 5..=100, 2048, 2048),
    ("Predict the Winner, 5,000", PredictTheWinner, 5000..=5000, 64, 1),
    ("II, 100", StoneGameIi, 100..=100, 1024, 128),
    ("II, 52", StoneGameIi, 52..=52, 2048, 512),
    ("II, 5 to 100", StoneGameIi, 5..=100, 2048, 2048),
    ("II, 1,000", StoneGameIi, 1000..=1000, 64, 1),
    ("II, one game of 1,000", StoneGameIi, 1000..=1000, 1, 1),
    ("Coin Game, 5 to 100", CoinGame, 5..=100, 2048, 2048),
];

fn main() {
    if std::env::args().any(|arg| arg == "--curve") {
        return curve();
    }
    if selected("memory") {
        memory();
    }
    println!(
        "| Work | Textbook | Batch of i32 | Ratio: i16 | i32 | i64 |\n|---|--:|--:|--:|--:|--:|"
    );
    for (name, variant, lengths, count, sample) in CASES.iter().filter(|case| selected(case.0)) {
        let rounds = compare(*variant, &Rows::random(*count, lengths.clone()), *sample, ROUNDS);
        let time = |column: usize| duration(median(rounds.iter().map(|round| round[column])));
        let ratio = |column: usize| median(rounds.iter().map(|round| round[0] / round[column]));
        println!(
            "| {name} | {} | {} | {:.0} | {:.0} | {:.0} |",
            time(0),
            time(2),
            ratio(1),
            ratio(2),
            ratio(3)
        );
    }
    if selected("wide") {
        wide_rows();
    }
    if selected("growth") {
        growth();
    }
}

/// Nanoseconds a game in each round: the textbook, then batches of `i16`, `i32` and `i64`.
fn compare(variant: Variant, rows: &Rows, sample: usize, rounds: usize) -> Vec<[f64; 4]> {
    let textbook = textbook::of(variant);
    let (short, medium) = (rows.as_type::<i16>(), rows.as_type::<i32>());
    let solved = solve_batch(variant, Rules::default(), &medium, &rows.lengths).unwrap();
    for (row, scores) in rows.iter().zip(solved.iter()).take(sample) {
        assert_eq!(scores.unwrap().first(), textbook(row), "{variant} {row:?}");
    }
    let baseline = || rows.iter().take(sample).map(|row| textbook(black_box(row))).sum::<i64>();
    let round = |_| {
        [
            nanos(baseline) / sample as f64,
            time_batch(variant, &short, &rows.lengths),
            time_batch(variant, &medium, &rows.lengths),
            time_batch(variant, &rows.values, &rows.lengths),
        ]
    };
    (0..rounds).map(round).collect()
}

fn time_batch<T: Value>(variant: Variant, values: &[T], lengths: &[u32]) -> f64 {
    nanos(|| solve_batch(variant, Rules::default(), black_box(values), lengths))
        / lengths.len() as f64
}

/// Runs first, while the process's peak is still this game's own.
fn memory() {
    let row = Rows::random(1, 20_000..=20_000);
    let time = duration(time_batch(StoneGameIi, &row.values, &row.lengths));
    if let Some(peak) = common::memory_mib(std::process::id(), "VmHWM") {
        println!("II, one game of 20,000: {time}, peak {peak:.0} MiB\n");
    }
}

fn wide_rows() {
    println!("\n| Time against no wide row | One row in 100 wide | All wide |\n|---|--:|--:|");
    for (variant, len) in [(StoneGameIii, 20), (PredictTheWinner, 20), (StoneGameIi, 100)] {
        let rows = Rows::random(2048, len..=len);
        let slowdown = |every: usize| {
            let mut wide = rows.values.clone();
            wide.iter_mut().step_by(every * len as usize).for_each(|value| *value <<= 40);
            let time = |values| time_batch::<i64>(variant, values, &rows.lengths);
            median((0..ROUNDS).map(|_| time(&wide) / time(&rows.values)))
        };
        println!("| {variant}, {len} | {:.2} | {:.2} |", slowdown(100), slowdown(1));
    }
}

/// The short rows are the ten parts of the long one, so that neither fits the cache.
fn growth() {
    println!("\n| One row | 1 million | 10 million | Ratio |\n|---|--:|--:|--:|");
    let row = Rows::random(1, 10_000_000..=10_000_000).values;
    for variant in [StoneGameIii, PredictTheWinner] {
        let time = |len| {
            let solve = |part| stonegame::solve(variant, part).unwrap().first();
            nanos(|| row.chunks(len).map(solve).sum::<i64>()) * len as f64 / row.len() as f64
        };
        let rounds: Vec<_> = (0..ROUNDS).map(|_| [time(1_000_000), time(10_000_000)]).collect();
        let column = |index: usize| duration(median(rounds.iter().map(|round| round[index])));
        let ratio = median(rounds.iter().map(|[short, long]| long / short));
        println!("| {variant} | {} | {} | {ratio:.1} |", column(0), column(1));
    }
}

fn curve() {
    println!("variant,length,textbook_ns,stonegame_ns");
    for (variant, longest) in
        [(StoneGameIii, 10_000), (PredictTheWinner, 5000), (StoneGameIi, 1000)]
    {
        let lengths = [5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000];
        for len in lengths.into_iter().filter(|&len| len <= longest) {
            let count = (100_000 / len as usize).next_multiple_of(16);
            let sample = if variant == StoneGameIii {
                count
            } else {
                (count * 10 / len as usize).clamp(1, count)
            };
            let rounds = compare(variant, &Rows::random(count, len..=len), sample, 3);
            let time = |column: usize| median(rounds.iter().map(|round| round[column]));
            println!("{variant},{len},{:.1},{:.1}", time(0), time(2));
        }
    }
}
