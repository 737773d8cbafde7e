"""The trees as an AIRR 2.0 file of Clone and Node objects."""

import json
from json.encoder import encode_basestring_ascii as quoted

import numpy as np

from clonelink import __version__
from clonelink.ancestry.build import Batch
from clonelink.ancestry.descendants import Descendants
from clonelink.arrays import Categories, Rows
from clonelink.repertoire.subjects import Repertoire
from clonelink.tables.arrow import as_integers
from clonelink.tables.outputs import OutputFile

_INFO = {"title": "Lineage trees", "description": f"Made by clonelink {__version__}", "version": "2.0"}


class ClonesFile:
    """Written as text, a clone to a line: a million objects would take the json module longer than all else takes.

    A Node can name only one sequence. That is the first by id of the node's rows; rows.tsv has them all.
    """

    def __init__(self, file: OutputFile) -> None:
        self._file = file
        self._nodes: list[bytes] = []  # the format lists them again, after the last clone
        file.write(f'{{"Info": {json.dumps(_INFO)},\n"Clone": [')

    def add(self, descendants: Descendants, batch: Batch) -> None:
        repertoire, rows = descendants.repertoire, descendants.rows[batch.sampled]
        # The format demands a repertoire, which is closest to a sample.
        choices = (repertoire.label(name) for name in ("repertoire_id", "sample_id", "subject_id"))
        given = next((column for column in choices if column.codes.any()), None) or Categories.of_one(
            repertoire.rows, "1"
        )
        repertoires = [quoted(value) if value else "null" for value in given.values]
        first_rows: dict[int, tuple[str, str]] = {}
        named = zip(
            _sequence_ids(repertoire, rows), map(repertoires.__getitem__, given.codes[rows].tolist()), strict=True
        )
        for node, row in zip(batch.sampled_nodes.tolist(), named, strict=True):
            if first_rows.setdefault(node, row) > row:
                first_rows[node] = row

        names = batch.nodes["node"].to_pylist()  # which need no escapes
        nodes = [
            f'{{"node_id":"{name}","repertoire_id":{first[1]},"sequence_id":{quoted(first[0])},"node_type":"observed",'
            '"node_class":"Rearrangement"}'
            if (first := first_rows.get(node))
            else f'{{"node_id":"{name}","repertoire_id":null,"node_type":"inferred","node_class":"Rearrangement"}}'
            for node, name in enumerate(names)
        ]
        sizes = np.bincount(np.searchsorted(batch.first_nodes, batch.sampled_nodes, "right") - 1).tolist()
        edges, clones = batch.first_nodes.tolist(), []
        for place, clone in enumerate(batch.trees.tolist()):
            begin, end = edges[place], edges[place + 1]
            sources = {first_rows[node][1] for node in range(begin, end) if node in first_rows}
            source = sources.pop() if len(sources) == 1 else "null"
            clones.append(
                f'{{"clone_id":{quoted(descendants.ids[clone])},"repertoire_id":{source},'
                f'"repertoire_group_id":null,"clone_class":"Rearrangement","clone_count":{sizes[place]},'
                f'"inferred_ancestor":"{names[begin]}","tree":"{batch.compact_newick[place]}","nodes":[{",".join(nodes[begin:end])}]}}'
            )
        if clones:
            start = ",\n" if self._nodes else "\n"
            self._file.write(start + ",\n".join(clones))
            self._nodes.append((start + ",\n".join(nodes)).encode())

    def finish(self) -> None:
        for text in (b'\n],\n"Node": [', *self._nodes, b"\n]}\n"):
            self._file.write(text)


def _sequence_ids(repertoire: Repertoire, rows: Rows) -> list[str]:
    """As rows.tsv has them: numbered if a table has none, and with a prefix where they clash."""
    ids = [""] * len(rows)
    if "sequence_id" in repertoire.texts:
        given = repertoire.texts["sequence_id"].cast("large_binary").take(as_integers(rows)).to_pylist()
        ids = [(name or b"").decode(errors="backslashreplace") for name in given]
    for source, span in repertoire.spans():
        inside = np.flatnonzero((span.start <= rows) & (rows < span.stop))
        places = zip(inside.tolist(), (rows[inside] - span.start).tolist(), strict=True)
        prefixes, is_numbered = source.prefixes.get("sequence_id"), not source.has("sequence_id")
        for place, row in places if prefixes or is_numbered else ():
            ids[place] = (prefixes[row] if prefixes else "") + (str(row + 1) if is_numbered else ids[place])
    return ids
