//! The solver as a tonic service, to mount in a server of your own.
//!
//! ```no_run
//! use std::time::Duration;
//! use stonegame::server::SolverService;
//!
//! # async fn example(stop: impl Future<Output = ()>) -> Result<(), Box<dyn std::error::Error>> {
//! let solver = SolverService::builder().threads(4).memory_limit(512 << 20).build()?;
//! tonic::transport::Server::builder()
//!     // Without these, a stream of small games under backpressure can end its connection.
//!     .initial_stream_window_size(256 << 10)
//!     .initial_connection_window_size(1 << 30)
//!     .add_service(solver.clone())
//!     .serve_with_shutdown("127.0.0.1:50051".parse()?, async {
//!         stop.await;
//!         solver.drain(Duration::from_secs(10)).await;
//!     })
//!     .await?;
//! # Ok(())
//! # }
//! ```
//!
//! The service is built on tonic 0.14, and the server that mounts it must be too.

// Read `service/` first: it is the solver's gRPC service, and runs its jobs on `engine/`. The rest
// makes the `serve` command. `process/` opens the ports, and a call then takes this way:
//
//     transport/ → http/ (on the HTTP port) → layers/ (log, token) → routes.rs → service/

mod engine;
#[cfg(feature = "cli")]
pub(crate) mod http;
#[cfg(feature = "cli")]
mod layers;
mod poll_when_woken;
#[cfg(feature = "cli")]
pub(crate) mod process;
#[cfg(feature = "cli")]
mod routes;
pub(crate) mod service;
mod stream_reset;
#[cfg(feature = "cli")]
mod transport;

pub use service::{Builder, SolverService};
