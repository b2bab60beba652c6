//! What `serve` adds to the service: reflection, the log, and the care of connections.

use std::time::Duration;

use prost::Message;
use tonic::Code;
use tonic::codec::CompressionEncoding;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::support::*;

#[tokio::test]
async fn both_reflection_versions_serve_comments() {
    let server = Server::start("");
    macro_rules! file_of {
        ($version:ident, $symbol:literal) => {{
            use tonic_reflection::pb::$version::{
                server_reflection_client as client, server_reflection_request as request, *,
            };
            let message_request =
                Some(request::MessageRequest::FileContainingSymbol($symbol.into()));
            let requests = tokio_stream::iter([ServerReflectionRequest {
                host: String::new(),
                message_request,
            }]);
            let mut client = client::ServerReflectionClient::new(server.channel().await);
            let responses =
                collect(client.server_reflection_info(requests).await.unwrap().into_inner()).await;
            String::from_utf8_lossy(&responses.unwrap()[0].encode_to_vec()).into_owned()
        }};
    }
    assert_mentions(&file_of!(v1, "stonegame.v1.SolverService"), &["Answers each request"]);
    assert_mentions(&file_of!(v1alpha, "stonegame.v1.SolverService"), &["Answers each request"]);
    assert_mentions(&file_of!(v1, "grpc.health.v1.Health"), &["HealthCheckRequest"]);
}

#[tokio::test]
async fn settings_come_from_the_environment_and_logs_can_be_json() {
    let mut serve = command("serve");
    serve.envs(
        [("LISTEN", ":0"), ("METRICS_LISTEN", ":0"), ("LOG_FORMAT", "json")]
            .map(|(name, value)| (format!("STONEGAME_{name}"), value)),
    );
    let server = Server::spawn(serve);
    if std::net::TcpListener::bind("[::1]:0").is_ok() {
        std::net::TcpStream::connect(server.address.replace("127.0.0.1", "[::1]")).unwrap();
    }
    solve_all(&mut server.stub().await, vec![classic()]).await.unwrap();
    server.until_logged("call").await;
    let log = server.log();
    let parse = |line| serde_json::from_str::<serde_json::Value>(line).unwrap();
    let start = parse(log.lines().next().unwrap());
    assert_eq!(start["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(start["drain_timeout"], "10s");
    assert_mentions(start["listen"].as_str().unwrap(), &[&server.address]);
    let call = parse(log.lines().last().unwrap());
    assert_eq!((&call["status"], &call["games"]), (&"Ok".into(), &1.into()));

    let clash = run(&format!("serve --listen {}", server.address), "");
    assert_eq!((clash.code, clash.stderr.lines().count()), (2, 1));
    assert_mentions(&clash.stderr, &[&server.address, "in use"]);
}

#[tokio::test]
async fn running_out_of_file_descriptors_backs_off() {
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-c", &format!("ulimit -n 32; exec \"$0\" {ANY_PORT}"), BINARY])
        .env_remove("RUST_LOG");
    let server = Server::spawn(shell);
    let sockets: Vec<_> =
        (0..40).map(|_| std::net::TcpStream::connect(&server.address).unwrap()).collect();
    server.until_logged("backoff=160ms").await;
    drop(sockets);
    assert_eq!(
        solve_all(&mut server.stub().await, vec![classic()]).await.unwrap()[0].scores(),
        (6, 7)
    );
    assert!((5..100).contains(&server.refusals("accept_failed")));
}

/// Each paused game has a thread, and an allocator may keep what each thread has freed.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn freed_scratch_does_not_pile_up_in_the_threads() {
    use pb::Variant::{CoinGame, StoneGameIi};

    for (threads, variant, rows, lengths) in [
        (16, StoneGameIi, 1, [10_500, 9000]),
        (32, StoneGameIi, 100, [1200, 1200]),
        (16, CoinGame, 100, [600, 1000]),
    ] {
        let server = Server::start(&format!("--memory-limit 128MiB --threads {threads}"));
        let mut calls = tokio::task::JoinSet::new();
        for _ in 0..12 {
            let mut stub = server.stub().await;
            calls.spawn(async move {
                for len in lengths {
                    let request = batch(variant, &vec![heavy(len).values; rows]);
                    assert_eq!(solve_batch(&mut stub, request).await.unwrap().verdicts.len(), rows);
                }
            });
        }
        calls.join_all().await;
        let peak = crate::memory::memory_mib(server.pid(), "VmHWM").unwrap();
        assert!(peak < 128.0 + 128.0, "{peak} MiB for {variant:?} {lengths:?}, {threads} threads");
    }
}

