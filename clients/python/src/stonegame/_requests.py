"""Cuts rows into SolveBatch requests, and encodes them."""

from bisect import bisect_right
from collections.abc import Iterator

import numpy as np

from ._rows import Integers, Rows
from .v1 import solver_pb2 as pb

# Requests are cut as if nothing could be narrowed, so most come to an eighth or a quarter of this.
_REQUEST_BYTES = 8 << 20
_MOST_VALUE_BYTES = 8
_MOST_LENGTH_BYTES = 5
_MOST_HEADER_BYTES = 64

_TYPE_BY_WIDTH = {
    1: pb.VALUE_TYPE_INT8,
    2: pb.VALUE_TYPE_INT16,
    4: pb.VALUE_TYPE_INT32,
    8: pb.VALUE_TYPE_INT64,
}
_LENGTH_DELIMITED = 2


def split(rows: Rows, max_message_bytes: int) -> Iterator[range]:
    """Yields runs of rows that each fit a request. A row that may not fit gets a run to itself."""
    budget = min(_REQUEST_BYTES, max_message_bytes - _MOST_HEADER_BYTES)

    def bytes_before(row: int) -> int:
        return int(rows.offsets[row]) * _MOST_VALUE_BYTES + row * _MOST_LENGTH_BYTES

    start, boundaries = 0, range(len(rows) + 1)
    while start < len(rows):
        fitting = bisect_right(boundaries, bytes_before(start) + budget, key=bytes_before) - 1
        stop = max(fitting, start + 1)
        yield range(start, stop)
        start = stop


def encode_run(rows: Rows, run: range, variant: str, rules: pb.Rules) -> bytes:
    """Appends the two arrays by hand: protobuf would box each length and copy the values twice."""
    offsets = rows.offsets[run.start : run.stop + 1]
    values = _narrowest(rows.values[offsets[0] : offsets[-1]])
    lengths = _varints(np.diff(offsets))
    raw_head = pb.RawValues(type=_TYPE_BY_WIDTH[values.itemsize]).SerializeToString()
    raw_head += _field_head(pb.RawValues.DATA_FIELD_NUMBER, values.nbytes)
    raw_size = len(raw_head) + values.nbytes
    pieces = [
        pb.SolveBatchRequest(variant=variant, rules=rules).SerializeToString(),
        _field_head(pb.SolveBatchRequest.LENGTHS_FIELD_NUMBER, len(lengths)),
        lengths,
        _field_head(pb.SolveBatchRequest.RAW_VALUES_FIELD_NUMBER, raw_size),
        raw_head,
    ]
    return b"".join([*pieces, values.data])


def _narrowest(values: Integers) -> Integers:
    least, most = int(values.min(initial=0)), int(values.max(initial=0))
    bits = max(most, ~least).bit_length() + 1  # One more for the sign.
    width = min(width for width in _TYPE_BY_WIDTH if bits <= 8 * width)
    return np.ascontiguousarray(values, f"<i{width}")


def _field_head(number: int, size: int) -> bytes:
    return _varints(np.array([number << 3 | _LENGTH_DELIMITED, size]))


def _varints(numbers: Integers) -> bytes:
    """Seven bits a byte, lowest first, with the top bit set on all but a number's last byte."""
    bits = int(numbers.max()).bit_length()
    if bits <= 7:
        return numbers.astype(np.uint8).tobytes()
    shifted = numbers[:, np.newaxis] >> np.arange(0, bits, 7)
    needed = shifted > 0
    needed[:, 0] = True
    groups = shifted[needed]
    return np.where(groups > 0x7F, groups & 0x7F | 0x80, groups).astype(np.uint8).tobytes()
