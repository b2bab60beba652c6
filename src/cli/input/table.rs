//! CSV and TSV under a header that names a `values` column.
//!
//! Cells are split here because the csv crate accepts a quote that never closes, which would make
//! a truncated file a shorter row, and does not see a quote after `, `.

use std::ops::Range;

use super::problem::{MAX_TABLE_ROW, invalid, too_large};
use super::prose;
use super::record::{Field, Record, Setter};
use super::scanner::Scanner;
use super::source::Source;
use super::syntax::at_comment;
use crate::error::Error;

/// How many lines a row may span, which bounds the search for a closing quote.
const MAX_LINES: usize = 1000;

pub(super) struct Table {
    header: Header,
    /// The cells of the current row that have a column, as offsets into the source.
    cells: Vec<Cell>,
}

pub(super) struct Header {
    delimiter: u8,
    /// Up to the last column that has a name.
    columns: Vec<Option<Field>>,
    values_column: usize,
}

struct Cell {
    /// Without the quotes and blanks around it.
    text: Range<usize>,
    quoted: bool,
}

impl Header {
    /// Reads the line at `offset`, if one of `delimiters` makes it a header. Consumes nothing.
    pub(super) fn at(source: &mut Source, offset: usize, delimiters: &[u8]) -> Option<Self> {
        let line = offset..offset + source.glance(offset).len();
        let parse = |&delimiter| source.within(line.clone(), |line| Self::parse(line, delimiter));
        delimiters.iter().find_map(parse)
    }

    fn parse(line: &mut Source, delimiter: u8) -> Option<Self> {
        let mut cells = Vec::new();
        split(line, delimiter, usize::MAX, &mut cells).ok()?;
        let named = &cells[..=cells.iter().rposition(|cell| !cell.text.is_empty())?];
        let columns: Vec<_> = named
            .iter()
            .map(|cell| Field::named(&line.buffered()[cell.text.clone()]))
            .map(|field| field.filter(|&field| field != Field::Lengths))
            .collect();
        let values_column = columns.iter().position(|&field| field == Some(Field::Values))?;
        // With one column there is nothing to split, and a row's commas need no quotes.
        let delimiter = if cells.len() == 1 { b'\n' } else { delimiter };
        Some(Self { delimiter, columns, values_column })
    }

    fn fields(&self) -> impl Iterator<Item = Field> {
        self.columns.iter().flatten().copied()
    }

    /// A field that more than one column claims.
    pub(super) fn repeated(&self) -> Option<Field> {
        let mut fields: Vec<_> = self.fields().collect();
        fields.sort_by_key(|&field| field as u8);
        fields.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0])
    }
}

impl Table {
    pub(super) const DELIMITERS: &[u8] = b",;\t";

    pub(super) fn new(header: Header) -> Self {
        Self { header, cells: Vec::new() }
    }

    pub(super) fn next(
        &mut self,
        source: &mut Source,
        setter: &mut Setter,
        record: &mut Record,
    ) -> bool {
        loop {
            source.skip_byte_order_mark();
            if source.peek().is_none() {
                return false;
            }
            record.line = source.line();
            let (delimiter, width) = (self.header.delimiter, self.header.columns.len());
            let row = split(source, delimiter, width, &mut self.cells);
            let is_game = !self.is_filler(source, row.as_ref().ok());
            if is_game {
                match &row {
                    Ok(row) => self.check_width(source, row, record),
                    Err(error) => record.fail(error.clone()),
                }
                self.read_cells(source, setter, record);
            }
            // A row with a stray quote gives up only its first line: the others may be good rows.
            source.advance_over_lines(row.map_or(0, |row| row.length));
            source.skip_line();
            if is_game {
                return true;
            }
        }
    }

    /// Whether the row is blank, a comment, a note, or another header, which then takes over.
    fn is_filler(&mut self, source: &mut Source, row: Option<&Row>) -> bool {
        let text = source.buffered();
        let values = self.cells.get(self.header.values_column);
        if values.is_some_and(|cell| prose::has_digit(&text[cell.text.clone()])) {
            // Further left, a `#` starts an id.
            return self.header.values_column == 0 && at_comment(source);
        }
        let text = row.map(|row| &text[..row.length]);
        if text.is_some_and(|text| prose::is_blank(text) || self.is_note(text))
            || at_comment(source)
        {
            return true;
        }
        let known = self.header.fields().count();
        let takes_over = |new: &Header| new.repeated().is_none() && new.fields().count() >= known;
        let Some(header) = Header::at(source, 0, Self::DELIMITERS).filter(takes_over) else {
            return false;
        };
        self.header = header;
        true
    }

