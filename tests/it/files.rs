//! Files and pipes in, records out.

use std::io::{BufRead, BufReader, Write};

use crate::support::*;

const SOLVE: &str = "solve --variant stone-game-iii";

#[test]
fn every_sample_gives_its_answers() {
    let mut samples = 0;
    for entry in std::fs::read_dir("tests/inputs").unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let solve = |flags: &str| {
            run(&format!("{SOLVE} --output-format answer tests/inputs/{name} {flags}"), "")
        };
        let ran = match name.strip_suffix(".in") {
            _ if name.starts_with('.') => continue,
            Some(format) => {
                assert_eq!(solve("").code, 2);
                assert_mentions(&solve("").stderr, &["--input-format", "judge"]);
                solve(&format!("--input-format {format}"))
            }
            None => solve(""),
        };
        let wanted = if name == "judge.in" { "Bimal\n" } else { "Bimal\nTie\nAmal\n" };
        assert_eq!((ran.code, &ran.stdout[..]), (0, wanted), "{name}");
        samples += 1;
    }
    assert_eq!(samples, 10);
}

#[test]
fn a_bad_row_is_reported_in_its_place() {
    let ran = run(SOLVE, "[1,2,3,7]\n[1,2.5]\n[9223372036854775807,1]\n[5]\n");
    let records: Vec<serde_json::Value> =
        ran.stdout.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!((ran.code, records.len()), (1, 4));
    assert_mentions(records[1]["error"]["message"].as_str().unwrap(), &["stdin:2:", "2.5"]);
    assert_eq!(records[2]["error"]["code"], "overflow");
    assert_eq!((&records[3]["id"], &records[3]["answer"]), (&"4".into(), &"Amal".into()));
}

#[test]
fn a_records_own_settings_win() {
    let input = r#"{"values":[1,2,3,7]}
{"values":[1,2,3,7],"rules":{"max_take":3}}
{"values":[1,2,3,7],"variant":"coin-game","rules":{"max_take":0}}"#;
    assert_eq!(
        run(&format!("{SOLVE} --max-take 4 --output-format answer"), input).stdout,
        "Amal\nBimal\n8\n"
    );
}

#[test]
fn ids_stay_text() {
    let input = r#"{"id":"=SUM(A1,\"x\")","values":[1]}
{"id":"-5","values":[-1]}
{"id":"a\u001b[2Jb","values":[]}"#;
    let csv = run(&format!("{SOLVE} --output-format csv --include-line"), input).stdout;
    let wanted = r#"id,variant,verdict,first_score,second_score,margin,answer,error,line
"'=SUM(A1,""x"")",stone-game-iii,first_wins,1,0,1,Amal,,1
-5,stone-game-iii,second_wins,-1,0,-1,Bimal,,1
"#;
    assert!(csv.starts_with(wanted), "{csv}");
    assert_mentions(
        &run(&format!("{SOLVE} --output-format table"), input).stdout,
        &[r"a\u{1b}[2Jb"],
    );
}

#[test]
fn a_slow_line_is_answered_at_once_and_a_closed_pipe_ends_quietly() {
    let mut child = command(&format!("{SOLVE} --output-format answer")).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (row, answer) in [("1 2 3 7", "Bimal"), ("-1 -2 -3", "Tie")] {
        writeln!(stdin, "{row}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), answer);
    }
    drop(answers);
    writeln!(stdin, "1 2").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[tokio::test]
async fn the_output_appears_only_when_complete() {
    let folder = tempfile::tempdir().unwrap();
    let (output, files) =
        (folder.path().join("out.jsonl"), || folder.path().read_dir().unwrap().count());
    let solve = format!("{SOLVE} --output {}", output.display());
    assert_eq!(
        (
            run(&format!("{solve} tests/inputs/brackets.txt tests/inputs/judge.in"), "").code,
            files()
        ),
        (2, 0)
    );

    let mut child = command(&solve).spawn().unwrap();
    writeln!(child.stdin.as_mut().unwrap(), "1 2 3 7").unwrap();
    eventually("it has begun to write", || files() == 1).await;
    assert!(!output.exists());
    assert!(child.wait().unwrap().success());
    assert_mentions(&std::fs::read_to_string(&output).unwrap(), &["Bimal"]);
    assert_eq!(files(), 1);
}

#[test]
fn a_descriptors_name_does_not_replace_its_file() {
    for name in ["/dev/stdout", "/dev/fd/1"] {
        let log = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&log, "kept\n").unwrap();
        let mut solve =
            command(&format!("{SOLVE} --values 1 --output-format answer --output {name}"));
        assert!(
            solve
                .stdout(std::fs::File::options().append(true).open(&log).unwrap())
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(std::fs::read_to_string(&log).unwrap(), "kept\nAmal\n");
    }
}
