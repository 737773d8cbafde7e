"""A repertoire's chains as a search sees them: each one's CDR3, genes and cell."""

import logging
from functools import cached_property

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.columns import Needs
from clonelink.arrays import Counts, Groups, Places, Rows, rows_where
from clonelink.describe.texts import first_filled
from clonelink.errors import DataError
from clonelink.germline.calls import Calls, is_among
from clonelink.germline.options import CallOptions
from clonelink.matching.forms import IMGT, JUNCTION, Form, Loops
from clonelink.repertoire.all_chains import BESIDE
from clonelink.repertoire.subjects import Repertoire
from clonelink.tables.arrow import lengths_of, texts_at_sorted
from clonelink.tables.table import plain_name

logger = logging.getLogger(__name__)

# Where a row's CDR3 may come from, in order of preference, with the column's alphabet and what AIRR says it holds.
_COLUMNS = {"junction_aa": ("residues", JUNCTION), "junction": ("codons", JUNCTION), "cdr3_aa": ("residues", IMGT)}
_BESIDE = {"junction" + BESIDE: _COLUMNS["junction"]}
TARGET_NEEDS = Needs(
    labels=("v_call", "j_call", "v_call" + BESIDE, "j_call" + BESIDE),
    keys=("cell_id",),
    texts=(*_COLUMNS, *_BESIDE, "clone_id"),
)
_JUDGED_ROWS = 50  # of each file


class Targets:
    """The rows and then, if the table has them, the light chains that stand beside each."""

    def __init__(self, repertoire: Repertoire, threads: int) -> None:
        self.repertoire, self.threads = repertoire, threads
        self._suffixes = ("", BESIDE) if _BESIDE.keys() <= repertoire.texts.keys() else ("",)
        sides = (_COLUMNS, _BESIDE)[: len(self._suffixes)]
        self.cdr3s = pa.chunked_array([part for columns in sides for part in self._cdr3s(columns)], pa.large_string())
        self.lengths: Counts = np.concatenate(list(map(lengths_of, self.cdr3s.chunks)))
        if not self.lengths.any():
            raise DataError(f"{repertoire.name}: no row has a CDR3, as amino acids or as bases in frame")

    @cached_property
    def v(self) -> Calls:
        return self._calls("v_call")

    @cached_property
    def j(self) -> Calls:
        return self._calls("j_call")

    def rows_of(self, chains: Places) -> Rows:
        return chains % np.int32(self.repertoire.rows)

    def without_start(self, residues: int) -> pa.Array | pa.ChunkedArray:
        starts = np.full(len(self.lengths), residues, np.int32)
        return _core.rows.slices(self.cdr3s, starts, self.lengths - starts) if residues else self.cdr3s

    def lights_beside(self, chains: Places) -> tuple[Places, Places]:
        """An entry for each light chain in the cell of each of these chains: the place among those, and the light."""
        lights = rows_where(is_among(self.v.loci(), ("IGK", "IGL")) & (self.lengths > 0))
        lights = lights[np.argsort(self._cells[self.rows_of(lights)], kind="stable")]
        of_lights, wanted = self._cells[self.rows_of(lights)], self._cells[self.rows_of(chains)]
        firsts, ends = (np.searchsorted(of_lights, wanted, side) for side in ("left", "right"))
        places = np.repeat(np.arange(len(chains), dtype=np.int32), ends - firsts)
        nth_of_cell = np.arange(len(places)) - np.searchsorted(places, places)
        return places, lights[firsts[places] + nth_of_cell]

    @cached_property
    def _cells(self) -> Groups:
        """For each row. One without a barcode is a cell of its own."""
        cells, rows = self.repertoire.cells, np.arange(self.repertoire.rows, dtype=np.int32)
        return rows if cells is None else np.where(cells > 0, cells + len(rows), rows)

    def _calls(self, name: str) -> Calls:
        own, *beside = (Calls.parse(self.repertoire.label(name + suffix), CallOptions()) for suffix in self._suffixes)
        return own.followed_by(*beside) if beside else own

    def _cdr3s(self, columns: dict[str, tuple[str, Form]]) -> list[pa.Array]:
        """For each file, since each has its own convention. A column is read only while some row has none."""
        parts = []
        for source, span in self.repertoire.spans():
            found = pa.nulls(source.rows, pa.large_string())
            for name, (alphabet, usual) in columns.items():
                if not source.has(name) or (lengths := lengths_of(found)).all():
                    continue
                texts = self.repertoire.texts[name][span]
                form = self._form_of(texts, alphabet, name)
                if form != usual:
                    logger.info(f"{source.name}: reading {source.origin(name)} as {form}")
                own = self._without_ends(texts, alphabet, form)
                found = first_filled([found, own]) if lengths.any() else own
            parts.append(found)
        return parts

    def _form_of(self, texts: pa.ChunkedArray, alphabet: str, name: str) -> Form:
        filled = rows_where(np.concatenate(list(map(lengths_of, texts.chunks))) > 0)
        sample = texts_at_sorted(texts, filled[:: len(filled) // _JUDGED_ROWS + 1])
        residues = _core.matching.residues(sample, _core.clones.Reading(alphabet), threads=1)
        forms = Loops(residues.to_pylist(), plain_name(name)).forms()
        return next(form for form in forms if form.start != "kabat")  # which no annotator writes

    def _without_ends(self, texts: pa.ChunkedArray, alphabet: str, form: Form) -> pa.Array:
        """The kernel can drop both ends as it reads. A lone one takes a second pass."""
        trim = (form == JUNCTION) * (3 if alphabet == "codons" else 1)
        residues = _core.matching.residues(texts, _core.clones.Reading(alphabet, trim=trim), threads=self.threads)
        if form in (JUNCTION, IMGT):
            return residues
        starts = np.full(len(residues), form.start == "cysteine", np.int32)
        return _core.rows.slices(residues, starts, lengths_of(residues) - 1)
