"""Parses a run of JSON lines that all have the same members, without bytecode for each line."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain, repeat
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import msgspec

from .._util.json_text import MAX_DEPTH, mask_escapes
from .json_members import Members, MemberSelector
from .json_syntax import DECODER, find_exceeded_limit

# The limits on a line from which a decoder is compiled.
_MAX_TYPED_MEMBERS = 256
_MAX_TYPED_NAME_LENGTH = 256

# The C function behind `DECODER.decode`, which `map` can call without running bytecode.
_scan_value = DECODER.scan_once  # type: ignore[attr-defined]
#: Each member's name, and the shape of a nested object or else the type of its value.
_Shape = tuple[tuple[str, Any], ...]
Columns = list[list[Any]]


class _IrregularRunError(Exception):
    """The lines need to be parsed one at a time."""


class _TypedParser(NamedTuple):
    """Parses the lines of one shape.

    Attributes:
        decode: Returns the struct for a line.
        selected_getters: For each field, returns its cell from a struct.
        ignored_getters: For each other member, returns its JSON text from a struct.
        quote_count: The number of quotes in a line, outside the values of those other members.
    """

    decode: Callable[[str], Any]
    selected_getters: Sequence[Callable[[Any], Any]]
    ignored_getters: Sequence[Callable[[Any], Any]]
    quote_count: int

    def parse_lines(self, lines: list[str]) -> Columns | None:
        try:
            objects = list(map(self.decode, lines))
        except msgspec.DecodeError, UnicodeError, RecursionError:
            return None
        ignored = b"".join(b"".join(map(getter, objects)) for getter in self.ignored_getters)
        # msgspec hides a duplicate member. But it requires every member of the shape, and any other
        # member needs more quotes, so this count leaves no line with one.
        quote_count = _count_quotes("".join(lines)) - _count_quotes(ignored.decode())
        if quote_count != self.quote_count * len(lines):
            return None
        return [list(map(getter, objects)) for getter in self.selected_getters]


def _count_quotes(text: str) -> int:
    return mask_escapes(text).count('"')


class RunParser:
    """Extracts the selected columns from runs of lines.

    msgspec parses a run whose selected values are strings or integers. The standard library, which
    is slower, parses the other runs in which each line has the same names.
    """

    def __init__(self, selector: MemberSelector) -> None:
        self._selector = selector
        self._compile_parser = lru_cache(maxsize=16)(self._compile_parser_uncached)
        self._last_parser: _TypedParser | None = None

    def parse_run(self, lines: list[str]) -> Columns | None:
        """Return a column for each field, or None unless each line has each field exactly once."""
        if max(map(len, lines)) > MAX_DEPTH and any(map(find_exceeded_limit, lines)):
            return None
        return self.parse_typed_run(lines) or self._parse_untyped_run(lines)

    def parse_typed_run(self, lines: list[str]) -> Columns | None:
        """Like `parse_run`, but only with msgspec."""
        last_parser = self._last_parser
        if last_parser and (columns := last_parser.parse_lines(lines)):
            return columns
        # Each member has a colon, so this also bounds the depth.
        if lines[0].count(":") > _MAX_TYPED_MEMBERS:
            return None
        try:
            self._last_parser = parser = self._compile_parser(_get_shape(DECODER.decode(lines[0])))
        except ValueError, _IrregularRunError:
            return None
        return None if parser in (None, last_parser) else parser.parse_lines(lines)

    def _compile_parser_uncached(self, shape: _Shape) -> _TypedParser | None:
        try:
            return _make_typed_parser(shape, self._selector)
        except ValueError, _IrregularRunError:  # msgspec refuses some names, and any duplicate.
            return None

    def _parse_untyped_run(self, lines: list[str]) -> Columns | None:
        try:
            # Where no value starts, the scanner raises StopIteration, which ends `map` early.
            objects, ends = zip(*map(_scan_value, lines, repeat(0)), strict=True)
            if ends != tuple(map(len, lines)):
                return None
            members = _transpose_objects(objects)
            return _get_only_values(self._selector.match_values(members, _transpose_objects))
        except ValueError, _IrregularRunError:
            return None


def _get_only_values(matches: dict[str, list[Any]]) -> list[Any]:
    if set(map(len, matches.values())) != {1}:
        raise _IrregularRunError
    return [values[0] for values in matches.values()]


def _transpose_objects(objects: Sequence[Any]) -> Members:
    """Return the name and the column of each member, if all `objects` have the same names."""
    if set(map(type, objects)) != {tuple} or len(set(map(len, objects))) > 1:
        raise _IrregularRunError
    names = list(map(itemgetter(0), objects[0]))
    names_and_values = list(chain.from_iterable(chain.from_iterable(objects)))
    if names_and_values[::2] != names * len(objects):
        raise _IrregularRunError
    step = 2 * len(names)
    return [(name, names_and_values[2 * i + 1 :: step]) for i, name in enumerate(names)]


def _get_shape(value: Any) -> _Shape:
    if not isinstance(value, tuple):
        raise _IrregularRunError
    shape: list[tuple[str, Any]] = []
    for name, member in value:
        if len(name) > _MAX_TYPED_NAME_LENGTH:
            raise _IrregularRunError
        shape.append((name, _get_shape(member) if isinstance(member, tuple) else type(member)))
    return tuple(shape)


class _Attribute(NamedTuple):
    """The dotted `path` of a member within the structs of a shape, and its `kind` in that shape."""

    path: str
    kind: Any


def _list_attributes(shape: _Shape, prefix: str = "") -> list[tuple[str, _Attribute]]:
    return [(name, _Attribute(f"{prefix}m{i}", kind)) for i, (name, kind) in enumerate(shape)]


def _make_typed_parser(shape: _Shape, selector: MemberSelector) -> _TypedParser:
    """Return a parser that decodes only the selected members, and the objects that may hold one."""
    expanded_paths, ignored_paths, quote_count = set(), [], 0

    def expand_attribute(attribute: _Attribute) -> Members:
        if not isinstance(attribute.kind, tuple):
            raise _IrregularRunError
        expanded_paths.add(attribute.path)
        return _list_attributes(attribute.kind, f"{attribute.path}.")

    selected = _get_only_values(selector.match_values(_list_attributes(shape), expand_attribute))
    if any(isinstance(attribute.kind, tuple) for attribute in selected):
        raise _IrregularRunError

    def define_struct(shape: _Shape, prefix: str) -> Any:
        nonlocal quote_count
        fields, names = [], {}
        for name, attribute in _list_attributes(shape, prefix):
            path, kind = attribute
            if attribute in selected:
                # Any other value needs `DECODER`, since a float could lose digits.
                field_type: Any = str if kind is str else int
            elif path in expanded_paths:
                field_type = define_struct(kind, f"{path}.")
            else:
                field_type = msgspec.Raw
                ignored_paths.append(path)
            quote_count += 4 if field_type is str else 2
            fields.append((path.removeprefix(prefix), field_type))
            names[path.removeprefix(prefix)] = name
        return msgspec.defstruct("Row", fields, rename=names, forbid_unknown_fields=True, gc=False)

    decoder = msgspec.json.Decoder(define_struct(shape, ""))
    getters = [attrgetter(attribute.path) for attribute in selected]
    return _TypedParser(decoder.decode, getters, list(map(attrgetter, ignored_paths)), quote_count)
