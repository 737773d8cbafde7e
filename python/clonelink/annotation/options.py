"""The options that say which genes reads are compared with."""

from dataclasses import dataclass

from clonelink.germline.options import SPECIES, GermlineOptions
from clonelink.options import choice


@dataclass(frozen=True, kw_only=True)
class AnnotationOptions(GermlineOptions):
    species: str | None = choice(None, SPECIES, "Whose packaged genes to use.  [default: recognised from the reads]")
