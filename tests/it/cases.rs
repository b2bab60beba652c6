//! One table of cases through the command, gRPC and JSON. clients/tests/test_cases.py runs the same
//! table through Python.
//!
//! A case has a record's keys, and perhaps `answer` and `players`, which only a person can give.
//! `expect` has the results that matter to it. `expect_typed` replaces that where a person gives the
//! case, in flags or in arguments. `says` has words that the message of an `invalid_input` must have.

use serde_json::{Value, json};

use crate::http::solve as solve_json;
use crate::support::*;

pub fn cases() -> Vec<Value> {
    include_str!("../cases.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Each case that a record or a message can hold, and that record with all of the analysis.
fn records() -> impl Iterator<Item = (Value, Value)> {
    let fits = |case: &Value| case["answer"].is_null() && case["players"].is_null();
    cases().into_iter().filter(fits).map(|case| {
        let record = json!({"variant": case["variant"], "values": case["values"], "rules": case["rules"],
            "played": case["played"], "played_text": case["played_text"], "include_line": wants_analysis(&case), "include_losses": true});
        (case, record)
    })
}

fn wants_analysis(case: &Value) -> bool {
    case["expect"]["line"].is_array()
}

#[track_caller]
pub fn assert_expected(given: &Value, expected: &Value, case: &Value) {
    let expected = expected.as_object().unwrap();
    for (key, wanted) in expected {
        assert_eq!(&given[key], wanted, "{key} of {case} in {given}");
    }
    if !expected.contains_key("error") {
        assert_eq!(given["error"], Value::Null, "{case} in {given}");
    }
    // Any refusal has this code, even one for a misspelt flag.
    if given["error"] == "invalid_input" {
        assert_mentions(given["message"].as_str().unwrap(), &[case["says"].as_str().unwrap()]);
    }
}

fn text(value: &Value) -> String {
    value.as_str().map_or(value.to_string(), String::from)
}

/// A whole run or call that was refused has no code, so its words tell its cause.
fn refusal(message: &str) -> Value {
    let causes = [("one of stone-game-iii", "unknown_variant"), ("has no rule", "invalid_rules")];
    let cause = causes.into_iter().find(|(words, _)| message.contains(words));
    json!({"error": cause.map_or("invalid_input", |(_, code)| code), "message": message})
}

fn result_of_line(line: &str) -> Value {
    let mut result: Value = serde_json::from_str(line).unwrap();
    result["message"] = result["error"]["message"].take();
    result["error"] = result["error"]["code"].take();
    result
}

/// The one result of a run, whose exit code must agree with it.
fn result_of_run(solve: &mut std::process::Command) -> Value {
    let output = solve.output().unwrap();
    if output.status.code() == Some(2) {
        assert_eq!(output.stdout, b"");
        return refusal(&String::from_utf8_lossy(&output.stderr));
    }
    let result = result_of_line(&String::from_utf8_lossy(&output.stdout));
    assert_eq!(output.status.code(), Some(i32::from(result["error"].is_string())), "{result}");
    result
}

#[test]
fn as_flags() {
    let joined = |list: &Value| Vec::from_iter(list.as_array().unwrap().iter().map(text)).join(",");
    // A flag has one text for all moves, so it has no elements and no second field.
    let fits = |case: &Value| match case["played"].as_array() {
        Some(moves) => moves.iter().all(Value::is_number) && case["played_text"].is_null(),
        None => true,
    };
    for case in cases().into_iter().filter(fits) {
        let mut solve = command("solve --grade");
        solve.args(["--variant", &text(&case["variant"]), "--values", &joined(&case["values"])]);
        solve.args(wants_analysis(&case).then_some("--line"));
        for (rule, value) in case["rules"].as_object().into_iter().flatten() {
            solve.arg(format!("--{}={value}", rule.replace('_', "-")));
        }
        for list in ["played", "players"].into_iter().filter(|&key| case[key].is_array()) {
            solve.arg(format!("--{list}={}", joined(&case[list])));
        }
        solve.args(case["played_text"].as_str().map(|moves| format!("--played={moves}")));
        solve.args(case["answer"].as_str().map(|kind| format!("--answer={kind}")));
        let given = result_of_run(&mut solve);
        assert_expected(&given, case.get("expect_typed").unwrap_or(&case["expect"]), &case);
    }
}

#[test]
fn as_a_record_in_the_values_flag() {
    for (case, record) in records() {
        let mut solve = command("solve --grade --variant pizza");
        let given = result_of_run(solve.args(["--values", &record.to_string()]));
        assert_expected(&given, &case["expect"], &case);
    }
}

#[test]
fn as_records_here_and_through_a_server() {
    let input: String = records().map(|(_, record)| format!("{record}\n")).collect();
    let server = Server::start("");
    for place in [String::new(), format!("--server {}", server.address)] {
        let output = run(&format!("solve --grade {place}"), &input).stdout;
        assert_eq!(output.lines().count(), input.lines().count());
        for (line, (case, _)) in output.lines().zip(records()) {
            assert_expected(&result_of_line(line), &case["expect"], &case);
        }
    }
}

/// `None` for what the schema's types cannot hold.
fn request_of(record: &Value) -> Option<pb::SolveRequest> {
    let rule = |name| record["rules"][name].as_i64().unwrap_or(0).try_into().ok();
    Some(pb::SolveRequest {
        variant_name: text(&record["variant"]),
        values: serde_json::from_value(record["values"].clone()).ok()?,
        rules: Some(pb::Rules { max_take: rule("max_take")?, initial_m: rule("initial_m")? }),
        played: serde_json::from_value::<Option<_>>(record["played"].clone())
            .ok()?
            .unwrap_or_default(),
        played_text: record["played_text"].as_str().unwrap_or_default().into(),
        include_line: record["include_line"] == true,
        include_losses: true,
        ..Default::default()
    })
}

fn failure(error: &pb::Error) -> Value {
    let code = error.code().as_str_name()["ERROR_CODE_".len()..].to_lowercase();
    json!({"error": code, "message": error.message, "illegal_index": error.illegal_index, "losses": error.losses})
}

#[tokio::test]
async fn in_a_grpc_stream() {
    let server = Server::start("");
    let (cases, requests): (Vec<_>, Vec<_>) =
        records().filter_map(|(case, record)| Some((case, request_of(&record)?))).unzip();
    let responses = solve_all(&mut server.stub().await, requests).await.unwrap();
    assert_eq!(responses.len(), cases.len());
    assert!(cases.len() > records().count() * 3 / 4, "too many cases were left out");
    for (response, case) in responses.into_iter().zip(cases) {
        let given = match response.outcome.unwrap() {
            pb::solve_response::Outcome::Solution(s) => json!({"first_score": s.first_score,
                "second_score": s.second_score, "margin": s.margin, "answer": s.answer,
                "line": s.line, "losses": s.losses, "finished": s.finished}),
            pb::solve_response::Outcome::Error(error) => failure(&error),
        };
        assert_expected(&given, &case["expect"], &case);
    }
}

#[tokio::test]
async fn in_grpc_batches() {
    let server = Server::start("");
    let mut stub = server.stub().await;
    for (case, record) in records() {
        let Some(game) = request_of(&record).filter(|game| game.played_text.is_empty()) else {
            continue;
        };
        let request = pb::SolveBatchRequest {
            variant_name: game.variant_name,
            rules: game.rules,
            lengths: vec![game.values.len() as u32],
            values: game.values,
            played_lengths: vec![game.played.len() as u32],
            played: game.played,
            include_line: game.include_line,
            include_losses: true,
            ..Default::default()
        };
        let given = match stub.solve_batch(request).await {
            Err(status) => {
                assert_eq!(status.code(), tonic::Code::InvalidArgument, "{case}");
                refusal(status.message())
            }
            Ok(parts) => match &collect(parts.into_inner()).await.unwrap()[0] {
                part if part.errors.is_empty() => json!({"first_score": part.first_scores[0],
                    "second_score": part.second_scores[0], "margin": part.first_scores[0] - part.second_scores[0],
                    "line": part.line, "losses": part.losses, "finished": part.finished[0]}),
                part => failure(part.errors[0].error.as_ref().unwrap()),
            },
        };
        // A batch has no answers in words.
        let mut expected = case["expect"].clone();
        expected.as_object_mut().unwrap().remove("answer");
        assert_expected(&given, &expected, &case);
    }
}

#[test]
fn in_json_under_either_key() {
    let server = Server::start("--http-listen 127.0.0.1:0");
    // proto3 JSON leaves out zeros, and writes 64-bit numbers as strings.
    let number = |value: &Value| {
        value.as_str().map_or(json!(value.as_u64().unwrap_or(0)), |text| text.parse().unwrap())
    };
    let list = |value: &Value| Value::from_iter(value.as_array().into_iter().flatten().map(number));
    for (case, record) in records() {
        let mut by_name = record.clone();
        by_name["variantName"] = text(&by_name["variant"].take()).into();
        for request in [record, by_name] {
            let (status, reply) = solve_json(&server, &request);
            assert!([200, 400].contains(&status), "{status} for {case}");
            let solution = &reply["solution"];
            let error = &reply["error"];
            let given = match error["code"].as_str() {
                _ if status == 400 => refusal(&text(&reply["message"])),
                Some(code) => json!({"error": code["ERROR_CODE_".len()..].to_lowercase(),
                    "message": error["message"], "illegal_index": error["illegalIndex"], "losses": list(&error["losses"])}),
                None => json!({"first_score": number(&solution["firstScore"]),
                    "second_score": number(&solution["secondScore"]), "margin": number(&solution["margin"]),
                    "answer": solution["answer"], "line": list(&solution["line"]),
                    "losses": list(&solution["losses"]), "finished": solution["finished"]}),
            };
            assert_expected(&given, &case["expect"], &case);
        }
    }
}

#[tokio::test]
async fn a_variant_and_a_name_must_mean_one_game() {
    let server = Server::start("");
    let mut stub = server.stub().await;
    let both = |variant: i32| pb::SolveRequest {
        variant,
        variant_name: "Removal Game".into(),
        values: vec![4, 5, 1, 3],
        ..Default::default()
    };
    let responses = solve_all(&mut stub, [3, 1, 99].map(both).into()).await.unwrap();
    assert_eq!(responses[0].solution().answer, "8");
    assert_eq!(
        [1, 2].map(|place| responses[place].error().code()),
        [pb::ErrorCode::UnknownVariant; 2]
    );
    assert_mentions(&responses[1].error().message, &["stone-game-iii", "predict-the-winner"]);
    let request = pb::SolveBatchRequest { variant_name: "pizza".into(), ..zeros(1) };
    assert_eq!(
        solve_batch(&mut stub, request).await.unwrap_err().code(),
        tonic::Code::InvalidArgument
    );
}

/// A table's `expect` has each row's margin or error in Stone Game III, or is null if its columns are refused.
#[test]
fn as_tables() {
    for line in include_str!("../tables.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        // A map would sort the names.
        let mut columns = Vec::from_iter(case["columns"].as_object().unwrap());
        columns.sort_by_key(|(name, _)| line.find(&format!("{}:[", json!(name))));
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record(columns.iter().map(|(name, _)| name)).unwrap();
        for row in 0..columns[0].1.as_array().unwrap().len() {
            let cell = |cell: &Value| if cell.is_null() { String::new() } else { text(cell) };
            table.write_record(columns.iter().map(|(_, cells)| cell(&cells[row]))).unwrap();
        }
        let table = String::from_utf8(table.into_inner().unwrap()).unwrap();
        let ran = run("solve --variant stone-game-iii --header", &table);
        let outcome = |result: Value| result.get("margin").unwrap_or(&result["error"]).clone();
        let given = (ran.code != 2)
            .then(|| Vec::from_iter(ran.stdout.lines().map(result_of_line).map(outcome)));
        assert_eq!(json!(given), case["expect"], "{case}");
        if given.is_none() {
            assert_mentions(&ran.stderr, &["stdin:", "--column"]);
        }
    }
}