#[tokio::test]
async fn connections_past_their_limit_get_only_health_checks() {
    let server = Server::start("--memory-limit 16MiB --patience 90s");
    let mut held = Vec::new();
    // These fill the places for probes too, twice over.
    for _ in 0..256 {
        held.push(tokio::net::TcpStream::connect(&server.address).await.unwrap());
    }
    eventually("half are refused", || server.refusals("too_many_connections") == 128).await;
    let channel = server.channel().await;
    let health = HealthClient::new(channel.clone()).check(HealthCheckRequest::default()).await;
    assert_eq!(health.unwrap().into_inner().status(), ServingStatus::Serving);
    let status = Stub::new(channel).solve_one(classic()).await.unwrap_err();
    assert_eq!(status.code(), Code::Unavailable);
    assert_mentions(status.message(), &["128 connections"]);
    assert_mentions(&server.get("/livez"), &["200 OK"]);
    drop(held);
    eventually("they are closed", || server.metric("open_connections") == 0).await;
    assert_eq!(
        server.stub().await.solve_one(classic()).await.unwrap().into_inner().scores(),
        (6, 7)
    );
}

#[tokio::test]
async fn a_client_that_never_reads_is_reset_and_the_log_says_why() {
    let server = Server::start("--stall-timeout 500ms");
    let mut deaf = RawConnection::new(&server).await.call("Solve").await;
    deaf.send(framed(&classic()).repeat(200_000).into());
    assert_eq!(deaf.reset_reason().await.unwrap(), h2::Reason::ENHANCE_YOUR_CALM);
    server.until_logged("status=ResourceExhausted").await;
    assert_mentions(&server.log(), &["--stall-timeout"]);
}

#[tokio::test]
async fn health_keeps_deadlines_too() {
    let server = Server::start("");
    for timeout in ["0n", "50m"] {
        let connection = RawConnection::new(&server).await;
        let mut watch =
            connection.call_with("grpc.health.v1.Health/Watch", &[("grpc-timeout", timeout)]).await;
        watch.send(framed(&()));
        watch.end();
        assert_eq!(watch.read::<()>().await.1.code(), Code::DeadlineExceeded);
    }
}

#[tokio::test]
async fn an_unread_log_blocks_neither_serving_nor_stopping() {
    for read_at_last in [false, true] {
        let (mut server, start_reading) = Server::spawn_with_unread_log(command(ANY_PORT));
        let mut stub = server.stub().await;
        for _ in 0..4000 {
            // A long id fills the log's backlog in fewer calls.
            let mut request = tonic::Request::new(classic());
            request.metadata_mut().insert("x-request-id", "x".repeat(128).parse().unwrap());
            assert_eq!(stub.solve_one(request).await.unwrap().into_inner().scores(), (6, 7));
        }
        assert!(server.metric("dropped_log_lines_total") > 0);
        if read_at_last {
            drop(start_reading);
            server.until_logged("log lines were dropped").await;
        }
        server.signal("TERM");
        assert_eq!(server.exit_code().await, Some(0));
    }
}

