//! Files and pipes in, records out.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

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
            _ if name.starts_with('.') || ["tables", "edges"].contains(&&name[..]) => continue,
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
    assert_eq!(samples, 9);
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
{"values":[1,2,3,7],"variant":"game-of-sum","rules":{"max_take":0}}"#;
    assert_eq!(
        run(&format!("{SOLVE} --max-take 4 --output-format answer"), input).stdout,
        "Amal\nBimal\n13\n"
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
    assert_mentions(&csv, &[r"a\u{1b}[2Jb"]);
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
    let output = folder.path().join("out.jsonl");
    let files = || folder.path().read_dir().unwrap().count();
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

#[test]
fn every_sample_table_gives_its_answers() {
    let answers = |arguments: &str| {
        let ran =
            run(&format!("{SOLVE} --output-format answer tests/inputs/tables/{arguments}"), "");
        let words: Vec<_> =
            ran.stdout.lines().map(|line| line.split(':').next().unwrap()).collect();
        (words.join(" "), ran.code, ran.stderr)
    };
    let plain = "wide-with-id.csv|pandas-index.csv|savetxt-header.csv|named-list.csv|header-newline.csv|\
                 other-key.jsonl|page.md|pandas-no-index.csv --header";
    for arguments in plain.split('|') {
        assert_eq!(answers(arguments), ("Bimal Tie Amal".into(), 0, String::new()), "{arguments}");
    }
    for (arguments, wanted, code) in [
        ("bad-first-row.txt", "error Bimal", 1),
        ("hash-ids.csv", "Tie error error Amal", 1),
        ("no-records.json --input-format json", "", 0),
        ("pandas-no-index.csv", "", 2),
    ] {
        let (words, given_code, _) = answers(arguments);
        assert_eq!((&words[..], given_code), (wanted, code), "{arguments}");
    }
    assert_mentions(&answers("pandas-no-index.csv").2, &["--header", "--input-format rows"]);
}

#[test]
fn a_table_comes_back_with_its_results_and_their_verdicts() {
    let table = "name,id,piles,answer,input_answer,x\n\
                 \"a,b\",7,1 2 3 7,bimal,=1,-9.0\n\
                 c,8,-1 -2 -3,Amal,,\n\
                 d,9,oops,Tie,,\n";
    let ran = run(&format!("{SOLVE} --keep --expect answer --output-format csv"), table);
    let wanted = "\
name,id,piles,input_input_answer,input_answer,x,variant,verdict,first_score,second_score,margin,answer,error,matches
\"a,b\",7,1 2 3 7,bimal,'=1,-9.0,stone-game-iii,second_wins,6,7,-1,Bimal,,true
c,8,'-1 -2 -3,Amal,,,stone-game-iii,tie,-3,-3,0,Tie,,false
d,9,oops,Tie,,,stone-game-iii,,,,,,\"stdin:4: \"\"oops\"\" is not a number\",
";
    assert_eq!((ran.code, &ran.stdout[..]), (1, wanted));
    assert_mentions(&ran.stderr, &["2 solved, 1 failed, 1 mismatched"]);
    assert!(
        run(&format!("{SOLVE} --output-format answer"), wanted).stdout.starts_with("Bimal\nTie\n")
    );
}

#[test]
fn kept_keys_keep_their_json() {
    let records = "{\"n\": 9007199254740993, \"margin\": [1,\n {\"a\": null}], \"w\": NaN, \"nums\": [5]}\n{\"nums\":[1],\"late\":1}";
    let first = run(&format!("{SOLVE} --keep"), records).stdout;
    let wanted = r#"{"id":"1","n":9007199254740993,"input_margin":[1,{"a": null}],"w":"NaN","nums":[5],"variant""#;
    assert!(first.starts_with(wanted), "{first}");
    assert_mentions(
        &run(&format!("{SOLVE} --keep --output-format csv"), records).stderr,
        &["stdin:3:", "no column for \"late\""],
    );
}

#[test]
fn expected_answers_match_as_people_write_them() {
    for (variant, expected, code) in [
        ("1140", "5.0", 0),
        ("1140", "\"5\"", 0),
        ("486", "true", 0),
        ("486", "\" TRUE\"", 0),
        ("486", "1", 0),
        ("1140", "6", 1),
        ("1140", "null", 1),
        ("486", "false", 1),
        ("1406", "\"Alice\"", 1),
    ] {
        let ran = run(
            &format!("solve --variant {variant} --expect want"),
            &format!("{{\"want\":{expected},\"values\":[5]}}"),
        );
        assert_eq!(ran.code, code, "{expected}");
        assert_mentions(&ran.stdout, &[&format!("\"matches\":{}", code == 0)]);
    }
    assert_eq!(run(&format!("{SOLVE} --expect want"), "{\"values\":[5]}").code, 1);
    assert_mentions(
        &run(&format!("{SOLVE} --expect want"), "id,values\na,5").stderr,
        &["none is named \"want\""],
    );
}

#[test]
fn the_outputs_name_chooses_its_format() {
    let folder = tempfile::tempdir().unwrap();
    for (name, flags, start) in [
        ("a.csv", "", Some("id,variant,")),
        ("a.TSV", "", Some("id\tvariant\t")),
        ("b.csv", "--output-format jsonl", Some("{")),
        ("a.txt", "", Some("{")),
        ("a.json", "", Some("[\n{")),
        ("a.parquet", "", None),
        ("a.csv.gz", "", None),
    ] {
        let path = folder.path().join(name);
        let ran = run(&format!("{SOLVE} --values 1 {flags} --output {}", path.display()), "");
        match start {
            Some(start) => {
                assert!(std::fs::read_to_string(path).unwrap().starts_with(start), "{name}")
            }
            None => assert_eq!((ran.code, path.exists()), (2, false), "{name}"),
        }
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_hangup_leaves_no_draft_and_nohup_still_works() {
    for (wrapper, code, files_left) in
        [(&["env", "--default-signal=HUP"][..], 129, 0), (&["nohup"], 0, 1)]
    {
        let folder = tempfile::tempdir().unwrap();
        let files = || folder.path().read_dir().unwrap().count();
        let mut solve = std::process::Command::new(wrapper[0]);
        solve
            .args(&wrapper[1..])
            .arg(BINARY)
            .args(SOLVE.split(' '))
            .arg("-o")
            .arg(folder.path().join("out"));
        let mut child = solve.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        let stdin = child.stdin.take();
        eventually("it has begun to write", || files() == 1).await;
        send_signal(child.id(), "HUP");
        let _open_until_the_signal_is_handled = stdin.filter(|_| code != 0);
        assert_eq!((child.wait().unwrap().code(), files()), (Some(code), files_left));
    }
}
