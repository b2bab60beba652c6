//! `--http-listen`, byte by byte. clients/tests/test_http.py uses real clients.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::support::http1::*;
use crate::support::*;

const CLASSIC: &str = r#"{"variant":"stone-game-iii","values":[1,2,3,7]}"#;

fn start(flags: &str) -> Server {
    Server::start(&format!("--http-listen 127.0.0.1:0 {flags}"))
}

pub fn solve(server: &Server, body: impl ToString) -> (u16, Value) {
    reply(send(server, "SolveOne", "", body.to_string().as_bytes()))
}

#[track_caller]
fn assert_error((status, error): (u16, Value), wanted: (u16, &str), cause: &str) {
    assert_eq!((status, error["code"].as_str().unwrap_or_default()), wanted, "{error}");
    assert_mentions(error["message"].as_str().unwrap(), &[cause]);
}

fn long_row(len: usize) -> Value {
    json!({"variant": 1, "values": vec![1; len]})
}

#[tokio::test]
async fn a_game_is_solved_counted_and_logged() {
    let server = start("");
    let solution = json!({"verdict": "VERDICT_SECOND_WINS", "firstScore": "6", "secondScore": "7",
        "margin": "-1", "answer": "Bimal", "finished": false});
    assert_eq!(solve(&server, CLASSIC), (200, json!({"solution": solution})));
    server.until_logged("status=Ok games=1").await;
    assert_eq!(server.metric("games_total"), 1);

    let (status, description) = reply(send(&server, "Describe", "", b"{}"));
    assert_eq!((status, &description["variants"][7]["surface"]), (200, &json!("SURFACE_CIRCLE")));
    let illegal = solve(&server, json!({"variant": 1, "values": [1], "played": [2]}));
    assert_eq!((illegal.0, &illegal.1["error"]["code"]), (200, &json!("ERROR_CODE_ILLEGAL_MOVE")));
    assert_eq!(solve(&server, "{}").1["error"]["code"], "ERROR_CODE_UNKNOWN_VARIANT");
    server.until_idle().await;
}

