//! Cancellation, backpressure, stalls and limits, with the server's side checked too.

use std::time::Duration;

use pb::{SolveBatchResponse, SolveRequest, SolveResponse, Variant};
use tonic::{Code, Request};

use crate::support::*;

/// Far more work than any test waits for.
fn endless() -> Vec<SolveRequest> {
    vec![heavy(20_000); 200]
}

#[tokio::test]
async fn cancel_after_begin() {
    let server = Server::start("");
    let mut call = RawConnection::new(&server).await.call("Solve").await;
    eventually("the call is open", || server.metric("open_streams") == 1).await;
    call.requests.send_reset(h2::Reason::CANCEL);
    server.until_idle().await;
    server.until_logged("status=Cancelled").await;
}

#[tokio::test]
async fn cancel_after_first_response_stops_a_running_game() {
    let server = Server::start("");
    let mut stub = server.stub().await;
    let (sender, mut responses) = open(&mut stub).await.unwrap();
    sender.send(classic()).unwrap();
    assert_eq!(responses.message().await.unwrap().unwrap().scores(), (6, 7));
    sender.send(heavy(28_000)).unwrap();
    drop(sender);
    server.until_working(1).await;
    drop(responses);
    server.until_idle().await;
    assert_eq!(server.metric("games_total"), 1);
}

#[tokio::test]
async fn a_disconnect_stops_queued_and_running_work() {
    let server = Server::start("");
    let mut client = command(&format!("solve --variant stone-game-ii --server {}", server.address))
        .spawn()
        .unwrap();
    let rows = format!("{}\n", "1 ".repeat(20_000)).repeat(100);
    let mut stdin = client.stdin.take().unwrap();
    std::thread::spawn(move || std::io::Write::write_all(&mut stdin, rows.as_bytes()));
    server.until_working(2).await;
    client.kill().unwrap();
    client.wait().unwrap();
    server.until_idle().await;
    assert!(server.metric("games_total") < 8);
}

#[tokio::test]
async fn deadlines_hold_for_working_and_sleeping_streams() {
    let server = Server::start("");
    for games in [vec![], endless()] {
        let never_ending =
            tokio_stream::StreamExt::chain(tokio_stream::iter(games), tokio_stream::pending());
        let mut request = Request::new(never_ending);
        request.set_timeout(Duration::from_secs(1));
        let responses = server.stub().await.solve(request).await.unwrap().into_inner();
        assert_eq!(collect(responses).await.unwrap_err().code(), Code::DeadlineExceeded);
        server.until_idle().await;
    }
    assert!(server.metric("games_total") < 100);
}

#[tokio::test]
async fn small_games_pass_a_large_one_on_the_only_thread() {
    let server = Server::start("--threads 1");
    let _large = server.stub().await.solve(tokio_stream::iter([heavy(28_000)])).await.unwrap();
    eventually("the large game runs", || server.metric("memory_in_use") > 400 << 20).await;
    let small = solve_all(&mut server.stub().await, vec![heavy(100), heavy(300)]).await.unwrap();
    assert_eq!(small[1].scores(), scores_of(2, &heavy(300).values));
    assert_eq!(server.metric("games_total"), 2, "the large game should still be running");
}

#[tokio::test(flavor = "multi_thread")]
async fn tiny_frames_survive_backpressure_on_eight_streams() {
    const GAMES: usize = 25_000;
    let server = Server::start("");
    let connection = RawConnection::new(&server).await;
    let tiny = framed(&game(Variant::StoneGameIii, &[1, 2, 3, 7, 0, 0]));
    let mut calls = Vec::new();
    for _ in 0..8 {
        let mut call = connection.call("Solve").await;
        (0..GAMES).for_each(|_| call.send(tiny.clone()));
        call.end();
        calls.push(call);
    }
    tokio::time::sleep(Duration::from_secs(2)).await;
    assert!(
        server.metric("games_total") < 4 * GAMES as u64,
        "the server read on without being read"
    );
    for call in calls {
        let (responses, status) = call.read::<SolveResponse>().await;
        assert_eq!((responses.len(), status.code()), (GAMES, Code::Ok));
        assert!(responses.iter().all(|response| response.scores() == (6, 7)));
    }
}

#[tokio::test]
async fn a_client_that_never_reads_is_ended_and_an_idle_one_is_not() {
    let server = Server::start("--stall-timeout 500ms");
    let (idle, mut idle_responses) = open(&mut server.stub().await).await.unwrap();
    let mut deaf = RawConnection::new(&server).await.call("Solve").await;
    deaf.send(framed(&classic()).repeat(200_000).into());
    server.until_logged("--stall-timeout").await;
    assert_eq!(deaf.read::<SolveResponse>().await.1.code(), Code::ResourceExhausted);
    assert_eq!(server.refusals("stalled"), 1);
    idle.send(classic()).unwrap();
    drop(idle);
    assert_eq!(idle_responses.message().await.unwrap().unwrap().scores(), (6, 7));
    server.until_idle().await;
}

fn zeros(rows: usize) -> pb::SolveBatchRequest {
    batch(Variant::StoneGameIii, &vec![vec![0; 9]; rows])
}

