//! Games one after another: a row a line, JSON Lines and JSON arrays, in any mix.

use super::json;
use super::options::InputFormat;
use super::problem::{Fatal, invalid, shown};
use super::prose::{self, Heading};
use super::record::{Record, Setter};
use super::scanner::Scanner;
use super::source::Source;
use super::syntax::{at_comment, closer_of, is_closer, is_comment, is_opener};
use crate::error::Error;

pub(super) struct Rows {
    format: Option<InputFormat>,
    /// The closing bracket and first line of the array that the next game is in.
    array: Option<(u8, u64)>,
    /// The heading of a pasted page whose text goes on below it.
    under: Option<Heading>,
    title_line: Option<u64>,
    found_game: bool,
}

impl Rows {
    pub(super) fn new(format: Option<InputFormat>) -> Self {
        Self { format, array: None, under: None, title_line: None, found_game: false }
    }

    pub(super) fn next(
        &mut self,
        source: &mut Source,
        setter: &mut Setter,
        record: &mut Record,
    ) -> Result<bool, Fatal> {
        loop {
            source.skip_blanks();
            record.line = source.line();
            let found = match (source.peek(), self.array) {
                (None, _) => return self.finish(record),
                (Some(b'\n'), _) => {
                    self.under = None;
                    skip_line(source)
                }
                (Some(_), None)
                    if self.under == Some(Heading::Output)
                        && prose::is_answer(source.glance(0)) =>
                {
                    self.under = None;
                    skip_line(source)
                }
                (Some(next), _) if is_opener(next) => self.bracketed(source, setter, record),
                (Some(next), Some((closer, _))) => {
                    self.between_elements(source, next, closer, record)
                }
                (Some(next), None) => self.line(source, next, setter, record),
            };
            if found {
                (self.found_game, self.under) = (true, None);
                return Ok(true);
            }
        }
    }

    fn finish(&mut self, record: &mut Record) -> Result<bool, Fatal> {
        if let Some((_, line)) = self.array.take() {
            record.fail(invalid(format!("the input ends inside the array opened on line {line}")));
            return Ok(true);
        }
        match self.title_line {
            Some(line) if !self.found_game => {
                Err(Fatal { line, message: "the input has text but no row of numbers".into() })
            }
            _ => Ok(false),
        }
    }

    /// Reads what an opening bracket starts. Like the methods below, returns whether it was a game.
    fn bracketed(&mut self, source: &mut Source, setter: &mut Setter, record: &mut Record) -> bool {
        let closer = source.peek().and_then(closer_of);
        let mut scanner = Scanner::new(source);
        let outcome = match (closer, scanner.open()) {
            (Some(closer @ (b']' | b'}')), Some(next))
                if is_opener(next) && self.array.is_none() =>
            {
                self.array = Some((closer, record.line));
                return false;
            }
            (Some(b'}'), Some(next)) if self.starts_record(next) => {
                json::read_record(&mut scanner, setter, record)
            }
            _ => scanner.list(closer, &mut record.values),
        };
        let mut closed = true;
        if let Err(error) = outcome {
            record.fail(error);
            if closer == Some(b']')
                && self.array.is_none()
                && record.values.is_empty()
                && scanner.games_follow()
            {
                self.array = Some((b']', record.line));
                return true;
            }
            closed = scanner.recover(0);
        }
        if closed && self.array.is_none() {
            end_line(source, closer != Some(b')'), record);
        }
        true
    }

    /// `{}` is an empty row only where records are not expected.
    fn starts_record(&self, after_brace: u8) -> bool {
        match after_brace {
            b'}' => self.format != Some(InputFormat::Rows),
            _ => matches!(after_brace, b'"' | b'\'') || after_brace.is_ascii_alphabetic(),
        }
    }

