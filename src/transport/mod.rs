//! HTTP/2 for any tower service, directly on h2.
//!
//! tonic's own transport would serve, but for two things that the memory limit and the stall rules
//! need: frames that wait are joined (see `request_body`), and a service can reset a stream whose
//! client does not read.

mod connection;
mod frame_limiter;
mod listen;
mod request_body;
mod stream;
#[cfg(test)]
mod tests;
mod traffic;
mod windows;

pub(crate) use connection::{Failure, Peer, Transport};
pub(crate) use listen::{AcceptProblem, accept, bind};
