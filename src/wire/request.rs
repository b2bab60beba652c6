//! Reads requests as prost does, except that repeated integers stay [`Packed`].

use std::borrow::Cow;

use bytes::{Buf, Bytes};
use prost::Message;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint};
use tonic::Status;

use super::convert::{name_of, question_of, rejection, width_of};
use super::packed::Packed;
use crate::proto as pb;
use crate::record::moves_given_twice;
use crate::resolve::GameName;
use crate::solver::{
    Error, Include, Pace, Question, STRIDE, Width, check_lengths, check_played, most_typed_moves,
    total,
};

// The field numbers of the repeated integers. `VALUES` is in both requests, `PLAYED` only in
// `SolveRequest`, and the others only in `SolveBatchRequest`.
pub(crate) const VALUES: u32 = 2;
pub(super) const LENGTHS: u32 = 3;
pub(crate) const PLAYED: u32 = 5;
pub(super) const BATCH_PLAYED: u32 = 6;
pub(super) const PLAYED_LENGTHS: u32 = 7;

/// gRPC's status for bytes that are not a message.
#[cold]
pub(crate) fn malformed(cause: impl std::fmt::Display) -> Status {
    Status::internal(format!("the request is not a valid protobuf message: {cause}"))
}

/// Merges `message` into `head`, but for the fields in `tags`, whose varints it returns.
/// `message` has the same bytes as `whole`.
#[inline(always)]
fn split<'a, const COUNT: usize>(
    whole: &'a [u8],
    mut message: impl Buf,
    head: &mut impl Message,
    tags: [u32; COUNT],
    pace: &mut Pace,
) -> Result<[Cow<'a, [u8]>; COUNT], Status> {
    let mut fields = tags.map(|_| Cow::Borrowed(&whole[..0]));
    while message.has_remaining() {
        pace.spend(4).map_err(rejection)?;
        let (tag, wire_type) = decode_key(&mut message).map_err(malformed)?;
        let position = tags.iter().position(|&kept_packed| kept_packed == tag);
        let (Some(field), WireType::Varint | WireType::LengthDelimited) = (position, wire_type)
        else {
            head.merge_field(tag, wire_type, &mut message, DecodeContext::default())
                .map_err(malformed)?;
            continue;
        };
        // The first varint is the one element of an unpacked field, or the length of a packed field.
        let before = &whole[whole.len() - message.remaining()..];
        let number = decode_varint(&mut message).map_err(malformed)?;
        let (mut varints, after) = before.split_at(before.len() - message.remaining());
        if wire_type == WireType::LengthDelimited {
            let run = usize::try_from(number).ok().and_then(|len| after.get(..len));
            let whole_run = run.filter(|run| run.last().is_none_or(|&last| last < 0x80));
            varints = whole_run.ok_or_else(|| malformed("a packed field is cut short"))?;
            message.advance(varints.len());
        }
        // Encoders may split a field or leave it unpacked. Joining the runs costs a copy.
        let field = &mut fields[field];
        if field.is_empty() {
            *field = Cow::Borrowed(varints);
        } else {
            field.to_mut().extend_from_slice(varints);
        }
    }
    Ok(fields)
}

fn packed<B: AsRef<[u8]>>(bytes: B) -> Result<Packed<B>, Status> {
    Packed::new(bytes).ok_or_else(|| malformed("a varint is longer than 64 bits"))
}

/// A `SolveRequest`.
pub(crate) struct GameRequest<'a> {
    /// Every field but the two below.
    pub(crate) head: pb::SolveRequest,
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
        Ok(Self { head, values: packed(values)?, played: packed(played)? })
    }

    /// The most moves that the game has, as numbers or as text.
    #[inline]
    pub(crate) fn moves(&self) -> Result<usize, Error> {
        match (self.played.len(), &self.head.played_text) {
            (count, text) if text.is_empty() => Ok(count),
            (0, text) => Ok(most_typed_moves(text, self.values.len())),
            _ => Err(moves_given_twice()),
        }
    }

    #[inline]
    pub(crate) fn name(&self) -> Result<GameName, Error> {
        name_of(self.head.variant, &self.head.variant_name)
    }

    #[inline]
    pub(crate) fn question(&self) -> Result<Question, Error> {
        let head = &self.head;
        let include = Include {
            line: head.include_line,
            moves: head.include_moves,
            losses: head.include_losses,
        };
        question_of(self.name()?, head.rules, include)
    }
}

