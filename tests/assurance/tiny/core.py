"""Links the release objects above the units to units for tiny groups, and wraps the result."""

import importlib.util
import random
from functools import cache, partial
from itertools import product
from unittest import mock

import binary_curves
import bindings
import curves
import koblitz
import numpy as np
import records
from builds import ASSURANCE_DIRECTORY, build_release
from cffi import FFI

from batchsig._core.enums import encode_enums

from .groups import FOR_TAU_FORMS, GROUPS

ALL_GROUPS = [*GROUPS, FOR_TAU_FORMS]
WRAPPED_SYMBOLS = "get_dispatch_table", "split_scalar", "curves", "parse_exponentiation_rows"


def format_group(group):
    """Return the lines of the C `curve_params` of `group`."""
    generator, degree = group.points[group.cofactor], group.field_size.bit_length() - 1
    shared = group.order, group.a, group.b, generator, group.cofactor
    if group.shape == "binary":
        return records.format_binary_record(binary_curves.BinaryCurve("binary", degree, *shared))
    edwards = group.shape == "edwards"
    return records.format_record(
        curves.Curve("ed25519", group.field_size, *shared, edwards, edwards)
    )


def generate_curve_table():
    """Return the C source that replaces the core's curve table by the tiny groups."""
    lines = ['#include "group/curve.h"', *koblitz.generate_source(1), *koblitz.generate_source(-1)]
    lines.append("const word tiny_polynomials[] = {")
    fields = {group.curve.field for group in ALL_GROUPS if group.shape == "binary"}
    lines += [*(f"[{field.m}] = {field.polynomial}," for field in fields), "};"]
    lines += [f"#define UNIT_binary{field.m} UNIT_binary163" for field in fields]
    lines.append("const curve_params __wrap_curves[] = {")
    format_words = records.format_words
    with mock.patch.object(records, "format_words", lambda value, _: format_words(value, 2)):
        lines += [line for group in ALL_GROUPS for line in ("{", *format_group(group)[1:])]
    return "\n".join([*lines, "};"])


@cache
def load_library():
    """Compile and load the tiny core, and return its `ffi` and `lib`."""
    core, directory = build_release("gcc"), ASSURANCE_DIRECTORY / "tiny"
    (core.directory / "records.c").write_text(generate_curve_table())
    sources = [core.directory / "records.c", directory / "hooks.c", directory / "formulas.c"]
    objects = [core.compile(f"{source.stem}.o", "-fPIC", "-c", source) for source in sources]
    for shape, backend in product(("edwards", "prime", "binary"), ("portable", "emulated")):
        names = f"TINY_{shape}", f"NAME={shape}", f"BACKEND={backend}", f"BACKEND_{backend.upper()}"
        flags = "-O2", "-fPIC", *(f"-D{name}" for name in names)
        objects.append(core.compile(f"{shape}_{backend}.o", *flags, "-c", directory / "unit.c"))
    ffi, formulas = FFI(), bindings.read_declarations(directory / "formulas.h")
    ffi.cdef(bindings.DECLARATIONS + formulas)
    ffi.set_source(
        "tiny_core",
        bindings.INCLUDES + formulas,
        include_dirs=[str(bindings.CSRC)],
        extra_objects=list(map(str, objects + core.list_objects())),
        extra_compile_args=["-O0"],
        extra_link_args=[f"-Wl,--wrap={name}" for name in WRAPPED_SYMBOLS],
    )
    spec = importlib.util.spec_from_file_location("tiny_core", ffi.compile(str(core.directory)))
    module = importlib.util.module_from_spec(spec)
    return module.ffi, module.lib


@cache
def get_context(group):
    """Return the C context of `group`."""
    return load_library()[1].batchsig_context_new(ALL_GROUPS.index(group), 0)


def apply_formula(group, serial, formula, points, terms):
    """Return the results of tiny_apply (see formulas.h). `terms` holds up to four arrays."""
    ffi, lib = load_library()
    count = len(terms[0])
    padded = np.zeros((4, count + -count % 8), np.uint64)
    padded[: len(terms), :count] = terms
    results = np.empty((padded.shape[1], 4), np.uint64)
    out, points, terms = (ffi.from_buffer("uint64_t[]", a) for a in (results, points, padded))
    formula_code = getattr(lib, f"TINY_{formula.upper()}")
    lib.tiny_apply(
        get_context(group), serial, formula_code, out, points, len(points) // 4, terms, len(results)
    )
    return results[:count]


