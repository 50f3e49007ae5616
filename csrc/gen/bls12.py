"""Generates the parameters of BLS12-381's groups, and the constants for hashing (RFC 9380)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from curves import from_hex
from records import compute_half_bits, derive_lattice, format_words

SEED = -0xD201000000010000
ORDER = SEED**4 - SEED**2 + 1
P = (SEED - 1) ** 2 * ORDER // 3 + SEED
WORDS = 6


@dataclass(frozen=True)
class Fp2:
    """The element real + imaginary u of Fp2, where u^2 = -1."""

    real: int
    imaginary: int = 0

    def __add__(self, other: Fp2) -> Fp2:
        return Fp2((self.real + other.real) % P, (self.imaginary + other.imaginary) % P)

    def __mul__(self, other: Fp2) -> Fp2:
        (a, b), (c, d) = (self.real, self.imaginary), (other.real, other.imaginary)
        return Fp2((a * c - b * d) % P, (a * d + b * c) % P)

    def __pow__(self, exponent: int) -> Fp2:
        power = Fp2(1)
        for bit in f"{exponent % (P * P - 1):b}":
            power = power * power * (self if bit == "1" else Fp2(1))
        return power


Polynomial = Sequence[Fp2]  # The constant term comes first.


def add_polynomials(*polynomials: Polynomial) -> Polynomial:
    return [sum(terms, Fp2(0)) for terms in zip_longest(*polynomials, fillvalue=Fp2(0))]


def multiply_polynomials(first: Polynomial, *others: Polynomial) -> Polynomial:
    for other in others:
        first = add_polynomials(
            *([Fp2(0)] * i + [a * b for b in other] for i, a in enumerate(first))
        )
    return first


def differentiate(polynomial: Polynomial) -> Polynomial:
    return [Fp2(i) * term for i, term in enumerate(polynomial)][1:]


@dataclass(frozen=True)
class Map:
    """The simplified SWU map to y^2 = x^3 + a x + b, and the isogeny from there (section 8.8).

    The isogeny is determined by its `kernel` polynomial, and then divides x by scale^2 and y by
    scale^3.
    """

    a: Fp2
    b: Fp2
    z: Fp2
    kernel: Polynomial
    scale: int

    def compute_isogeny(self) -> dict[str, Polynomial]:
        """Return the polynomials for X, Y / y and Z of the image, by Kohel's formula."""
        d, curve = self.kernel, [self.b, self.a, Fp2(0), Fp2(1)]
        slope, degree = differentiate(d), 2 * len(d) - 1
        curvature_term = add_polynomials(
            multiply_polynomials(slope, slope),
            multiply_polynomials([Fp2(-1)], d, differentiate(slope)),
        )
        x = add_polynomials(
            multiply_polynomials([Fp2(2) * d[-2], Fp2(degree)], d, d),
            multiply_polynomials([Fp2(-2)], differentiate(curve), slope, d),
            multiply_polynomials([Fp2(4)], curve, curvature_term),
        )
        y = add_polynomials(
            multiply_polynomials(differentiate(x), d), multiply_polynomials([Fp2(-2)], x, slope)
        )
        return {"X": x, "Y": y, "Z": multiply_polynomials([Fp2(self.scale)], d)}


def parse_element(*halves: str) -> Fp2:
    """Return the element of Fp whose hex digits are the concatenation of `halves`."""
    return Fp2(from_hex("".join(halves)))


G1_MAP = Map(
    a=parse_element(
        "144698a3b8e9433d693a02c96d4982b0ea985383ee66a8",
        "d8e8981aefd881ac98936f8da0e0f97f5cf428082d584c1d",
    ),
    b=parse_element(
        "12e2908d11688030018b12e8753eee3b2016c1f0f24f4070",
        "a0b9c14fcef35ef55a23215a316ceaa5d1cc48e98e172be0",
    ),
    z=Fp2(11),
    kernel=[
        parse_element(
            "133341fb0962a34cb0504a9c4fada0a5090d38679b4c040d",
            "5d1c3afb023a3409fcc0815fea66d8b02bbef9c8b5a66e07",
        ),
        parse_element(
            "0264908af037bcede00d054cf5d4775e83eb6cf63c76b969",
            "f8ed174fb59fcff78d201f46f6cfc4ed6552e59ce75177b0",
        ),
        parse_element(
            "1335c502c1f54c49aceea65e87fd7203ba0f626f305fc0cf",
            "d606a5dae9f3c8e81a4b3b69600129fabd307c69bf319d39",
        ),
        parse_element(
            "094440f65f408a6e930e16e3e92dd17bf60d6e9679a8d3d5",
            "8593de55ac23703042d609537eb3549aac234d896ca82944",
        ),
        parse_element(
            "04afe09d5cf4956a23b6b71f59d2b3407b415a774b7be81b",
            "bb6fa99cbc798e0ac98ba725a5bc328016b1c268b4766e85",
        ),
        Fp2(1),
    ],
    scale=11,
)
G2_MAP = Map(Fp2(0, 240), Fp2(1012, 1012), Fp2(-2, -1), [Fp2(6, -6), Fp2(1)], scale=-3)

