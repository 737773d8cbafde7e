"""AIRR values from the columns of other tools. Each function takes and returns Arrow strings."""

import re
from collections.abc import Callable
from functools import reduce

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.layouts.pieces import joined_pieces
from clonelink.airr.standard import as_boolean
from clonelink.arrays import MISSING, Categories
from clonelink.tables import compute as pc
from clonelink.tables.arrow import as_codes, as_integers, as_text, as_texts

Conversion = Callable[[pa.Array], pa.Array]

_NOT_A_BRACKET = "".join(chr(code) for code in range(32, 127) if chr(code) != "(")
_LOCUS = re.compile(r"(IG[HKL]|TC?R[ABGD])[VJ]")
_IMGT_CALL = re.compile(r"(?:IG[HKL]|TR[ABGD])[VDJ][^\s,]*")
_LIGHT_V = re.compile(r"IG[KL]V|TR[AG]V")
# IGHD alone is the constant gene; a D gene has a number.
_SEGMENTS = {"v": r"...V", "d": r"...D[\d/-]", "j": r"...J", "c": r"IGH([MGAE]|D($|\*))|...C"}


def each_distinct(values: pa.Array, rewrite: Callable[[str], str]) -> pa.Array:
    """For columns with few distinct values, each of which is trimmed and rewritten once."""
    column = Categories.of(values)
    return _core.rows.take(list(map(rewrite, column.values)), column.codes).cast(pa.string())


def without_missing(values: pa.Array) -> pa.Array:
    missing = as_texts(MISSING).cast(pa.string())
    filled = pc.ascii_trim_whitespace(pc.fill_null(values, as_text("")))
    return pc.if_else(pc.is_in(filled, missing), as_text(""), filled)


def locus_of(v_call: pa.Array, j_call: pa.Array) -> pa.Array:
    """By the J gene, since TRA and TRD share V genes, and else by the V gene."""

    def locus(call: str) -> str:
        return found[1].replace("TCR", "TR") if (found := _LOCUS.search(call.upper())) else ""

    return _first_filled(each_distinct(j_call, locus), each_distinct(v_call, locus))


def joined_regions(*regions: pa.Array) -> pa.Array:
    """Neighbouring regions as one sequence. A read may lack those at its ends; with a hole, there is no sequence."""
    marked = pc.binary_join_element_wise(*map(without_missing, regions), as_text("|"))
    has_hole = pc.match_substring(pc.ascii_trim(marked, "|"), "||")
    return pc.if_else(has_hole, as_text(""), pc.replace_substring(marked, "|", ""))


def joined_barcode(*pieces: pa.Array) -> pa.Array:
    """MiXCR has a tag for each part of a barcode: a plate's row and column, or each round of splitting."""
    return pc.ascii_trim(pc.binary_join_element_wise(*map(without_missing, pieces), as_text("_")), "_")


def joined_targets(targets: pa.Array, junctions: pa.Array, v_calls: pa.Array) -> pa.Array:
    """MiXCR puts commas between the stretches of a clone that do not touch."""
    targets = without_missing(targets)
    if not pc.any(pc.match_substring(targets, ",")).as_py():
        return targets
    rows = zip(targets.to_pylist(), without_missing(junctions).to_pylist(), best_hits(v_calls).to_pylist(), strict=True)
    joined = [joined_pieces(target.split(","), *rest) if "," in target else target for target, *rest in rows]
    return as_texts(joined).cast(pa.string())


def regions_as_targets(*columns: pa.Array) -> pa.Array:
    """The same from neighbouring regions, of which some may be missing. The last two columns are as above."""
    *regions, junctions, v_calls = columns
    filled = (pc.replace_substring_regex(without_missing(region), "^$", ",") for region in regions)
    targets = pc.ascii_trim(pc.binary_join_element_wise(*filled, as_text("")), ",")
    return joined_targets(pc.replace_substring_regex(targets, ",+", ","), junctions, v_calls)


