//! CPU threads and memory, shared fairly. Knows nothing of games or protocols.

mod budget;
mod pool;
mod schedule;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) use budget::{Budget, Lease};
pub(crate) use pool::{Pool, Task};

use crate::error::{Error, ErrorKind};

/// Runs `work`, and turns its panic into an error.
pub(crate) fn contain<T>(work: impl FnOnce() -> T) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| panicked())
}

fn panicked() -> Error {
    Error::new(ErrorKind::Internal, "the solver failed unexpectedly; its log has the details")
}