/// A `SolveBatchRequest` whose shape is checked.
pub(crate) struct BatchRequest {
    pub(crate) question: Question,
    pub(crate) lengths: Packed<Bytes>,
    pub(crate) values: BatchValues,
    /// Empty, or one length for each row.
    pub(crate) played_lengths: Packed<Bytes>,
    pub(crate) played: Packed<Bytes>,
}

pub(crate) enum BatchValues {
    Packed(Packed<Bytes>),
    Raw(Bytes, Width),
}

impl BatchValues {
    pub(super) fn len(&self) -> usize {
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
    /// Also returns how many bytes had to be copied out of `message`.
    pub(crate) fn parse(message: &Bytes, pace: &mut Pace) -> Result<(Self, usize), Status> {
        let (head, [values, lengths, played, played_lengths], copied) = split_batch(message, pace)?;
        let include = Include {
            line: head.include_line,
            moves: head.include_moves,
            losses: head.include_losses,
        };
        let name = name_of(head.variant, &head.variant_name).map_err(rejection)?;
        let question = question_of(name, head.rules, include).map_err(rejection)?;
        let values = match head.raw_values {
            Some(raw) => raw_values(raw, values.len())?,
            None => BatchValues::Packed(values),
        };
        check_lengths(sum(&lengths, pace)?, values.len()).map_err(rejection)?;
        let moves_stated = sum(&played_lengths, pace)?;
        check_played(lengths.len(), played_lengths.len(), moves_stated, played.len())
            .map_err(rejection)?;
        Ok((Self { question, lengths, values, played_lengths, played }, copied))
    }
}

fn sum(lengths: &Packed<Bytes>, pace: &mut Pace) -> Result<u64, Status> {
    let mut unsummed = lengths.clone();
    let mut sum = 0;
    while unsummed.len() > 0 {
        let stride = unsummed.decode_front(STRIDE / 8);
        sum += total(&stride);
        pace.spend(stride.len()).map_err(rejection)?;
    }
    Ok(sum)
}

/// Returns the other fields; `values`, `lengths`, `played` and `played_lengths`; and how many bytes
/// had to be copied out of `message`.
pub(super) fn split_batch(
    message: &Bytes,
    pace: &mut Pace,
) -> Result<(pb::SolveBatchRequest, [Packed<Bytes>; 4], usize), Status> {
    let mut head = pb::SolveBatchRequest::default();
    let tags = [VALUES, LENGTHS, BATCH_PLAYED, PLAYED_LENGTHS];
    let fields = split(message, message.clone(), &mut head, tags, pace)?;
    let mut copied = 0;
    let [values, lengths, played, played_lengths] = fields.map(|field| match field {
        Cow::Borrowed(bytes) => message.slice_ref(bytes),
        Cow::Owned(bytes) => {
            copied += bytes.len();
            bytes.into_boxed_slice().into()
        }
    });
    let lists = [packed(values)?, packed(lengths)?, packed(played)?, packed(played_lengths)?];
    Ok((head, lists, copied))
}

fn raw_values(raw: pb::RawValues, also_packed: usize) -> Result<BatchValues, Status> {
    let bytes = raw.data.len();
    if also_packed > 0 {
        return Err(Status::invalid_argument(format!(
            "set values or raw_values, not both; got {also_packed} values and {bytes} raw bytes"
        )));
    }
    let Some(width) = width_of(raw.r#type) else {
        return Err(Status::invalid_argument(format!(
            "raw_values.type is {} for {bytes} bytes; set it to one of VALUE_TYPE_INT8 to VALUE_TYPE_INT64",
            raw.r#type
        )));
    };
    if !bytes.is_multiple_of(width as usize) {
        return Err(Status::invalid_argument(format!(
            "raw_values has {bytes} bytes, not a whole number of {}-byte values",
            width as usize
        )));
    }
    Ok(BatchValues::Raw(raw.data, width))
}