def as_read(*imputed: pa.Array) -> pa.Array:
    """MiXCR writes the bases that it copied from the germline in lower case. Nobody read those, so they become N."""
    whole = joined_regions(*imputed)
    has_capitals = pc.match_substring_regex(whole, "[A-Z]")  # or else the whole file has lost them
    return pc.if_else(has_capitals, pc.replace_substring_regex(whole, "[a-z]", "N"), whole)


def read_stretch(*imputed: pa.Array) -> pa.Array:
    return pc.ascii_trim(as_read(*imputed), "N")


def is_no_contamination(cell_group: pa.Array) -> pa.Array:
    return each_distinct(cell_group, lambda group: "F" if group == "contamination" else "T")


def best_hits(hits: pa.Array) -> pa.Array:
    """MiXCR lists weaker hits too; only those with the top score are ties. Its allele *00 is a placeholder."""
    lists = pc.split_pattern(without_missing(hits), ",")
    each, starts = pc.ascii_trim_whitespace(lists.flatten()), as_codes(lists.offsets)
    scores = _core.rows.Vocabulary([]).encode(pc.ascii_ltrim(each, _NOT_A_BRACKET))
    tied = scores == np.repeat(scores[starts[:-1]], np.diff(starts))
    kept = each.take(as_integers(np.flatnonzero(tied)))
    names = _core.rows.slices(
        kept,
        np.zeros(len(kept), np.int32),
        as_codes(pc.find_substring(pc.binary_join_element_wise(kept, as_text(""), as_text("(")), "(")),
    )
    ends = as_integers(np.concatenate([[0], np.cumsum(tied)])[starts])
    names = pc.replace_substring(names.cast(pa.string()), "*00", "")
    return pc.binary_join(pa.LargeListArray.from_arrays(ends, names), as_text(","))


def has_no_stop(junction_aa: pa.Array, *regions: pa.Array) -> pa.Array:
    """A junction has *, _ or ~ for a stop or a frameshift, or reads out_of_frame. Elsewhere _ is only a cut codon."""
    junction_aa = without_missing(junction_aa)
    stops = (pc.match_substring(without_missing(region), "*") for region in regions)
    broken = reduce(pc.or_, stops, pc.match_substring_regex(junction_aa, "[*_~]"))
    unknown = pc.match_substring_regex(junction_aa, "^(partial)?$")
    return pc.if_else(unknown, as_text(""), pc.if_else(broken, as_text("F"), as_text("T")))


def unless_partial(junction: pa.Array, junction_aa: pa.Array) -> pa.Array:
    """TRUST4 also reports junctions of which it found only one end."""
    return pc.if_else(pc.equal(without_missing(junction_aa), as_text("partial")), as_text(""), junction)


def trust4_residues(junction_aa: pa.Array) -> pa.Array:
    """TRUST4 writes _ for a stop and ? for an ambiguous codon."""
    return _replace(junction_aa, ("^(partial|out_of_frame)$", ""), ("_", "*"), (r"\?", "X"))


def is_in_frame(status: pa.Array) -> pa.Array:
    return each_distinct(status, as_boolean)


def imgt_calls(calls: pa.Array) -> pa.Array:
    """The names in "Homsap IGHV4-39*01 F, or Homsap IGHV4-59*05 F (see comment)"."""
    return each_distinct(calls, lambda call: ",".join(_IMGT_CALL.findall(call)))


def without_gaps(*regions: pa.Array) -> pa.Array:
    return pc.replace_substring(_first_filled(*regions), ".", "")


def if_gapped(*regions: pa.Array) -> pa.Array:
    """IMGT's tables with and without gaps name their columns alike."""
    region = _first_filled(*regions)
    return pc.if_else(pc.match_substring(region, "."), region, as_text(""))


def paired_part(values: pa.Array, v_calls: pa.Array, *, heavy: bool, then: Conversion = without_missing) -> pa.Array:
    """immunarch joins the chains of a clonotype by semicolons, in any order. A lone chain is the row's own.

    Two heavy chains stay joined, which marks the row as a doublet. Of two light chains the first is taken.
    """

    def pick(value: str, calls: str) -> str:
        if ";" not in calls:
            return value if heavy else ""
        pieces = zip(value.split(";"), calls.split(";"), strict=False)
        chosen = [piece for piece, call in pieces if bool(_LIGHT_V.search(call)) != heavy]
        return ";".join(chosen if heavy else chosen[:1])

    values, v_calls = without_missing(values), without_missing(v_calls)
    if heavy and not pc.any(pc.match_substring(v_calls, ";")).as_py():
        return then(values)
    picked = list(map(pick, values.to_pylist(), v_calls.to_pylist()))
    return then(as_texts(picked).cast(pa.string()))


