//! Reads requests as prost does, except that repeated integers stay [`Packed`].

use std::borrow::Cow;

use bytes::{Buf, Bytes};
use prost::Message;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint};
use tonic::Status;

use super::convert::rules_of;
use super::{Packed, pb, rejection, width_of};
use crate::batch::check_lengths;
use crate::games::{Include, Rules, Variant};
use crate::pace::{Pace, STRIDE};
use crate::simd::Width;

const VALUES: u32 = 2;
const LENGTHS: u32 = 3;
const PLAYED: u32 = 5;

/// gRPC's status for bytes that are not a message.
#[cold]
pub(crate) fn malformed(cause: impl std::fmt::Display) -> Status {
    Status::internal(format!("the request is not a valid protobuf message: {cause}"))
}

/// Merges `message` into `head`, but for the two fields in `tags`, whose varints it returns.
/// `message` has the same bytes as `whole`.
#[inline(always)]
fn split<'a>(
    whole: &'a [u8],
    mut message: impl Buf,
    head: &mut impl Message,
    tags: [u32; 2],
    pace: &mut Pace,
) -> Result<[Cow<'a, [u8]>; 2], Status> {
    let mut fields = [Cow::Borrowed(&whole[..0]), Cow::Borrowed(&whole[..0])];
    while message.has_remaining() {
        pace.spend(4).map_err(rejection)?;
        let (tag, wire_type) = decode_key(&mut message).map_err(malformed)?;
        let lazy = tags.iter().position(|&lazy| lazy == tag);
        let (Some(field), WireType::Varint | WireType::LengthDelimited) = (lazy, wire_type) else {
            head.merge_field(tag, wire_type, &mut message, DecodeContext::default())
                .map_err(malformed)?;
            continue;
        };
        let before = &whole[whole.len() - message.remaining()..];
        let number = decode_varint(&mut message).map_err(malformed)?;
        let (mut varints, after) = before.split_at(before.len() - message.remaining());
        if wire_type == WireType::LengthDelimited {
            let run = usize::try_from(number).ok().and_then(|len| after.get(..len));
            let whole_run = run.filter(|run| run.last().is_none_or(|&last| last < 0x80));
            varints = whole_run.ok_or_else(|| malformed("a packed field is cut short"))?;
            message.advance(varints.len());
        }
        // Encoders may split a field or leave it unpacked. Joining the parts costs a copy.
        match &mut fields[field] {
            field if field.is_empty() => *field = Cow::Borrowed(varints),
            field => field.to_mut().extend_from_slice(varints),
        }
    }
    Ok(fields)
}

fn packed<B: AsRef<[u8]>>(bytes: B) -> Result<Packed<B>, Status> {
    Packed::new(bytes).ok_or_else(|| malformed("a varint is longer than 64 bits"))
}

/// A `SolveRequest`.
pub(crate) struct GameRequest<'a> {
    pub(crate) variant: i32,
    pub(crate) rules: Rules,
    pub(crate) include: Include,
    pub(crate) id: String,
    pub(crate) values: Packed<Cow<'a, [u8]>>,
    pub(crate) played: Packed<Cow<'a, [u8]>>,
}

impl<'a> GameRequest<'a> {
    /// Writes the id into `id_buffer`'s allocation.
    #[inline(always)]
    pub(crate) fn parse(
        message: &'a [u8],
        mut id_buffer: String,
        pace: &mut Pace,
    ) -> Result<Self, Status> {
        id_buffer.clear();
        let mut head = pb::SolveRequest { id: id_buffer, ..Default::default() };
        let [values, played] = split(message, message, &mut head, [VALUES, PLAYED], pace)?;
        Ok(Self {
            variant: head.variant,
            rules: rules_of(head.rules),
            include: Include {
                line: head.include_line,
                moves: head.include_moves,
                losses: head.include_losses,
            },
            id: head.id,
            values: packed(values)?,
            played: packed(played)?,
        })
    }
}

/// A `SolveBatchRequest` whose shape is checked.
pub(crate) struct BatchRequest {
    pub(crate) variant: Variant,
    pub(crate) parameter: usize,
    pub(crate) lengths: Packed<Bytes>,
    pub(crate) values: BatchValues,
}

pub(crate) enum BatchValues {
    Packed(Packed<Bytes>),
    Raw(Bytes, Width),
}

impl BatchValues {
    fn len(&self) -> usize {
        match self {
            Self::Packed(values) => values.len(),
            Self::Raw(bytes, width) => bytes.len() / *width as usize,
        }
    }

    /// Removes and returns the first `count` values.
    pub(crate) fn split_front(&mut self, count: usize) -> Self {
        match self {
            Self::Packed(values) => Self::Packed(values.split_front(count)),
            Self::Raw(bytes, width) => Self::Raw(bytes.split_to(count * *width as usize), *width),
        }
    }
}

impl BatchRequest {
    /// Also returns how many bytes it had to copy out of `message`.
    pub(crate) fn parse(message: &Bytes, pace: &mut Pace) -> Result<(Self, usize), Status> {
        let (head, [values, lengths], copied) = split_batch(message, pace)?;
        let variant = Variant::from_number(head.variant).map_err(rejection)?;
        let parameter = rules_of(head.rules).parameter(variant).map_err(rejection)?;
        let values = match head.raw_values {
            Some(raw) => raw_values(raw, values.len())?,
            None => BatchValues::Packed(values),
        };
        let (mut unsummed, mut stride, mut total) = (lengths.clone(), Vec::new(), 0);
        while unsummed.len() > 0 {
            stride.clear();
            unsummed.split_front(STRIDE / 8).append_u32(&mut stride, pace).map_err(rejection)?;
            total += stride.iter().map(|&len| u64::from(len)).sum::<u64>();
        }
        check_lengths(total, values.len()).map_err(rejection)?;
        Ok((Self { variant, parameter, lengths, values }, copied))
    }
}

