//! Consecutive games of one input, which any thread can read.

use std::borrow::Cow;
use std::ops::Range;

use super::columns::Columns;
use super::detect::Format;
use super::header::Header;
use super::made::MadeRows;
use super::options::{InputFormat, Options};
use super::record::Record;
use super::syntax::is_comment;
use super::table::RowKind;
use super::text::{Chunk, FoundGame, Note};
use super::{json, judge, list, rows, table};
use crate::solver::Error;

pub(crate) enum Block {
    Text(Box<TextBlock>),
    Made(MadeRows),
    /// A game from the command line.
    Typed(Box<Record>),
}

pub(crate) struct TextBlock {
    pub(super) chunk: Chunk,
    pub(super) format: Format,
    pub(super) options: Options,
}

/// What a block has to say beside its games.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Notes {
    pub(crate) warnings: Vec<Note>,
    /// What ends the input after these games.
    pub(crate) failure: Option<Note>,
    /// Whether the text says more than `--keep` copies to the output.
    pub(crate) drops_text: bool,
}

impl Block {
    /// An upper bound on the games, since a table's row may turn out to be blank or a comment.
    pub(crate) fn games(&self) -> usize {
        match self {
            Self::Text(text) => text.chunk.games.len(),
            Self::Made(rows) => rows.len(),
            Self::Typed(_) => 1,
        }
    }

    /// The size of the block's text, or a rough equivalent for a block that has none.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Text(text) => text.chunk.bytes.len(),
            Self::Made(rows) => rows.bytes(),
            Self::Typed(record) => record.values.len(),
        }
    }

    /// The columns of a table, which the block has even without records.
    pub(crate) fn header(&self) -> Option<&Columns> {
        match self {
            Self::Text(text) => Some(&text.format.header()?.columns),
            Self::Made(rows) => Some(&rows.columns),
            Self::Typed(_) => None,
        }
    }

    /// Shows `each` the games in order. A bad game is a record with `error` set.
    pub(crate) fn read(&self, mut each: impl FnMut(&mut Record)) -> Notes {
        match self {
            Self::Text(text) => text.read(each),
            Self::Made(rows) => {
                rows.read(each);
                Notes::default()
            }
            Self::Typed(record) => {
                each(&mut record.clone());
                Notes::default()
            }
        }
    }
}

impl TextBlock {
    fn read(&self, mut each: impl FnMut(&mut Record)) -> Notes {
        let Self { chunk, format, options } = self;
        let warnings = chunk.warnings.clone();
        let record = &mut Record::default();
        let mut drops_text = chunk.drops_text;
        let mut keys = json::Keys::default();
        let mut table = table::Reader::default();
        for (line, game) in &chunk.games {
            record.reset(*line);
            let outcome = match (game, format) {
                (FoundGame::Read(row), _) => row.clone().map(|values| record.values = values),
                (FoundGame::Unread(range), Format::Table(header)) => {
                    match self.read_table_row(range, header, &mut table, record) {
                        Ok(RowKind::Record) => Ok(()),
                        Ok(RowKind::Skipped) => {
                            drops_text |= is_comment(&chunk.bytes[range.clone()]);
                            continue;
                        }
                        Err(failure) => {
                            return Notes { warnings, failure: Some(failure), drops_text };
                        }
                    }
                }
                (FoundGame::Unread(range), _) => {
                    self.read_game(&chunk.bytes[range.clone()], &mut keys, record, &mut drops_text)
                }
            };
            if let Some(error) = chunk.doubts.about(record, format.header(), options.keep) {
                record.error = Some(error);
            }
            record.finish(outcome, options.keep);
            drops_text |= !record.is_kept_whole;
            each(record);
        }
        Notes { warnings, failure: chunk.failure.clone(), drops_text }
    }

    /// An error ends the input. A fault that spoils only this row goes into `record`.
    #[inline]
    fn read_table_row(
        &self,
        range: &Range<usize>,
        header: &Header,
        table: &mut table::Reader,
        record: &mut Record,
    ) -> Result<RowKind, Note> {
        let text = &self.chunk.bytes[range.clone()];
        let kind = table.read(text, header, &self.options, record)?;
        if kind == RowKind::Record {
            let row = range.start..range.end - usize::from(text.ends_with(b"\n"));
            if let Cow::Owned(saved) = self.chunk.line_ends.restore(&self.chunk.bytes, row) {
                table.keep_as_saved(&saved, header, record);
            }
        }
        Ok(kind)
    }

    /// Reads a game in any format but a table.
    #[inline]
    fn read_game(
        &self,
        text: &[u8],
        keys: &mut json::Keys,
        record: &mut Record,
        drops_text: &mut bool,
    ) -> Result<(), Error> {
        let options = &self.options;
        let is_json = match self.format {
            Format::Judge(_) => return judge::read(text, &mut record.values),
            Format::Json { .. } => true,
            // Where records are not expected, `{}` is an empty row.
            _ => {
                json::starts_record(text)
                    && (options.format != Some(InputFormat::Rows) || text != b"{}")
            }
        };
        if is_json {
            return json::read(text, options, keys, record);
        }
        // A name or a comment is kept nowhere.
        *drops_text |= options.keep && text.iter().any(u8::is_ascii_alphabetic);
        list::read(rows::without_name(text), &mut record.values)
    }
}
