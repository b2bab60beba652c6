//! Reads games from files as people keep them. `docs/input.md` describes the formats.
//!
//! Start with [`split`] in this file, then read `text.rs` and `block.rs`.
//!
//! `detect` chooses the format once. The `split` of the format's module (`rows`, `json`, `table` or
//! `judge`) runs on the thread that reads, and only finds where each game's text ends, from line ends,
//! quotes and brackets. [`Block::read`] makes a [`Record`] of that text, on whichever thread takes
//! the block. `statement` is the exception: its `split` also reads the values.

mod binary;
mod block;
mod brackets;
mod cells;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod check;
mod columns;
mod detect;
mod gzip;
mod header;
mod json;
mod judge;
mod labels;
mod line_ends;
mod list;
mod made;
mod members;
mod names;
mod number;
mod options;
mod played;
mod preamble;
mod record;
mod rows;
mod sample;
mod statement;
mod syntax;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod typed;
mod workbook;

use std::cell::{OnceCell, RefCell};
use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use block::TextBlock;
pub(crate) use block::{Block, Notes};
pub(crate) use cells::Cells;
pub(crate) use columns::Columns;
use detect::Format;
use gzip::Gunzip;
#[cfg(test)]
pub(crate) use header::RESULT_LISTS;
pub(crate) use made::MadeRows;
pub(crate) use members::json_text;
pub(crate) use number::parse as parse_number;
pub(crate) use options::{InputFormat, Options};
#[cfg(test)]
pub(crate) use record::ROW_NAMES;
pub(crate) use record::Record;
pub(crate) use syntax::all_bytes;
pub(crate) use text::Note;
use text::{Chunk, Text};
pub(crate) use typed::{read_one_game, typed_game, typed_row};

/// Gives `send` the games in blocks, until `send` returns false. The games found so far are sent
/// before each read, once their text passes `least_bytes`. With 0, a typed line never waits for the next.
pub(crate) fn split(
    stream: impl Read,
    options: &Options,
    least_bytes: usize,
    mut send: impl FnMut(Block) -> bool,
) {
    let chosen = OnceCell::new();
    let doubts = RefCell::new(workbook::Doubts::default());
    let mut send = |mut chunk| {
        doubts.borrow_mut().hand_to(&mut chunk);
        let format = chosen.get().cloned().unwrap_or(Format::Rows);
        send(Block::Text(TextBlock { chunk, format, options: options.clone() }.into()))
    };
    let split_stream = |stream: &mut dyn Read| {
        let mut text = Text::new(stream, least_bytes, &mut send);
        text.remember_line_ends(options.keeps_bytes);
        let outcome = detect::format(&mut text, options)
            .and_then(|format| split_as(chosen.get_or_init(|| format), &mut text, options));
        text.finish(outcome.err());
    };
    let outcome = match options.chosen_format() {
        Some(InputFormat::Xlsx) => {
            workbook::as_tsv(stream, options.sheet.as_deref(), &doubts, split_stream)
        }
        _ => decode(stream, split_stream),
    };
    if let Err(problem) = outcome {
        send(Chunk { failure: Some(Note::unreadable(1, problem)), ..Chunk::default() });
    }
}

/// The first `count` games at most, for callers that do not stream.
fn first_records(stream: impl Read, options: &Options, count: usize) -> (Vec<Record>, Notes) {
    let mut records = Vec::new();
    let mut notes = Notes::default();
    split(stream, options, 0, |block| {
        let more = block.read(|record| records.push(record.clone()));
        notes.warnings.extend(more.warnings);
        notes.failure = more.failure;
        records.len() < count && notes.failure.is_none()
    });
    records.truncate(count);
    (records, notes)
}

/// Gives `read` the stream without its gzip layer or byte-order mark, and with UTF-16 as UTF-8.
fn decode(stream: impl Read, read: impl FnOnce(&mut dyn Read)) -> Result<(), String> {
    const GZIP: u8 = 0x1F;
    let mut stream = BufReader::new(stream);
    let bytes: Box<dyn Read> = match stream.fill_buf().map_err(|error| error.to_string())? {
        [] => return Ok(()),
        [GZIP, ..] => Box::new(Gunzip::new(stream)),
        _ => Box::new(stream),
    };
    read(&mut DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes));
    Ok(())
}

fn split_as(format: &Format, text: &mut Text, options: &Options) -> Result<(), Note> {
    match format {
        Format::Rows => rows::split(text, options)?,
        Format::Json { is_one_array } => json::split(text, *is_one_array),
        Format::Table(header) => table::split(text, header),
        Format::Judge(games) => judge::split(text, *games)?,
        Format::Statement => statement::split(text, options)?,
    }
    Ok(())
}
