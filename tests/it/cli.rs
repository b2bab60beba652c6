//! Single games on the command line.

use crate::support::*;

#[test]
fn one_row_may_start_with_a_minus_sign() {
    let ran = run(
        "solve --variant stone-game-iii --values -1,2,3,7 --players Alice,Bob --include-line",
        "",
    );
    let wanted = r#"{"id":"1","variant":"stone-game-iii","verdict":"second_wins","first_score":4,"second_score":7,"margin":-3,"answer":"Bob","line":[3,1]}"#;
    assert_eq!(ran, Ran { code: 0, stdout: format!("{wanted}\n"), stderr: String::new() });
}

#[test]
fn bad_arguments_name_their_cause() {
    for (args, cause) in [
        ("solve --variant chess --values 1", "predict-the-winner"),
        ("solve --variant 1406 --values 1,2.5", "2.5"),
        ("solve --variant 1406 --values 1 --players Solo", "two different names"),
        ("solve --variant 1406 no-such-file", "no-such-file"),
        ("explain --variant 1406 --values 1,2 --played 3", "the legal moves are 1 to 2"),
        ("solve --variant stone-game-iv --values 1", "Stone Game IV is another kind of game"),
        ("solve --variant 2029 --values 1", "Stone Game IX is another kind of game"),
        ("explain --variant 486 --values 1 --played X", "in words: take the 1 at the front"),
        ("explain --variant game-of-sum --values 1,2 --played 4", "up to L2 or R1"),
        ("explain --variant pizza --values 1,2,3 --played 0,L", "the legal moves are 1 and 2"),
        ("explain --variant 486 --values 1,2,3 --played R2", "the legal moves are 0 and 2"),
        (
            "explain --variant 486 --values 1 --played R,R",
            "played[1] = R is illegal: the game is over",
        ),
        (
            "explain --variant game-of-sum --values 1,2,3 --played R4",
            "R4 is illegal: the legal moves are 1 to 5, that is up to L3 or R2",
        ),
        ("explain --variant game-of-sum --values 1,2,3 --played 6", "the legal moves are 1 to 5"),
        ("explain --variant 486", "stdin holds no game"),
        ("play --variant 486 --values 1,2,3 --played 1", "the legal moves are 0 and 2"),
        ("play --variant pizza --max-take 2", "has no rule max_take"),
    ] {
        let ran = run(args, "");
        assert_eq!((ran.code, &ran.stdout[..]), (2, ""), "{args}");
        assert_mentions(&ran.stderr, &[cause]);
    }
}

#[test]
fn moves_may_be_typed_as_people_say_them() {
    for (variant, words, numbers) in [
        ("predict-the-winner", "R,l,3,L", "4,0,3,1"),
        ("stone-game-vii", "R,R,R,R,R", "4,3,2,1,0"),
        ("game-of-sum", "R,L2,R2", "2,3,3"),
    ] {
        for command in ["explain", "solve --losses"] {
            let play = |moves| {
                run(
                    &format!("{command} --variant {variant} --values 3,1,4,1,5 --played {moves}"),
                    "",
                )
            };
            assert_eq!((play(words).code, play(words)), (0, play(numbers)), "{variant}");
        }
    }
    // An end is another index in each row.
    let ran = run("solve --variant 486 --played R --output-format answer", "[1,9]\n[9,1,1]\n[]\n");
    assert!(ran.stdout.starts_with("true\nfalse\nerror: stdin:3: played[0] = R"), "{ran:?}");
}