fn split_batch(
    message: &Bytes,
    pace: &mut Pace,
) -> Result<(pb::SolveBatchRequest, [Packed<Bytes>; 2], usize), Status> {
    let (mut head, mut copied) = (pb::SolveBatchRequest::default(), 0);
    let fields = split(message, message.clone(), &mut head, [VALUES, LENGTHS], pace)?;
    let [values, lengths] = fields.map(|field| match field {
        Cow::Borrowed(bytes) => message.slice_ref(bytes),
        Cow::Owned(bytes) => {
            copied += bytes.len();
            bytes.into_boxed_slice().into()
        }
    });
    Ok((head, [packed(values)?, packed(lengths)?], copied))
}

fn raw_values(raw: pb::RawValues, also_packed: usize) -> Result<BatchValues, Status> {
    let bytes = raw.data.len();
    let problem = match width_of(raw.r#type) {
        _ if also_packed > 0 => {
            format!(
                "set values or raw_values, not both; got {also_packed} values and {bytes} raw bytes"
            )
        }
        None => format!(
            "raw_values.type is {} for {bytes} bytes; set it to one of VALUE_TYPE_INT8 to VALUE_TYPE_INT64",
            raw.r#type
        ),
        Some(width) if !bytes.is_multiple_of(width as usize) => {
            format!(
                "raw_values has {bytes} bytes, not a whole number of {}-byte values",
                width as usize
            )
        }
        Some(width) => return Ok(BatchValues::Raw(raw.data, width)),
    };
    Err(Status::invalid_argument(problem))
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use prost::encoding::{sint64, uint32};

    use super::*;

    /// Valid fields in any order and encoding, then perhaps damaged.
    fn random_message(rng: &mut Rng) -> Vec<u8> {
        let mut bytes = Vec::new();
        for _ in 0..rng.usize(..6) {
            let (count, bits) = (rng.usize(..70), rng.u32(..64));
            let values: Vec<i64> = (0..count).map(|_| rng.i64(..) >> rng.u32(bits..64)).collect();
            let small: Vec<u32> = values.iter().map(|&value| value as u32).collect();
            match rng.u8(..7) {
                0 | 1 => sint64::encode_packed(rng.u32(1..10), &values, &mut bytes),
                2 => sint64::encode_packed(VALUES, &values, &mut bytes),
                3 => sint64::encode_repeated(rng.u32(1..10), &values, &mut bytes),
                4 => uint32::encode_packed(
                    rng.choice([LENGTHS, PLAYED]).unwrap(),
                    &small,
                    &mut bytes,
                ),
                5 => {
                    let rules = Some(pb::Rules { max_take: rng.u32(..9), initial_m: 1 });
                    let head =
                        pb::SolveRequest {
                            id: "é".repeat(count % 3), rules, ..Default::default()
                        };
                    head.encode(&mut bytes).unwrap();
                }
                _ => {
                    bytes.extend([VALUES as u8 * 8 + 2, count as u8 % 24]);
                    bytes.extend((0..count % 24).map(|_| {
                        rng.choice([0xff, 0xff, 0x80, 0x81, 0x80, 0xff, 0x80, 1, 2]).unwrap()
                    }));
                }
            }
        }
        if !bytes.is_empty() {
            let at = rng.usize(..bytes.len());
            match rng.u8(..6) {
                0 => bytes.truncate(at),
                1 => bytes[at] = rng.u8(..),
                _ => {}
            }
        }
        bytes
    }

    fn decoded<B: AsRef<[u8]>>(signed: &Packed<B>, unsigned: &Packed<B>) -> (Vec<i64>, Vec<u32>) {
        let mut numbers = (Vec::new(), Vec::new());
        signed.append_signed(&mut numbers.0, &mut Pace::unchecked()).unwrap();
        unsigned.append_u32(&mut numbers.1, &mut Pace::unchecked()).unwrap();
        assert_eq!((signed.len(), unsigned.len()), (numbers.0.len(), numbers.1.len()));
        numbers
    }

    #[test]
    fn reads_valid_and_invalid_bytes_as_prost_does() {
        let (rng, pace, mut valid) = (&mut Rng::with_seed(1), &mut Pace::unchecked(), 0);
        for _ in 0..60_000 {
            let bytes = Bytes::from(random_message(rng));
            let game = GameRequest::parse(&bytes, "stale".into(), pace).ok().map(|game| {
                let Include { line, moves, losses } = game.include;
                (
                    game.variant,
                    game.rules,
                    [line, moves, losses],
                    game.id,
                    decoded(&game.values, &game.played),
                )
            });
            let wanted = pb::SolveRequest::decode(&bytes[..]).ok().map(|game| {
                let include = [game.include_line, game.include_moves, game.include_losses];
                (game.variant, rules_of(game.rules), include, game.id, (game.values, game.played))
            });
            assert_eq!(game, wanted, "{bytes:?}");
            valid += usize::from(game.is_some());

            let batch = split_batch(&bytes, pace).ok().map(|(head, [mut back, lengths], _)| {
                let front = back.split_front(rng.usize(..=back.len()));
                let (mut values, lengths) = decoded(&front, &lengths);
                values.extend(decoded(&back, &front).0);
                pb::SolveBatchRequest { values, lengths, ..head }
            });
            assert_eq!(batch, pb::SolveBatchRequest::decode(&bytes[..]).ok(), "{bytes:?}");
        }
        assert!((10_000..50_000).contains(&valid), "{valid} valid messages is a lopsided test");
    }
}
