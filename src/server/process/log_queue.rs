//! Lines on their way to stderr. A thread of its own writes them, so a stuck reader blocks nothing.
//!
//! The thread writes the first line at once. It then rests for a moment while more gather, because
//! waking it for each line would cost more than a small call does.

use std::io::{self, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Duration;

use crate::server::engine::lock;

/// Lines past this many waiting bytes are dropped and counted.
const BACKLOG_BYTES: usize = 1 << 20;

/// At 200 bytes a line, the backlog takes 250,000 lines a second.
const REST: Duration = Duration::from_millis(20);

/// Clones share the queue. Each write must be one whole line.
#[derive(Debug, Clone, Default)]
pub(crate) struct LogQueue(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct State {
    lines: Vec<u8>,
    dropped_lines: u64,
    /// Whether the thread has written everything, and waits to be woken.
    is_asleep: bool,
    /// Set at exit, after which the thread no longer rests between writes.
    is_finishing: bool,
}

impl LogQueue {
    pub(super) fn start() -> io::Result<Self> {
        let queue = Self::default();
        let for_thread = queue.clone();
        std::thread::Builder::new()
            .name("log".into())
            .spawn(move || for_thread.write_for_ever())?;
        Ok(queue)
    }

    pub(super) fn dropped_lines(&self) -> u64 {
        self.lock().dropped_lines
    }

    /// Waits until all is written, for at most this long.
    pub(super) fn finish(&self, timeout: Duration) {
        let mut state = self.lock();
        state.is_finishing = true;
        self.0.changed.notify_all();
        drop(self.0.changed.wait_timeout_while(state, timeout, |state| !state.is_asleep));
    }

    fn write_for_ever(&self) {
        let changed = &self.0.changed;
        let mut taken = Vec::new();
        loop {
            let mut state = self.lock();
            if state.lines.is_empty() {
                state.is_asleep = true;
                changed.notify_all();
                drop(changed.wait_while(state, |state| state.is_asleep));
                continue;
            }
            std::mem::swap(&mut taken, &mut state.lines);
            drop(state);
            let _ = io::stderr().write_all(&taken);
            taken.clear();
            drop(changed.wait_timeout_while(self.lock(), REST, |state| !state.is_finishing));
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.0.state)
    }
}

impl Write for LogQueue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut state = self.lock();
        if state.lines.len() + line.len() > BACKLOG_BYTES {
            state.dropped_lines += 1;
        } else {
            state.lines.extend_from_slice(line);
        }
        if std::mem::take(&mut state.is_asleep) {
            self.0.changed.notify_all();
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
