//! A window on the input that knows its line, and gathers the games that are found in it.

use std::borrow::Cow;
use std::io::{ErrorKind, Read};
use std::ops::Range;

use memchr::{memchr, memchr_iter};

use super::line_ends::LineEnds;
use super::syntax::{BYTE_ORDER_MARK, is_comment};
use super::workbook::Doubts;
use crate::solver::Error;
use crate::system::memory;

/// The most bytes that one read asks for.
const READ: usize = 128 << 10;
/// How much of a line is looked at to tell what kind of line it is.
const MOST_PEEKED: usize = 64 << 10;

/// A warning, or the reason why the rest of a file cannot be read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Note {
    pub(crate) line: u64,
    pub(crate) message: String,
}

impl Note {
    pub(super) fn new(line: u64, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }

    pub(super) fn unreadable(line: u64, cause: impl std::fmt::Display) -> Self {
        Self::new(line, format!("cannot read the input: {cause}"))
    }

    pub(crate) fn in_file(&self, name: &str) -> String {
        format!("{name}:{}: {}", self.line, self.message)
    }
}

pub(super) enum FoundGame {
    /// Where the game's text is in [`Chunk::bytes`].
    Unread(Range<usize>),
    Read(Result<Vec<i64>, Error>),
}

/// Some of the input, and what was found in it.
#[derive(Default)]
pub(super) struct Chunk {
    /// Every line ends with `\n`, whatever the file has.
    pub(super) bytes: Vec<u8>,
    pub(super) line_ends: LineEnds,
    /// Each game with the number of its first line.
    pub(super) games: Vec<(u64, FoundGame)>,
    /// The cells of a sheet that may spoil some of those games.
    pub(super) doubts: Doubts,
    pub(super) warnings: Vec<Note>,
    pub(super) failure: Option<Note>,
    /// Whether a comment, a title or prose was passed over.
    pub(super) drops_text: bool,
}

/// The input as a format's `split` sees it. Offsets count from the first byte that is not consumed.
///
/// `split` looks ahead with `byte`, `find` and `peek_line`, and consumes with `advance` and `take`,
/// which also adds a game to the current [`Chunk`]. The stream is read only for a byte that is not
/// held yet. A read may block on a pipe, so the chunk is sent first, once more than `least_bytes` of
/// it are consumed. `finish` sends the last chunk.
///
/// `has_ended` is set at the end of the stream, and the bytes that are held can still give games.
/// `is_stopped` is set after a failed read, or once `send` returns false. The input then seems to
/// end, and no more games are taken.
pub(super) struct Text<'a> {
    stream: &'a mut dyn Read,
    buffer: Vec<u8>,
    least_bytes: usize,
    send: &'a mut dyn FnMut(Chunk) -> bool,
    chunk: Chunk,
    start: usize,
    line: u64,
    has_ended: bool,
    is_stopped: bool,
    /// The first line of a game whose text there was no memory for.
    overflow: Option<u64>,
}

/// Why no more was read.
enum Halt {
    End,
    NoRoom,
}

impl<'a> Text<'a> {
    pub(super) fn new(
        stream: &'a mut dyn Read,
        least_bytes: usize,
        send: &'a mut dyn FnMut(Chunk) -> bool,
    ) -> Self {
        Self {
            stream,
            buffer: vec![0; READ],
            least_bytes,
            send,
            chunk: Chunk::default(),
            start: 0,
            line: 1,
            has_ended: false,
            is_stopped: false,
            overflow: None,
        }
    }

    pub(super) fn remember_line_ends(&mut self, is_remembered: bool) {
        self.chunk.line_ends.is_remembered = is_remembered;
    }

