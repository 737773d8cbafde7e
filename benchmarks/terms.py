"""Switches off each term of the likelihood method in turn, to see what it is worth.

    python benchmarks/terms.py "$CLONELINK_REFERENCE_DATA" [--each] [TERM...]

The real data are judged by the two referees of referees.py, and the simulations by their true clones. The first rows
change nothing but the hashes by which the method draws its subsets: a term that moves the scores no more than they do
makes no measurable difference. `--each` gives every data set a column of its own,
and A+B switches off two terms at once.
"""

import argparse
import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from referees import Trial, numbered, read, trials

import clonelink
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.crossings import CrossRates
from clonelink.clones.likelihood.terms.hidden_alleles import INDEPENDENT
from clonelink.clones.likelihood.terms.hot_spots import HotSpots
from clonelink.clones.likelihood.terms.kinship import Kinship
from clonelink.germline.calls import Calls

Switch = Callable[[], AbstractContextManager[object]]
FLAWS = {"junction_indels": 0.003, "v_indels": 0.002, "miscalls": 0.03, "own_alleles": 0.3, "unknown_bases": 0.002}
ONE_CLASS = {"rows": 4000, "v_gene": "IGHV3-23", "j_gene": "IGHJ4"}


def setting(**values: object) -> Switch:
    return lambda: patch.multiple(constants, **values)


def replacing(name: str, stand_in: Callable[..., object]) -> Switch:
    return lambda: patch(f"clonelink.clones.likelihood.{name}", stand_in)


def unfitted(kind: type, *names: str) -> Switch:
    """These fields keep their usual values."""
    fit, usual = kind.fit, {name: getattr(kind(), name) for name in names}
    return lambda: patch.object(kind, "fit", lambda *arguments: replace(fit(*arguments), **usual))


def other_hashes(salt: int) -> Switch:
    hashes = Calls.hashes
    return lambda: patch.object(Calls, "hashes", lambda calls: hashes(calls) ^ np.uint64(salt))


SWITCHES: dict[str, Switch] = {
    **{f"nothing, with other hashes ({salt})": other_hashes(salt) for salt in (1, 2, 3, 4)},
    "mutations": replacing("observed.differences_of", lambda *_: None),
    "alleles": replacing("observed.without_recurrent", lambda differences, *_, **__: differences),
    "hidden alleles": replacing("chain.fit_stranger_weights", lambda *_: INDEPENDENT),
    "hot spots": lambda: patch.object(HotSpots, "fit", lambda *_: HotSpots.even()),
    "mutation loads": unfitted(Kinship, "loads"),
    "fitted shares of inherited mutations": unfitted(Kinship, "weights"),
    "fitted rate in the junction": unfitted(Kinship, "rate", "dispersion"),
    "fitted divergences": unfitted(Kinship, "identical", "divergences"),
    "misfits": setting(MISFITS=0),
    "unseen relatives": setting(UNSEEN_RELATIVES=0),
    "rarity": setting(WORD_JUNCTIONS=(np.inf, np.inf)),
    "spacing": replacing("chain.clump_table", lambda *_: np.zeros(0, np.float32)),
    "look-alikes": replacing("chain.fit_lookalikes", lambda *_: 0.0),
    "shared V letters": setting(SHARED_V_LETTERS=0),
    "excused pairs": setting(EXCUSED_PAIRS=0),
    "fitted tail": replacing("terms.chance._with_fitted_tail", lambda chances, _: np.maximum.accumulate(chances, 1)),
    "copies": setting(COPY_WEIGHT=0),
    "clone sizes": setting(PAIR_ODDS=(0.15, 0.15)),
    "tries of a group": setting(TRIES_EXPONENT=0),
    "light chains": replacing("fit.LightModel.fit", lambda *_: None),
    "crossings": replacing("link.Linker.crossings", lambda *_: None),
    "fitted rates of crossings": unfitted(CrossRates, "j_call", "gap", "v_call", "v_calls"),
    "confused V genes": unfitted(CrossRates, "v_calls"),
    "crossings need mutation": setting(USUAL_DIFFERENCES=1e-9, MOST_DIVERGED=1),
    "caution across classes": setting(CROSSING_CAUTION=1),
    "refits": setting(REFITS=0),
    "check of the first clones": replacing("start._too_wide", lambda items, *_: np.zeros(items.count, bool)),
}


