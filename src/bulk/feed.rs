//! Sends the blocks of the inputs off to be solved.

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::SyncSender;

use indicatif::ProgressBar;

use super::Run;
use crate::formats::files::{is_stdin, open};
use crate::formats::input::{self, Block, Options};
use crate::formats::output::KeptColumns;
use crate::system::allowance::{Allowance, Grant};

/// Text becomes values of up to four times its size, and other games need room too.
const BYTES_PER_BYTE_OF_TEXT: u64 = 8;

/// How many records of a pipe are held back, at most, in search of a record that has columns.
const MOST_HELD: usize = 1000;

/// A block on its way to a worker, with the name of its input and the memory that it may use.
pub(super) struct Job {
    pub(super) source: Arc<str>,
    pub(super) block: Block,
    pub(super) memory: Grant,
}

/// Holds blocks back until the output's columns are known, and from then on sends each block at once.
pub(crate) struct Feed<'a> {
    run: &'a Run,
    sender: SyncSender<Job>,
    /// For the blocks' text. The run has another allowance for games, because a worker still holds
    /// its text's grant while it waits for memory to solve.
    allowance: Arc<Allowance>,
    /// Blocks that wait until the columns of the output are known, and the records in them.
    held: Vec<(Arc<str>, Block)>,
    records_held: usize,
    /// Whether the writer has stopped.
    is_closed: bool,
}

impl<'a> Feed<'a> {
    pub(super) fn new(run: &'a Run, sender: SyncSender<Job>) -> Self {
        Self {
            run,
            sender,
            allowance: Arc::default(),
            held: Vec::new(),
            records_held: 0,
            is_closed: false,
        }
    }

    pub(crate) fn add_files(
        &mut self,
        paths: &[PathBuf],
        options: &Options,
        progress: &ProgressBar,
    ) -> Result<(), String> {
        let is_file = |path: &PathBuf| !is_stdin(path) && path.is_file();
        if self.run.kept.get().is_none() && paths.iter().all(is_file) {
            _ = self.run.kept.set(all_columns(paths, options)?);
        }
        for path in paths {
            let (name, stream) = open(path)?;
            let may_wait = !is_file(path);
            self.add_text(&name, progress.wrap_read(stream), &options.for_file(path), may_wait);
            if self.is_closed {
                break;
            }
        }
        Ok(())
    }

    /// If a read `may_wait`, as on a pipe, the games so far are sent off before each read.
    fn add_text(&mut self, name: &str, stream: impl Read, options: &Options, may_wait: bool) {
        let least_bytes = if may_wait { 0 } else { self.block_bytes() };
        let source = Arc::<str>::from(name);
        input::split(stream, options, least_bytes, |block| self.add(&source, block));
    }

    /// How large a block should be.
    pub(crate) fn block_bytes(&self) -> usize {
        self.run.settings.backend.block_bytes()
    }

    /// Returns whether more blocks are wanted. `source` names the input in errors.
    pub(crate) fn add(&mut self, source: &Arc<str>, block: Block) -> bool {
        if self.run.kept.get().is_none() {
            self.look_for_columns(&block);
        }
        self.held.push((source.clone(), block));
        if self.run.kept.get().is_some() {
            self.send_held();
        }
        !self.is_closed
    }

    /// A pipe cannot be read twice, so its first record that has columns decides.
    fn look_for_columns(&mut self, block: &Block) {
        let mut kept = KeptColumns::default();
        if let Some(columns) = block.header() {
            kept.add(columns);
        }
        let notes = block.read(|record| {
            if kept.is_empty() && self.records_held < MOST_HELD {
                if let Some((columns, _)) = record.kept() {
                    kept.add(columns);
                }
                self.records_held += 1;
            }
        });
        if !kept.is_empty() || self.records_held == MOST_HELD || notes.failure.is_some() {
            _ = self.run.kept.set(kept);
        }
    }

    /// Blocks while the machine has no memory for more text, or the writer is behind.
    pub(super) fn send_held(&mut self) {
        for (source, block) in self.held.drain(..) {
            let memory = self.allowance.take(BYTES_PER_BYTE_OF_TEXT * block.bytes() as u64);
            self.is_closed |= self.sender.send(Job { source, block, memory }).is_err();
        }
    }
}

/// The columns and keys of every record. A table's header lists them, and any other file is read whole.
fn all_columns(paths: &[PathBuf], options: &Options) -> Result<KeptColumns, String> {
    let mut kept = KeptColumns::default();
    for path in paths {
        let (_, stream) = open(path)?;
        input::split(stream, &options.for_file(path), 0, |block| {
            if let Some(columns) = block.header() {
                kept.add(columns);
                return false;
            }
            let mut last = None;
            block.read(|record| {
                if let Some((columns, _)) = record.kept()
                    && !last.as_ref().is_some_and(|last| Arc::ptr_eq(last, columns))
                {
                    kept.add(columns);
                    last = Some(columns.clone());
                }
            });
            true
        });
    }
    Ok(kept)
}
