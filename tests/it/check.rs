//! `stonegame check`, on programs that misbehave. clients/tests/test_check.py tries real solutions.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

fn with_script(args: &str, script: &str) -> Command {
    let mut command = command(&format!("check {args} -- sh -c"));
    command.arg(script);
    command
}

fn check(args: &str, script: &str) -> (i32, String) {
    let output = with_script(args, script).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

fn finding(args: &str, script: &str) -> Value {
    let (code, stdout) = check(&format!("{args} --output-format jsonl"), script);
    assert_eq!(code, 1, "{stdout}");
    serde_json::from_str(&stdout).unwrap()
}

#[test]
fn a_right_program_passes_in_every_layout() {
    for (problem, ..) in crate::problems::SAMPLES {
        let solve = format!("exec '{BINARY}' solve --problem {problem}");
        let flags = format!("--problem {problem} --length 6..20 --budget 50ms");
        let (code, stdout) = check(&flags, &solve);
        assert!(code == 0 && stdout.starts_with("Nothing found. Tried "), "{problem}: {stdout}");
    }
    // There are only so many rows.
    let (_, stdout) = check("--variant 486 --length 2 --range 1..3 --budget 1h", "echo true");
    assert_mentions(&stdout, &["Tried 9 rows"]);
    assert_eq!(
        check("--problem 877 --budget 0s --output-format jsonl", "echo true"),
        (0, String::new())
    );
}

#[test]
fn case_quotes_and_spaces_do_not_count_but_a_split_number_does() {
    assert_eq!(check("--problem 877 --budget 0s", r#"printf ' "True"\r\n\n'"#).0, 0);
    let ten = "--problem lightoj-1031 --length 1 --range 10";
    assert_eq!(check(ten, "echo CASE1 :10").0, 0);
    for wrong in ["echo Case 1: 1 0", "echo 10", "echo Case 1: 10; echo Case 1: 10", "true"] {
        assert_eq!(finding(ten, wrong)["expected"], "Case 1: 10");
    }
}

#[test]
fn a_wrong_answer_is_shrunk_within_the_bounds_and_drawn() {
    let found = finding("--problem 486", "echo true");
    assert_eq!(
        [&found["values"], &found["expected"], &found["got"]],
        [&json!([0, 1, 0]), &json!("false"), &json!("true")]
    );
    assert_mentions(
        &check("--problem 486", "echo true").1,
        &["row:      [0,1,0]", "got:      true", "Bimal wins, 1 to 0"],
    );

    assert_mentions(
        &check("--problem Deque --length 2 --range 5", "true").1,
        &["stdin:    2\n          5 5\n"],
    );
    assert_mentions(&check("--variant 1406", "echo Alice").1, &["--problem one of leetcode-1406"]);

    let fails_if_long = r#"read row; [ ${#row} -lt 60 ] && echo true || echo false"#;
    let found = finding("--problem 877", fails_if_long);
    let row: Vec<i64> = serde_json::from_value(found["values"].clone()).unwrap();
    assert!(
        row.len() <= 30 && row.len().is_multiple_of(2) && row.iter().sum::<i64>() % 2 == 1,
        "{row:?}"
    );
    assert!(row.iter().all(|value| (1..=500).contains(value)), "{row:?}");
}

#[test]
fn crashes_timeouts_and_floods_are_findings() {
    for (script, kind) in [
        ("echo true; exit 3", "crash"),
        ("kill -SEGV $$", "crash"),
        ("yes", "endless_output"),
        ("exec >&- 2>&-; sleep 100", "timeout"),
        ("yes >&2", "timeout"),
    ] {
        let limit = if kind == "timeout" { "300ms" } else { "60s" };
        let found = finding(&format!("--problem 877 --length 2 --timeout {limit}"), script);
        assert_eq!(found["finding"], kind, "{script}");
        assert!(found.to_string().len() < 5000);
    }
    // It need not read its input.
    assert_eq!(check("--variant 486 --length 100000 --budget 0s", "echo true").0, 0);
}

#[test]
fn every_prepared_row_is_tried_whatever_the_budget() {
    // It fails on every row once it has seen a long one, so that shrinking is over at once.
    let folder = tempfile::tempdir().unwrap();
    let script = format!(
        "cd {}; read row; [ ${{#row}} -ge 900 ] && touch seen; [ ! -e seen ] && echo true",
        folder.path().display()
    );
    assert_eq!(finding("--problem 877 --budget 0s", &script)["finding"], "crash");
    assert_mentions(
        &check("--problem 877 --budget 0s", "echo true").1,
        &["cannot tell a right method"],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_limit_is_on_cpu_time() {
    let one_row = "--variant 486 --length 1 --range 1 --timeout 300ms";
    assert_eq!(check(one_row, "sleep 0.45; echo true").0, 0);
    let found = finding(one_row, "sh -c 'while :; do :; done'; echo true");
    assert_mentions(found["message"].as_str().unwrap(), &["Timeout"]);
}

#[test]
fn a_row_that_cannot_get_shorter_is_shrunk_in_linear_time() {
    let found = finding("--variant 1406 --length 200000 --range 1..9", "echo wrong");
    assert_eq!(found["values"], json!(vec![1; 200_000]));
}

#[test]
fn the_programs_output_stays_text() {
    let script = r"printf '\033[2Ja\377\302\233\n'; printf '\033]0;b\007' >&2";
    for format in ["text", "jsonl"] {
        let (code, stdout) = check(&format!("--problem 877 --output-format {format}"), script);
        assert!(code == 1 && !stdout.contains(|c: char| c.is_control() && c != '\n'), "{stdout:?}");
        assert_mentions(&stdout, &["[2Ja", "]0;b"]);
    }
}

#[test]
fn what_cannot_run_exits_with_2() {
    for (args, cause) in [
        ("--problem 486 -- ./no-such-program", "cannot run \"./no-such-program\""),
        ("--problem 486", "<FILE>"),
        ("--problem 486 a.rb", "give any other program after --"),
        ("--problem 486 missing.py", "cannot read"),
        ("-- true", "give --variant or --problem"),
        ("--problem 486 --range -1..1 -- true", "do not fit"),
    ] {
        let ran = run(&format!("check {args}"), "");
        assert_eq!(ran.code, 2, "{args}");
        assert_mentions(&ran.stderr, &[cause]);
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_programs_children_end_with_it() {
    for (rest, is_interrupted, code) in
        [("wait", false, 1), ("echo true", false, 0), ("wait", true, 143)]
    {
        let ids = tempfile::NamedTempFile::new().unwrap();
        let note = format!("echo $! >> {}", ids.path().display());
        let script = format!("sleep 500 & {note}; setsid sleep 500 & {note}; {rest}");
        let timeout = if code == 1 { "200ms" } else { "1h" };
        let mut check = with_script(
            &format!("--variant 486 --length 1 --range 1 --timeout {timeout}"),
            &script,
        )
        .spawn()
        .unwrap();
        let ids = || fs::read_to_string(&ids).unwrap();
        eventually("both children have started", || ids().lines().count() == 2).await;
        if is_interrupted {
            assert!(Command::new("kill").arg(check.id().to_string()).status().unwrap().success());
        }
        assert_eq!(check.wait().unwrap().code(), Some(code));
        assert!(ids().lines().all(|id| !fs::exists(format!("/proc/{id}")).unwrap()), "{rest}");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_program_and_its_children_die_with_a_killed_check() {
    let ids = tempfile::NamedTempFile::new().unwrap();
    let script = format!("sleep 500 & echo $! $$ > {}; wait", ids.path().display());
    let flags = "--variant 486 --length 1 --range 1 --timeout 1h";
    let mut check = with_script(flags, &script).spawn().unwrap();
    let ids = || fs::read_to_string(&ids).unwrap();
    eventually("the program has started", || ids().ends_with('\n')).await;
    check.kill().unwrap();
    check.wait().unwrap();
    // Nobody may be there to collect a dead process, which then stays as a zombie.
    let is_dead = |id: &str| {
        fs::read_to_string(format!("/proc/{id}/stat")).map_or(true, |stat| stat.contains(") Z "))
    };
    eventually("both are dead", || ids().split_whitespace().all(is_dead)).await;
}
