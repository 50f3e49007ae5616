"""Claims of several equations, on Camenisch-Lysyanskaya signatures that are made from integers."""

import random

import numpy as np
import pytest

from batchsig import batch_verify, experiments, verify
from batchsig.pairing import (
    G1,
    G2,
    GT,
    ORDER,
    Layout,
    Scalar,
    Scheme,
    Secret,
    e,
    evaluate,
    secret_product,
)

SIGNATURE_LAYOUT = Layout(G1, G1, G1)
METHODS = "auto", "individual", "textbook", "pairing", "ISET", "SIT"


class CL(Scheme):
    """Scheme A of Camenisch and Lysyanskaya: the signature is (a, a^y, a^(x + m x y))."""

    name = "cl"
    key_layout = Layout(G2, G2)
    secret_layout = Layout(Secret, Secret)

    def public_key_of(self, x, y):
        return self.key_layout.pack(*(secret_product((G2.generator(), s)) for s in (x, y)))

    def sign(self, key, message):
        (x, y), m, r = key.secrets, Scalar.hash([message], self.tag("message")), Secret.random()
        exponents = r, r * y, r * x * (y * m + 1)
        return SIGNATURE_LAYOUT.pack(*(secret_product((G1.generator(), s)) for s in exponents))

    def get_sides(self, rows):
        (x, y), (a, b, c) = rows.parse_keys(), rows.signatures.parse(SIGNATURE_LAYOUT)
        m, g2 = Scalar.hash(rows.messages.values, self.tag("message")), G2.generator()
        return (e(a, y), e(b, g2)), (e(a * b**m, x), e(c, g2))

    def claim(self, rows):
        (left_1, right_1), (left_2, right_2) = self.get_sides(rows)
        return (left_1 == right_1) & (left_2 == right_2)


class MultipliedCL(CL):
    """An unsound variant, which tests only the product of the two equations."""

    def claim(self, rows):
        (left_1, right_1), (left_2, right_2) = self.get_sides(rows)
        return left_1 * left_2 == right_1 * right_2


class TargetCL(CL):
    """An equivalent variant, whose right sides are elements of GT."""

    def claim(self, rows):
        (left_1, right_1), (left_2, right_2) = self.get_sides(rows)
        return (left_1 == rows.evaluate(right_1)) & (left_2 == rows.evaluate(right_2))


class ReorderedCL(CL):
    """An equivalent variant with three equations, whose terms assign their own rows."""

    def claim(self, rows):
        (x, y), (a, b, c) = rows.parse_keys(), rows.signatures.parse(SIGNATURE_LAYOUT)
        m, g2 = Scalar.hash(rows.messages.values, self.tag("message")), G2.generator()
        order = np.arange(len(rows))[::-1]
        return (
            (e(a, g2) / e(a, g2) == GT.identity())
            & (e(a[order].by_row(order), y) == e(b[order], g2, order))
            & (e(a, x) * e(b, x) ** m == e(c, g2))
        )


def make_rows(scheme, errors, signer_count=3):
    """Return a row for each (u, v), whose equations are off by the factors e(g1, g2)^-u and ^-v."""
    rng, rows = random.Random(0), []
    secrets = [(rng.randrange(ORDER), rng.randrange(ORDER)) for _ in range(signer_count)]
    for index, (first_error, second_error) in enumerate(errors):
        (x, y), message = secrets[index % signer_count], b"%d" % index
        m = int.from_bytes(Scalar.hash([message], scheme.tag("message")).encode()[0])
        a = rng.randrange(ORDER)
        b = a * y + first_error
        c = (a + b * m) * x + second_error
        key = scheme.key_layout.pack(G2.generator() ** x, G2.generator() ** y)
        signature = SIGNATURE_LAYOUT.pack(*(G1.generator() ** (s % ORDER) for s in (a, b, c)))
        rows.append((scheme, key, message, signature))
    return rows


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scheme", [CL(), TargetCL(), ReorderedCL()], ids=repr)
@pytest.mark.parametrize(
    "errors",
    [
        {},
        {0: (1, 0), 11: (0, 1)},
        {4: (5, -5)},
        {4: (5, 5)},
        {3: (5, 0), 4: (0, -5)},
        {3: (0, 5), 4: (-5, 0)},
        {3: (5, 7), 6: (-5, -7)},
        dict.fromkeys(range(12), (1, -1)),
    ],
    ids=str,
)
def test_a_row_is_valid_only_if_every_equation_holds(scheme, method, errors):
    rows = make_rows(scheme, [errors.get(index, (0, 0)) for index in range(12)])
    rows.append((*rows[0][:3], b"malformed"))
    result = batch_verify(rows, method, threads=1)
    assert result.invalid == [*errors, 12]
    if not errors and method in ("pairing", "ISET", "SIT"):
        assert (result.steps[0].checks, result.steps[0].fallbacks) == (1, 0)


def test_errors_that_cancel_pass_only_a_product_of_the_equations(backend):
    assert verify(*make_rows(MultipliedCL(), [(5, -5)])[0])
    valid_row, forged_row = make_rows(CL(), [(0, 0), (5, -5)])
    assert verify(*valid_row)
    assert not verify(*forged_row)
    for method in METHODS:
        assert batch_verify([forged_row], method).invalid == [0]


@pytest.mark.parametrize(("signer_count", "expected_pairings"), [(1, 3), (3, 7)])
def test_pairings_merge_across_equations(backend, signer_count, expected_pairings):
    rows = make_rows(CL(), [(0, 0)] * 24, signer_count)
    (step,) = batch_verify(rows, threads=1).steps
    assert (step.method, step.checks, step.pairings) == ("pairing", 1, expected_pairings)
    assert batch_verify(rows, "textbook", threads=1).steps[0].pairings == 4 * len(rows)


def test_a_key_of_two_secrets_signs_and_is_stored():
    scheme, x, y = CL(), 1234, 5678
    secret = x.to_bytes(32) + y.to_bytes(32)
    key = scheme.load_key(secret)
    assert key.export_secret() == secret
    assert key.public_key == scheme.key_layout.pack(G2.generator() ** x, G2.generator() ** y)
    assert verify(scheme, key.public_key, b"text", key.sign(b"text"))
    with pytest.raises(ValueError, match="secret is malformed"):
        scheme.load_key(secret[:32])
    batch, expected = experiments.workload(scheme, 40, 5, invalid=0.1)
    assert np.array_equal(batch_verify(batch).valid, expected)


def test_misuse_of_the_operator_raises():
    product = e(G1.generator(), G2.generator())
    claim = product == product
    with pytest.raises(TypeError, match=r"write \(a == b\) & \(c == d\)"):
        _ = product == evaluate(product) & product == product
    with pytest.raises(TypeError, match="join equations with &"):
        _ = claim and claim
    for other in (True, np.ones(2, np.bool_), product, None):
        with pytest.raises(TypeError, match="not with"):
            _ = claim & other
        with pytest.raises(TypeError):
            _ = other & claim
