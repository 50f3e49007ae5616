"""The properties of a scheme that its cost model and its list of methods depend on."""

from typing import NamedTuple

from .._engine.methods import Capability


class SchemeTraits(NamedTuple):
    """The properties of a scheme whose rows are relations u*G + v*Q = R.

    Attributes:
        order_bits: The bit length of the group's order.
        is_edwards: The group is a twisted Edwards curve.
        has_endomorphism: The curve has a GLV endomorphism.
        is_binary: The curve is over a binary field.
        is_koblitz: The curve is a Koblitz curve, on which the Frobenius map replaces doubling.
        modulus_bits: The bit length of p if the group is a subgroup of Z_p*, and otherwise 0.
        has_certificate: In Z_p*, the factors of p - 1 are known, so that a Jacobi symbol can
            replace the subgroup test.
        has_r_point: A signature gives the point R, and not only its x-coordinate.
        is_cofactorless: The equation is not multiplied by the cofactor, so a row may enter a sum
            only after a subgroup test.
        has_generator: The relation has the term u*G.
        lifts_keys: Decoding any key takes a square root.
        lifts_nonces: Decoding any signature takes a square root.
        allows_combined_checks: `auto` may choose a combined check.
    """

    order_bits: int
    is_edwards: bool = False
    has_endomorphism: bool = False
    is_binary: bool = False
    is_koblitz: bool = False
    modulus_bits: int = 0
    has_certificate: bool = False
    has_r_point: bool = False
    is_cofactorless: bool = False
    has_generator: bool = True
    lifts_keys: bool = False
    lifts_nonces: bool = False
    allows_combined_checks: bool = True

    def derive_capabilities(self) -> Capability:
        """Return all that the group offers to a scheme whose signatures give the point R."""
        capabilities = Capability.PUBLIC_VERIFICATION | Capability.RANDOMIZED_SUM | Capability.MSM
        if not self.modulus_bits:
            capabilities |= Capability.SCALABLE_EQUATION
        if self.has_endomorphism:
            capabilities |= Capability.ENDOMORPHISM
        if self.is_koblitz:
            capabilities |= Capability.FROBENIUS
        return capabilities
