//! The library, the server and the command as their users meet them, in one binary to link once.
#![cfg(unix)]
#![allow(unreachable_pub, reason = "nothing in a test binary is reachable")]

mod access;
mod cli;
mod drain;
mod edges;
mod files;
#[cfg(target_os = "linux")]
mod memory;
mod protocol;
mod remote;
mod sharing;
mod support;
