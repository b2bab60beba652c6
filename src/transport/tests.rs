//! The transport over an in-memory pipe, around a service that knows nothing of gRPC.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use h2::Reason;
use h2::client::SendRequest;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;

use super::request_body::RequestBody;
use super::{Failure, Peer, Transport};

async fn echo(request: Request<RequestBody>) -> Result<Response<Full<Bytes>>, Infallible> {
    assert_ne!(request.uri().path(), "/panic");
    Ok(Response::new(Full::new(request.into_body().collect().await.unwrap().to_bytes())))
}

fn connect(tls: Option<TlsAcceptor>) -> (DuplexStream, JoinHandle<Result<(), Failure>>) {
    let (client, server) = tokio::io::duplex(1 << 16);
    let transport = Transport {
        service: tower::service_fn(echo),
        tls,
        tasks: Default::default(),
        draining: Default::default(),
        closing: Default::default(),
        longest_linger: Duration::ZERO,
    };
    (client, tokio::spawn(async move { transport.serve(server, &Peer::new("a test")).await }))
}

async fn h2_client(socket: DuplexStream) -> SendRequest<Bytes> {
    let (sender, connection) = h2::client::handshake(socket).await.unwrap();
    tokio::spawn(connection);
    sender
}

fn post(path: &str) -> Request<()> {
    Request::post(format!("http://test{path}")).body(()).unwrap()
}

#[tokio::test]
async fn a_panic_resets_one_stream_and_spares_its_neighbour() {
    let mut client = h2_client(connect(None).0).await;
    let (neighbour, mut body) = client.send_request(post("/echo"), false).unwrap();
    let (failed, _) = client.ready().await.unwrap().send_request(post("/panic"), true).unwrap();
    assert_eq!(failed.await.unwrap_err().reason(), Some(Reason::INTERNAL_ERROR));
    body.send_data("still here".into(), true).unwrap();
    assert_eq!(neighbour.await.unwrap().into_body().data().await.unwrap().unwrap(), "still here");
}

#[tokio::test(start_paused = true)]
async fn a_silent_client_fails_either_handshake_after_ten_seconds() {
    let pair = rcgen::generate_simple_self_signed(["test".into()]).unwrap();
    let key = PrivateKeyDer::Pkcs8(pair.signing_key.serialize_der().into());
    #[allow(deprecated, reason = "any provider will do for a handshake that never starts")]
    let config =
        ServerConfig::builder().with_no_client_auth().with_single_cert(vec![pair.cert.into()], key);
    for tls in [None, Some(Arc::new(config.unwrap()).into())] {
        let ((_client, served), start) = (connect(tls), Instant::now());
        assert!(matches!(served.await.unwrap(), Err(Failure::SlowHandshake)));
        assert_eq!(start.elapsed().as_secs(), 10);
    }
}

#[tokio::test(start_paused = true)]
async fn a_client_that_misses_a_ping_is_dropped_and_an_idle_one_is_not() {
    let ((mut silent, dropped), (idle, kept)) = (connect(None), connect(None));
    let (_idle, start) = (h2_client(idle).await, Instant::now());
    let empty_settings = [0, 0, 0, 4, 0, 0, 0, 0, 0];
    silent.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n").await.unwrap();
    silent.write_all(&empty_settings).await.unwrap();
    assert!(matches!(dropped.await.unwrap(), Err(Failure::MissedPing)));
    assert_eq!(start.elapsed().as_secs(), 60 + 20);
    sleep(Duration::from_secs(3600)).await;
    assert!(!kept.is_finished());
}
