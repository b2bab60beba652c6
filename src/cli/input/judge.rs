//! An online judge's input: a count, then that many values across any lines.

use super::number::{self, plain_run};
use super::problem::{Fatal, MAX_VALUES, MAX_WORD, invalid, shown, too_large};
use super::record::Record;
use super::scanner::Scanner;
use super::source::Source;
use super::syntax::at_comment;
use crate::error::Error;

pub(super) struct Judge {
    /// How many games the file has, once that is known.
    games: Option<usize>,
    games_read: usize,
}

impl Judge {
    pub(super) fn single() -> Self {
        Self { games: Some(1), games_read: 0 }
    }

    pub(super) fn multi() -> Self {
        Self { games: None, games_read: 0 }
    }

    pub(super) fn next(&mut self, source: &mut Source, record: &mut Record) -> Result<bool, Fatal> {
        let at_end = Scanner::new(source).skip_space().is_none();
        record.line = source.line();
        let Some(games) = self.games else {
            self.games = Some(count(source, "the number of games")?);
            return self.next(source, record);
        };
        match (at_end, self.games_read == games) {
            (true, true) => return Ok(false),
            (true, false) => {
                record.fail(invalid(format!(
                    "the input ends after {} of {games} games",
                    self.games_read
                )));
                self.games_read = games;
            }
            (false, true) => {
                let found = shown(source.glance(0));
                let message =
                    format!("{found} follows the last game; check the counts and --input-format");
                return Err(Fatal { line: record.line, message });
            }
            (false, false) => {
                read_game(source, record)?;
                self.games_read += 1;
                if self.games_read == games {
                    check_line_ends(source, record);
                }
            }
        }
        Ok(true)
    }
}

fn read_game(source: &mut Source, record: &mut Record) -> Result<(), Fatal> {
    let length = count(source, "the number of values")?;
    if length > MAX_VALUES {
        record.fail(too_large("the row", MAX_VALUES, "values"));
    }
    let mut scanner = Scanner::new(source);
    let mut read = 0;
    while read < length {
        if scanner.skip_space().is_none() {
            record.fail(invalid(format!("the input ends after {read} of {length} values")));
            break;
        }
        read += 1;
        match value(scanner.source) {
            Ok(value) if record.error.is_none() => {
                record.values.push(value);
                plain_values(scanner.source, &mut record.values, length);
                read = record.values.len();
            }
            Ok(_) => {}
            Err(error) => record.fail(scanner.locate(error)),
        }
    }
    Ok(())
}

/// The fast path: takes values for as long as they are plain and one space apart.
fn plain_values(source: &mut Source, values: &mut Vec<i64>, limit: usize) {
    let text = source.buffered();
    let mut taken = plain_run(text, *b" ", values, limit);
    // The run also ends at punctuation, which here makes the last value a bad one.
    if taken > 0 && !is_space(text[taken]) {
        values.pop();
        taken = memchr::memrchr(b' ', &text[..taken]).unwrap_or(0);
    }
    source.advance(taken);
}

/// More on the last game's line means that a count is wrong, and so is the game.
fn check_line_ends(source: &mut Source, record: &mut Record) {
    source.skip_blanks();
    if !source.at_line_end() && !at_comment(source) {
        let found = shown(source.glance(0));
        record
            .fail(invalid(format!("the row has more values than its count: {found} is left over")));
        source.skip_line();
    }
}

/// Without a count there is no telling where the next game starts.
fn count(source: &mut Source, what: &str) -> Result<usize, Fatal> {
    let count = value(source).and_then(|count| {
        usize::try_from(count).map_err(|_| invalid(format!("{count} is negative")))
    });
    count.map_err(|error| Fatal {
        line: source.line(),
        message: format!("expected {what}, but {error}"),
    })
}

/// Consumes everything up to the next space, so that a bad value still counts as one.
fn value(source: &mut Source) -> Result<i64, Error> {
    let length = source.find(0..MAX_WORD + 1, is_space);
    let value = match &source.buffered()[..length] {
        text if length > MAX_WORD => Err(too_large(&shown(text), MAX_WORD, "bytes")),
        text => number::parse_bare(text),
    };
    source.advance(length);
    source.skip_until(is_space);
    value
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n')
}
