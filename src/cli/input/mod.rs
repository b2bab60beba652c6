//! Reads games from files as people keep them. `docs/input.md` describes the formats.
//!
//! Every format streams, and none reads further than it must to finish the game at hand.

mod decode;
mod detect;
mod json;
mod judge;
mod list;
mod number;
mod prose;
mod record;
mod rows;
mod scanner;
mod source;
mod table;
#[cfg(test)]
mod tests;

use std::io::Read;

pub(crate) use self::record::Record;
use self::record::Setter;
use self::source::Source;
use crate::error::{Error, ErrorKind, quoted};

/// The most values in a row. Unit tests get a limit that they can reach.
const MAX_VALUES: usize = if cfg!(test) { 1 << 17 } else { 1 << 28 };
/// The most brackets that may be open in one game.
const MAX_DEPTH: usize = 64;
/// The most bytes in an id or in one number.
const MAX_WORD: usize = 1024;
/// The most bytes in a row of a CSV or TSV table, whose text is held whole.
const MAX_TABLE_ROW: usize = if cfg!(test) { 1 << 20 } else { 64 << 20 };

/// How a file lays out its games.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum InputFormat {
    /// One row a line, bare or in brackets
    Rows,
    /// JSON rows or records, one after another
    Jsonl,
    /// A JSON array of rows or records
    Json,
    /// Cells split by commas or semicolons, under a header with a "values" column
    Csv,
    /// Cells split by tabs, under a header with a "values" column
    Tsv,
    /// A count, then that many values
    Judge,
    /// The number of games, then a count and the values of each
    JudgeMulti,
}

/// Why the rest of a file cannot be read.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Fatal {
    pub(crate) line: u64,
    pub(crate) message: String,
}

/// Yields the games of one file in order.
pub(crate) struct Reader<R: Read> {
    source: Source<R>,
    layout: Layout,
    setter: Setter,
}

enum Layout {
    Unread(Option<InputFormat>),
    Rows(rows::Rows),
    Table(table::Table),
    Judge(judge::Judge),
    Finished,
}

impl<R: Read> Reader<R> {
    /// Reads nothing yet. With no `format`, the content decides.
    pub(crate) fn new(source: R, format: Option<InputFormat>) -> Self {
        let layout = Layout::Unread(format);
        Self { source: Source::new(source), layout, setter: Setter::default() }
    }

    /// Overwrites `record` with the next game, or returns false at the end.
    ///
    /// A bad game is a record with `error` set, and the games after it are still read.
    pub(crate) fn next(&mut self, record: &mut Record) -> Result<bool, Fatal> {
        self.setter.reset(record);
        let mut outcome = self.read(record);
        // The parsers take a failed read for the end of the file, so their result is void.
        if let Some(failure) = self.source.take_failure() {
            let message = format!("cannot read the input: {failure}");
            outcome = Err(Fatal { line: self.source.line(), message });
        }
        if record.error.is_some() {
            record.values.clear();
        }
        if !matches!(outcome, Ok(true)) {
            self.layout = Layout::Finished;
        }
        outcome
    }

    fn read(&mut self, record: &mut Record) -> Result<bool, Fatal> {
        let Self { source, layout, setter } = self;
        match layout {
            Layout::Unread(format) => {
                *layout = detect::layout(source, *format)?;
                self.read(record)
            }
            Layout::Rows(rows) => rows.next(source, setter, record),
            Layout::Table(table) => Ok(table.next(source, setter, record)),
            Layout::Judge(judge) => judge.next(source, record),
            Layout::Finished => Ok(false),
        }
    }
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidInput, message)
}

fn too_large(what: &str, limit: usize, unit: &str) -> Error {
    Error::new(ErrorKind::TooLarge, format!("{what} has more than {limit} {unit}"))
}

/// Quotes bytes of the input for a message.
fn shown(text: &[u8]) -> String {
    quoted(&String::from_utf8_lossy(text))
}
