//! Cuts a batch into requests, each in the narrowest type that holds it.

use crate::games::{Rules, Variant};
use crate::simd::{Value, Width};
use crate::wire::pb;

/// Large enough to hide the cost of a call, small enough to overlap and to spread over servers.
const PIECE_BYTES: usize = 1 << 20;

/// The most that a request spends on its variant, rules, tags and sizes, and on each length.
const ENVELOPE_BYTES: usize = 48;
const LENGTH_BYTES: usize = 5;

/// Consecutive rows.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a, T> {
    values: &'a [T],
    pub(super) lengths: &'a [u32],
    width: Width,
}

/// A piece is past `max_bytes` only if it is a single row.
pub(super) fn cut<'a, T: Value>(
    values: &'a [T],
    lengths: &'a [u32],
    max_bytes: usize,
) -> Vec<Piece<'a, T>> {
    let mut pieces: Vec<Piece<T>> = Vec::new();
    let mut end = 0;
    for (row, &len) in lengths.iter().enumerate() {
        let (start, own) = (end, &values[end..end + len as usize]);
        end += len as usize;
        let width = narrowest(own);
        if let Some(last) = pieces.last_mut() {
            let longer = Piece {
                values: &values[start - last.values.len()..end],
                lengths: &lengths[row - last.lengths.len()..=row],
                width: width.max(last.width),
            };
            if longer.message_bytes() <= max_bytes.min(PIECE_BYTES) {
                *last = longer;
                continue;
            }
        }
        pieces.push(Piece { values: own, lengths: &lengths[row..=row], width });
    }
    pieces
}

fn narrowest(values: &[impl Value]) -> Width {
    let bits = widened(values).fold(0, |bits, value| bits | (value ^ (value >> 63)));
    let holds = |width: &Width| bits >> (8 * *width as u32 - 1) == 0;
    Width::ALL.into_iter().find(holds).unwrap_or(Width::I64)
}

impl<T: Value> Piece<'_, T> {
    pub(super) fn message_bytes(&self) -> usize {
        ENVELOPE_BYTES + LENGTH_BYTES * self.lengths.len() + self.values.len() * self.width as usize
    }

    /// The request for the rows after the first `answered`.
    pub(super) fn request(
        &self,
        variant: Variant,
        rules: Rules,
        answered: usize,
    ) -> pb::SolveBatchRequest {
        let (done, lengths) = self.lengths.split_at(answered);
        let values = &self.values[done.iter().map(|&len| len as usize).sum()..];
        let data = match self.width {
            Width::I8 => widened(values).map(|value| value as u8).collect(),
            Width::I16 => bytes_of(values, |value| (value as i16).to_le_bytes()),
            Width::I32 => bytes_of(values, |value| (value as i32).to_le_bytes()),
            Width::I64 => bytes_of(values, i64::to_le_bytes),
        };
        pb::SolveBatchRequest {
            variant: variant as i32,
            values: Vec::new(),
            lengths: lengths.to_vec(),
            rules: Some(rules.into()),
            raw_values: Some(pb::RawValues {
                r#type: pb::ValueType::from(self.width).into(),
                data: data.into(),
            }),
        }
    }
}

fn widened(values: &[impl Value]) -> impl Iterator<Item = i64> {
    values.iter().map(|&value| value.into())
}

fn bytes_of<const SIZE: usize>(
    values: &[impl Value],
    encode: impl Fn(i64) -> [u8; SIZE],
) -> Vec<u8> {
    widened(values).map(encode).collect::<Vec<_>>().into_flattened()
}
