from clonelink.errors import DataError

from . import ancestry as ancestry
from . import annotation as annotation
from . import annotator as annotator
from . import clones as clones
from . import expression as expression
from . import germline as germline
from . import likelihood as likelihood
from . import matching as matching
from . import mutations as mutations
from . import rows as rows
from . import simulation as simulation

class TooLarge(DataError): ...

class Crew:
    def __init__(self, threads: int) -> None: ...
    def start_job(self, takes_turns: bool) -> None: ...
    def end_job(self) -> None: ...
    def cancel(self) -> None: ...

def simd_supported() -> list[str]: ...
def use_simd(name: str) -> None: ...
