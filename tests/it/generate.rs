//! `stonegame generate`.

use std::collections::HashSet;
use std::fs;

use serde_json::Value;

use crate::problems::SAMPLES;
use crate::support::*;

fn records(ran: &Ran) -> Vec<Value> {
    assert_eq!((ran.code, &ran.stderr[..]), (0, ""));
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn rows_are_distinct_and_the_same_on_any_threads() {
    let args = "generate --variant stone-game-iii --count 300 --length 5..20 --range -100..100 --seed 3 --where tie";
    let ran = run(args, "");
    let rows: HashSet<_> =
        records(&ran).iter().map(|record| record["values"].to_string()).collect();
    assert_eq!(rows.len(), 300);
    assert!(records(&ran).iter().all(|record| record["verdict"] == "tie"));
    for threads in [1, 5] {
        assert!(run(&format!("{args} --threads {threads}"), "") == ran);
    }
    assert!(run(&args.replace("seed 3", "seed 4"), "") != ran);
}

/// Users rely on these bytes.
#[test]
fn a_seed_gives_the_bytes_that_it_always_has() {
    let args = "generate --variant 1406 --max-take 2 --count 1 --length 4..6 --range -9..9 --seed 1 --line";
    let json = r#"{"id":"1","values":[4,-4,8,8],"max_take":2,"variant":"stone-game-iii","verdict":"first_wins","first_score":12,"second_score":4,"margin":8,"answer":"Amal","line":[1,2,1]}"#;
    assert_eq!(run(args, "").stdout, format!("{json}\n"));
    let csv = "values,max_take,id,variant,verdict,first_score,second_score,margin,answer,error,line\n\
               \"[4,-4,8,8]\",2,1,stone-game-iii,first_wins,12,4,8,Amal,,1 2 1\n";
    assert_eq!(run(&format!("{args} --output-format csv"), "").stdout, csv);
}

#[test]
fn solve_reads_the_rows_back_with_their_rules() {
    for format in ["jsonl", "csv", "tsv"] {
        let made = run(
            &format!("generate --variant 1140 --initial-m 3 -n 200 --output-format {format}"),
            "",
        );
        let solved = run("solve --expect answer", &made.stdout);
        assert_mentions(&solved.stderr, &["200 solved, 0 failed, 0 mismatched"]);
    }
}

#[test]
fn what_cannot_be_made_ends_with_its_cause() {
    for (args, cause) in [
        ("", "give --variant or --problem"),
        (
            "--variant 486 --length 2 --where second-wins",
            "2 values from 0 to 100, the second player never wins",
        ),
        ("--variant 486 --where tie --where first-wins", "both tie and first-wins"),
        ("--variant 486 --where easy", "unique-best"),
        ("--variant 486 --length 1 --range 1..3", "only 3 have"),
        ("--variant 486 --length 5...9", "give both ends"),
        ("--variant 486 --length 5-9", "write it as 5..20"),
        ("--variant 486 --length -1..9", "-1 is no length"),
        ("--variant 486 --max-take 2", "has no rule max_take"),
        ("--variant coin-game --length 10000000", "this machine has"),
        ("--problem 486 --length 5..21", "do not fit leetcode-486"),
        ("--problem 486 --tests x --where tie", "cannot be used with"),
    ] {
        let ran = run(&format!("generate {args}"), "");
        assert_eq!((ran.code, &ran.stdout[..]), (2, ""), "{args}");
        assert_mentions(&ran.stderr, &[cause]);
    }
    let partial = run("generate --variant 486 --length 2 --range 1..3 --where tie --count 4", "");
    assert_eq!((partial.code, partial.stdout.lines().count()), (2, 3));
    assert_mentions(
        &run("generate --variant termites --range 1..9", "").stderr,
        &["no move without a zero"],
    );
}

#[test]
fn tests_are_in_the_judges_layout_and_span_its_bounds() {
    for (problem, ..) in SAMPLES {
        let folder = tempfile::tempdir().unwrap();
        let args = format!("generate --problem {problem} --tests {}", folder.path().display());
        let listing = run(&args, "").stdout;
        let read = |number, ending| {
            fs::read_to_string(folder.path().join(format!("{number}.{ending}"))).unwrap()
        };
        let tests = listing.lines().count();
        assert!(tests > 20 && fs::read_dir(&folder).unwrap().count() == 2 * tests, "{listing}");
        let files: Vec<_> =
            (1..=tests).map(|number| format!("{}/{number}.in", folder.path().display())).collect();
        let solve = format!("solve --problem {problem} {}", files.join(" "));
        assert_eq!(
            run(&solve, "").stdout,
            String::from_iter((1..=tests).map(|number| read(number, "out")))
        );

        let rows = records(&run(&format!("{solve} --keep"), ""));
        let rows = || rows.iter().map(|record| record["values"].as_array().unwrap());
        let lengths = || rows().map(Vec::len);
        let values = || rows().flatten().flat_map(Value::as_i64);
        let mut bounds = format!(
            "Bounds: {} to {} values from {} to {}",
            lengths().min().unwrap(),
            lengths().max().unwrap(),
            values().min().unwrap(),
            values().max().unwrap()
        );
        if lengths().all(|len| len % 2 == 0) {
            bounds += ", an even number of them";
        }
        if rows().all(|row| row.iter().flat_map(Value::as_i64).sum::<i64>() % 2 != 0) {
            bounds += ", with an odd sum";
        }
        if rows().all(|row| row.contains(&0.into())) {
            bounds += ", with a zero";
        }
        if rows().all(|row| std::collections::HashSet::<_>::from_iter(row).len() == row.len()) {
            bounds += ", with no two alike";
        }
        let all = run("problems", "").stdout;
        let stated = all.split("\n\n").find(|entry| entry.starts_with(problem)).unwrap();
        let stated = stated.split(" (for ").next().unwrap();
        assert!(stated.trim_end().ends_with(&bounds), "{bounds} is not in {stated}");

        let again = run(&args, "");
        assert_eq!(again.code, 2);
        assert_mentions(&again.stderr, &["already has tests"]);
    }
}

#[test]
fn a_count_fills_the_tests_up_with_random_ones() {
    let folder = tempfile::tempdir().unwrap();
    let ran = run(
        &format!("generate --variant pizza --count 90 --tests {}", folder.path().display()),
        "",
    );
    assert_eq!((ran.code, ran.stdout.lines().count()), (0, 90));
    assert!(folder.path().join("90.out").exists());
}
