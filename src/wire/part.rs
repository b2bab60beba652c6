//! Writes a `SolveBatchResponse`. prost's loop over the scores would cost more than solving them.

use prost::Message;
use prost::encoding::{WireType, encode_key, encode_varint};

use crate::batch::BatchScores;
use crate::proto as pb;

const VERDICTS: u32 = 2;
const FIRST_SCORES: u32 = 3;
const SECOND_SCORES: u32 = 4;

/// Appends the bytes that prost would.
pub(crate) fn encode_part(first_index: u32, batch: &BatchScores, to: &mut Vec<u8>) {
    pb::SolveBatchResponse { first_index, ..Default::default() }.encode_raw(to);
    let mut column: Vec<u8> =
        batch.scores.iter().map(|scores| pb::Verdict::from(scores.verdict()) as u8).collect();
    for (row, _) in &batch.errors {
        column[*row] = pb::Verdict::Unspecified as u8;
    }
    put_field(VERDICTS, &column, to);
    column.resize(10 * batch.len(), 0);
    put_field(FIRST_SCORES, pack(batch.scores.iter().map(|scores| scores.first), &mut column), to);
    put_field(
        SECOND_SCORES,
        pack(batch.scores.iter().map(|scores| scores.second), &mut column),
        to,
    );
    let errors = batch.errors.iter().map(|(row, error)| pb::GameError {
        index: first_index + *row as u32,
        error: Some(error.into()),
    });
    pb::SolveBatchResponse { errors: errors.collect(), ..Default::default() }.encode_raw(to);
}

fn put_field(tag: u32, bytes: &[u8], to: &mut Vec<u8>) {
    if !bytes.is_empty() {
        encode_key(tag, WireType::LengthDelimited, to);
        encode_varint(bytes.len() as u64, to);
        to.extend_from_slice(bytes);
    }
}

/// Writes `sint64` varints into `room`, which has ten bytes for each.
fn pack(numbers: impl Iterator<Item = i64>, room: &mut [u8]) -> &[u8] {
    const MORE: [u32; 4] = [0, 0x80, 0x8080, 0x0080_8080];
    let mut end = 0;
    for number in numbers {
        let zigzag = ((number << 1) ^ (number >> 63)) as u64;
        if zigzag >> 28 != 0 {
            encode_varint(zigzag, &mut &mut room[end..]);
            end += prost::encoding::encoded_len_varint(zigzag);
            continue;
        }
        // Up to four bytes, with no branch on how many.
        let fourteens = zigzag as u32 & 0x3fff | (zigzag as u32 >> 14) << 16;
        let sevens = fourteens & 0x007f_007f | (fourteens & 0x3f80_3f80) << 1;
        let last = (sevens | 1).ilog2() as usize / 8;
        room[end..end + 4].copy_from_slice(&(sevens | MORE[last]).to_le_bytes());
        end += last + 1;
    }
    &room[..end]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Error, ErrorKind, Scores};

    #[test]
    fn writes_what_prost_writes() {
        let mut rng = fastrand::Rng::with_seed(1);
        for rows in 0..200 {
            let mut number = || rng.i64(..) >> rng.u32(..64);
            let scores: Vec<_> =
                (0..rows).map(|_| Scores { first: number(), second: number() }).collect();
            let error = Error::new(ErrorKind::Overflow, "too much");
            let (first_index, failed) = (rows as u32 % 3 * 1000, (5..rows).step_by(7));
            let verdict = |(row, scores): (usize, &Scores)| {
                if row % 7 == 5 { 0 } else { pb::Verdict::from(scores.verdict()).into() }
            };
            let wanted = pb::SolveBatchResponse {
                first_index,
                verdicts: scores.iter().enumerate().map(verdict).collect(),
                first_scores: scores.iter().map(|scores| scores.first).collect(),
                second_scores: scores.iter().map(|scores| scores.second).collect(),
                errors: failed
                    .clone()
                    .map(|row| pb::GameError {
                        index: first_index + row as u32,
                        error: Some((&error).into()),
                    })
                    .collect(),
            };
            let (batch, mut given) = (
                BatchScores { scores, errors: failed.map(|row| (row, error.clone())).collect() },
                Vec::new(),
            );
            encode_part(first_index, &batch, &mut given);
            assert_eq!(given, wanted.encode_to_vec(), "{batch:?}");
        }
    }
}
