"""Every library call shows its options as real keywords, and refuses a wrong one."""

import inspect
import pydoc

import click
import numpy as np
import pytest

import clonelink
from clonelink import OptionError
from clonelink.cli import main
from tables import JUNCTION, mutated, repertoire, write_tsv

CALLS = [name for name in clonelink.__all__ if name.islower() and name != "report_page"]  # that has no options
COMMANDS = {"assign_clones": "clones", "nearest_distances": "nearest", "find_threshold": "threshold"}
# A call returns what its command writes. Sample sheets go to `read_repertoire`, and labels to an expression result.
WRITTEN = {"output", "force", "summary", "failed", "table", "by_length", "matrices", "report"}
ONLY_IN_COMMANDS = {"help", "verbose", "sample_sheet", "labels", "label_column", *WRITTEN}


def keywords_of(name):
    return inspect.signature(getattr(clonelink, name)).parameters


@pytest.fixture
def call(tmp_path):
    """Calls a function with sound data and the given options."""
    frame = repertoire([JUNCTION, mutated(JUNCTION, 9)], clone_id="1", true_clone="1", subject_id="p1")
    path, matrix = write_tsv(frame, tmp_path / "in.tsv"), np.random.default_rng(0).normal(size=(12, 12))
    arguments = {
        "read_repertoire": [path],
        "compare": [path],
        "simulate": [10],
        "search": [frame, frame],
        "fit": [frame, tmp_path / "model.json"],
        "report": [frame, tmp_path / "page.html"],
        "pam": [matrix, 2],
        "consensus": [matrix],
        "iterate": [matrix],
    }
    return lambda name, **options: getattr(clonelink, name)(*arguments.get(name, [frame]), **options)


@pytest.mark.parametrize("name", CALLS)
def test_help_shows_real_keywords(name):
    keywords = keywords_of(name)
    assert all(each.kind is not each.VAR_KEYWORD for each in keywords.values())
    page = pydoc.render_doc(getattr(clonelink, name))
    assert all(f"{keyword}=" in page or f"{keyword}:" in page for keyword in keywords)


@pytest.mark.parametrize("name", [name for name in CALLS if COMMANDS.get(name, name) in main.cli.list_commands(None)])
def test_call_has_every_option_of_its_command(name):
    command = main.cli.get_command(click.Context(main.cli), COMMANDS.get(name, name))
    options = {each.name for each in command.params if isinstance(each, click.Option)}
    assert options - set(keywords_of(name)) - ONLY_IN_COMMANDS == set()


@pytest.mark.parametrize("name", CALLS)
def test_misspelt_option_is_refused(name, call):
    with pytest.raises(OptionError, match=f"{name} has no option thraeds; did you mean threads"):
        call(name, thraeds=1)


@pytest.mark.parametrize("name", CALLS)
def test_text_is_no_truth_value(name, call):
    flags = {keyword for keyword, each in keywords_of(name).items() if isinstance(each.default, bool)}
    accepted = []
    for flag in sorted(flags | {"pool_subjects"}):
        try:
            call(name, **{flag: "false"})
            accepted.append(flag)
        except OptionError as error:
            assert flag in str(error)
    assert accepted == []
