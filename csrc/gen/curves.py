"""The curve records, as their standards give them, and the constants that follow from them."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Curve:
    """y^2 = x^3 + a x + b, or a x^2 + y^2 = 1 + b x^2 y^2 if `edwards`."""

    name: str
    p: int
    order: int
    a: int
    b: int
    generator: tuple[int, int]
    cofactor: int = 1
    edwards: bool = False


P25519 = 2**255 - 19

# RFC 8032, section 5.1.
ED25519 = Curve(
    "ed25519",
    p=P25519,
    order=2**252 + 27742317777372353535851937790883648493,
    a=-1,
    b=-121665 * pow(121666, -1, P25519),
    generator=(
        15112221349535400772501151409588531511454012693041857206046113283949847762202,
        4 * pow(5, -1, P25519) % P25519,
    ),
    cofactor=8,
    edwards=True,
)

# FIPS 186-4, appendix D.1.2.
P256 = Curve(
    "p256",
    p=2**256 - 2**224 + 2**192 + 2**96 - 1,
    order=0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551,
    a=-3,
    b=0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B,
    generator=(
        0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
        0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
    ),
)

CURVES = (ED25519, P256)
