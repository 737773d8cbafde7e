"""All the options of one grouping: which rows count, and the method."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from clonelink.clones.hierarchical import Hierarchical
from clonelink.clones.identical import Identical
from clonelink.clones.likelihood.method import Likelihood
from clonelink.clones.method import Method
from clonelink.clones.options import MethodChoice
from clonelink.errors import OptionError
from clonelink.options import as_flag
from clonelink.repertoire.options import ChainOptions

_KINDS: tuple[type[Method[Any]], ...] = (Likelihood, Hierarchical, Identical)
METHODS = {kind.name: kind for kind in _KINDS}


def chosen_method(keywords: Mapping[str, Any]) -> type[Method[Any]]:
    """The method that is named. Else the paper's if any option of its own is given, and else the likelihood method."""
    if name := MethodChoice.pick(keywords).method:
        return METHODS[name]
    only_hierarchical = Hierarchical.declared().keys() - Likelihood.declared().keys()
    return Hierarchical if only_hierarchical & keywords.keys() else Likelihood


@dataclass(frozen=True)
class Settings:
    chains: ChainOptions
    method: Method[Any]

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> Self:
        """From the options that a user gave. Another method's option is refused, unless it is at its default."""
        kind = chosen_method(keywords)
        for other in _KINDS:
            for name, option in other.declared().items():
                is_foreign = name in keywords and name not in kind.declared()
                if is_foreign and option.checked(name, keywords[name]) != option.default:
                    raise OptionError(f"--method {kind.name} takes no {as_flag(name)}; it needs --method {other.name}")
        method, chains = kind.pick(keywords), ChainOptions.pick(keywords)
        if chains.max_ambiguous is None:
            chains = replace(chains, max_ambiguous=method.usual_max_ambiguous)
        for conflict in method.conflicts_with(chains):
            raise OptionError(conflict)
        return cls(chains, method)

    def as_dict(self) -> dict[str, Any]:
        """Every option, with those of the other methods at their defaults. `from_keywords` takes it back."""
        defaults = {name: option.default for kind in _KINDS for name, option in kind.declared().items()}
        return {"method": self.method.name} | defaults | self.method.as_dict() | self.chains.as_dict()