#[test]
fn every_spelling_of_a_request_is_understood() {
    let server = start("");
    for (request, answer) in [
        (r#"{"variant":"VARIANT_STONE_GAME_III","values":["1","2","3","7"]}"#, "Bimal"),
        (
            r#"{"values":[1,2,3,7],"variant":1,"played":null,"rules":{"max_take":4},"include_line":true}"#,
            "Amal",
        ),
        ("\u{feff} {\"variant\":1406,\"values\":[],\"id\":\"[[[\\\"\"}\n", "Tie"),
        (r#"{"variant":1,"values":[1,2,3,7],"rules":{"maxTake":4,"initialM":null}}"#, "Amal"),
        (r#"{"variant":1,"values":null,"values":[1],"note":null,"variant":null}"#, "Amal"),
        (r#"{"variant":"Removal Game","values":[9007199254740993,1]}"#, "9007199254740993"),
        (r#"{"variant":3,"values":[-0,"-0"],"played":[-0],"rules":{"maxTake":-0}}"#, "true"),
        (r#"{"variant":"Coins in a Line II","values":[1,1,2]}"#, "false"),
    ] {
        assert_eq!(solve(&server, request).1["solution"]["answer"], answer, "{request}");
    }
}

#[test]
fn bad_json_is_a_400_that_names_its_cause() {
    let server = start("");
    let deep = "[".repeat(100_000);
    let long = format!("{{\"{}\":1}}", "x".repeat(100_000));
    for (request, cause) in [
        ("", "the body is empty"),
        (r#"{"variant":1,"values":[1,2"#, "EOF while parsing a list at line 1"),
        ("{} {}", "trailing characters"),
        ("[1,2]", "expected an object"),
        (r#"{"variant":"chess"}"#, "predict-the-winner"),
        (r#"{"variant":99}"#, "unknown variant \"99\""),
        (r#"{"variant":1,"vaules":[1]}"#, "unknown field \"vaules\""),
        ("null", "expected an object"),
        (r#"{"digits":[1]}"#, "unknown field \"digits\""),
        (r#"{"values":[""]}"#, "values[0]: \"\""),
        (r#"{"values":["-9223372036854775809"]}"#, "values[0]"),
        (r#"{"rules":{"maxTake":1,"maxTake":2}}"#, "rules: duplicate field"),
        (r#"{"values":[1],"values":[2]}"#, "duplicate field \"values\""),
        (r#"{"values":[1, 2.5]}"#, "values[1]: 2.5 is not a whole number"),
        (r#"{"values":[9007199254740993.0]}"#, "values[0]"),
        (r#"{"values":[0,9223372036854775808]}"#, "values[1]"),
        (r#"{"values":["1","x"]}"#, "values[1]: \"x\""),
        (r#"{"values":[null]}"#, "values[0]: null"),
        (r#"{"played":"1,2"}"#, "played: invalid type: string"),
        (r#"{"values":"1,,2"}"#, "the row cannot be read: value 2 is missing"),
        (r#"{"played":[1,3.0]}"#, "played[1]: 3.0 is not a whole number"),
        (r#"{"rules":{"maxTake":-1}}"#, "maxTake: -1 is not a whole number"),
        (r#"{"rules":{"most":1}}"#, "rules: unknown field \"most\""),
        (r#"{"includeLine":"yes"}"#, "includeLine: \"yes\" is not true or false"),
        (r#"{"values":[[1,2]]}"#, "values[0]: invalid type: sequence"),
        (&deep, "expected an object"),
        (&long, "more than 8192 bytes"),
    ] {
        let refused = solve(&server, request);
        assert!(refused.1.to_string().len() < 500);
        assert_error(refused, (400, "invalid_argument"), cause);
    }
    assert_error(
        reply(send(&server, "SolveOne", "", b"{\"id\":\"\xff\"}")),
        (400, "invalid_argument"),
        "unicode",
    );
    assert_error(
        reply(send(&server, "Describe", "", b"{\"a\":1}")),
        (400, "invalid_argument"),
        "unknown field \"a\"",
    );
}

#[test]
fn a_wrong_call_is_told_what_is_right() {
    let server = start("");
    let bare = |request, headers| reply(begin(server.http_address(), request, headers));
    let solve_one = "POST /stonegame.v1.SolverService/SolveOne";
    assert_error(
        bare(solve_one, "content-type: text/plain\r\n"),
        (415, "invalid_argument"),
        "curl --json",
    );
    assert_error(
        bare("GET /stonegame.v1.SolverService/Describe", ""),
        (405, "unimplemented"),
        "POST",
    );
    assert_error(bare("GET /../Cargo.toml", ""), (404, "unimplemented"), "GET the page at /");
    for (method, headers, wanted, cause) in [
        ("Nothing", "", (404, "unimplemented"), "SolveOne"),
        ("SolveBatch", "", (501, "unimplemented"), "streams"),
        ("SolveOne", "content-encoding: br\r\n", (501, "unimplemented"), "gzip"),
        ("SolveOne", "content-encoding: gzip\r\n", (400, "invalid_argument"), "gzip"),
        ("SolveOne", "connect-protocol-version: 2\r\n", (400, "invalid_argument"), "must be 1"),
        ("SolveOne", "connect-timeout-ms: soon\r\n", (400, "invalid_argument"), "not a number"),
        ("SolveOne", "connect-timeout-ms: 0\r\n", (504, "deadline_exceeded"), "deadline"),
    ] {
        assert_error(reply(send(&server, method, headers, CLASSIC.as_bytes())), wanted, cause);
    }
}

#[test]
fn plain_http_on_the_grpc_port_is_shown_the_way() {
    let server = start("");
    let answer = text(begin(&server.address, "POST /x", ""));
    assert_mentions(
        &answer,
        &["400 Bad Request", &format!("go to http://{}/", server.http_address())],
    );
    assert_mentions(
        &text(begin(&Server::start("").address, "GET /", "")),
        &["--http-listen localhost:8080"],
    );
}

#[tokio::test]
async fn the_size_limit_holds_however_the_body_comes() {
    let server = start("--max-message-size 100000");
    let chunked = |body: &[u8]| chunked(&server, body);
    let gzipped = |body: &[u8]| gzipped(&server, body);
    type Way<'a> = &'a dyn Fn(&[u8]) -> TcpStream;
    let ways: [Way; 3] = [&|body| send(&server, "SolveOne", "", body), &chunked, &gzipped];
    for way in ways {
        let padded = |len: usize| {
            reply(way((CLASSIC.to_owned() + &" ".repeat(len - CLASSIC.len())).as_bytes()))
        };
        for len in [100, 32 << 10, 60_000, 100_000] {
            assert_eq!(padded(len).1["solution"]["answer"], "Bimal", "{len}");
        }
        for len in [100_001, 20_000_000] {
            assert_error(padded(len), (400, "out_of_range"), "100000 bytes (--max-message-size)");
        }
    }
    assert_eq!(server.refusals("message_too_large"), 6);
    server.until_idle().await;

    let small = start("--memory-limit 16MiB");
    assert_error(
        solve(&small, long_row(800_000)),
        (400, "out_of_range"),
        "1572864 bytes (--memory-limit)",
    );
}

#[tokio::test]
async fn bodies_and_replies_hold_memory_until_their_client_stalls() {
    let server = start("--stall-timeout 2s");
    let mut half = begin_call(&server, "SolveOne", "content-length: 2000000\r\n");
    half.write_all(&[b' '; 1_000_000]).unwrap();
    eventually("the body is counted", || server.metric("memory_in_use") >= 1_000_000).await;
    assert_error(reply(half), (429, "resource_exhausted"), "stalled");
    server.until_idle().await;

    let big_reply = json!({"variant": 3, "values": vec![1; 2_500_000], "includeLine": true});
    let _unread = send(&server, "SolveOne", "", big_reply.to_string().as_bytes());
    eventually("the reader has stalled", || server.refusals("stalled") == 2).await;
    eventually("its connection is closed", || server.metric("open_connections") == 0).await;
}

#[tokio::test]
async fn a_client_that_leaves_cancels_its_call() {
    let server = start("");
    // However quickly it is solved, the call stays open: its reply outgrows the socket's buffers.
    let big_reply = json!({"variant": 3, "values": vec![1; 2_500_000], "includeLine": true});
    let leaving = send(&server, "SolveOne", "", big_reply.to_string().as_bytes());
    eventually("it is accepted", || server.metric("jobs") + server.metric("games_total") > 0).await;
    drop(leaving);
    server.until_logged("status=Cancelled").await;
    server.until_idle().await;
}

#[test]
fn the_token_guards_calls_but_not_the_page() {
    let token = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&token, "s3cret").unwrap();
    let server = start(&format!("--token-file {}", token.path().display()));
    assert_error(solve(&server, CLASSIC), (401, "unauthenticated"), "Bearer TOKEN");
    let with = |token| {
        reply(send(&server, "Describe", &format!("authorization: Bearer {token}\r\n"), b"{}")).0
    };
    assert_eq!([with("s3cret"), with("secret")], [200, 401]);
    let page = text(begin(server.http_address(), "GET /", ""));
    assert_mentions(&page, &["200 OK", "content-security-policy: default-src 'none'", "<title>"]);
}

#[test]
fn only_the_named_origins_are_allowed() {
    for (flags, allowed) in [
        ("", [false, false]),
        ("--cors-origin https://A.example:443/", [true, false]),
        ("--cors-origin *", [true, true]),
    ] {
        let server = start(flags);
        for (origin, is_allowed) in
            ["https://a.example", "https://a.example.org"].into_iter().zip(allowed)
        {
            let origin = format!("origin: {origin}\r\n");
            let asking = format!("{origin}access-control-request-method: POST\r\n");
            let preflight = begin(
                server.http_address(),
                "OPTIONS /stonegame.v1.SolverService/SolveOne",
                &asking,
            );
            for response in [preflight, send(&server, "SolveOne", &origin, b"bad")].map(text) {
                assert_eq!(
                    response.contains("access-control-allow-origin"),
                    is_allowed,
                    "{flags}: {response}"
                );
            }
        }
    }
    let ran = run("serve --http-listen :0 --cors-origin a.example", "");
    assert_mentions(&ran.stderr, &["give a scheme and a host"]);
}

#[tokio::test]
async fn a_drain_finishes_accepted_calls_and_refuses_new_ones() {
    let mut server = start("--drain-timeout 1h");
    let _idle = TcpStream::connect(server.http_address()).unwrap();
    let big_reply = json!({"variant": 3, "values": vec![1; 2_500_000], "includeLine": true});
    let accepted = send(&server, "SolveOne", "", big_reply.to_string().as_bytes());
    eventually("it is solved, with its reply unread", || server.metric("games_total") == 1).await;
    server.signal("TERM");
    server.until_logged("draining").await;
    assert_error(solve(&server, CLASSIC), (503, "unavailable"), "shutting down");
    assert_eq!(reply(accepted).1["solution"]["line"].as_array().unwrap().len(), 2_500_000);
    assert_eq!(server.exit_code().await, Some(0));
}

#[test]
fn connections_of_both_ports_share_one_limit() {
    let server = start("--memory-limit 16MiB --patience 90s");
    let _idle: Vec<_> =
        (0..128).map(|_| TcpStream::connect(server.http_address()).unwrap()).collect();
    assert_error(solve(&server, CLASSIC), (503, "unavailable"), "limit of 128 connections");
    let ran = run(
        &format!("solve --variant 1406 --values 1 --retry-for 0s --server {}", server.address),
        "",
    );
    assert_mentions(&ran.stderr, &["limit of 128 connections"]);
}

#[tokio::test]
async fn a_body_of_unknown_size_does_not_wait_for_a_long_batch() {
    // Here the largest message needs the whole share for messages.
    let server = start("--memory-limit 128MiB --patience 90s");
    let long = server.unread_batch(600_000).await;
    for len in [40_000, 3_000_000] {
        let body = CLASSIC.to_owned() + &" ".repeat(len);
        for way in [chunked, gzipped] {
            assert_eq!(reply(way(&server, body.as_bytes())).1["solution"]["answer"], "Bimal");
        }
    }
    let noisy = batch(pb::Variant::StoneGameIii, &vec![heavy(20_000).values; 60]);
    let mut stub = server.stub().await.send_compressed(tonic::codec::CompressionEncoding::Gzip);
    assert_eq!(solve_batch(&mut stub, noisy).await.unwrap().verdicts.len(), 60);
    assert_eq!(
        (server.refusals("stalled"), long.read::<()>().await.1.code()),
        (0, tonic::Code::Ok)
    );
}

#[test]
fn a_reply_says_that_the_connection_will_close_if_the_request_was_not_read() {
    let server = start("");
    let says_close = |path: &str, content_type: &str| {
        let mut socket = TcpStream::connect(server.http_address()).unwrap();
        let head = format!(
            "host: test\r\ncontent-type: {content_type}\r\ncontent-length: {}",
            CLASSIC.len()
        );
        write!(
            socket,
            "POST /stonegame.v1.SolverService/{path} HTTP/1.1\r\n{head}\r\n\r\n{CLASSIC}"
        )
        .unwrap();
        let lines = std::io::BufRead::lines(std::io::BufReader::new(socket)).map(Result::unwrap);
        lines.take_while(|line| !line.is_empty()).any(|line| line == "connection: close")
    };
    assert!(says_close("SolveOne", "text/plain") && says_close("Nothing", "application/json"));
    assert!(says_close("SolveBatch", "application/connect+json"));
    assert!(
        !says_close("SolveOne", "application/json") && !says_close("Describe", "application/json")
    );
}

#[test]
fn an_empty_body_is_not_decompressed() {
    let server = start("");
    let headers =
        "content-type: application/proto\r\ncontent-encoding: gzip\r\ncontent-length: 0\r\n";
    let mut response = Vec::new();
    let request = "POST /stonegame.v1.SolverService/Describe";
    begin(server.http_address(), request, headers).read_to_end(&mut response).unwrap();
    assert_mentions(&String::from_utf8_lossy(&response), &["200 OK", "stone-game-iii"]);
}

#[tokio::test]
async fn a_request_whose_body_does_not_come_makes_room() {
    let server = start("--memory-limit 256MiB --patience 300ms");
    let _silent =
        Vec::from_iter((0..128).map(|_| begin_call(&server, "SolveOne", "content-length: 50\r\n")));
    eventually("all are open", || server.metric("open_streams") == 128).await;
    tokio::time::sleep(std::time::Duration::from_millis(350)).await;
    assert_eq!(solve(&server, CLASSIC).0, 200);
}

#[test]
fn grpc_on_the_http_port_is_shown_the_way() {
    let server = start("");
    let ran =
        run(&format!("solve --variant 1406 --values 1 --server {}", server.http_address()), "");
    assert_mentions(&ran.stderr, &[&format!("For gRPC, use {} (--listen)", server.address)]);
}

#[tokio::test]
async fn json_on_the_grpc_port_is_shown_the_way() {
    let server = start("");
    let connection = RawConnection::new(&server).await;
    let headers = [("content-type", "application/json")];
    let call = connection.call_with("stonegame.v1.SolverService/SolveOne", &headers).await;
    let mut response = call.response.await.unwrap();
    assert_eq!(response.status(), 415);
    let body = response.body_mut().data().await.unwrap().unwrap();
    let way = format!("go to http://{}/", server.http_address());
    assert_mentions(&String::from_utf8_lossy(&body), &[&way]);
}

#[test]
fn play_answers_only_to_loopbacks_names() {
    let mut play = command("play --no-open").spawn().unwrap();
    let mut url = String::new();
    std::io::BufRead::read_line(
        &mut std::io::BufReader::new(play.stdout.take().unwrap()),
        &mut url,
    )
    .unwrap();
    let address = url.trim().trim_start_matches("http://").trim_end_matches('/');
    let statuses = [address, "LOCALHOST:1", "[::1]:80", "rebound.example", "localhost.example:80"]
        .map(|host| {
            let mut socket = TcpStream::connect(address).unwrap();
            write!(socket, "GET / HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\n\r\n").unwrap();
            text(socket)[9..12].to_owned()
        });
    play.kill().unwrap();
    play.wait().unwrap();
    assert_eq!(statuses, ["200", "200", "200", "421", "421"]);
}

#[test]
fn played_takes_words_among_its_numbers() {
    let server = start("");
    let game = |played| {
        solve(&server, json!({"variant": "486", "values": [1, 5, 233, 7], "played": played}))
    };
    assert_eq!(game(json!([3, "take the 233 at the back", "0"])), game(json!([3, 2, 0])));
    for one_bad_move in ["R,R", ""] {
        assert_eq!(game(json!([one_bad_move])).1["error"]["code"], "ERROR_CODE_ILLEGAL_MOVE");
    }
}

#[test]
fn grpc_web_takes_a_content_type_in_any_spelling() {
    let server = start("");
    let body = framed(&classic());
    for content_type in ["application/grpc-web+proto; charset=utf-8", "Application/gRPC-Web ;a=b"] {
        let headers = format!("content-type: {content_type}\r\ncontent-length: {}\r\n", body.len());
        let mut socket =
            begin(server.http_address(), "POST /stonegame.v1.SolverService/SolveOne", &headers);
        socket.write_all(&body).unwrap();
        let mut response = Vec::new();
        socket.read_to_end(&mut response).unwrap();
        assert_mentions(&String::from_utf8_lossy(&response), &["200 OK", "Bimal", "grpc-status:0"]);
    }
    // An empty request, in base64.
    let headers =
        "content-type: application/grpc-web-text; a=b\r\naccept: */*\r\ncontent-length: 8\r\n";
    let mut socket =
        begin(server.http_address(), "POST /stonegame.v1.SolverService/Describe", headers);
    socket.write_all(b"AAAAAAA=").unwrap();
    assert_mentions(&text(socket), &["content-type: application/grpc-web-text"]);
}

#[test]
fn a_request_needs_exactly_one_host() {
    let server = start("");
    for (address, path) in [(server.http_address(), "/"), (server.metrics_address(), "/livez")] {
        for (version, hosts, status) in [(1, 0, 400), (1, 2, 400), (1, 1, 200), (0, 0, 200)] {
            let mut socket = TcpStream::connect(address).unwrap();
            let headers = "host: test\r\n".repeat(hosts) + "connection: close\r\n";
            let request = format!("GET {path} HTTP/1.{version}\r\n{headers}\r\n");
            socket.write_all(request.as_bytes()).unwrap();
            assert_eq!(text(socket)[9..12], status.to_string(), "{request}");
        }
    }
}

#[test]
fn the_longest_analysis_that_json_is_told_of_is_answered_in_json() {
    let server = start("--memory-limit 32MiB");
    let description = reply(send(&server, "Describe", "", b"{}")).1;
    let longest = description["variants"][0]["maxAnalysisLength"].as_str().unwrap();
    let analyse = |len: usize| {
        let ones = vec![1; len];
        let request = json!({"variant": 1, "values": ones, "played": ones,
            "includeLine": true, "includeMoves": true, "includeLosses": true});
        solve(&server, request).1
    };
    let longest = longest.parse().unwrap();
    assert_eq!(analyse(longest)["error"], Value::Null);
    assert_eq!(analyse(longest + longest / 100)["error"]["code"], "ERROR_CODE_TOO_LARGE");
}
