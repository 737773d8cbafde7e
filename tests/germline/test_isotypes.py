import numpy as np
import pytest

from clonelink.arrays import Categories
from clonelink.germline.isotypes import first_isotypes, isotype_of, switch_order


def column(*values):
    return Categories(np.arange(1, len(values) + 1, dtype=np.int32), ["", *values])


def test_names():
    names = {"IGHG1*01": "IGHG1", "IgG1": "IGHG1", "IgM": "IGHM", "Ighg2b": "IGHG2B", "Homsap IGHA2*01 F": "IGHA2"}
    names |= {"IGHG1*01,IGHG2*02": "IGHG", "IGHG2A,IGHG2B": "IGHG2", "IGHM_CH1": "IGHM", "IGHD": "IGHD"}
    names |= dict.fromkeys(("IGHG,IGHA", "IGKC", "IGHGP", "IGHD3-10*01", ""), "")
    assert {call: isotype_of(call) for call in names} == names


def test_a_row_takes_the_first_column_that_gives_an_isotype():
    found = first_isotypes(column("IGHA1", "", "IGHGP"), column("IgM", "IgM", "none"))
    assert [found[row] for row in range(3)] == ["IGHA1", "IGHM", ""]


@pytest.mark.parametrize("locus", ["M G3 G1 A1 G2 G4 E A2", "D G3 G1 G2B E A"], ids=["human", "mouse"])
def test_the_switch_order_is_that_of_the_locus(locus):
    places = switch_order(first_isotypes(column(*(f"IGH{gene}" for gene in locus.split()))))
    assert places[0] == 1 and (np.diff(places) > 0).all()
