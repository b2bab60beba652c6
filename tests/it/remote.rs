//! The client library, and the command through a server.

use std::io::Write;
use std::time::Duration;

use prost::Message;
use stonegame::client::Client;
use stonegame::{BatchQuery, ErrorKind, Query, Rules, Variant};
use tempfile::TempDir;
use tonic::codegen::BoxStream;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status, Streaming};

use crate::support::*;

/// Every variant, with some analysis, bad rows and wide values among them.
fn records(count: usize) -> String {
    let rng = &mut fastrand::Rng::with_seed(1);
    let record = |index: usize| {
        let variant = rng.choice(Variant::ALL).unwrap();
        let len = rng.usize(..30);
        let mut values = random_row(rng, len);
        values.extend(index.is_multiple_of(97).then(|| rng.i64(..) >> rng.u8(..40)));
        let extra = match index % 50 {
            0 => r#","played":[2],"include_line":true,"include_moves":true,"include_losses":true"#,
            1 => r#","rules":{"initial_m":3}"#,
            _ => "",
        };
        format!("{{\"variant\":\"{variant}\",\"values\":{values:?}{extra}}}\n")
    };
    (0..count).map(record).collect()
}

/// A port that its server has left may be taken by another test's, but a socket's file may not.
fn start_at(folder: &TempDir) -> Server {
    let socket = folder.path().join("solver.sock");
    Server::spawn(command(&format!(
        "serve --listen unix:{} --metrics-listen 127.0.0.1:0",
        socket.display()
    )))
}

#[tokio::test]
async fn a_server_gives_the_same_bytes() {
    let server = Server::start("--max-message-size 20KiB");
    let input = records(20_000);
    for format in ["jsonl", "csv"] {
        let local = run(&format!("solve --output-format {format}"), &input);
        let remote = run(
            &format!("solve --output-format {format} --server http://{}", server.address),
            &input,
        );
        assert_eq!((local.code, remote.code), (1, 1));
        assert!(
            local.stdout.lines().count() >= 20_000 && local.stdout == remote.stdout,
            "{}",
            remote.stderr
        );
    }
}

