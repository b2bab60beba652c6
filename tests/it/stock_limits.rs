//! Why `serve` has a transport of its own. If these fail, tonic's may have become good enough.

use tonic::Code;

use crate::support::*;

/// h2 keeps some 250 bytes for each waiting frame. Its guard against that is sized by the
/// connection's window, so the choice is between this failure and no bound on that memory.
#[tokio::test(flavor = "multi_thread")]
async fn tonic_ends_a_connection_whose_tiny_frames_wait() {
    let window_of_serve = 129 * (256 << 10);
    let server = Stock::start("", window_of_serve).into();
    let (mut calls, _) = tiny_frames_unread(&server).await;
    let reset = tokio::time::timeout(PATIENCE, calls[0].reset_reason()).await.unwrap();
    // The socket may break before the GOAWAY with "too_many_data_frames" is read.
    let error = reset.unwrap_err();
    assert!(error.is_io() || error.to_string().contains("too_many_data_frames"), "{error}");
    server.until_idle().await;
    assert_eq!(server.refusals("stalled"), 0);
}

/// The service frees the memory of such a call, but it keeps its slot until the client reads.
#[tokio::test]
async fn tonic_cannot_reset_a_client_that_never_reads() {
    let server = Host::Stock.start("--stall-timeout 100ms");
    let mut deaf = RawConnection::new(&server).await.call("Solve").await;
    deaf.send(framed(&classic()).repeat(200_000).into());
    eventually("it is ended", || server.refusals("stalled") == 1).await;
    server.until_idle().await;
    // A reset would have had no words, and would have dropped these replies.
    let (replies, status) = deaf.read::<pb::SolveResponse>().await;
    assert!(replies.len() > 3000 && replies.iter().all(|reply| reply.scores() == (6, 7)));
    assert_eq!(status.code(), Code::ResourceExhausted);
    assert_mentions(status.message(), &["stall_timeout"]);
}
