"""Some distinct reads of each subject, which settle the species and the alleles before any read is annotated."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from clonelink import _core
from clonelink.airr.source import Source
from clonelink.arrays import Categories, Mask, rows_where
from clonelink.progress import step
from clonelink.subsets import Hashes

_SAMPLED_READS = 5000  # which give a common gene a hundred lineages or more, in 2 MB
_COMPARED_IDS = 20_000


class _Lowest:
    """The reads with the lowest hashes, so that the order of a file does not matter."""

    def __init__(self) -> None:
        self._hashes: list[Hashes] = []
        self._reads: list[pa.Array] = []
        self._held, self._limit = 0, np.iinfo(np.uint64).max

    def offer(self, reads: pa.Array, hashes: Hashes, is_own: Mask) -> None:
        taken = rows_where(is_own & (hashes <= self._limit))
        self._hashes.append(hashes[taken])
        self._reads.append(_core.rows.texts_at(reads, taken))
        self._held += len(taken) + 1  # an empty array takes room too
        if self._held > 2 * _SAMPLED_READS:
            self.reads()

    def reads(self) -> pa.Array:
        """In the order of their hashes."""
        hashes, firsts = np.unique(np.concatenate(self._hashes), return_index=True)
        hashes, firsts = hashes[:_SAMPLED_READS], firsts[:_SAMPLED_READS]
        self._reads = [_core.rows.texts_at(pa.chunked_array(self._reads), firsts.astype(np.int32))]
        self._hashes, self._held = [hashes], len(hashes)
        if len(hashes) == _SAMPLED_READS:
            self._limit = int(hashes[-1])
        return self._reads[0]


@step("Sample the reads")
def sample_reads(source: Source) -> tuple[dict[str, pa.Array], NDArray[np.int64]]:
    """By subject. Also gives the fingerprints of the first ids."""
    samples: dict[str, _Lowest] = defaultdict(_Lowest)
    ids = [np.zeros(0, np.int64)]
    for part in source.table.parts(1):
        reads, subjects = source.read(part, ["sequence", "subject_id"])
        if part.first_row < _COMPARED_IDS:
            ids.append(_core.rows.fingerprints(source.read(part, ["sequence_id"])[0]))
        hashes, names = _core.rows.sequence_hashes(reads), Categories.of(subjects)
        for code in np.unique(names.codes):
            samples[names.values[code]].offer(reads, hashes, names.codes == code)
    return {name: sample.reads() for name, sample in samples.items()}, np.concatenate(ids)[:_COMPARED_IDS]
