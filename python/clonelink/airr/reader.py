"""The first pass over the inputs: only the columns that the grouping needs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.annotated import AnnotatedTable
from clonelink.airr.columns import Columns, Fingerprints, Needs
from clonelink.airr.completion import is_valid, typed_columns
from clonelink.airr.source import Source
from clonelink.arrays import MISSING, Categories, Codes
from clonelink.errors import DataError
from clonelink.progress import progress, step
from clonelink.resources import memory_bytes
from clonelink.tables.delimited import DelimitedTable
from clonelink.tables.input_file import Spool
from clonelink.tables.table import Part, map_parts

MAX_ROWS = 1_000_000_000
_MOST_REMEMBERED = 512 << 20  # bytes of annotations, and never over an eighth of the memory


@step("Read the columns")
def read_sources(sources: Sequence[Source], needs: Needs, threads: int) -> Columns:
    """The needed columns of all sources, one after another. A column that none has is left out."""

    def available(names: Sequence[str]) -> list[str]:
        return [name for name in dict.fromkeys(names) if any(source.has(name) for source in sources)]

    cell_labels = needs.cell_labels if available(["cell_id"]) else ()
    labels, keys, texts = available([*needs.labels, *cell_labels]), available(needs.keys), available(needs.texts)
    first_asked = {digest.name: digest for digest in reversed(needs.digests)}  # a method and a report may ask for one
    digests = [digest for digest in first_asked.values() if available(digest.origins)]
    # What depends on the values was settled for the whole table before it was cut into shards.
    is_checked = needs.writes_rows and not all(source.is_shard for source in sources)
    ids = ["sequence_id", *available(["cell_id"])] if is_checked else []
    digested = (name for digest in digests for name in (*digest.columns, available(digest.origins)[0]))
    names = list(dict.fromkeys([*labels, *keys, *texts, *ids, *digested]))
    texts += [digest.name for digest in digests]
    vocabularies = {name: _core.rows.Vocabulary(list(MISSING) if name in keys else []) for name in (*labels, *keys)}
    codes: dict[str, list[Codes]] = {name: [] for name in vocabularies}
    chunks: dict[str, list[pa.Array]] = {name: [] for name in texts}

    fingerprints: dict[str, list[Fingerprints]] = {name: [] for name in ids}

    def read_part(source: Source, part: Part) -> tuple[int, dict[str, pa.Array], list[Fingerprints], list[str]]:
        typed = typed_columns(source) if is_checked else {}
        found = source.read(part, names, list(typed.values()))
        columns = dict(zip(names, found, strict=False))

        def read_more(wanted: Sequence[str]) -> list[pa.Array]:
            unread = [name for name in wanted if name not in columns]
            known = columns | dict(zip(unread, source.read(part, unread), strict=True))
            return [known[name] for name in wanted]

        columns |= {digest.name: digest.make(read_more, *map(columns.get, digest.columns)) for digest in digests}
        invalid = [name for name, column in zip(typed, found[len(names) :], strict=True) if not is_valid(name, column)]
        kept = {name: columns[name] for name in (*vocabularies, *texts)}
        return part.rows, kept, [_core.rows.fingerprints(columns[name]) for name in ids], invalid

    passed = []
    with progress("Reading") as advance:
        room = min(_MOST_REMEMBERED, memory_bytes() // 8) if needs.writes_rows else 0
        # Reading back is quicker than unpacking only while the system's cache holds the text.
        spool = Spool(memory_bytes() // 4 if needs.writes_rows else 0)
        for source in sources:
            if isinstance(source.table, DelimitedTable):
                source.table.unpack_into(spool)
            elif isinstance(source.table, AnnotatedTable):
                source.table.remember_parts(room)
            count, faulty = 0, set()
            for rows, columns, of_ids, invalid in map_parts(source.table, partial(read_part, source), threads):
                for name, vocabulary in vocabularies.items():
                    codes[name].append(vocabulary.encode(columns[name]))
                for name in texts:
                    chunks[name].append(columns[name].cast(pa.string()) if name in source.constants else columns[name])
                for name, found in zip(ids, of_ids, strict=True):
                    fingerprints[name].append(found)
                faulty.update(invalid)
                count += rows
                advance(rows)
            passed.append(replace(source, rows=count, invalid=frozenset(faulty)))
            room -= source.table.remembered_bytes if isinstance(source.table, AnnotatedTable) else 0
    name = sources[0].name if len(sources) == 1 else f"{sources[0].name} and the other inputs"
    total = sum(source.rows for source in passed)
    if not 0 < total <= MAX_ROWS:
        raise DataError(f"{name}: over {MAX_ROWS:,} rows" if total else f"{name}: there are no rows")
    pa.default_memory_pool().release_unused()  # the parser's buffers, which nothing else can reuse
    joined = {name: np.concatenate(codes.pop(name)) for name in vocabularies}
    read = Columns(
        name=name,
        sources=passed,
        files=_files_of(passed),
        labels={name: Categories(joined[name], vocabularies[name].values().to_pylist()) for name in labels},
        keys={name: joined[name] for name in keys},
        texts={name: pa.chunked_array(chunks[name]) for name in texts},
        fingerprints={name: np.concatenate(fingerprints.pop(name)) for name in ids},
    )
    junctions = read.texts.get("junction")
    return replace(
        read, sources=[replace(source, junctions=junctions and junctions[span]) for source, span in read.spans()]
    )


def _files_of(sources: Sequence[Source]) -> Categories:
    numbers = np.arange(1, len(sources) + 1, dtype=np.int32)
    if all(source.is_shard for source in sources):  # shards are pieces of one file
        numbers[:] = 1
    return Categories(np.repeat(numbers, [source.rows for source in sources]), ["", *(s.name for s in sources)])