#[tokio::test]
async fn a_half_sent_message_makes_way() {
    let server = Server::start("--memory-limit 16MiB --stall-timeout 1h");
    let mut stuck = RawConnection::new(&server).await.call("SolveBatch").await;
    stuck.send(framed(&zeros(150_000)).slice(..700_000));
    eventually("it holds the memory", || server.metric("memory_in_use") > 2 << 20).await;
    let whole = solve_batch(&mut server.stub().await, zeros(150_000)).await.unwrap();
    assert_eq!(whole.verdicts.len(), 150_000);
    assert_eq!(stuck.read::<SolveBatchResponse>().await.1.code(), Code::ResourceExhausted);
    server.until_idle().await;
}

#[tokio::test]
async fn an_unread_batch_makes_way() {
    let server = Server::start("--memory-limit 16MiB --stall-timeout 1h");
    let mut deaf = RawConnection::new(&server).await.call("SolveBatch").await;
    deaf.send(framed(&zeros(150_000)));
    deaf.end();
    eventually("it is being answered", || server.metric("games_total") > 0).await;
    let whole = solve_batch(&mut server.stub().await, zeros(150_000)).await.unwrap();
    assert_eq!((whole.verdicts.len(), server.refusals("stalled")), (150_000, 1));
    server.until_idle().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn more_work_than_fits_waits_its_turn() {
    let server = Server::start("--memory-limit 16MiB");
    let mut calls = tokio::task::JoinSet::new();
    for _ in 0..8 {
        let (mut stub, mut other) = (server.stub().await, server.stub().await);
        calls.spawn(
            async move { solve_batch(&mut stub, zeros(100_000)).await.unwrap().verdicts.len() },
        );
        calls
            .spawn(async move { solve_all(&mut other, vec![heavy(3000); 3]).await.unwrap().len() });
    }
    assert_eq!(calls.join_all().await.iter().sum::<usize>(), 8 * 100_003);
    server.until_idle().await;
}

#[tokio::test]
async fn calls_and_connections_past_their_limits_are_refused() {
    let server = Server::start("--memory-limit 16MiB");
    let mut held = Vec::new();
    for _ in 0..127 {
        held.push(open(&mut server.stub().await).await.unwrap());
    }
    let mut stub = server.stub().await;
    held.push(open(&mut stub).await.unwrap());
    assert_eq!(open(&mut stub).await.unwrap_err().code(), Code::ResourceExhausted);
    let _refused = tokio::net::TcpStream::connect(&server.address).await.unwrap();
    eventually("it is refused", || server.refusals("too_many_connections") == 1).await;
    drop(held);
    server.until_idle().await;
    assert_eq!(solve_all(&mut stub, vec![classic()]).await.unwrap()[0].scores(), (6, 7));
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
    let (server, mut calls) =
        (Server::start("--memory-limit 128MiB --threads 16"), tokio::task::JoinSet::new());
    for _ in 0..6 {
        let (mut stub, games) = (server.stub().await, [10_500, 10_000, 9000, 9500].map(heavy));
        calls.spawn(async move { solve_all(&mut stub, games.into()).await.unwrap() });
    }
    calls.join_all().await;
    let peak = crate::memory::memory_mib(server.pid(), "VmHWM").unwrap();
    assert!(peak < 128.0, "{peak} MiB");
}

#[tokio::test]
async fn an_unread_reply_does_not_block_the_largest_game() {
    let server = Server::start("--memory-limit 64MiB --stall-timeout 1h");
    let mut deaf = RawConnection::new(&server).await.call("Solve").await;
    deaf.send(framed(&SolveRequest {
        include_line: true,
        ..game(Variant::StoneGameIii, &vec![0; 400_000])
    }));
    eventually("it is solved", || server.metric("games_total") == 1).await;
    let mut stub = server.stub().await;
    let longest =
        stub.describe(pb::DescribeRequest {}).await.unwrap().into_inner().variants[1].max_length;
    solve_all(&mut stub, vec![heavy(longest as usize)]).await.unwrap()[0].solution();
    assert_eq!(server.refusals("stalled"), 0);
}

#[tokio::test]
async fn long_batches_leave_room_for_ordinary_messages() {
    let server = Server::start("--memory-limit 128MiB");
    let long = framed(&batch(Variant::StoneGameIi, &vec![vec![1; 8000]; 1400]));
    let connection = RawConnection::new(&server).await;
    let mut hogs = Vec::new();
    for _ in 0..2 {
        hogs.push(connection.call("SolveBatch").await);
        hogs.last_mut().unwrap().send(long.clone());
    }
    eventually("one is being solved", || server.metric("games_total") > 0).await;
    assert_eq!(
        solve_batch(&mut server.stub().await, zeros(10_000)).await.unwrap().verdicts.len(),
        10_000
    );
    assert!(server.metric(r#"games_total{variant="stone-game-ii""#) < 1400);
}

#[tokio::test]
async fn a_frozen_socket_gives_its_reply_back() {
    let server = Server::start("--stall-timeout 500ms");
    let link = SlowLink::to(&server).await;
    let endpoint =
        link.endpoint().initial_stream_window_size(1 << 30).initial_connection_window_size(1 << 30);
    let lined =
        SolveRequest { include_line: true, ..game(Variant::PredictTheWinner, &vec![0; 6_000_000]) };
    let mut stub = Stub::new(endpoint.connect().await.unwrap());
    let _responses = stub.solve(tokio_stream::iter([lined])).await.unwrap();
    eventually("it is solved", || server.metric("games_total") == 1).await;
    link.freeze();
    server.until_idle().await;
    assert!(!server.log().contains("keepalive"));
}