def dotted_gene(genes: pa.Array, *, segment: str) -> pa.Array:
    """scRepertoire joins a chain's genes by dots, in an order that depends on its version, and chains by semicolons."""
    is_wanted = re.compile(_SEGMENTS[segment]).match
    return each_distinct(genes, lambda text: ",".join(dict.fromkeys(filter(is_wanted, re.split("[.;]", text)))))


def first_chain(chains: pa.Array, *, then: Conversion) -> pa.Array:
    """Of a cell's two light chains, which scRepertoire joins by a semicolon."""
    return then(_replace(chains, (";.*", "")))


def half(pairs: pa.Array, *, part: int, then: Conversion) -> pa.Array:
    """scRepertoire's CT columns hold the heavy chain, an underscore and the light chain."""
    return then(_replace(pairs, ("^([^_]*)_?(.*)$", rf"\{part + 1}")))


def imgt_name(resolved: pa.Array, ties: pa.Array | None = None) -> pa.Array:
    """immunoSEQ pads numbers with a zero, calls IGHJ4 IGHJ04-01, and names a family where it lists tied genes."""
    calls = without_missing(resolved)
    if ties is not None:
        calls = pc.if_else(pc.match_substring(pc.fill_null(ties, as_text("")), ","), ties, calls)
    return _replace(calls, (r"([VDJ-])0(\d)", r"\1\2"), (r"(IGHJ\d)-1\b", r"\1"), (r"(\d)_(\d)", r"\1-\2"))


def junction_at(reads: pa.Array, starts: pa.Array, lengths: pa.Array) -> pa.Array:
    """immunoSEQ gives the junction as a 0-based start and a length within the read."""
    numbers = (
        pc.if_else(pc.match_substring_regex(column, r"^\d{1,9}$"), column, as_text("-1"))
        for column in (starts, lengths)
    )
    return _core.rows.slices(reads, *(as_codes(pc.fill_null(column, as_text("-1"))) for column in numbers)).cast(
        pa.string()
    )


def junction_around(cdr3: pa.Array, v_call: pa.Array, *frameworks: pa.Array) -> pa.Array:
    """A CDR3 with the two conserved codons, from the third and fourth framework. If absent, the usual ones stand in."""
    empty, cdr3 = as_text(""), without_missing(cdr3)
    fwr3, fwr4 = map(without_missing, frameworks or [pa.nulls(len(cdr3), pa.string())] * 2)
    before, after = pc.utf8_slice_codeunits(fwr3, -3), pc.utf8_slice_codeunits(fwr4, 0, 3)
    usual_end = each_distinct(v_call, lambda call: "TTC" if re.search("IG[KL]V|TC?R[ABGD]V", call.upper()) else "TGG")
    before, after = _replace(before, (r"^.{0,2}$", "TGT")), _first_filled(_replace(after, (r"^.{0,2}$", "")), usual_end)
    return pc.if_else(pc.equal(cdr3, empty), empty, pc.binary_join_element_wise(before, cdr3, after, empty))


def _first_filled(*columns: pa.Array) -> pa.Array:
    filled = (pc.fill_null(column, as_text("")) for column in columns)
    return reduce(lambda first, other: pc.if_else(pc.equal(first, as_text("")), other, first), filled)


def _replace(values: pa.Array, *rules: tuple[str, str]) -> pa.Array:
    """For columns with few distinct values, each of which is rewritten once."""
    encoded = values.dictionary_encode()
    distinct = encoded.dictionary
    for pattern, replacement in rules:
        distinct = pc.replace_substring_regex(distinct, pattern, replacement)
    return distinct.take(encoded.indices)
