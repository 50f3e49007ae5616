"""Matching of the caller's column names against the names in a file."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from .._util.encodings import quote_name

_WORD_SEPARATORS = re.compile(r"[\s_-]+")
_REPLACEMENT_OPTIONS = {"scheme": "--scheme or ", "public_key": "--public-key or "}


def _normalize_name(name: object) -> str:
    return _WORD_SEPARATORS.sub("_", str(name).strip().casefold())


class ColumnSelection(NamedTuple):
    """The columns, or JSON members, that a reader extracts.

    Attributes:
        names: The column name of each field. The last field is the one that holds the signature,
            or the whole record of a protocol.
        text_fields: The fields that hold free text, and not encoded bytes.
        optional_fields: The fields that a file may lack. Its blocks then have no such column.
        kept_fields: The fields whose cells are only copied to the report, and affect no verdict.
    """

    names: Mapping[str, str]
    text_fields: frozenset[str] = frozenset()
    optional_fields: frozenset[str] = frozenset()
    kept_fields: tuple[str, ...] = ()

    @property
    def last_field(self) -> str:
        return list(self.names)[-1]

    @property
    def has_paths(self) -> bool:
        """True if a name has a dot, and so may stand for a member of a nested object or struct."""
        return any("." in str(name) for name in self.names.values())

    def find_names_below(self, parent: str) -> tuple[str, ...]:
        """Return the selected names that start with the name `parent` and a dot."""
        prefix = f"{_normalize_name(parent)}."
        return tuple(n for n in self.names.values() if _normalize_name(n).startswith(prefix))

    def add_kept_columns(self, column_names: Sequence[str]) -> ColumnSelection:
        """Return this selection with a kept field for each of `column_names`."""
        kept = {f"kept {index}": name for index, name in enumerate(column_names)}
        return self._replace(names={**kept, **self.names}, kept_fields=tuple(kept))

    def drop_absent_fields(self, columns: Sequence[object]) -> ColumnSelection:
        """Return this selection without the optional fields that are not among `columns`."""
        if not self.optional_fields:
            return self
        absent = {field for field, indices in self.match_columns(columns).items() if not indices}
        absent &= self.optional_fields
        return self._replace(names={f: name for f, name in self.names.items() if f not in absent})

    def match_columns(self, columns: Sequence[object]) -> dict[str, list[int]]:
        """Return, for each field, the indices of all `columns` that have its name.

        Letter case, padding and the separator between words are ignored, except that a column
        which the caller named exactly belongs only to the fields with that exact name.
        """
        normalized = list(map(_normalize_name, columns))
        exact_names = [name for f, name in self.names.items() if f not in self.kept_fields]
        matches = {}
        for field, name in self.names.items():
            normalized_name = _normalize_name(name)
            indices = [index for index, other in enumerate(normalized) if other == normalized_name]
            if field in self.kept_fields:
                matches[field] = [index for index in indices if columns[index] == name] or indices
            else:
                matches[field] = [
                    i for i in indices if columns[i] == name or columns[i] not in exact_names
                ]
        return matches

    def find_columns(self, columns: Sequence[object]) -> dict[str, int]:
        """Return the index in `columns` of each field.

        Raises:
            ValueError: If a field has no column, or more than one.
        """
        matches = self.match_columns(columns)
        for field, indices in matches.items():
            if not indices:
                raise self.make_missing_error(field, columns)
            if len(indices) > 1:
                raise ValueError(
                    f"{len(indices)} columns are named {self.names[field]!r}, ignoring letter "
                    "case and padding; remove or rename all but one"
                )
        return {field: indices[0] for field, indices in matches.items()}

    def make_missing_error(self, field: str, columns: Iterable[object]) -> ValueError:
        """Return the error for a `field` that is not among `columns`."""
        present = ", ".join(quote_name(str(column), 30) for column in islice(columns, 20)) or "none"
        fix = f"use {_REPLACEMENT_OPTIONS.get(field, '')}--fields {field}=NAME"
        fix = "correct --keep" if field in self.kept_fields else fix
        return ValueError(f"no column {self.names[field]!r} among {present}; {fix}")
