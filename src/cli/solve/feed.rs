//! Reads the inputs into blocks of games and starts solving each.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::SyncSender;

use indicatif::ProgressBar;

use super::args::Args;
use super::backend::{Backend, Solving};
use super::block::{Block, Label};
use crate::batch::{Estimate, Mixed, Shape};
use crate::cli::input::{Reader, Record};
use crate::error::Error;
use crate::games::{Include, Query, Variant};

/// A row this long is moved into a block of its own, not copied.
const LONG_ROW: usize = 1 << 16;

fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn cannot_read(path: &Path, error: impl std::fmt::Display) -> String {
    format!("cannot read {path:?}: {error}")
}

/// The size of the inputs, if all are plain files. Finds a missing one before any work is done.
pub(super) fn total_size(paths: &[PathBuf]) -> Result<Option<u64>, String> {
    let size = |path: &PathBuf| match std::fs::metadata(path) {
        _ if is_stdin(path) => Ok(None),
        Ok(metadata) if metadata.is_dir() => Err(cannot_read(path, "it is a folder")),
        Ok(metadata) => Ok(metadata.is_file().then_some(metadata.len())),
        Err(error) => Err(cannot_read(path, error)),
    };
    Ok(paths.iter().map(size).collect::<Result<Vec<_>, _>>()?.into_iter().sum())
}

pub(super) fn read_all(
    mut args: Args,
    backend: Backend,
    sender: SyncSender<Solving>,
    progress: &ProgressBar,
) -> Result<(), String> {
    let row = args.values.take();
    let feed =
        RefCell::new(Feed { args: &args, backend, sender, block: Block::default(), closed: false });
    if let Some(row) = row {
        let mut feed = feed.into_inner();
        feed.block.source = "--values".into();
        feed.add(&mut Record { line: 1, values: row.0, ..Record::default() });
        feed.flush();
        return Ok(());
    }
    args.files.iter().try_for_each(|path| {
        let outcome = read_file(path, &feed, progress);
        feed.borrow_mut().flush();
        outcome
    })
}

fn read_file(path: &Path, feed: &RefCell<Feed>, progress: &ProgressBar) -> Result<(), String> {
    let (name, inner): (String, Box<dyn Read>) = if is_stdin(path) {
        ("stdin".into(), Box::new(io::stdin().lock()))
    } else {
        (
            path.display().to_string(),
            Box::new(File::open(path).map_err(|error| cannot_read(path, error))?),
        )
    };
    feed.borrow_mut().block.source.clone_from(&name);
    let may_block = is_stdin(path) || !path.is_file();
    let source = Source { inner: progress.wrap_read(inner), feed: may_block.then_some(feed) };
    let (mut reader, mut record) =
        (Reader::new(source, feed.borrow().args.input_format), Record::default());
    while !feed.borrow().closed
        && reader
            .next(&mut record)
            .map_err(|fatal| format!("{name}:{}: {}", fatal.line, fatal.message))?
    {
        feed.borrow_mut().add(&mut record);
    }
    Ok(())
}

/// Sends off the games read so far before it waits for more, so that a slow input is answered.
struct Source<'a, 'b, R> {
    inner: R,
    feed: Option<&'a RefCell<Feed<'b>>>,
}

impl<R: Read> Read for Source<'_, '_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(feed) = self.feed {
            feed.borrow_mut().flush();
        }
        self.inner.read(buffer)
    }
}

struct Feed<'a> {
    args: &'a Args,
    backend: Backend,
    sender: SyncSender<Solving>,
    block: Block,
    /// Whether the writer has stopped.
    closed: bool,
}

impl Feed<'_> {
    fn add(&mut self, record: &mut Record) {
        let (args, flags) = (self.args, self.args.include());
        let variant = record.variant.or(args.variant);
        let rules = args.game.rules(record.max_take, record.initial_m);
        let played = record.played.as_deref().unwrap_or(&args.game.played);
        let include = Include {
            line: flags.line || record.include_line,
            moves: flags.moves || record.include_moves,
            losses: flags.losses || record.include_losses,
        };
        let admitted: Result<_, Error> = record.error.take().map_or(Ok(()), Err).and_then(|()| {
            let variant = variant.ok_or_else(|| {
                Variant::unknown("neither the record nor --variant names a variant")
            })?;
            let shape =
                Shape::of(Query { variant, values: &record.values, rules, played, include })?;
            Ok((shape, self.backend.admit(shape)?))
        });
        let estimate = admitted.as_ref().map_or(Estimate::failed(), |(_, estimate)| *estimate);
        let is_long = record.values.len() >= LONG_ROW;
        if is_long || !self.backend.has_room(&self.block, estimate) {
            self.flush();
        }

        let block = &mut self.block;
        match admitted {
            Ok((shape, _)) => {
                if is_long {
                    block.games.values = std::mem::take(&mut record.values);
                }
                block.games.values.extend_from_slice(&record.values);
                block.games.played.extend_from_slice(played);
                block.games.push(shape, rules);
            }
            Err(error) => block.games.fail(error),
        }
        block.estimate = block.estimate.plus(estimate, 1);
        let id = block.ids.len()..block.ids.len() + record.id.len();
        block.ids.push_str(&record.id);
        block.labels.push(Label { line: record.line, id, variant, include });
        if is_long {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let full = &self.block;
        if full.labels.is_empty() {
            return;
        }
        // The next block is likely to be of about the same size.
        let (games, values) = (full.labels.len(), full.games.values.len().min(8 * LONG_ROW));
        let next = Block {
            source: full.source.clone(),
            games: Mixed::with_capacity(games + games / 8, values + values / 8, 0),
            labels: Vec::with_capacity(games + games / 8),
            ..Block::default()
        };
        let full = std::mem::replace(&mut self.block, next);
        self.closed = self.closed || self.sender.send(self.backend.start(full)).is_err();
    }
}
