"""Writes the reference in library.md from the library's signatures, docstrings and options.

    python docs/write_library.py

The text above the marker is written by hand, and stays as it is.
"""

import inspect
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

import clonelink
from clonelink.options import Option

PAGE = Path(__file__).with_name("library.md")
MARKER = "<!-- The rest of this page is written by docs/write_library.py. To change it, edit the docstrings. -->"
SECTIONS = {
    "Reads": ("annotate",),
    "Clones": ("read_repertoire", "assign_clones", "fit"),
    "Distances and thresholds": ("nearest_distances", "find_threshold", "distance_matrix", "dendrogram"),
    "Tables and reports": ("clone_table", "cell_table", "study_tables", "report"),
    "Trees and search": ("lineages", "search", "public", "public_table"),
    "Simulation": ("simulate", "evaluate", "compare"),
    "Expression": ("iterate", "pam", "consensus", "report_page"),
}
_STATED_DEFAULT = re.compile(r"\s*\[default: (.*)\]$")  # ends the help of an option whose default depends on others
_LINE_LENGTH = 120


def page() -> str:
    introduction, _ = PAGE.read_text().split(MARKER)
    blocks = [introduction + MARKER]
    for title, names in SECTIONS.items():
        blocks.append(f"## {title}")
        for name in names:
            blocks += [f"### {name}", _signature(name), _description(name), *_options(name)]
    return "\n\n".join(blocks) + "\n"


def _signature(name: str) -> str:
    """As the function is written, where `**options` stands for the table of options, and without types."""
    written = inspect.signature(inspect.unwrap(getattr(clonelink, name)))
    parameters = [each.replace(annotation=each.empty) for each in written.parameters.values()]
    lines = [f"{name}("]
    for part in str(inspect.Signature(parameters))[1:].replace("'", '"').split():
        if len(lines[-1]) + len(part) > _LINE_LENGTH:
            lines.append("    ")
        lines[-1] += f"{part} "
    return "\n".join(["```text", *map(str.rstrip, lines), "```"])


def _description(name: str) -> str:
    text, prompt, example = inspect.getdoc(inspect.unwrap(getattr(clonelink, name))).partition(">>>")
    linked = re.sub(r"docs/([\w-]+\.md)", r"[\1](\1)", text)
    return f"{linked}```pycon\n{prompt}{example}\n```" if example else linked


def _options(name: str) -> Iterator[str]:
    """A table of the options that this call is the first to describe, and then the names of its others."""
    by_call: dict[str, list[str]] = {}
    for keyword, option in _options_of(name).items():
        by_call.setdefault(_first_to_describe(keyword, option), []).append(keyword)
    if own := by_call.pop(name, None):
        yield "\n".join(["| Option | Default | Meaning |", "|---|---|---|", *(_row(name, keyword) for keyword in own)])
    for call, keywords in by_call.items():
        if set(keywords) == set(_options_of(call)):
            yield f"It takes all the options of [`{call}`](#{call})."
        else:
            yield f"It takes these options of [`{call}`](#{call}): {_listed(keywords)}."


def _first_to_describe(keyword: str, option: Option) -> str:
    """`assign_clones` goes first, so that all options for clones are in one table."""
    for call in ("assign_clones", *chain(*SECTIONS.values())):
        other = _options_of(call).get(keyword)
        if other and (other.help, other.default) == (option.help, option.default):
            return call
    raise LookupError(keyword)


def _options_of(name: str) -> Mapping[str, Option]:
    return getattr(clonelink, name).options


def _row(name: str, keyword: str) -> str:
    option = _options_of(name)[keyword]
    meaning = _with_keywords(option.help, inspect.signature(getattr(clonelink, name)).parameters)
    stated = _STATED_DEFAULT.search(meaning)
    default = stated[1] if stated else f"`{option.default!r}`".replace("'", '"')
    choices = f" Choose from {_listed(option.choices)}." if option.choices else ""
    return f"| `{keyword}` | {default} | {_STATED_DEFAULT.sub('', meaning)}{choices} |"


def _with_keywords(help: str, keywords: Container[str]) -> str:
    """An option's help is shared with the command, so it names other options by their flags."""

    def respelled(flag: re.Match[str]) -> str:
        keyword = flag[1].replace("-", "_")
        return f"`{keyword if keyword in keywords else flag[0]}`"

    return re.sub(r"--([a-z][a-z-]*)", respelled, help)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


if __name__ == "__main__":
    PAGE.write_text(page())
