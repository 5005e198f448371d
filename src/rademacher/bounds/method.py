"""How a bound was made, from which its status follows."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["proved", "calibrated", "approximate", "diagnostic"]
Side = Literal["lower", "upper"]


@dataclass(frozen=True)
class Method:
    name: str
    proof: str | None = None  # its page and section in docs/proofs
    is_calibrated: bool = False  # the coverage study vouches for it on small samples too

    def status(self, premises_hold: bool = True) -> Status:
        if not premises_hold:
            return "approximate"
        return "proved" if self.proof else "calibrated" if self.is_calibrated else "approximate"
