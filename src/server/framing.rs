//! gRPC's framing of messages, its compression, and its deadline header.

use std::io::{Read, Write};
use std::time::Duration;

use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use http::HeaderMap;

use tonic::Status;

use crate::error::quoted;
use crate::pace::{Pace, STRIDE};
use crate::wire::rejection;

pub(super) const PREFIX_BYTES: usize = 5;

/// gzip makes shorter messages longer.
const WORTH_COMPRESSING: usize = 256;

/// The prefix of a message.
#[derive(Debug, Clone, Copy)]
pub(super) struct Prefix {
    pub(super) compressed: bool,
    pub(super) len: usize,
}

/// Which directions of a call use gzip.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Gzip {
    pub(super) requests: bool,
    pub(super) replies: bool,
}

impl Gzip {
    /// Most clients list gzip as acceptable unasked, and compressing costs more than solving. So
    /// replies are compressed only for a client that also compresses its requests.
    pub(super) fn negotiate(headers: &HeaderMap) -> Result<Self, Status> {
        let text = |name| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
        match text("grpc-encoding").as_deref() {
            None | Some("identity") => Ok(Self::default()),
            Some("gzip") => {
                let accepted = text("grpc-accept-encoding").unwrap_or_default();
                Ok(Self {
                    requests: true,
                    replies: accepted.split(',').any(|name| name.trim() == "gzip"),
                })
            }
            Some(other) => {
                Err(Status::unimplemented(format!("cannot decompress {}; use gzip", quoted(other))))
            }
        }
    }

    pub(super) fn read_prefix(
        self,
        [flag, len @ ..]: [u8; PREFIX_BYTES],
    ) -> Result<Prefix, Status> {
        if flag > u8::from(self.requests) {
            let message =
                format!("a message has the compression flag {flag}, against its grpc-encoding");
            return Err(Status::internal(message));
        }
        Ok(Prefix { compressed: flag == 1, len: u32::from_be_bytes(len) as usize })
    }

    /// Appends the message that `encode` appends, with its prefix.
    pub(super) fn write(
        self,
        encode: impl FnOnce(&mut Vec<u8>),
        to: &mut Vec<u8>,
        pace: &mut Pace,
    ) {
        let start = to.len();
        to.extend([0; PREFIX_BYTES]);
        encode(to);
        let payload = &to[start + PREFIX_BYTES..];
        if self.replies
            && payload.len() >= WORTH_COMPRESSING
            && let Some(compressed) =
                deflate(payload, pace).filter(|bytes| bytes.len() < payload.len())
        {
            to.truncate(start + PREFIX_BYTES);
            to.extend_from_slice(&compressed);
            to[start] = 1;
        }
        let len = (to.len() - start - PREFIX_BYTES) as u32;
        to[start + 1..start + PREFIX_BYTES].copy_from_slice(&len.to_be_bytes());
    }
}

fn deflate(bytes: &[u8], pace: &mut Pace) -> Option<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    for stride in bytes.chunks(STRIDE) {
        pace.spend(stride.len()).ok()?;
        encoder.write_all(stride).ok()?;
    }
    encoder.finish().ok()
}

/// Appends the inflated bytes. If there are more than `limit`, appends none and returns false.
pub(super) fn inflate(
    compressed: &[u8],
    limit: usize,
    to: &mut Vec<u8>,
    pace: &mut Pace,
) -> Result<bool, Status> {
    let (start, mut decoder) = (to.len(), MultiGzDecoder::new(compressed));
    loop {
        let wanted = STRIDE.min(limit + 1 - (to.len() - start));
        let read = (&mut decoder).take(wanted as u64).read_to_end(to);
        let read = read
            .map_err(|error| Status::internal(format!("a message is not valid gzip: {error}")))?;
        if to.len() - start > limit {
            to.truncate(start);
            return Ok(false);
        }
        if read < wanted {
            return Ok(true);
        }
        pace.spend(read).map_err(rejection)?;
    }
}

/// The `grpc-timeout` header: at most eight digits and a unit.
pub(super) fn timeout(headers: &HeaderMap) -> Result<Option<Duration>, Status> {
    let Some(value) = headers.get("grpc-timeout") else { return Ok(None) };
    let parse = || {
        let (unit, digits) = value.as_bytes().split_last()?;
        let count: u32 = str::from_utf8(digits).ok()?.parse().ok()?;
        let unit = match unit {
            b'H' => Duration::from_secs(3600),
            b'M' => Duration::from_secs(60),
            b'S' => Duration::from_secs(1),
            b'm' => Duration::from_millis(1),
            b'u' => Duration::from_micros(1),
            b'n' => Duration::from_nanos(1),
            _ => return None,
        };
        Some(unit * count)
    };
    parse().map(Some).ok_or_else(|| Status::internal("grpc-timeout is not a number and a unit"))
}
