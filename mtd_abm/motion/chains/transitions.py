"""One matrix of transitions, in the forms that the compiled loops take."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mtd_abm.motion.chains.kernels import Indices, Rows, Stepping


class Transitions(NamedTuple):
    matrix: csr_array
    rows: Rows
    stepping: Stepping

    @classmethod
    def of(cls, matrix: csr_array, phases: NDArray[np.int8], modes: Indices) -> "Transitions":
        offsets = matrix.indptr.astype(np.int32, copy=False)
        rows = offsets, matrix.indices.astype(np.int32, copy=False), matrix.data
        matrix.indptr, matrix.indices = rows[:2]  # or SciPy may keep wider copies
        own = np.arange(matrix.shape[0])
        lowest = np.minimum(own, matrix.indices[offsets[:-1]])
        highest = np.maximum(own, matrix.indices[offsets[1:] - 1])
        spans = np.minimum.accumulate(lowest[::-1])[::-1], np.maximum.accumulate(highest)
        return cls(matrix, rows, (*rows, phases, modes, np.array(spans, np.int32)))
