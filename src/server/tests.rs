//! What needs a fault that only a test build can inject.

use std::num::NonZeroUsize;

use futures_util::stream;

use super::*;
use crate::batch::POISON;
use crate::wire::pb::solve_response::Outcome;
use crate::wire::pb::solver_service_client::SolverServiceClient;
use crate::wire::pb::{self, ErrorCode};

#[tokio::test]
async fn a_panic_in_a_solver_fails_only_its_games() {
    let (size, time) = (1 << 30, Duration::from_secs(60));
    let limits = Limits::new(Settings {
        threads: NonZeroUsize::MIN,
        max_message_bytes: size,
        memory_bytes: size,
        stall_timeout: time,
        drain_timeout: time,
    });
    let server = Server::new(limits, Access::default()).await.unwrap();
    let (shared, listeners) = (server.0.clone(), bind(&["127.0.0.1:0".into()]).unwrap());
    let address = format!("http://{}", listeners[0].local_addr().unwrap());
    tokio::spawn(server.run(listeners, Vec::new(), std::future::pending()));
    let mut stub = SolverServiceClient::connect(address).await.unwrap();

    let (sender, mut requests) = tokio::sync::mpsc::unbounded_channel();
    let requests = stream::poll_fn(move |cx| requests.poll_recv(cx));
    let mut responses = stub.solve(requests).await.unwrap().into_inner();
    // Short rows are solved in place and long ones on the pool.
    for (value, len) in [(POISON, 1), (1, 1), (POISON, 500), (1, 500)] {
        sender
            .send(pb::SolveRequest { variant: 2, values: vec![value; len], ..Default::default() })
            .unwrap();
        match responses.message().await.unwrap().unwrap().outcome.unwrap() {
            Outcome::Error(error) => {
                assert_eq!((value, error.code()), (POISON, ErrorCode::Internal))
            }
            Outcome::Solution(solution) => {
                assert_eq!(solution.first_score + solution.second_score, len as i64)
            }
        }
    }

    let mut values = vec![1; 20_000];
    values[0] = POISON;
    let batch = pb::SolveBatchRequest {
        variant: 1,
        values,
        lengths: vec![1; 20_000],
        ..Default::default()
    };
    let (mut parts, mut failed) = (stub.solve_batch(batch).await.unwrap().into_inner(), Vec::new());
    while let Some(part) = parts.message().await.unwrap() {
        failed.push(part.errors.len() == part.verdicts.len());
    }
    assert_eq!(failed, [true, false, false]);
    assert_eq!(shared.memory.in_use(), 0);
}