#[tokio::test]
async fn every_row_comes_once_across_a_restart() {
    let folder = TempDir::new().unwrap();
    let server = start_at(&folder);
    let input = records(40_000);
    let mut child = command(&format!("solve --server {}", server.address)).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::spawn(|| child.wait_with_output().unwrap());
    let (before, after) = input.as_bytes().split_at(input.len() / 2);
    stdin.write_all(before).unwrap();
    eventually("some are answered", || server.metric("games_total") > 0).await;
    drop(server);
    let after = after.to_vec();
    std::thread::spawn(move || stdin.write_all(&after).unwrap());

    let restarted = start_at(&folder);
    let output = output.join().unwrap();
    assert!(
        output.stdout == run("solve", &input).stdout.as_bytes(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    assert!(restarted.metric("games_total") > 10_000);
}

#[tokio::test]
async fn a_server_that_stays_down_fails_the_run() {
    let folder = TempDir::new().unwrap();
    let server = start_at(&folder);
    let mut child =
        command(&format!("solve --variant 1406 --retry-for 300ms --server {}", server.address))
            .spawn()
            .unwrap();
    writeln!(child.stdin.as_mut().unwrap(), "1 2 3").unwrap();
    eventually("it is answered", || server.metric("games_total") == 1).await;
    let address = server.address.clone();
    drop(server);
    let _ = writeln!(child.stdin.as_mut().unwrap(), "4 5 6");
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &[&address, "gave up after 300ms"]);
}

#[tokio::test]
async fn the_client_splits_to_the_limit_and_refuses_only_what_cannot_fit() {
    let server = Server::start("--max-message-size 4KiB");
    let client = Client::builder(&server.address).connect().await.unwrap();
    let edges = [127, 128, -128, -129, 32_767, 32_768, -32_769, 1 << 31, -(1 << 31) - 1, i64::MAX];
    let mut rows: Vec<_> = edges.iter().flat_map(|&edge| vec![vec![edge, 1, 0]; 700]).collect();
    rows[5] = vec![300; 3000];
    let lengths: Vec<_> = rows.iter().map(|row| row.len() as u32).collect();
    let remote = client
        .solve_batch(Variant::CoinGame, Rules::default(), &rows.concat(), &lengths)
        .await
        .unwrap();
    let queries: Vec<_> =
        rows.iter().map(|row| Query::new(Variant::CoinGame, row).include_line()).collect();
    let streamed = client.solve_all(&queries).await.unwrap();
    assert_eq!((remote.len(), streamed.len()), (rows.len(), rows.len()));
    for (index, (query, streamed)) in queries.iter().zip(streamed).enumerate() {
        let batched = remote.get(index).unwrap().map_err(Clone::clone);
        if index == 5 {
            assert_eq!(
                [batched.unwrap_err().kind(), streamed.unwrap_err().kind()],
                [ErrorKind::TooLarge; 2]
            );
        } else {
            assert_eq!(
                (batched, streamed),
                (query.solve().map(|solution| solution.scores), query.solve())
            );
        }
    }
}

#[tokio::test]
async fn a_row_with_one_wide_value_goes_as_varints_if_only_they_fit() {
    let server = Server::start("--max-message-size 4KiB");
    let client = Client::builder(&server.address).connect().await.unwrap();
    let row = [&[1 << 40][..], &[1; 2999]].concat();
    let query = Query::new(Variant::StoneGameIii, &row).include_line();
    assert_eq!(client.solve(query).await.unwrap(), query.solve());
    let batch = BatchQuery::new(Variant::StoneGameIii, &row, &[3000]).include_line();
    let solved = client.analyse_batch(batch).await.unwrap();
    assert_eq!(solved.get(0).unwrap().unwrap().line, query.solve().unwrap().line);
}

/// Solves nothing. A batch is answered as one tie, with only the schema's first fields.
#[derive(Default)]
struct MockServer {
    /// What any stream is answered with.
    solutions: Vec<pb::Solution>,
    /// A batch whose message is smaller than this fails.
    smallest_batch: usize,
}

impl MockServer {
    /// Returns the server's address.
    fn start(self) -> String {
        let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
        let address = incoming.local_addr().unwrap().to_string();
        let service = pb::solver_service_server::SolverServiceServer::new(self);
        tokio::spawn(tonic::transport::Server::builder().serve_with_incoming(service, incoming));
        address
    }
}

#[tonic::async_trait]
impl pb::solver_service_server::SolverService for MockServer {
    async fn solve(
        &self,
        _: Request<Streaming<pb::SolveRequest>>,
    ) -> Result<Response<BoxStream<pb::SolveResponse>>, Status> {
        let replies = self.solutions.clone().into_iter().map(|solution| {
            let outcome = Some(pb::solve_response::Outcome::Solution(solution));
            Ok(pb::SolveResponse { outcome, ..Default::default() })
        });
        Ok(Response::new(Box::pin(tokio_stream::iter(replies))))
    }

    async fn solve_batch(
        &self,
        request: Request<pb::SolveBatchRequest>,
    ) -> Result<Response<BoxStream<pb::SolveBatchResponse>>, Status> {
        if request.get_ref().encoded_len() < self.smallest_batch {
            return Err(Status::permission_denied("not this batch"));
        }
        let verdicts = vec![3];
        let first_scores = vec![0];
        let second_scores = vec![0];
        let part =
            pb::SolveBatchResponse { verdicts, first_scores, second_scores, ..Default::default() };
        Ok(Response::new(Box::pin(tokio_stream::once(Ok(part)))))
    }

    async fn describe(
        &self,
        _: Request<pb::DescribeRequest>,
    ) -> Result<Response<pb::DescribeResponse>, Status> {
        Ok(Response::new(pb::DescribeResponse { max_message_bytes: 1 << 20, ..Default::default() }))
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reply_that_lacks_what_was_asked_is_an_error_that_says_to_upgrade() {
    let solutions = vec![pb::Solution::default()];
    let address = MockServer { solutions, ..MockServer::default() }.start();
    let client = Client::builder(&address).connect().await.unwrap();
    let query = Query::new(Variant::StoneGameIii, &[1, 2]).played(&[1]);
    let batch = BatchQuery::new(Variant::StoneGameIii, &[1, 2], &[2]).played(&[1], &[1]);
    let ran = run(&format!("solve --variant 1406 --played 1 --server {address}"), "1 2\n");
    assert_eq!((ran.code, &ran.stdout[..]), (2, ""));
    for error in [
        client.solve(query).await.unwrap_err().to_string(),
        client.solve_all(&[query]).await.unwrap_err().to_string(),
        client.analyse_batch(batch).await.unwrap_err().to_string(),
        ran.stderr,
    ] {
        assert_mentions(&error, &["upgrade the server"]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn no_result_is_written_after_a_batch_that_failed() {
    let address = MockServer { smallest_batch: 1000, ..MockServer::default() }.start();
    // The two rows share a block of the file, but a long row has a batch to itself.
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write!(file, "1 2\n{}\n", "0 ".repeat(70_000)).unwrap();
    let path = file.path().display();
    let ran = run(&format!("solve --variant 1406 --server {address} {path}"), "");
    assert_eq!((ran.code, &ran.stdout[..]), (2, ""));
    assert_mentions(&ran.stderr, &["not this batch"]);
}

#[tokio::test]
async fn a_reply_too_many_fails_the_stream() {
    let solution = pb::Solution { finished: Some(false), ..Default::default() };
    let address = MockServer { solutions: vec![solution; 2], ..MockServer::default() }.start();
    let client = Client::builder(&address).connect().await.unwrap();
    let error = client.solve_all(&[Query::new(Variant::StoneGameIii, &[1])]).await.unwrap_err();
    assert_eq!(error.code(), tonic::Code::DataLoss as i32);
}

#[tokio::test]
async fn a_timeout_covers_every_method_and_its_retries() {
    let folder = TempDir::new().unwrap();
    let server = start_at(&folder);
    let client = Client::builder(&server.address).retry_for(PATIENCE).connect().await.unwrap();
    let client = client.with_timeout(Duration::from_millis(200));
    let query = Query::new(Variant::CoinGame, &[1]);
    drop(server);
    let errors = [
        client.describe().await.unwrap_err(),
        client.solve(query).await.unwrap_err(),
        client.solve_all(&[query]).await.unwrap_err(),
        client.solve_batch(Variant::CoinGame, Rules::default(), &[1], &[1]).await.unwrap_err(),
    ];
    assert_eq!(errors.map(|error| error.code()), [tonic::Code::DeadlineExceeded as i32; 4]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_frozen_server_is_noticed_and_a_long_solve_is_not_cut() {
    let server = Server::start("--memory-limit 8GiB");
    let builder = || Client::builder(&server.address).retry_for(Duration::from_secs(2));
    let client = builder().connect().await.unwrap();
    let row = random_row(&mut fastrand::Rng::with_seed(1), 250_000);
    let long = Query::new(Variant::Pizza, &row);
    if let Err(error) = client.with_timeout(Duration::from_secs(5)).solve(long).await {
        assert_eq!(error.code(), tonic::Code::DeadlineExceeded as i32, "{error}");
    }
    server.until_logged("/SolveOne").await;
    assert_eq!(server.log().matches("/SolveOne").count(), 1);

    server.freeze();
    // Far more than it should take, and less than a fixed keepalive would.
    let client = client.with_timeout(Duration::from_secs(15));
    let first_contact = tokio::time::timeout(Duration::from_secs(15), builder().connect());
    let (later, first) = tokio::join!(client.solve(long), first_contact);
    let codes = [later.unwrap_err(), first.unwrap().unwrap_err()].map(|error| error.code());
    assert_eq!(codes, [tonic::Code::Unavailable as i32; 2]);
}