# The generators are from the CFRG draft on pairing-friendly curves, section 4.2.1. Each lists x and
# then y, with real parts first.
G1_GENERATOR = (
    parse_element(
        "17f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905",
        "a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bb",
    ),
    parse_element(
        "08b3f481e3aaa0f1a09e30ed741d8ae4fcf5e095d5d00af6",
        "00db18cb2c04b3edd03cc744a2888ae40caa232946c5e7e1",
    ),
)
G2_GENERATOR = (
    parse_element(
        "024aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02",
        "b4510b647ae3d1770bac0326a805bbefd48056c8c121bdb8",
    ),
    parse_element(
        "13e02b6052719f607dacd3a088274f65596bd0d09920b61a",
        "b5da61bbdc7f5049334cf11213945d57e5ac7d055d042b7e",
    ),
    parse_element(
        "0ce5d527727d6e118cc9cdc6da2e351aadfd9baa8cbdd3a7",
        "6d429a695160d12c923ac9cc3baca289e193548608b82801",
    ),
    parse_element(
        "0606c4a02ea734cc32acd2b02bc28b99cb3e287e85a763af",
        "267492ab572e99ab3f370d275cec1da1aaa9075ff05f79be",
    ),
)

XI = Fp2(1, 1)  # This is w^6 in Fp12 = Fp2[w].
# The cube roots of unity by which (x, y) -> (beta x, y) multiplies points by -SEED^2.
G1_BETA = Fp2(2) ** ((P - 1) // 3)
G2_BETA = G1_BETA**2


def format_element(value: Fp2) -> str:
    """Return the C initializer of `value`."""
    return f"{{{format_words(value.real % P, WORDS)}, {format_words(value.imaginary % P, WORDS)}}}"


def format_group(
    group: str, unit: str, generator: Sequence[Fp2], constants: Mapping[str, Fp2]
) -> list[str]:
    """Return the lines of the C `curve_params` of `group`, which is "G1", "G2" or "GT"."""
    glv = derive_lattice(ORDER, -(SEED**2) % ORDER)
    numbers = {"p": P, "order": ORDER, **{f"glv.{name}": value for name, value in glv.items()}}
    coordinates = ", ".join(format_words(part.real, WORDS) for part in generator) or "0"
    return [
        f"    [BATCHSIG_GROUP_{group}] = {{",
        f"        .unit = UNIT_{unit},",
        "        .order_unit = UNIT_montgomery256,",
        "        .a_kind = A_IS_ZERO,",
        f"        .generator = {{{coordinates}}},",
        f"        .sqrt_exponent = {{{format_words((P - 3) // 4, WORDS)}}},",
        *(
            f"        .{name} = {{{format_words(value, WORDS)}}},"
            for name, value in numbers.items()
        ),
        *(
            f"        .constant[{name}] = {format_element(value)},"
            for name, value in constants.items()
        ),
        f"        .glv.half_bits = {compute_half_bits(glv)},",
        "    },",
    ]


def list_group_constants(b: Fp2, beta: Fp2, frobenius: Sequence[Fp2]) -> dict[str, Fp2]:
    """Return the entries of `curve_params.constant`, by the name of their index."""
    return {
        "WEIERSTRASS_B": b,
        "WEIERSTRASS_BETA": beta,
        "WEIERSTRASS_BETA_SQUARED": beta**2,
        **{f"FROBENIUS_FACTORS + {k}": factor for k, factor in enumerate(frobenius)},
    }


def format_map(group: str, swu: Map, z_norm: int) -> list[str]:
    """Return the lines of the C `swu_params` of `group`. `z_norm` is the norm of swu.z."""
    values = {
        "A": swu.a,
        "B": swu.b,
        "Z": swu.z,
        "GENERIC_X": Fp2(-1) * swu.b * swu.a**-1,
        "EXCEPTIONAL_X": swu.b * (swu.z * swu.a) ** -1,
        "ROOT_OF_MINUS_Z": Fp2(-z_norm) ** ((P + 1) // 4),
        "HALF": Fp2(2) ** -1,
    }
    lines = [
        f"        .constant[SWU_{name}] = {format_element(value)},"
        for name, value in values.items()
    ]
    for name, terms in swu.compute_isogeny().items():
        lines.append(f"        .terms[COORDINATE_{name}] = {len(terms)},")
        lines += [
            f"        .isogeny[COORDINATE_{name}][{i}] = {format_element(term)},"
            for i, term in enumerate(terms)
        ]
    return [f"    [BATCHSIG_GROUP_{group}] = {{", *lines, "    },"]


def generate_source() -> list[str]:
    """Return the lines of pairing/constants.c."""
    w_factor = XI ** ((P - 1) // 6)  # This is w^p / w.
    psi = [w_factor**-2, w_factor**-3, Fp2(1)]
    # The p^6 power inverts, and the p^2 power raises to SEED^2.
    gt_beta = Fp2(-1) * w_factor ** (P + 1)
    powers = [w_factor**k for k in range(6)]
    return [
        '#include "pairing/context.h"',
        "",
        "const curve_params pairing_curves[] = {",
        *format_group("G1", "bls12_g1", G1_GENERATOR, list_group_constants(Fp2(4), G1_BETA, [])),
        *format_group(
            "G2", "bls12_g2", G2_GENERATOR, list_group_constants(Fp2(4) * XI, G2_BETA, psi)
        ),
        *format_group("GT", "bls12_gt", [], list_group_constants(Fp2(0), gt_beta, powers)),
        "};",
        "",
        "const swu_params swu_params_by_group[] = {",
        *format_map("G1", G1_MAP, G1_MAP.z.real),
        *format_map("G2", G2_MAP, G2_MAP.z.real**2 + G2_MAP.z.imaginary**2),
        "};",
    ]
