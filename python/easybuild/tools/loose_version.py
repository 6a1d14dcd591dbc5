import functools
import re
from typing import Any, List, Optional


@functools.total_ordering
class LooseVersion:
    """Compares piece by piece: numbers by size, all else as text. 1.2 is 1.2.0."""

    def __init__(self, vstring: Optional[str] = None) -> None:
        self.vstring = vstring
        pieces = re.findall(r"\d+|[a-z]+|[^\da-z.]+", vstring or "")
        self.version: List[Any] = [int(piece) if piece.isdigit() else piece for piece in pieces]

    def _keys(self, other: Any) -> Any:
        left, right = list(self.version), list(LooseVersion(str(other)).version)
        left += [type(piece)() for piece in right[len(left) :]]
        right += [type(piece)() for piece in left[len(right) :]]
        for index in range(len(left)):
            if type(left[index]) is not type(right[index]):
                left[index], right[index] = str(left[index]), str(right[index])
        return left, right

    def __eq__(self, other: object) -> bool:
        left, right = self._keys(other)
        return bool(left == right)

    def __lt__(self, other: object) -> bool:
        left, right = self._keys(other)
        return bool(left < right)

    def __str__(self) -> str:
        return self.vstring or ""

    def __repr__(self) -> str:
        return f"LooseVersion ('{self}')"