    /// Some of [`Self::rest`] with the file's own line ends, if they are remembered.
    pub(super) fn as_saved(&self, range: Range<usize>) -> Cow<'_, [u8]> {
        let in_chunk = self.start + range.start..self.start + range.end;
        self.chunk.line_ends.restore(&self.chunk.bytes, in_chunk)
    }

    pub(super) fn line(&self) -> u64 {
        self.line
    }

    /// What has been read and not consumed.
    pub(super) fn rest(&self) -> &[u8] {
        &self.chunk.bytes[self.start..]
    }

    #[inline]
    pub(super) fn byte(&mut self, offset: usize) -> Option<u8> {
        while offset >= self.rest().len() {
            self.fill().ok()?;
        }
        Some(self.rest()[offset])
    }

    /// Shows `end_in` the input piece by piece until it finds an end, or `most` bytes have passed.
    pub(super) fn find(
        &mut self,
        from: usize,
        most: usize,
        mut end_in: impl FnMut(&[u8]) -> Option<usize>,
    ) -> usize {
        let limit = from.saturating_add(most);
        let mut offset = from;
        while offset < limit && self.byte(offset).is_some() {
            let piece = &self.rest()[offset..limit.min(self.rest().len())];
            match end_in(piece) {
                Some(end) => return offset + end,
                None => offset += piece.len(),
            }
        }
        offset
    }

    /// Like `find`, for the end of a game of any length, which must be taken next. Text that there
    /// is no memory for is consumed, and the game becomes an error.
    #[inline]
    pub(super) fn find_end(
        &mut self,
        mut offset: usize,
        mut end_in: impl FnMut(&[u8]) -> Option<usize>,
    ) -> usize {
        loop {
            if let Some(end) = end_in(&self.rest()[offset..]) {
                return offset + end;
            }
            offset = self.rest().len();
            match self.fill() {
                Ok(()) => {}
                Err(Halt::End) => return offset,
                Err(Halt::NoRoom) => {
                    self.overflow.get_or_insert(self.line);
                    self.advance(offset);
                    offset = 0;
                }
            }
        }
    }

    pub(super) fn has_overflowed(&self) -> bool {
        self.overflow.is_some()
    }

    /// The line from `offset` on, or the start of it if it is very long.
    pub(super) fn peek_line(&mut self, offset: usize) -> &[u8] {
        let end = self.find(offset, MOST_PEEKED, |piece| memchr(b'\n', piece));
        self.rest().get(offset..end).unwrap_or_default()
    }

    /// Consumes bytes that have been seen.
    #[inline]
    pub(super) fn advance(&mut self, count: usize) {
        self.line += memchr_iter(b'\n', &self.rest()[..count]).count() as u64;
        self.start += count;
    }

    /// Consumes the rest of this line and its end.
    pub(super) fn skip_line(&mut self) {
        let is_blank = self.peek_line(0).trim_ascii().is_empty();
        self.note_dropped_text(!is_blank);
        while self.byte(0).is_some() {
            match memchr(b'\n', self.rest()) {
                Some(end) => return self.advance(end + 1),
                None => self.advance(self.rest().len()),
            }
        }
    }

    /// Each of several joined files may start with a byte-order mark.
    pub(super) fn skip_byte_order_mark(&mut self) {
        if self.byte(0) == Some(BYTE_ORDER_MARK[0])
            && self.peek_line(0).starts_with(BYTE_ORDER_MARK)
        {
            self.start += BYTE_ORDER_MARK.len();
        }
    }

    /// Consumes blanks, line ends and comments. Returns the next byte, and how far it is indented.
    #[inline]
    pub(super) fn skip_space(&mut self) -> Option<(u8, usize)> {
        self.skip_space_up_to(|_| false)
    }

    /// Like `skip_space`, but it stops at a comment that `is_wanted`.
    #[inline]
    pub(super) fn skip_space_up_to(
        &mut self,
        is_wanted: impl Fn(&[u8]) -> bool,
    ) -> Option<(u8, usize)> {
        let mut indent = 0;
        loop {
            self.skip_byte_order_mark();
            match self.byte(0)? {
                b' ' | b'\t' => {
                    self.start += 1;
                    indent += 1;
                }
                b'\n' => {
                    self.start += 1;
                    self.line += 1;
                    indent = 0;
                }
                b'#' | b'/' | b'`'
                    if is_comment(self.peek_line(0)) && !is_wanted(self.peek_line(0)) =>
                {
                    self.skip_line();
                    indent = 0;
                }
                next => return Some((next, indent)),
            }
        }
    }

    /// Consumes this many bytes as one game.
    #[inline]
    pub(super) fn take(&mut self, length: usize) {
        match self.overflow.take() {
            None => self.push(self.line, FoundGame::Unread(self.start..self.start + length)),
            Some(line) => {
                let message = "the row's text needs more memory than this machine gives";
                self.add(line, Err(Error::new(crate::solver::ErrorKind::TooLarge, message)));
            }
        }
        self.advance(length);
        // A long text goes in a chunk of its own, which is freed before its game is solved.
        if length > 8 * READ && self.rest().len() <= READ && !self.is_stopped {
            self.send_chunk();
        }
    }

    #[inline]
    pub(super) fn take_line(&mut self) {
        let end = self.find_end(0, |piece| memchr(b'\n', piece).map(|end| end + 1));
        self.take(end);
    }

    /// Consumes the rest of this line as a game with this error.
    pub(super) fn refuse_line(&mut self, error: Error) {
        let line = self.overflow.take().unwrap_or(self.line);
        self.add(line, Err(error));
        self.skip_line();
    }

    /// Adds a game that needs no more reading.
    pub(super) fn add(&mut self, line: u64, row: Result<Vec<i64>, Error>) {
        self.push(line, FoundGame::Read(row));
    }

    #[inline]
    fn push(&mut self, line: u64, game: FoundGame) {
        if !self.is_stopped {
            self.chunk.games.push((line, game));
        }
    }

    pub(super) fn note_dropped_text(&mut self, is_dropped: bool) {
        self.chunk.drops_text |= is_dropped;
    }

    pub(super) fn warn(&mut self, line: u64, message: impl Into<String>) {
        self.chunk.warnings.push(Note::new(line, message));
    }

    /// Sends what is left. A failed read is reported in place of `failure`, which it may have caused.
    pub(super) fn finish(mut self, failure: Option<Note>) {
        if !self.is_stopped || self.chunk.failure.is_some() {
            self.chunk.failure = self.chunk.failure.or(failure);
            (self.send)(self.chunk);
        }
    }

    fn send_chunk(&mut self) {
        let mut bytes = Vec::with_capacity(self.rest().len() + self.least_bytes + READ);
        bytes.extend_from_slice(self.rest());
        let next = Chunk {
            bytes,
            line_ends: self.chunk.line_ends.of_rest(self.start),
            games: Vec::with_capacity(self.chunk.games.len()),
            ..Chunk::default()
        };
        let chunk = std::mem::replace(&mut self.chunk, next);
        self.start = 0;
        let is_empty = chunk.games.is_empty() && chunk.warnings.is_empty();
        if is_empty {
            // An empty chunk is not sent, so the next chunk reports what was dropped.
            self.chunk.drops_text = chunk.drops_text;
        } else if !(self.send)(chunk) {
            self.is_stopped = true;
        }
    }

    #[cold]
    fn fill(&mut self) -> Result<(), Halt> {
        if self.start > self.least_bytes && !self.has_ended && !self.is_stopped {
            self.send_chunk();
        }
        if self.has_ended || self.is_stopped {
            return Err(Halt::End);
        }
        let bytes = &mut self.chunk.bytes;
        if bytes.len() as u64 > memory::total() / 4 || bytes.try_reserve(READ).is_err() {
            return Err(Halt::NoRoom);
        }
        match self.stream.read(&mut self.buffer) {
            Ok(0) => self.has_ended = true,
            Ok(count) => self.chunk.line_ends.append(&self.buffer[..count], &mut self.chunk.bytes),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => {
                self.chunk.failure = Some(Note::unreadable(self.line, error));
                self.is_stopped = true;
            }
        }
        Ok(())
    }
}
