//! Tests of the readers through their interface.

mod examples;
mod properties;
mod streaming;

use std::io::{self, Read};

use super::problem::Fatal;
use super::{InputFormat, Reader, Record};

/// Hands out at most `size` bytes a read.
struct Pieces<'a> {
    bytes: &'a [u8],
    size: usize,
}

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = self.size.min(buffer.len());
        self.bytes.read(&mut buffer[..size])
    }
}

/// The records of a file, and what stopped it if it was not read to the end.
type Outcome = (Vec<Record>, Option<Fatal>);

fn read_in_pieces(bytes: &[u8], format: Option<InputFormat>, size: usize) -> Outcome {
    let mut reader = Reader::new(Pieces { bytes, size }, format);
    let (mut records, mut record) = (Vec::new(), Record::default());
    loop {
        match reader.next(&mut record) {
            Ok(true) => records.push(record.clone()),
            end => return (records, end.err()),
        }
        assert!(records.len() <= bytes.len() + 1, "no end to {}", bytes.escape_ascii());
    }
}

/// Reads whole and a byte at a time, which also holds the fast path against the general one.
fn read(bytes: impl AsRef<[u8]>, format: Option<InputFormat>) -> Outcome {
    let bytes = bytes.as_ref();
    let whole = read_in_pieces(bytes, format, usize::MAX);
    assert_eq!(whole, read_in_pieces(bytes, format, 1), "{format:?} {}", bytes.escape_ascii());
    whole
}

/// Such as `[1, 2] invalid_input@2 fatal@3`, where the numbers after `@` are lines.
fn summary(bytes: impl AsRef<[u8]>, format: Option<InputFormat>) -> String {
    let (records, fatal) = read(bytes, format);
    let describe = |record: &Record| match &record.error {
        Some(error) => format!("{}@{}", error.kind().name(), record.line),
        None => format!("{:?}", record.values),
    };
    let fatal = fatal.map(|fatal| format!("fatal@{}", fatal.line));
    records.iter().map(describe).chain(fatal).collect::<Vec<_>>().join(" ")
}

fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes_of).collect()
}
