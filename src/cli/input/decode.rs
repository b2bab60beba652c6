//! Turns UTF-16 into UTF-8, and leaves anything else as it is.

use std::io::{self, Chain, Cursor, Read, Take};
use std::mem;

use encoding_rs_io::DecodeReaderBytes;

/// A stream with its first bytes put back.
type Rewound<R> = Chain<Cursor<Vec<u8>>, Take<R>>;

pub(super) enum Decoded<R> {
    Unread(R),
    Utf8(Rewound<R>),
    Utf16(Box<DecodeReaderBytes<Rewound<R>, Vec<u8>>>),
    Failed,
}

impl<R: Read> Decoded<R> {
    /// Decides on two bytes. The decoder's own sniffer waits for three, which is more than `7\n`.
    fn sniff(mut stream: R) -> io::Result<Self> {
        let mut head = Vec::new();
        stream.by_ref().take(2).read_to_end(&mut head)?;
        // A terminal reports its end only once.
        let rest = stream.take(if head.len() < 2 { 0 } else { u64::MAX });
        let marked = match head[..] {
            [0xFF, 0xFE] | [0xFE, 0xFF] => head,
            [ascii @ 1..0x80, 0] => vec![0xFF, 0xFE, ascii, 0],
            [0, ascii @ 1..0x80] => vec![0xFE, 0xFF, 0, ascii],
            _ => return Ok(Self::Utf8(Cursor::new(head).chain(rest))),
        };
        Ok(Self::Utf16(Box::new(DecodeReaderBytes::new(Cursor::new(marked).chain(rest)))))
    }
}

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Utf8(stream) => stream.read(buffer),
            Self::Utf16(stream) => stream.read(buffer),
            Self::Failed => Ok(0),
            Self::Unread(_) => {
                if let Self::Unread(stream) = mem::replace(self, Self::Failed) {
                    *self = Self::sniff(stream)?;
                }
                self.read(buffer)
            }
        }
    }
}
