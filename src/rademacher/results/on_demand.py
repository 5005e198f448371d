"""A mapping whose values take a while to work out, and so wait until they are asked for."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, TypeVar

Value = TypeVar("Value")


class OnDemand(Mapping[Hashable, Value]):
    def __init__(self, recipes: Mapping[Hashable, Callable[[], Value]]) -> None:
        self._recipes = recipes
        self._made: dict[Hashable, Value] = {}

    def __getitem__(self, key: Hashable) -> Value:
        if key not in self._made:
            self._made[key] = self._recipes[key]()
        return self._made[key]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._recipes)

    def __len__(self) -> int:
        return len(self._recipes)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def __repr__(self) -> str:
        return repr(dict(self))