class Job:
    """A C job over three `columns`: numpy arrays whose items are the bytes of each value."""

    def __init__(self, group, serial, columns, **settings):
        ffi, lib = self.ffi, self.lib = load_library()
        columns = [np.ascontiguousarray(column) for column in columns]
        sizes = [(ffi.from_buffer("uint8_t[]", a), a[0].nbytes, a[0].nbytes) for a in columns]
        self._scheme = ffi.new(
            "batchsig_scheme *", {"context": get_context(group), **encode_enums(settings)}
        )
        self.verdicts = np.empty(len(columns[0]), np.uint8)
        verdicts, seed = ffi.from_buffer(self.verdicts), random.Random(0).randbytes(512)
        self.state = ffi.gc(
            lib.batchsig_job_open_columns(
                self._scheme, verdicts, len(self.verdicts), serial, seed, sizes, 0
            ),
            lib.batchsig_job_close,
        )
        self._residue = ffi.new("uint64_t[]", lib.BATCHSIG_RESIDUE_WORDS)

    @property
    def accepted(self):
        return self.verdicts == self.lib.BATCHSIG_VALID

    def set_method(self, method, **options):
        self._options = self.ffi.new(
            "batchsig_options *", encode_enums({"method": method, **options})
        )
        return self

    def enqueue(self):
        assert self.lib.batchsig_enqueue_rows(self.state, self._options, self.ffi.NULL) >= 0
        return self

    def verify_queue(self):
        assert self.lib.batchsig_verify_queue(self.state, self._options) == 0
        return self

    def verify_each(self):
        assert self.lib.batchsig_verify_each(self.state, self._options) == 0
        return self

    def check_subbatches(self, randomizers, bits):
        values = self.ffi.from_buffer(randomizers)
        assert self.lib.batchsig_check_subbatches(self.state, self._options, values, bits) == 0
        return self

    def _check_as_queue(self, rows, check):
        """Return the residue that `check` writes for `rows`, or None if it accepts them."""
        self.lib.batchsig_get_queue(self.state)[0 : len(rows)] = rows.tolist()
        residue = self.ffi.new("uint64_t[]", self.lib.BATCHSIG_RESIDUE_WORDS)
        return None if check(residue) else residue

    def check_rows(self, rows, randomizers, bits):
        arguments = self.state, self._options, 0, len(rows), self.ffi.from_buffer(randomizers), bits
        return self._check_as_queue(rows, partial(self.lib.batchsig_check_sum, *arguments))

    def check_difference(self, rows, parent, sibling):
        arguments = self.state, 0, len(rows), parent, sibling
        return self._check_as_queue(rows, partial(self.lib.batchsig_check_difference, *arguments))

    def check_sums(self, size, randomizers, bits):
        """Return whether each range of `size` queued rows passes its combined check."""
        check, values = self.lib.batchsig_check_sum, self.ffi.from_buffer(randomizers)
        starts = range(0, self.state.queued, size)
        return np.array(
            [
                check(self.state, self._options, start, size, values, bits, self._residue)
                for start in starts
            ]
        )


def open_relations(group, serial, u, v, keys, nonces, cofactorless=False):
    """Return a job of the relations u G + v Q = R. Points are given by their logarithms."""
    scalars = np.zeros((len(u), 4), np.uint64)
    scalars[:, 0], scalars[:, 2] = u, v
    columns = group.words[keys], scalars, group.words[nonces]
    return Job(group, serial, columns, family="exponentiation", cofactorless=cofactorless)


def open_signatures(group, serial, keys, e, encoded, encoding="raw"):
    """Return a job of ECDSA rows, read by the real parser.

    `keys` and `encoded` hold the bytes of the keys and signatures, and `e` holds each digest's
    scalar.
    """
    digests = np.zeros((len(e), 32), np.uint8)
    digests[:, 0] = e << 8 - group.order.bit_length()
    columns = np.asarray(keys, np.uint8), digests, np.asarray(encoded, np.uint8)
    settings = {"family": "ecdsa", "hash": "sha256", "prehashed": True, "encoding": encoding}
    return Job(group, serial, columns, **settings)
