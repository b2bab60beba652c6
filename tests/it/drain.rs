//! Stopping on a signal.

use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::support::*;

#[tokio::test]
async fn accepted_games_are_answered_and_open_streams_fail() {
    let mut server = Server::start("--drain-timeout 1h");
    let mut health = HealthClient::new(server.channel().await);
    let service = HealthCheckRequest { service: "stonegame.v1.SolverService".into() };
    let mut watch = health.watch(service).await.unwrap().into_inner();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
    assert_mentions(&server.get("/readyz"), &["200 OK"]);
    let (_idle, idle_responses) = open(&mut server.stub().await).await.unwrap();
    let (busy, mut responses) = open(&mut server.stub().await).await.unwrap();
    let rows = batch(pb::Variant::StoneGameIi, &vec![heavy(2000).values; 100]);
    let parts = server.stub().await.solve_batch(rows).await.unwrap().into_inner();
    eventually("the batch is accepted", || {
        server.metric("jobs") + server.metric("games_total") > 0
    })
    .await;
    busy.send(heavy(24_000)).unwrap();
    eventually("the game is accepted", || server.metric("memory_in_use") > 300 << 20).await;

    server.signal("TERM");
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
    assert_eq!(collect(idle_responses).await.unwrap_err().code(), Code::Unavailable);
    assert_mentions(&server.get("/readyz"), &["503"]);
    assert_eq!(open(&mut server.stub().await).await.unwrap_err().code(), Code::Unavailable);
    let _ = busy.send(classic());
    let (first, second) = responses.message().await.unwrap().unwrap().scores();
    assert_eq!(first + second, heavy(24_000).values.iter().sum::<i64>());
    assert_eq!(responses.message().await.unwrap_err().code(), Code::Unavailable);
    assert_eq!(
        collect(parts).await.unwrap().iter().map(|part| part.verdicts.len()).sum::<usize>(),
        100
    );
    assert_eq!(watch.message().await.unwrap_err().code(), Code::Unavailable);
    assert_eq!(server.exit_code().await, Some(0));
}

async fn busy_for_long(server: &Server) -> tonic::Streaming<pb::SolveBatchResponse> {
    let rows = batch(pb::Variant::StoneGameIi, &vec![vec![1; 20_000]; 700]);
    let parts = server.stub().await.solve_batch(rows).await.unwrap().into_inner();
    server.until_working(1).await;
    parts
}

#[tokio::test]
async fn the_timeout_ends_what_is_left() {
    let mut server = Server::start("--drain-timeout 1s");
    let parts = busy_for_long(&server).await;
    server.signal("INT");
    assert!(collect(parts).await.is_err());
    assert_eq!(server.exit_code().await, Some(0));
    server.until_logged("--drain-timeout is up").await;
}

#[tokio::test]
async fn a_second_signal_exits_at_once() {
    let mut server = Server::start("--drain-timeout 1h");
    let _parts = busy_for_long(&server).await;
    server.signal("TERM");
    server.until_logged("draining").await;
    server.signal("TERM");
    assert_eq!(server.exit_code().await, Some(143));
}

#[tokio::test]
async fn replies_still_on_a_slow_link_arrive() {
    const ROWS: usize = 200_000;
    let mut server = Server::start("--drain-timeout 1h");
    let link = SlowLink::to(&server).await;
    let mut stub =
        Stub::new(link.endpoint().initial_stream_window_size(512 << 10).connect().await.unwrap());
    let rows = batch(pb::Variant::StoneGameIii, &vec![vec![9000]; ROWS]);
    let mut parts = stub.solve_batch(rows).await.unwrap().into_inner();
    let first = parts.message().await.unwrap().unwrap().verdicts.len();
    server.signal("TERM");
    let rest: usize = collect(parts).await.unwrap().iter().map(|part| part.verdicts.len()).sum();
    assert_eq!((first + rest, server.exit_code().await), (ROWS, Some(0)));
    server.until_logged("status=Ok games=200000").await;
}
