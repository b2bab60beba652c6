//! Tells the layout from the first lines, looking no further than the first row.

use super::judge::Judge;
use super::options::InputFormat;
use super::problem::Fatal;
use super::rows::Rows;
use super::source::Source;
use super::syntax::{ends_word, is_comment, is_opener};
use super::table::{Header, Table};
use super::{number, prose};

/// How many lines of titles may stand above a header.
const MAX_TITLE_LINES: u64 = 100;

pub(super) enum Layout {
    Unread(Option<InputFormat>),
    Rows(Rows),
    Table(Table),
    Judge(Judge),
    Finished,
}

pub(super) fn layout(source: &mut Source, format: Option<InputFormat>) -> Result<Layout, Fatal> {
    skip_comments(source)?;
    match format {
        _ if source.peek().is_none() => Ok(Layout::Finished),
        Some(InputFormat::Judge) => Ok(Layout::Judge(Judge::single())),
        Some(InputFormat::JudgeMulti) => Ok(Layout::Judge(Judge::multi())),
        Some(InputFormat::Rows | InputFormat::Jsonl | InputFormat::Json) => {
            Ok(Layout::Rows(Rows::new(format)))
        }
        None if starts_with_bracket(source) => Ok(Layout::Rows(Rows::new(format))),
        None | Some(InputFormat::Csv | InputFormat::Tsv) => table_or_rows(source, format),
    }
}

/// Consumes the blank lines and comments at the top, of which there may be any number.
fn skip_comments(source: &mut Source) -> Result<(), Fatal> {
    loop {
        source.skip_byte_order_mark();
        if source.peek().is_none() || starts_with_bracket(source) {
            return Ok(());
        }
        let number = source.line();
        let line = source.glance(0);
        check_is_text(line, number)?;
        if !line.is_empty() && !is_comment(line) {
            return Ok(());
        }
        source.skip_line();
    }
}

/// Needs no line end, which a JSON array that is still being written may not have.
fn starts_with_bracket(source: &mut Source) -> bool {
    match source.peek() {
        Some(b'{') => true,
        Some(b'[' | b'(') => !source.peek_at(1).is_some_and(|next| next.is_ascii_alphabetic()),
        _ => false,
    }
}

fn table_or_rows(source: &mut Source, format: Option<InputFormat>) -> Result<Layout, Fatal> {
    let delimiters = if format == Some(InputFormat::Tsv) { b"\t" } else { Table::DELIMITERS };
    let first_line = source.line();
    let (mut offset, mut lone_count, mut has_other_header) = (0, None, false);
    for number in first_line..=first_line + MAX_TITLE_LINES {
        if source.peek_at(offset).is_none() {
            break;
        }
        let is_comment = is_comment(source.glance(offset).trim_ascii());
        if !is_comment && let Some(header) = Header::at(source, offset, delimiters) {
            if let Some(field) = header.repeated() {
                let message = format!("the header has more than one {} column", field.name());
                return Err(Fatal { line: number, message });
            }
            source.advance_over_lines(offset);
            source.skip_line();
            return Ok(Layout::Table(Table::new(header)));
        }
        let line = source.glance(offset);
        check_is_text(line, number)?;
        offset += line.len() + 1;
        let line = line.trim_ascii();
        match lone_count {
            Some(count_line) if is_row(line) => return Err(ambiguous(count_line)),
            None if format.is_none() && is_count(line) => lone_count = Some(number),
            None if is_row(line) => break,
            _ => {
                has_other_header |= !(is_comment || prose::is_blank(line) || prose::is_title(line))
            }
        }
        // The rest of a very long line must not be taken for another line.
        if source.peek_at(offset - 1) != Some(b'\n') {
            break;
        }
    }
    if format.is_some() && has_other_header {
        return Err(Fatal {
            line: first_line,
            message: "no header names a \"values\" column".into(),
        });
    }
    Ok(Layout::Rows(Rows::new(format)))
}

fn is_count(line: &[u8]) -> bool {
    let mut words = line.split(|byte| b" \t,;\"".contains(byte)).filter(|word| !word.is_empty());
    let is_whole = |word| number::parse(word).is_ok_and(|count| count >= 0);
    words.next().is_some_and(is_whole) && words.next().is_none_or(is_comment)
}

/// Whether `line` is meant as a row, good or bad, and so is no title.
fn is_row(line: &[u8]) -> bool {
    let is_numeric = |word: &[u8]| {
        let is_decimal = |byte: &u8| byte.is_ascii_digit() || b".eE+".contains(byte);
        let unsigned = word.strip_prefix(b"-").unwrap_or(word);
        number::parse(word).is_ok() || prose::has_digit(word) && unsigned.iter().all(is_decimal)
    };
    let line = prose::heading(line).map_or(line, |(_, rest)| rest);
    let mut words = line.split(|&byte| ends_word(byte)).filter(|word| !word.is_empty());
    match line {
        [b'{', ..] => true,
        [first, rest @ ..] if is_opener(*first) => {
            !rest.first().is_some_and(u8::is_ascii_alphabetic)
        }
        _ if prose::label_length(line).is_some() => true,
        _ => words.next().is_some_and(is_numeric) && words.next().is_none_or(is_numeric),
    }
}

fn ambiguous(line: u64) -> Fatal {
    let message = "a lone number may be a row or a count; pass --input-format judge if it counts \
                   the values, --input-format judge-multi if it counts the games, or \
                   --input-format rows if each line is a row";
    Fatal { line, message: message.into() }
}

fn check_is_text(line: &[u8], number: u64) -> Result<(), Fatal> {
    // Tabs, form feeds and the escape of a terminal's colours occur in text.
    if line.iter().all(|byte| !byte.is_ascii_control() || b"\t\x0c\x1b".contains(byte)) {
        return Ok(());
    }
    let message = match line {
        [0x1F, 0x8B, ..] => "the input is compressed; pipe it through gunzip",
        [b'P', b'K', ..] => {
            "the input is a workbook or a zip archive; save it as CSV, or unpack it"
        }
        _ => "the input is not text in UTF-8 or UTF-16",
    };
    Err(Fatal { line: number, message: message.into() })
}
