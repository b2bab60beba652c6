//! CPU threads and memory, shared fairly between callers. Knows nothing of games or protocols.
//!
//! Read `owner.rs` first: it says who a caller is. The rest is three separate mechanisms.
//!
//! - **Time.** `pool.rs` runs jobs in time slices, and `schedule.rs` picks the next job. The
//!   pool's slots are places on the CPU, and are not those of `slots.rs`.
//! - **Memory.** `budget.rs` hands out leases, and `ledger.rs` picks the next lease to serve.
//! - **Open calls and connections.** `slots.rs` limits their number, and evicts idle ones.

mod budget;
mod ledger;
mod mutex;
mod owner;
mod pool;
mod schedule;
mod slots;

pub(crate) use budget::{Budget, Lease, Stalled};
pub(crate) use mutex::lock;
pub(crate) use owner::{Caller, Owner};
pub(crate) use pool::{Pool, Task};
pub(crate) use slots::{Activity, Busy, Slot, Slots};
