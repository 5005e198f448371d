"""Values that take a while to work out, and so wait until they are asked for."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

Value = TypeVar("Value")


class Once(Generic[Value]):
    """Calls its recipe at most once, and then lets go of all that the recipe holds."""

    _made: Value

    def __init__(self, recipe: Callable[[], Value]) -> None:
        self._recipe: Callable[[], Value] | None = recipe

    def __call__(self) -> Value:
        if (recipe := self._recipe) is not None:
            self._made, self._recipe = recipe(), None
        return self._made


class Deferred:
    """For a dataclass with slots. Pickling, copying and comparing read every field, and so see no difference."""

    __slots__ = ("_rest",)

    @classmethod
    def partly(cls, rest: Callable[[str], Any], **known: Any) -> Self:
        """`rest` gives any other field by its name, when that is first read."""
        made = object.__new__(cls)
        object.__setattr__(made, "_rest", rest)
        for name, value in known.items():
            object.__setattr__(made, name, value)
        return made

    if not TYPE_CHECKING:  # a type checker would then allow any attribute

        def __getattr__(self, name: str) -> Any:
            if name not in self.__dataclass_fields__:
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            object.__setattr__(self, name, value := self._rest(name))
            return value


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
