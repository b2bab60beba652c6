//! Mounts the solver in a stock tonic server, beside health and reflection, behind an interceptor.
//!
//! `cargo run --release --example embed -- 127.0.0.1:0`

use std::time::Duration;

use stonegame::server::SolverService;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Server, server::TcpIncoming};
use tonic::{Request, Status};

/// An interceptor sees each call's metadata, and may refuse the call.
fn log_caller(request: Request<()>) -> Result<Request<()>, Status> {
    eprintln!("call from {:?}", request.remote_addr());
    Ok(request)
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:50051".into());
    let solver = SolverService::builder().build()?;
    let (reporter, health) = tonic_health::server::health_reporter();
    reporter.set_serving::<SolverService>().await;
    let reflection = tonic_reflection::server::Builder::configure()
        .register_encoded_file_descriptor_set(stonegame::proto::FILE_DESCRIPTOR_SET)
        .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        .build_v1()?;
    let incoming = TcpIncoming::bind(address.parse()?)?.with_nodelay(Some(true));
    println!("listening on {}", incoming.local_addr()?);
    Server::builder()
        // h2 ends a connection whose waiting small frames are too many for its window.
        .initial_stream_window_size(256 << 10)
        .initial_connection_window_size(1 << 30)
        .add_service(InterceptedService::new(solver.clone(), log_caller))
        .add_service(health)
        .add_service(reflection)
        .serve_with_incoming_shutdown(incoming, async {
            let _ = tokio::signal::ctrl_c().await;
            reporter.set_not_serving::<SolverService>().await;
            solver.drain(Duration::from_secs(10)).await;
        })
        .await?;
    Ok(())
}