#[test]
fn a_records_moves_may_be_words() {
    let record = |played| format!("{{\"id\":\"a\",\"values\":[1,5,233,7],\"played\":{played}}}");
    let grade = |played| run("solve --variant 486 --grade", &record(played)).stdout;
    assert_eq!(grade(r#"["R", "take the 233 at the back", 1]"#), grade("[3,2,1]"));
    assert_mentions(&grade(r#"[3, "up"]"#), &[r#""losses":[444],"illegal_index":1"#]);
}

#[test]
fn explain_tells_every_mistake_of_a_long_game() {
    let mut rng = fastrand::Rng::with_seed(1);
    let row = Vec::from_iter((0..20_000).map(|place| i64::from(place % 5 > 0) * rng.i64(1..999)));
    let played = Vec::from_iter((0..row.len() as u32).filter(|place| place % 5 > 0));
    let graded = stonegame::Query::new(stonegame::Variant::Termites, &row).played(&played);
    let mistakes =
        graded.include_losses().solve().unwrap().losses.iter().filter(|&&loss| loss > 0).count();
    let told =
        run("explain --variant termites", &format!("{{\"values\":{row:?},\"played\":{played:?}}}"))
            .stdout;
    assert_eq!(told.matches("mistake").count(), mistakes);
    // Each better move costs a solve, so their number must not grow with the game.
    assert!((10..1000).contains(&told.matches("better: ").count()));
}

#[test]
fn explain_reads_one_game_from_a_file_or_stdin() {
    let wanted = run("explain --variant 486 --values 1,5,233,7 --played 3", "");
    assert_eq!(run("explain --variant 486 --played R", "[1, 5, 233, 7]\n"), wanted);
    assert_eq!(run("explain -", r#"{"variant":"486","values":[1,5,233,7],"played":[3]}"#), wanted);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "4\n1 5 233 7\n").unwrap();
    let flags = "--variant 486 --played 3 --input-format judge";
    assert_eq!(run(&format!("explain {flags} {}", file.path().display()), ""), wanted);
    for (input, cause) in [("[1]\n[2]\n", "stdin:2: a second game"), ("[1,x]\n", "stdin:1: \"x\"")]
    {
        let ran = run("explain --variant 486", input);
        assert_eq!((ran.code, &ran.stdout[..]), (2, ""));
        assert_mentions(&ran.stderr, &[cause]);
    }
}

#[test]
fn the_readme_shows_real_output() {
    let args = "explain --variant predict-the-winner --values 1,5,233,7 --played 3,2";
    let ran = run(args, "");
    assert_mentions(
        &ran.stdout,
        &["gives away 444; better: take the 1 at the front", "Bimal wins, 234 to 12"],
    );
    assert_mentions(
        include_str!("../../README.md"),
        &[&format!("stonegame {args}\n{}```", ran.stdout)],
    );
}

#[test]
fn every_game_is_listed_and_explained_briefly_at_any_length() {
    let listed = run("variants", "").stdout;
    let completions = run("completions bash", "").stdout;
    for variant in stonegame::Variant::ALL {
        assert!(
            listed.contains(variant.name()) && completions.contains(variant.name()),
            "{variant}"
        );
        for len in [0, 1, 900] {
            let row = random_row(&mut fastrand::Rng::with_seed(1), len);
            let ran = run(
                &format!(
                    "explain --variant {variant} --values {}",
                    format!("{row:?}").replace(' ', "")
                ),
                "",
            );
            assert_mentions(
                &ran.stdout,
                &[&format!("Margin: {}.", stonegame::solve(*variant, &row).unwrap().margin())],
            );
            assert!(
                ran.stdout.lines().count() < 70 && !ran.stdout.contains('\x1b'),
                "{}",
                ran.stdout
            );
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn one_thread_holds_one_long_game_at_a_time() {
    use std::io::{BufRead, BufReader, Write};

    let row = format!("{}\n", "1 ".repeat(12_000));
    let peak_after = |rows: usize| {
        let mut child = command("solve --variant stone-game-ii --threads 1").spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(row.repeat(rows).as_bytes()).unwrap();
        assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().take(rows).count(), rows);
        let peak = crate::memory::memory_mib(child.id(), "VmHWM").unwrap();
        child.wait().unwrap();
        peak
    };
    let one = peak_after(1);
    let four = peak_after(4);
    assert!(four < 1.5 * one, "{four} MiB against {one}");
}

#[cfg(target_os = "linux")]
#[test]
fn under_an_address_limit_games_that_fit_alone_take_turns() {
    let file = tempfile::NamedTempFile::new().unwrap();
    // Each takes some 350 MB.
    std::fs::write(&file, format!("{}\n", "9000000000 ".repeat(25_000)).repeat(3)).unwrap();
    let script = "ulimit -v 750000; exec \"$0\" solve --variant stone-game-ii --threads 4 \"$1\"";
    let output = std::process::Command::new("sh")
        .args(["-c", script, BINARY])
        .arg(file.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn explain_takes_a_paste_from_a_flag_and_from_stdin_alike() {
    let explain = |text: &str| {
        let flag = command("explain --variant 486 --values").arg(text).output().unwrap();
        let piped = run("explain --variant 486", text);
        assert_eq!(flag.status.code(), Some(piped.code), "{text:?}");
        assert_eq!(String::from_utf8(flag.stdout).unwrap(), piped.stdout, "{text:?}");
        piped
    };
    let wanted = explain("5 3 7 10");
    for text in [
        "Example 1:\n\nInput: piles = [5,3,7,10]\nOutput: true\nExplanation: She takes 10.\n[5, 3, 7]\n",
        "N = 4, arr[] = {5, 3, 7, 10}",
        "N = 4\narr[] = {5, 3, 7, 10}\n",
        "arr = [5,3,7,10], n = 4",
        "5，3，7，10",
        "输入：piles = [5、3、7、10]",
        "5\r\n3\r\n7\r\n10\r\n",
        r#"{"note":"an Input: [1]，","values":[5,3,7,10]}"#,
    ] {
        assert_eq!(explain(text), wanted, "{text:?}");
    }
    for text in ["3\n3\n7\n10", "5\n\n7\n10", "N = 3, arr[] = {5, 3}", "1 2\nInput: [3]", "5\n1.5"]
    {
        assert_eq!(explain(text).code, 2, "{text:?}");
    }
}
