"""Shows the buffers of Arrow arrays as numpy arrays. Only bits are copied. pyarrow's own ways may import pandas."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

DTYPES = {pa.from_numpy_dtype(np.dtype(code)): np.dtype(code) for code in ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"]}


def bits_of(buffer: pa.Buffer | None, array: pa.Array) -> NDArray[np.bool_]:
    first, skipped = divmod(array.offset, 8)
    bits = np.unpackbits(np.frombuffer(buffer or b"", np.uint8)[first:], count=skipped + len(array), bitorder="little")
    return bits[skipped:].view(np.bool_)


def numbers_of(array: pa.Array) -> NDArray[Any]:
    buffer = array.buffers()[1]  # an empty array may have none
    dtype = DTYPES.get(array.type)
    if dtype is None:
        return bits_of(buffer, array)
    return np.frombuffer(buffer or b"", dtype, array.offset + len(array))[array.offset :]


def offsets_of(array: pa.Array) -> NDArray[np.int64]:
    if len(array) == 0:
        return np.zeros(1, np.int64)
    return np.frombuffer(array.buffers()[1], np.int64, array.offset + len(array) + 1)[array.offset :]
