"""The built-in human germline genes and recombination model, as the simulator's kernel takes them."""

from clonelink._core import simulation as kernel
from clonelink.errors import OptionError
from clonelink.germline.recombination import Fitted
from clonelink.germline.reference import human_genes


def restricted(model: Fitted, v_gene: str | None, j_gene: str | None, junction_length: int | None) -> Fitted:
    """The model that gives only these genes and this length."""
    model = model | {"v": _only(model["v"], v_gene, "v_gene"), "j": _only(model["j"], j_gene, "j_gene")}
    if junction_length is not None:
        model["length_survival"] = [0] * (junction_length // 3) + [1]
    return model


def make_locus(name: str, model: Fitted) -> kernel.Locus:
    v, d, j = ([(_make_gene(allele, gene), gene["usage"]) for allele, gene in model[kind].items()] for kind in "vdj")
    return kernel.Locus(
        name, v, d, j, model["insertion1"], model["insertion2"], model["base_after"], model["length_survival"]
    )


def _make_gene(name: str, gene: Fitted) -> kernel.Gene:
    trims = gene.get("trim5", [1]), gene.get("trim3", [1])
    known = human_genes()[name]
    return kernel.Gene(name, known.sequence, known.anchor, *trims, gene.get("frame_survival", [1, 1, 1]))


def _only(genes: Fitted, wanted: str | None, option: str) -> Fitted:
    if wanted is None:
        return genes
    kept = {name: gene for name, gene in genes.items() if str(wanted).upper() in (name, name.partition("*")[0])}
    if not kept:
        raise OptionError(f"{option} {wanted!r} is not built in; choose from {', '.join(genes)}")
    return kept