    fn between_elements(
        &mut self,
        source: &mut Source,
        next: u8,
        closer: u8,
        record: &mut Record,
    ) -> bool {
        match next {
            b',' => source.advance(1),
            b'#' | b'/' if at_comment(source) => source.skip_line(),
            _ if next == closer => {
                source.advance(1);
                self.array = None;
                end_line(source, true, record);
            }
            _ => {
                let mut scanner = Scanner::new(source);
                record.fail(scanner.unexpected("a row in brackets or a record"));
                if next == b';' || is_closer(next) {
                    source.advance(1);
                } else {
                    // It is an error already, whatever else is wrong with it.
                    _ = scanner.skip_value();
                }
            }
        }
        record.error.is_some()
    }

    /// Reads a line that does not start with a bracket.
    fn line(
        &mut self,
        source: &mut Source,
        first: u8,
        setter: &mut Setter,
        record: &mut Record,
    ) -> bool {
        if !first.is_ascii_digit() && (first != b'-' || source.peek_at(1) == Some(b' ')) {
            let line = source.glance(0);
            let heading = prose::heading(line);
            // In an explanation, `so piles = [2,3]` is part of the story.
            let is_story = heading.is_none() && self.under == Some(Heading::Explanation);
            let label = prose::label_length(line)
                .filter(|&length| !is_story || prose::words(&line[..length]) == 1);
            match (heading, label) {
                (Some((Heading::Input | Heading::Example, _)) | None, Some(length)) => {
                    source.advance(length);
                    return self.bracketed(source, setter, record);
                }
                (Some((Heading::Input | Heading::Example, rest @ [_, ..])), _)
                    if !prose::is_title(rest) =>
                {
                    let length = line.len() - rest.len();
                    source.advance(length);
                }
                (Some((heading, rest)), _) => {
                    let goes_on = heading == Heading::Explanation || rest.is_empty();
                    self.under = goes_on.then_some(heading);
                    return skip_line(source);
                }
                _ if self.is_prose(line) => return skip_line(source),
                _ if !self.found_game && prose::is_title(line) => {
                    self.title_line.get_or_insert(record.line);
                    return skip_line(source);
                }
                _ if !self.found_game && prose::is_sentence(line) && !prose::has_digit(line) => {
                    let message = format!("the header {} names no \"values\" column", shown(line));
                    record.fail(invalid(message));
                }
                _ => {}
            }
        }
        if let Err(error) = self.bare_row(source, record) {
            record.fail(error);
        }
        source.skip_line();
        // A line of nothing but separators is a spreadsheet's blank row.
        record.error.is_some() || !record.values.is_empty()
    }

    fn bare_row(&self, source: &mut Source, record: &mut Record) -> Result<(), Error> {
        let mut scanner = Scanner::new(source);
        match self.format {
            Some(InputFormat::Json | InputFormat::Jsonl) => {
                Err(scanner.unexpected("a JSON array or object"))
            }
            _ => scanner.list(None, &mut record.values),
        }
    }

    fn is_prose(&self, line: &[u8]) -> bool {
        is_comment(line) || self.under == Some(Heading::Explanation) && prose::is_sentence(line)
    }
}

/// Passes over a line that holds no game.
fn skip_line(source: &mut Source) -> bool {
    source.skip_line();
    false
}

/// Consumes what may follow a closing bracket: padding, a comment, or up to another game. Rows in
/// parentheses cannot share a line, because `(1);(2)` is how accountants write negative numbers.
fn end_line(source: &mut Source, may_share: bool, record: &mut Record) {
    source.skip_until(|byte| !matches!(byte, b' ' | b'\t' | b',' | b';'));
    match source.peek() {
        Some(b'[' | b'{') if may_share => return,
        None | Some(b'\n') => {}
        Some(_) => {
            let rest = source.glance(0);
            if !is_comment(rest) {
                record
                    .fail(invalid(format!("unexpected {} after the closing bracket", shown(rest))));
            }
        }
    }
    source.skip_line();
}
