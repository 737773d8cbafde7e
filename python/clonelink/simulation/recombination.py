"""The built-in human germline genes and recombination model, as the simulator's kernel takes them."""

import json
import re
from functools import cache
from importlib.resources import files
from typing import Any

from clonelink._core import simulation as kernel
from clonelink.errors import OptionError

Model = dict[str, Any]  # one locus of data/germline/recombination.json

_CYS_COLUMN = 309  # codon 104 of an IMGT-gapped V gene
_J_ANCHOR = re.compile("(TGG|TT[TC])GG....GG")  # [WF]GxG


@cache
def germline_genes() -> dict[str, str]:
    """Sequences by allele name. V genes have IMGT gaps."""
    return _load("genes.json")


def anchor_of(name: str) -> int:
    """Where the conserved codon at the junction's edge starts, in the gene without gaps."""
    sequence = germline_genes()[name]
    if name[3] == "V":
        return len(sequence[:_CYS_COLUMN].replace(".", ""))
    motif = _J_ANCHOR.search(sequence)
    return motif.start() if motif and name[3] == "J" else 0


def restricted(model: Model, v_gene: str | None, j_gene: str | None, junction_length: int | None) -> Model:
    """The model that gives only these genes and this length."""
    model = model | {"v": _only(model["v"], v_gene, "v_gene"), "j": _only(model["j"], j_gene, "j_gene")}
    if junction_length is not None:
        model["length_survival"] = [0] * (junction_length // 3) + [1]
    return model


def make_locus(name: str, model: Model) -> kernel.Locus:
    v, d, j = ([(_make_gene(allele, gene), gene["usage"]) for allele, gene in model[kind].items()] for kind in "vdj")
    return kernel.Locus(
        name, v, d, j, model["insertion1"], model["insertion2"], model["base_after"], model["length_survival"]
    )


def _make_gene(name: str, gene: Model) -> kernel.Gene:
    trims = gene.get("trim5", [1]), gene.get("trim3", [1])
    return kernel.Gene(name, germline_genes()[name], anchor_of(name), *trims, gene.get("frame_survival", [1, 1, 1]))


def _only(genes: Model, wanted: str | None, option: str) -> Model:
    if wanted is None:
        return genes
    kept = {name: gene for name, gene in genes.items() if str(wanted).upper() in (name, name.partition("*")[0])}
    if not kept:
        raise OptionError(f"{option} {wanted!r} is not built in; choose from {', '.join(genes)}")
    return kept


def _load(name: str) -> dict[str, Any]:
    content: dict[str, Any] = json.loads(files("clonelink").joinpath("data", "germline", name).read_bytes())
    return content
