//! TLS and the token, through the command's own client.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::support::*;

const TOKEN: &str = "s3cret-t0ken";

/// A folder with `ca.pem`, `other.pem`, a `server` and a `client` pair, and token files.
fn credentials() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let [authority, _] = ["ca", "other"].map(|name| {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(rcgen::DnType::CommonName, name);
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        write(&format!("{name}.pem"), &issuer.pem());
        issuer
    });
    for name in ["server", "client"] {
        let key = KeyPair::generate().unwrap();
        let params = CertificateParams::new(["127.0.0.1".into()]).unwrap();
        write(&format!("{name}.pem"), &params.signed_by(&key, &authority).unwrap().pem());
        write(&format!("{name}.key"), &key.serialize_pem());
    }
    write("token", &format!("{TOKEN}\r\n"));
    write("wrong", "s3cret-t0keN");
    write("empty", " \n");
    folder
}

fn solve(server: &Server, flags: &str) -> Ran {
    let game = "--variant 1406 --values 1,2,3,7 --output-format answer --retry-for 0s";
    run(&format!("solve {game} --server {} {flags}", server.address), "")
}

#[tokio::test]
async fn tls_and_mutual_tls() {
    let folder = credentials();
    let at = folder.path().display();
    let pair = |name| format!("--tls-cert {at}/{name}.pem --tls-key {at}/{name}.key");
    let server = Server::start(&pair("server"));
    assert_eq!(solve(&server, &format!("--tls-ca {at}/ca.pem")).stdout, "Bimal\n");
    assert_eq!(solve(&server, "").code, 2);
    assert_mentions(&solve(&server, &format!("--tls-ca {at}/other.pem")).stderr, &["certificate"]);

    let mutual = Server::start(&format!("{} --tls-client-ca {at}/ca.pem", pair("server")));
    assert_eq!(
        solve(&mutual, &format!("--tls-ca {at}/ca.pem {}", pair("client"))).stdout,
        "Bimal\n"
    );
    assert_eq!(solve(&mutual, &format!("--tls-ca {at}/ca.pem")).code, 2);
    assert_eq!(mutual.metric("games_total"), 1);
}

#[tokio::test]
async fn the_token_guards_all_but_health_and_is_never_logged() {
    let folder = credentials();
    let at = folder.path().display();
    let mut serve = command(&format!("{ANY_PORT} --token-file {at}/token"));
    serve.env("RUST_LOG", "trace");
    let server = Server::spawn(serve);
    assert_eq!(solve(&server, &format!("--token-file {at}/token")).stdout, "Bimal\n");
    assert_mentions(
        &solve(&server, &format!("--token-file {at}/wrong")).stderr,
        &["Unauthenticated"],
    );
    for method in ["Solve", "SolveOne", "SolveBatch", "Describe"] {
        // No message is sent, so the refusal cannot have waited for one.
        let call = RawConnection::new(&server).await.call(method).await;
        assert_eq!(call.read::<()>().await.1.code(), Code::Unauthenticated);
    }
    HealthClient::new(server.channel().await).check(HealthCheckRequest::default()).await.unwrap();
    assert_eq!(server.refusals("unauthenticated"), 5);
    for (scheme, code) in [
        ("bearer ", Code::Ok),
        ("Bearer   ", Code::Ok),
        ("Bearer", Code::Unauthenticated),
        ("Basic ", Code::Unauthenticated),
    ] {
        let header = [("authorization", &format!("{scheme}{TOKEN}")[..])];
        let connection = RawConnection::new(&server).await;
        let mut call = connection.call_with("stonegame.v1.SolverService/Solve", &header).await;
        call.end();
        assert_eq!(call.read::<()>().await.1.code(), code, "{scheme:?}");
    }
    server.until_logged("Health/Check").await;
    assert!(!server.log().contains("s3cret"));
}

#[test]
fn bad_files_stop_start_up_and_are_reported_together() {
    let folder = credentials();
    let cases: [(&str, &[&str]); 5] = [
        (
            "--token-file @/empty --tls-cert @/empty --tls-key @/server.key",
            &["is empty", "no PEM certificate"],
        ),
        ("--token-file @/missing --memory-limit 1MiB", &["missing", "at least"]),
        ("--tls-cert @/server.pem --tls-key @/token", &["no PEM private key"]),
        ("--tls-cert @/server.pem --tls-key @/client.key", &["not a valid pair"]),
        (
            "--tls-cert @/server.pem --tls-key @/server.key --tls-client-ca @/empty",
            &["--tls-client-ca"],
        ),
    ];
    for (flags, mentions) in cases {
        let ran =
            run(&format!("{ANY_PORT} {}", flags.replace('@', folder.path().to_str().unwrap())), "");
        assert_eq!((ran.code, &ran.stdout[..]), (2, ""));
        assert_mentions(&ran.stderr, mentions);
    }
}

#[tokio::test]
async fn listening_openly_beyond_loopback_warns() {
    Server::start("--listen 0.0.0.0:0").until_logged("neither TLS nor a token").await;
}
