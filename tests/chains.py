"""Chains made from the packaged genes, with the changes that a test asks for."""

import pandas as pd

from clonelink.germline.reference import load_germlines

GENES = {gene.name: gene for gene in load_germlines().genes}
JUNCTION = "TGTGCGAAAGATCCTCCGTATTACGATTTTTGGAGTGGTCCCTTTGACTACTGG"


def flank(name):
    gene = GENES[name]
    return (gene.sequence[: gene.edge] if gene.kind == "V" else gene.sequence[gene.edge :]).replace(".", "")


V, J = flank("IGHV3-23*01"), flank("IGHJ4*02")


def changed(bases, *sites):
    return "".join("CGTA"["ACGT".index(base)] if site in sites else base for site, base in enumerate(bases))


def clone(v_flanks, junctions=JUNCTION, **columns):
    """Plain sequences of one clone."""
    rows = pd.DataFrame({"v": v_flanks, "junction": junctions, "v_call": "IGHV3-23*01", "j_call": "IGHJ4*02"})
    ids = [f"row{number}" for number in rows.index]
    return rows.assign(sequence_id=ids, sequence=rows.pop("v") + rows.junction + J, clone_id="1").assign(**columns)
