"""What a likelihood grouping rested on, for the summary and the report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

KINDS = ("junction", "mutations", "light chain")


@dataclass(frozen=True)
class Evidence:
    used: tuple[str, ...]  # those of KINDS that the data have
    aligned_share: float  # of the grouped rows, those with usable alignments
    error_rate: float
    links: int  # joins between distinct sequences: their number less the number of clones
    expected_chance_links: float
    across_classes: dict[str, int] = field(default_factory=dict)  # rows, by their value in clone_link
    remarks: tuple[str, ...] = ()  # sentences on what was assumed for lack of data, or found to be unusual
    score_counts: tuple[int, ...] = ()  # the best classmate of each of a subset of sequences, by score

    @classmethod
    def of_shards(cls, shards: Sequence[Self], rows: Sequence[int]) -> Self:
        """Or of the pieces of a run. `rows` has the number that each grouped."""
        return cls(
            used=tuple(kind for kind in KINDS if any(kind in shard.used for shard in shards)),
            aligned_share=round(float(np.average([shard.aligned_share for shard in shards], weights=rows)), 4),
            error_rate=shards[0].error_rate,
            links=sum(shard.links for shard in shards),
            expected_chance_links=round(sum(shard.expected_chance_links for shard in shards), 1),
            across_classes=dict(sum((Counter(shard.across_classes) for shard in shards), Counter())),
            remarks=shards[0].remarks,
            score_counts=tuple(map(sum, zip(*(shard.score_counts for shard in shards), strict=True))),
        )

    def describe(self) -> str:
        aligned = f"{self.aligned_share:.0%} of rows have" if self.aligned_share else "no row has"
        basis = (
            f"Evidence: {', '.join(self.used)}{' only' if len(self.used) == 1 else ''} ({aligned} usable alignments); "
            f"about {self.expected_chance_links:,.0f} of {self.links:,} links are expected by chance, "
            "not counting convergent antibodies"
        )
        return "\n".join([basis, *self.remarks])
