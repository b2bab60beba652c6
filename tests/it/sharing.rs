//! Cancellation, backpressure, stalls and limits, with the server's side checked too.

use std::io::Write;
use std::time::Duration;

use pb::{SolveBatchResponse, SolveRequest, SolveResponse, Variant};
use tokio_stream::StreamExt;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::{Code, Request};

use super::HOST;
use crate::support::*;

/// A stream that always has work, however fast the solver is.
fn endless() -> impl tokio_stream::Stream<Item = SolveRequest> + Send + 'static {
    tokio_stream::iter(std::iter::repeat(heavy(5000)))
}

#[tokio::test]
async fn cancel_after_begin() {
    let server = HOST.start("");
    let mut call = RawConnection::new(&server).await.call("Solve").await;
    eventually("the call is open", || server.metric("open_streams") == 1).await;
    call.requests.send_reset(h2::Reason::CANCEL);
    server.until_idle().await;
    if HOST == Host::Serve {
        server.until_logged("status=Cancelled").await;
    }
}

#[tokio::test]
async fn cancel_after_first_response() {
    let server = HOST.start("--stall-timeout 1h");
    let mut call = RawConnection::new(&server).await.call("Solve").await;
    call.send(framed(&classic()).repeat(200_000).into());
    eventually("unread replies hold memory", || server.metric("memory_in_use") > 0).await;
    call.requests.send_reset(h2::Reason::CANCEL);
    server.until_idle().await;
}

#[tokio::test]
async fn a_disconnect_ends_the_calls() {
    let server = HOST.start("");
    let mut client = command(&format!("solve --variant stone-game-ii --server {}", server.address))
        .spawn()
        .unwrap();
    let mut stdin = client.stdin.take().unwrap();
    let row = format!("{}\n", "1 ".repeat(20_000));
    std::thread::spawn(move || while stdin.write_all(row.as_bytes()).is_ok() {});
    server.until_working(2).await;
    client.kill().unwrap();
    client.wait().unwrap();
    server.until_idle().await;
}

