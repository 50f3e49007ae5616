"""The fields that have floating-point limbs, and the orders in which their kernels compute."""

from dataclasses import dataclass

from curves import ED25519, P256, P521, SECP256K1

# A limb is within this many units after a carry, which adds the carry of the limb below.
CARRIED_UNITS = 1.001


@dataclass(frozen=True)
class Schedule:
    """The number of columns that advance together, and the `slack` of float_graph's scheduler.

    The values were the fastest on AMD Zen 3. They do not affect a kernel's result.
    """

    tile_size: int
    slack: int


@dataclass(frozen=True)
class FloatField:
    """A field whose `limb_count` limbs have a total of `bits` bits.

    Each limb is a double that holds a signed integer. A limb of w bits is "within u units" if its
    magnitude is at most u 2^(w - 1). If two factors are within ka and kb units, then ka kb must not
    exceed `max_units`, and their top limbs have only the share `top_share` of those bounds.

    Products are reduced by folding if `fold`, which is 2^bits mod `prime`, is set. Otherwise they
    use Montgomery form, and take their constants from a table if `prime` is None. In that case, up
    to `max_terms` products may be summed before a reduction, and `max_units` bounds their total.
    """

    name: str
    limb_count: int
    bits: int
    prime: int | None = None
    fold: int = 0
    max_units: float = 25
    top_share: float = 1
    max_terms: int = 1
    mul_schedule: Schedule = Schedule(6, 13)
    square_schedule: Schedule = Schedule(6, 13)

    def get_position(self, index: int) -> int:
        """Return the exponent of the weight of limb or column `index`."""
        return -(-index * self.bits // self.limb_count)

    def get_radix(self, index: int) -> int:
        """Return 2^w for the width w of limb or column `index`."""
        return 1 << self.get_position(index + 1) - self.get_position(index)

    @property
    def result_units(self) -> float:
        """The bound of a product's limbs. A large fold enlarges the lowest limb."""
        return 1.2 if self.fold >> 20 else CARRIED_UNITS


FLOAT_FIELDS = (
    FloatField("p25519", 6, 255, ED25519.p, fold=19, max_units=13, mul_schedule=Schedule(6, 22)),
    FloatField(
        "secp256k1",
        6,
        258,
        SECP256K1.p,
        fold=2**258 % SECP256K1.p,
        mul_schedule=Schedule(3, 16),
        square_schedule=Schedule(2, 19),
    ),
    FloatField(
        "p256", 6, 264, P256.p, mul_schedule=Schedule(3, 19), square_schedule=Schedule(3, 19)
    ),
    FloatField("p521", 12, 528, P521.p),
    # Eight limbs of 48 bits need a fifth fewer multiplications than nine of 44.
    FloatField("bls12", 8, 384, max_units=4.1, top_share=0.5, max_terms=4),
    *(FloatField(f"montgomery{44 * count}", count, 44 * count) for count in (5, 6, 9, 12, 13)),
)
