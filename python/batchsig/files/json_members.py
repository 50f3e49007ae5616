"""Selection of the members of a JSON object, including those of nested objects."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import Any

from .selection import ColumnSelection

#: The name and the value of each member of an object, in order and with any duplicates.
Members = Sequence[tuple[str, Any]]

_MAX_LISTED_NAMES = 20


def get_members(value: Any) -> Members:
    """Return the members of a value from `DECODER`. Only an object has any."""
    return value if isinstance(value, tuple) else ()


def list_paths(members: Members) -> list[str]:
    """Return the names of the first few members, two levels deep, for an error message."""
    paths = (
        path
        for name, value in members
        for path in [f"{name}.{inner}" for inner, _ in get_members(value)[:_MAX_LISTED_NAMES]]
        or [name]
    )
    return list(islice(paths, _MAX_LISTED_NAMES))


class MemberSelector:
    """Finds the members that `selection` names. A dot in a name may stand for nesting."""

    def __init__(self, selection: ColumnSelection) -> None:
        self._selection = selection
        self._has_paths = selection.has_paths
        self._match_columns = lru_cache(maxsize=64)(selection.match_columns)
        self._find_names_below = lru_cache(maxsize=256)(selection.find_names_below)

    def clear_caches(self) -> None:
        """Free the cached names, which can be as large as a record."""
        self._match_columns.cache_clear()
        self._find_names_below.cache_clear()

    def match_values(
        self, members: Members, expand: Callable[[Any], Members] = get_members
    ) -> dict[str, list[Any]]:
        """Return, for each field, the values of all members that have its name.

        Args:
            members: Those of the outermost object.
            expand: Returns the members of a value that is on the path to a selected member.
        """
        if self._has_paths:
            members = list(self._flatten_members(members, expand))
        matches = self._match_columns(tuple(map(itemgetter(0), members)))
        return {field: [members[i][1] for i in indices] for field, indices in matches.items()}

    def _flatten_members(
        self, members: Members, expand: Callable[[Any], Members]
    ) -> Iterable[tuple[str, Any]]:
        """Yield `members`, and those below them that a selected name may lead to."""
        expanded_names: set[tuple[str, ...]] = set()
        for name, value in members:
            yield name, value
            if not (names_below := self._find_names_below(name)):
                continue
            if names_below in expanded_names:
                # Another parser may take either object, so every name below is a duplicate.
                yield from ((selected_name, None) for selected_name in names_below * 2)
                continue
            expanded_names.add(names_below)
            inner = [(f"{name.strip()}.{key.strip()}", child) for key, child in expand(value)]
            yield from self._flatten_members(inner, expand)

    def select_cells(self, matches: dict[str, list[Any]]) -> list[Any]:
        """Return a cell for each field of `matches`, or raise ValueError for a duplicate member."""
        for field, values in matches.items():
            if len(values) > 1 and field not in self._selection.kept_fields:
                name = self._selection.names[field]
                raise ValueError(f"the row has duplicate {name!r} members, ignoring letter case")
        return [values[0] if len(values) == 1 else None for values in matches.values()]