#[tokio::test]
async fn the_log_has_a_calls_ids_as_bounded_text() {
    let server = Server::start("");
    let trace = "4bf92f3577b34da6a3ce929d0e0e4736";
    let long = "x".repeat(5000);
    let cases = [
        (format!("00-{trace}-00f067aa0ba902b7-01"), "a\tb\" status=Ok \u{9b}2J\u{202e}"),
        ("00-status=Ok-00f067aa0ba902b7-01".into(), &long),
    ];
    for (traceparent, id) in cases {
        let headers = [("traceparent", &traceparent[..]), ("x-request-id", id)];
        let connection = RawConnection::new(&server).await;
        let mut call = connection.call_with("stonegame.v1.SolverService/Solve", &headers).await;
        call.end();
        call.read::<()>().await;
    }
    eventually("both are logged", || server.log().matches("request_id").count() == 2).await;
    let escaped =
        format!(r#"trace_id="{trace}" request_id="a\tb\" status=Ok \u{{9b}}2J\u{{202e}}""#);
    assert_mentions(&server.log(), &[&escaped, &format!("request_id=\"{}\"", &long[..128])]);
    assert_eq!(server.log().matches("trace_id").count(), 1);
}

#[tokio::test]
async fn an_old_connection_takes_no_new_calls_and_finishes_its_open_one() {
    let server = Server::start("--max-connection-age 200ms");
    let mut stub = server.stub().await;
    let (sender, mut responses) = open(&mut stub).await.unwrap();
    let start = std::time::Instant::now();
    while server.metric("open_connections") < 2 {
        assert!(start.elapsed() < PATIENCE, "no call went to a new connection");
        // A call that races the GOAWAY may be refused.
        let _ = stub.solve_one(classic()).await;
    }
    sender.send(classic()).unwrap();
    assert_eq!(responses.message().await.unwrap().unwrap().scores(), (6, 7));
    drop(sender);
    assert_eq!(responses.message().await.unwrap(), None);
    eventually("the server closes both", || server.metric("open_connections") == 0).await;
}

#[tokio::test]
async fn a_unix_socket_is_served_and_only_a_dead_servers_file_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("solver.sock");
    let serve = format!("serve --listen unix:{} --metrics-listen 127.0.0.1:0", path.display());
    std::fs::write(&path, "precious").unwrap();
    assert_mentions(&run(&serve, "").stderr, &["no socket"]);
    std::fs::remove_file(&path).unwrap();

    let killed = Server::spawn(command(&serve));
    assert_mentions(&run(&serve, "").stderr, &["in use"]);
    drop(killed);
    let mut server = Server::spawn(command(&serve));
    for address in [server.address.clone(), format!("unix://{}", path.display())] {
        let solve = format!("solve --variant 1406 --output-format answer --server {address}");
        assert_eq!(run(&solve, "1 2 3 7\n-1 -2 -3\n").stdout, "Bimal\nTie\n");
    }
    server.signal("TERM");
    assert_eq!((server.exit_code().await, path.exists()), (Some(0), false));
}

#[tokio::test]
async fn the_longest_idle_connection_makes_room_and_one_at_work_does_not() {
    let server = Server::start("--memory-limit 256MiB --patience 300ms");
    let at_work = server.unread_batch(100_000).await;
    // A call that needs no token, and never ends, does not keep a connection.
    let mut watcher = HealthClient::new(server.channel().await);
    let mut watch = watcher.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    watch.message().await.unwrap();
    let mut idle = Vec::new();
    for _ in 0..126 {
        idle.push(RawConnection::new(&server).await);
    }
    eventually("all are open", || server.metric("open_connections") == 128).await;
    tokio::time::sleep(Duration::from_millis(350)).await;
    assert_eq!(
        server.stub().await.solve_one(classic()).await.unwrap().into_inner().scores(),
        (6, 7)
    );

    assert!(watch.message().await.is_err());
    assert_eq!((server.refusals("idle"), server.refusals("too_many_connections")), (1, 0));
    assert_eq!(at_work.read::<()>().await.1.code(), Code::Ok);
}

#[tokio::test]
async fn a_connection_is_not_idle_while_its_reply_is_on_a_thin_link() {
    let server = Server::start("--memory-limit 256MiB --patience 100ms");
    let link = Link::new(&server, Duration::from_millis(20), 0.8);
    let rows = vec![vec![1 << 50, 1, 1, 1 << 50]; 20_000];
    let request = as_raw(batch(pb::Variant::CoinGame, &rows), 8);
    let mut distant = link.stub().await.send_compressed(CompressionEncoding::Gzip);
    let reply = tokio::spawn(async move { solve_batch(&mut distant, request).await });
    eventually("it is solved", || server.metric("games_total") == 20_000).await;
    // Past the limit, each of these takes the place of the connection that has been idle longest.
    let mut crowd = Vec::new();
    while !reply.is_finished() {
        crowd.push(tokio::net::TcpStream::connect(&server.address).await.unwrap());
        tokio::time::sleep(Duration::from_millis(if crowd.len() < 128 { 1 } else { 20 })).await;
    }
    assert_eq!(reply.await.unwrap().unwrap().verdicts.len(), 20_000);
    assert!(server.refusals("idle") > 0);
}
