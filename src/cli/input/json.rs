//! A game as a JSON object, in every spelling that the protobuf JSON mapping allows.
//!
//! serde_json only undoes escapes here. As a parser it would round `9007199254740993.0`, could not
//! go on after a broken record, and would be several times slower on a stream.

use super::number;
use super::problem::{MAX_WORD, invalid, shown, too_large};
use super::record::{Field, Record, Setter};
use super::scanner::Scanner;
use super::syntax::{ends_word, is_opener};
use crate::error::Error;
use crate::games::Variant;
use std::borrow::Cow;

/// Reads the rest of an object whose `{` has been consumed. After a bad value it notes the error
/// in `record` and goes on, since the id may come later. It returns only errors of syntax.
pub(super) fn read_record(
    scanner: &mut Scanner,
    setter: &mut Setter,
    record: &mut Record,
) -> Result<(), Error> {
    let mut object = Object { scanner, setter, record, seen: 0, has_values: false };
    object.members(false)?;
    if !object.has_values {
        record.fail(invalid("the record has no \"values\""));
    }
    Ok(())
}

struct Object<'a, 's, 'r> {
    scanner: &'a mut Scanner<'s, 'r>,
    setter: &'a mut Setter,
    record: &'a mut Record,
    /// A bit for each [`Field`].
    seen: u16,
    has_values: bool,
}

impl Object<'_, '_, '_> {
    fn members(&mut self, in_rules: bool) -> Result<(), Error> {
        let depth = self.scanner.depth();
        loop {
            match self.scanner.skip_space() {
                Some(b'}') => break,
                Some(b'"') => {}
                _ => return Err(self.scanner.unexpected("a key in double quotes")),
            }
            let field = self.key(in_rules)?;
            if self.scanner.skip_space() != Some(b':') {
                return Err(self.scanner.unexpected("a colon"));
            }
            self.scanner.source.advance(1);
            if let Err(error) = self.value(field) {
                self.record.fail(error);
                self.scanner.recover(depth);
            }
            match self.scanner.skip_space() {
                Some(b',') => self.scanner.source.advance(1),
                Some(b'}') => break,
                _ => return Err(self.scanner.unexpected("a comma or }")),
            }
        }
        self.scanner.close();
        Ok(())
    }

    /// The field that the next key sets, or `None` if its value is to be skipped.
    fn key(&mut self, in_rules: bool) -> Result<Option<Field>, Error> {
        self.scanner.string(|text| {
            let name = text.and_then(|text| unescape(text).ok()).unwrap_or_default();
            let problem = match Field::named(&name) {
                field if in_rules && !matches!(field, Some(Field::MaxTake | Field::InitialM)) => {
                    format!("unknown rule {}; choose max_take or initial_m", shown(&name))
                }
                Some(Field::Lengths) => {
                    "\"lengths\" belongs to a batch request; give each row its own record".into()
                }
                Some(field) if self.seen & 1 << field as u16 != 0 => {
                    format!("the record sets {} twice", field.name())
                }
                Some(field) => {
                    self.seen |= 1 << field as u16;
                    return Ok(Some(field));
                }
                None => return Ok(None),
            };
            self.record.fail(invalid(problem));
            Ok(None)
        })
    }

    fn value(&mut self, field: Option<Field>) -> Result<(), Error> {
        let Some(field) = field else { return self.scanner.skip_value() };
        match (field, self.scanner.skip_space()) {
            (Field::Values | Field::Played, Some(b'[')) => {
                self.has_values |= field == Field::Values;
                self.scanner.open();
                self.setter.list(self.record, field, |list| self.scanner.list(Some(b']'), list))
            }
            (Field::Rules, Some(b'{')) if !self.scanner.at_margin() || self.scanner.is_pretty() => {
                self.scanner.open();
                self.members(true)
            }
            (_, Some(b'"')) => self.scanner.string(|text| {
                let text = text.ok_or_else(|| too_large(field.name(), MAX_WORD, "bytes"))?;
                self.setter.scalar(self.record, field, &unescape(text)?)
            }),
            (_, Some(next)) if is_opener(next) => {
                self.scanner.skip_value()?;
                let found = if next == b'{' { "an object" } else { "an array" };
                Err(invalid(format!("{} cannot be {found}", field.name())))
            }
            (_, Some(next)) if !ends_word(next) => self.scanner.word(|text| {
                if text == b"null" {
                    return Ok(());
                }
                if field == Field::Variant
                    && let Some(variant) = enum_value(text)
                {
                    self.record.variant = variant;
                    return Ok(());
                }
                self.setter.scalar(self.record, field, text)
            }),
            _ => Err(self.scanner.unexpected("a value")),
        }
    }
}

/// What `text` means as a number of the schema's enum, in which zero is no variant.
fn enum_value(text: &[u8]) -> Option<Option<Variant>> {
    let number = number::parse(text).ok()?;
    let variant = Variant::ALL.iter().copied().find(|&variant| variant as i64 == number);
    (number == 0 || variant.is_some()).then_some(variant)
}

#[inline]
fn unescape(string: &[u8]) -> Result<Cow<'_, [u8]>, Error> {
    let content = &string[1..string.len() - 1];
    if content.iter().all(|&byte| byte != b'\\') {
        return Ok(content.into());
    }
    let text: String = serde_json::from_slice(string)
        .map_err(|_| invalid(format!("{} is not a valid JSON string", shown(content))))?;
    Ok(text.into_bytes().into())
}