    /// Whether the row has only words, all in ignored columns. With no id column, they may name a
    /// game that lacks its values.
    fn is_note(&self, row: &[u8]) -> bool {
        let mut cells = self.cells.iter().zip(&self.header.columns);
        self.header.fields().any(|field| field == Field::Id)
            && cells.all(|(cell, field)| field.is_none() || cell.text.is_empty())
            && !prose::has_digit(row)
    }

    fn check_width(&self, source: &mut Source, row: &Row, record: &mut Record) {
        if row.overflows {
            record
                .fail(invalid("the row has more cells than the header; put its values in quotes"));
        } else if self.cells.len() < self.header.columns.len()
            && source.peek_at(row.length).is_none()
        {
            record.fail(invalid("the input ends before the row's last cell"));
        }
    }

    fn read_cells(&self, source: &mut Source, setter: &mut Setter, record: &mut Record) {
        for (cell, field) in self.cells.iter().zip(&self.header.columns) {
            let Some(field) = field.filter(|_| !cell.text.is_empty()) else { continue };
            let text = &source.buffered()[cell.text.clone()];
            let outcome = match field {
                Field::Values | Field::Played => setter.list(record, field, |list| {
                    source.within(cell.text.clone(), |cell| read_list(cell, list))
                }),
                Field::Id if cell.quoted && text.contains(&b'"') => {
                    setter.scalar(record, field, &undouble_quotes(text))
                }
                _ => setter.scalar(record, field, text),
            };
            if let Err(error) = outcome {
                record.fail(error);
            }
        }
        if self.cells.get(self.header.values_column).is_none_or(|cell| cell.text.is_empty()) {
            record.fail(invalid("the row has no values; write [] for an empty row"));
        }
    }
}

fn read_list(cell: &mut Source, list: &mut Vec<i64>) -> Result<(), Error> {
    if prose::is_blank(cell.buffered()) {
        return Err(invalid("the cell has separators but no numbers"));
    }
    Scanner::new(cell).whole_list(list)
}

fn undouble_quotes(text: &[u8]) -> Vec<u8> {
    let mut inside_pair = false;
    let is_kept = |&byte: &u8| {
        inside_pair = byte == b'"' && !inside_pair;
        !inside_pair
    };
    text.iter().copied().filter(is_kept).collect()
}

struct Row {
    /// In bytes, without the line end.
    length: usize,
    /// There is text past the last column.
    overflows: bool,
}

/// Finds the first `width` cells of the next row. Consumes nothing.
fn split(
    source: &mut Source,
    delimiter: u8,
    width: usize,
    cells: &mut Vec<Cell>,
) -> Result<Row, Error> {
    let ends_cell = |byte| byte == delimiter || byte == b'\n';
    let skip_spaces =
        |source: &mut Source, from| source.find(from..MAX_TABLE_ROW, |byte| byte != b' ');
    let (mut start, mut lines, mut overflows) = (0, 1, false);
    cells.clear();
    loop {
        start = skip_spaces(source, start);
        let quoted = source.peek_at(start) == Some(b'"');
        let (text, end) = if quoted {
            let quote = closing_quote(source, start + 1, &mut lines)?;
            (start + 1..quote, skip_spaces(source, quote + 1))
        } else {
            let end = source.find_either(start..MAX_TABLE_ROW, delimiter, b'\n');
            (start..end, end)
        };
        let next = source.peek_at(end);
        if end >= MAX_TABLE_ROW {
            return Err(row_too_large());
        }
        if !next.is_none_or(ends_cell) {
            return Err(invalid(
                "a quoted cell is not closed, or has text after its closing quote",
            ));
        }
        let text = trim(source.buffered(), text);
        if cells.len() < width {
            cells.push(Cell { text, quoted });
        } else {
            overflows |= !text.is_empty();
        }
        if matches!(next, None | Some(b'\n')) {
            return Ok(Row { length: end, overflows });
        }
        start = end + 1;
    }
}

fn closing_quote(
    source: &mut Source,
    mut offset: usize,
    lines: &mut usize,
) -> Result<usize, Error> {
    loop {
        offset = source.find_either(offset..MAX_TABLE_ROW, b'"', b'\n');
        match source.peek_at(offset) {
            _ if offset >= MAX_TABLE_ROW => return Err(row_too_large()),
            Some(b'"') if source.peek_at(offset + 1) == Some(b'"') => offset += 1,
            Some(b'"') => return Ok(offset),
            Some(_) if *lines < MAX_LINES => *lines += 1,
            _ => return Err(invalid("a quoted cell is cut off before its closing quote")),
        }
        offset += 1;
    }
}

fn trim(text: &[u8], range: Range<usize>) -> Range<usize> {
    let rest = text[range.clone()].trim_ascii_start();
    let start = range.end - rest.len();
    start..start + rest.trim_ascii_end().len()
}

fn row_too_large() -> Error {
    too_large("the row", MAX_TABLE_ROW, "bytes; JSON Lines has no such limit")
}