#[tokio::test]
async fn deadlines_hold_for_working_and_sleeping_streams() {
    let server = HOST.start("");
    for games in [0, usize::MAX] {
        let mut request = Request::new(endless().take(games).chain(tokio_stream::pending()));
        request.set_timeout(Duration::from_secs(1));
        let responses = server.stub().await.solve(request).await.unwrap().into_inner();
        assert_eq!(collect(responses).await.unwrap_err().code(), Code::DeadlineExceeded);
        server.until_idle().await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn tiny_frames_survive_backpressure_on_eight_streams() {
    let server = HOST.start("");
    let (calls, games) = tiny_frames_unread(&server).await;
    for (finished, call) in calls.into_iter().enumerate() {
        let at_most = finished * games + (8 - finished) * games * 3 / 4;
        assert!(server.metric("games_total") < at_most as u64, "it read on without being read");
        let (responses, status) = call.read::<SolveResponse>().await;
        assert_eq!((responses.len(), status.code()), (games, Code::Ok));
        assert!(responses.iter().all(|response| response.scores() == (6, 7)));
    }
}

#[tokio::test]
async fn a_client_that_never_reads_is_ended_and_an_idle_one_is_not() {
    let server = HOST.start("--stall-timeout 500ms");
    let (idle, mut idle_responses) = open(&mut server.stub().await).await.unwrap();
    let mut deaf = RawConnection::new(&server).await.call("Solve").await;
    deaf.send(framed(&classic()).repeat(200_000).into());
    eventually("it is ended", || server.refusals("stalled") == 1).await;
    assert_eq!(deaf.read::<SolveResponse>().await.1.code(), Code::ResourceExhausted);
    idle.send(classic()).unwrap();
    drop(idle);
    assert_eq!(idle_responses.message().await.unwrap().unwrap().scores(), (6, 7));
    server.until_idle().await;
}

#[tokio::test]
async fn a_half_sent_message_makes_way() {
    let server = HOST.start("--memory-limit 16MiB --patience 300ms");
    let mut stuck = RawConnection::new(&server).await.call("SolveBatch").await;
    stuck.send(framed(&zeros(150_000)).slice(..700_000));
    eventually("it holds the memory", || server.metric("memory_in_use") >= 700_000).await;
    let whole = solve_batch(&mut server.stub().await, zeros(150_000)).await.unwrap();
    assert_eq!(whole.verdicts.len(), 150_000);
    assert_eq!(stuck.read::<SolveBatchResponse>().await.1.code(), Code::ResourceExhausted);
    server.until_idle().await;
}

#[tokio::test]
async fn an_unread_batch_makes_way() {
    let server = HOST.start("--memory-limit 16MiB --patience 300ms");
    let _deaf = server.unread_batch(150_000).await;
    let whole = solve_batch(&mut server.stub().await, zeros(150_000)).await.unwrap();
    assert_eq!((whole.verdicts.len(), server.refusals("stalled")), (150_000, 1));
    server.until_idle().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn more_work_than_fits_waits_its_turn() {
    let server = HOST.start("--memory-limit 16MiB --patience 90s");
    let mut calls = tokio::task::JoinSet::new();
    for _ in 0..8 {
        let mut stub = server.stub().await;
        let mut other = server.stub().await;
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
async fn calls_past_their_limit_are_refused() {
    let server = HOST.start("--memory-limit 16MiB --patience 90s");
    let mut held = Vec::new();
    for _ in 0..127 {
        held.push(open(&mut server.stub().await).await.unwrap());
    }
    let mut stub = server.stub().await;
    held.push(open(&mut stub).await.unwrap());
    assert_eq!(open(&mut stub).await.unwrap_err().code(), Code::ResourceExhausted);
    drop(held);
    server.until_idle().await;
    assert_eq!(solve_all(&mut stub, vec![classic()]).await.unwrap()[0].scores(), (6, 7));
}

#[tokio::test]
async fn an_unread_reply_does_not_block_the_largest_game() {
    let server = HOST.start("--memory-limit 64MiB --patience 90s");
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
    let server = HOST.start("--memory-limit 128MiB --patience 90s");
    // The first holds 11 MB until it is read, and the second waits for that memory.
    let first = server.unread_batch(1_100_000).await;
    let mut second = RawConnection::new(&server).await.call("SolveBatch").await;
    second.send(framed(&zeros(1_100_000)));
    second.end();
    eventually("both are open", || server.metric("open_streams") == 2).await;
    // This holds part of what is reserved for small messages.
    let third = server.unread_batch(100_000).await;
    // The last is large even when compressed.
    let noisy = batch(Variant::StoneGameIii, &vec![heavy(20_000).values; 3]);
    let plain = server.stub().await;
    let gzip = server.stub().await.send_compressed(Gzip);
    for (mut stub, request) in
        [(plain, zeros(10_000)), (gzip.clone(), zeros(10_000)), (gzip, noisy)]
    {
        let rows = request.lengths.len();
        assert_eq!(solve_batch(&mut stub, request).await.unwrap().verdicts.len(), rows);
    }
    assert_eq!(server.refusals("stalled"), 0, "they should not have had to wait for that");
    for call in [first, second, third] {
        assert_eq!(call.read::<()>().await.1.code(), Code::Ok);
    }
}

#[tokio::test]
async fn a_frozen_socket_gives_its_reply_back() {
    let server = HOST.start("--stall-timeout 500ms");
    let link = Link::new(&server, Duration::ZERO, 3.2);
    let lined =
        SolveRequest { include_line: true, ..game(Variant::PredictTheWinner, &vec![0; 6_000_000]) };
    // Uncompressed, the request would take many seconds on this link.
    let mut stub = link.stub().await.send_compressed(Gzip);
    let _responses = stub.solve(tokio_stream::iter([lined])).await.unwrap();
    eventually("it is solved", || server.metric("games_total") == 1).await;
    link.freeze();
    server.until_idle().await;
    assert_eq!(server.refusals("stalled"), 1);
}

#[tokio::test]
async fn a_stalled_upload_holds_little_more_than_it_has_sent() {
    let server = HOST.start("--memory-limit 256MiB --patience 90s");
    let connection = RawConnection::new(&server).await;
    let mut stuck = Vec::new();
    for _ in 0..20 {
        stuck.push(connection.call("SolveBatch").await);
        stuck.last_mut().unwrap().send([&[0, 0, 0xf0, 0, 0][..], &[0; 100_000]].concat().into());
    }
    let is_twice_at_most =
        || (20 * 100_000..=20 * 200_000).contains(&server.metric("memory_in_use"));
    eventually("each holds about what it has sent", is_twice_at_most).await;
    let whole = solve_batch(&mut server.stub().await, zeros(1_500_000)).await.unwrap();
    assert_eq!((whole.verdicts.len(), server.refusals("stalled")), (1_500_000, 0));
}

#[tokio::test]
async fn a_trickle_does_not_keep_memory_that_others_need() {
    let server = HOST.start("--memory-limit 16MiB --patience 300ms");
    let mut slow = RawConnection::new(&server).await.call("SolveBatch").await;
    slow.send(framed(&zeros(150_000)).slice(..700_000));
    eventually("it holds the memory", || server.metric("memory_in_use") >= 700_000).await;
    let trickle = async {
        loop {
            tokio::time::sleep(Duration::from_millis(100)).await;
            slow.send(vec![0].into());
        }
    };
    let mut stub = server.stub().await;
    tokio::select! {
        whole = solve_batch(&mut stub, zeros(150_000)) => assert_eq!(whole.unwrap().verdicts.len(), 150_000),
        () = trickle => {}
    }
    let status = slow.read::<()>().await.1;
    assert_eq!(status.code(), Code::ResourceExhausted);
    assert_mentions(status.message(), &["1500", "others needed its memory"]);
}

/// Together they are twice the share for messages, and each gets some 60 KB a second.
#[tokio::test(flavor = "multi_thread")]
async fn uploads_that_share_a_thin_link_all_finish() {
    let server = HOST.start("--memory-limit 16MiB");
    let link = Link::new(&server, Duration::from_millis(20), 8.0);
    let mut calls = tokio::task::JoinSet::new();
    for _ in 0..16 {
        let mut stub = link.stub().await;
        calls.spawn(
            async move { solve_batch(&mut stub, zeros(40_000)).await.unwrap().verdicts.len() },
        );
    }
    assert_eq!((calls.join_all().await, server.refusals("stalled")), (vec![40_000; 16], 0));
}

#[tokio::test]
async fn a_paused_reader_that_holds_little_outlasts_those_that_hold_much() {
    let server = HOST.start("--memory-limit 16MiB --patience 300ms");
    let mut paused = RawConnection::new(&server).await.call("Solve").await;
    paused.send(framed(&classic()).repeat(50_000).into());
    paused.end();
    eventually("its replies wait", || server.metric("memory_in_use") > 0).await;
    let hog = server.unread_batch(150_000).await;
    // The hog reads as soon as it is ended, because a later reset would have no words.
    let ended = async {
        eventually("the hog is ended", || server.refusals("stalled") > 0).await;
        hog.read::<()>().await.1
    };
    let mut stub = server.stub().await;
    let (status, waiting) = tokio::join!(ended, solve_batch(&mut stub, zeros(150_000)));
    waiting.unwrap();

    let (replies, paused_status) = paused.read::<SolveResponse>().await;
    assert_eq!((replies.len(), paused_status.code()), (50_000, Code::Ok));
    let flag = HOST.name_of("--stall-timeout");
    assert_mentions(status.message(), &["writes without reading", "reads so slowly", &flag]);
}

#[tokio::test]
async fn the_longest_idle_stream_makes_room_and_one_at_work_does_not() {
    let server = HOST.start("--memory-limit 256MiB --patience 300ms");
    let at_work = server.unread_batch(100_000).await;
    let mut stub = server.stub().await;
    let mut idle = Vec::new();
    for _ in 0..127 {
        idle.push(open(&mut stub).await.unwrap());
    }
    // The oldest stream is used again, so that the second has been idle longest.
    idle[0].0.send(classic()).unwrap();
    idle[0].1.message().await.unwrap();
    tokio::time::sleep(Duration::from_millis(350)).await;
    assert_eq!(
        server.stub().await.solve_one(classic()).await.unwrap().into_inner().scores(),
        (6, 7)
    );

    let status = idle[1].1.message().await.unwrap_err();
    assert_eq!((status.code(), server.refusals("idle")), (Code::Unavailable, 1));
    assert_mentions(status.message(), &["128 calls", "idle longest"]);
    assert_eq!(at_work.read::<()>().await.1.code(), Code::Ok);
}

#[tokio::test]
async fn a_newcomer_is_answered_beside_callers_with_many_long_batches() {
    let server = HOST.start("--threads 2");
    let minutes_of_work = framed(&batch(Variant::Pizza, &vec![vec![1; 99_000]; 20]));
    let mut long_calls = Vec::new();
    for _ in 0..2 {
        let connection = RawConnection::new(&server).await;
        for _ in 0..4 {
            let mut call = connection.call("SolveBatch").await;
            call.send(minutes_of_work.clone());
            call.end();
            long_calls.push(call);
        }
    }
    server.until_working(16).await;
    let mut newcomer = server.stub().await;
    newcomer.solve_one(heavy(4000)).await.unwrap().into_inner().solution();
    assert_eq!(solve_batch(&mut newcomer, zeros(100_000)).await.unwrap().verdicts.len(), 100_000);
    assert_eq!(server.metric("games_total{variant=\"pizza\""), 0, "it had to wait for a long game");
}