def paired_trials(data: Path) -> Iterator[Trial]:
    """Hidden donors with the light chains left in, since the other trials cannot show what those are worth."""
    for name, file in (("King", "king2020_tonsil"), ("Mice", "goldstein2019_mouse")):
        rows = read(data / "repertoires/single-cell", file)
        seen = rows.assign(cell_id=rows.sample_id + rows.cell_id).drop(columns=["subject_id", "sample_id"])
        sequences = numbered(rows, "subject_id", "junction").where(rows.locus == "IGH")
        yield Trial(f"{name} paired, donors", False, seen, sequences, numbered(rows, "subject_id"))


def simulations(data: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    truth = data / "repertoires/truth"
    aligned = {
        "HILARy 21": read(truth, "hilary_cdr3len15"),
        "HILARy 45": read(truth, "hilary_cdr3len39"),
        "ours 30": clonelink.simulate(junction_length=30, seed=0, **ONE_CLASS),
        "ours 45": clonelink.simulate(junction_length=45, seed=1, **ONE_CLASS),
    }
    for name, rows in aligned.items():
        yield name, rows
        yield f"{name}, junctions", rows[["v_call", "j_call", "junction", "true_clone"]]
    yield "ours, flawed", clonelink.simulate(30_000, seed=2, clone_exponent=2.3, **FLAWS)
    yield "ours, paired", clonelink.simulate(6000, seed=3, paired=True, v_gene="IGHV3-23", junction_length=30)
    yield "partis paired", read(data / "lineages", "partis_paired_igh")
    yield "partis 2014", read(truth, "partis_2014_50k")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("terms", nargs="*", metavar="TERM", help=", ".join(SWITCHES))
    parser.add_argument("--each", action="store_true")
    arguments = parser.parse_intermixed_args()
    logging.disable(logging.WARNING)
    real, simulated = [*trials(arguments.data), *paired_trials(arguments.data)], dict(simulations(arguments.data))

    def scores(*switches: Switch) -> tuple[pd.DataFrame, pd.Series]:
        """Right and wrong links of each real set, and 1 - F1 by sequences of each simulation, in percent."""
        with ExitStack() as switched:
            for switch in switches:
                switched.enter_context(switch())
            links = {trial.name: trial.score(clonelink.assign_clones(trial.rows).clone_id) for trial in real}
            judged = {name: clonelink.evaluate(clonelink.assign_clones(rows)) for name, rows in simulated.items()}
        return pd.DataFrame(links).T, pd.Series({name: 100 * (1 - each.sequence_f1) for name, each in judged.items()})

    referees = [f"{trial.name.rpartition(', ')[2]}{', held out' * trial.held_out}" for trial in real]
    columns = [trial.name for trial in real] if arguments.each else referees
    usual_links, usual_errors = scores()

    def show(name: str, links: pd.DataFrame, errors: pd.Series, sign: str) -> None:
        cells = [f"{right:{sign},}; {wrong:{sign},}" for right, wrong in links.groupby(columns).sum().to_numpy()]
        errors = errors if arguments.each else errors[[errors.abs().idxmax()]] if sign else errors[:0]
        print(
            f"| {name} |",
            " | ".join(cells),
            "|",
            ", ".join(f"{value:{sign}.2f} ({key})" for key, value in errors.items()),
            "|",
            flush=True,
        )

    headings = sorted(set(columns))
    print(
        "| Switched off |",
        " | ".join(headings),
        "| Largest change on a simulation |\n|---|" + "--:|" * len(headings) + "---|",
    )
    show("The whole method", usual_links, usual_errors, "")
    for name in arguments.terms or SWITCHES:
        links, errors = scores(*(SWITCHES[term] for term in name.split("+")))
        show(name, links - usual_links, errors - usual_errors, "+")


if __name__ == "__main__":
    main()
