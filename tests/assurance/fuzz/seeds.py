"""Valid seed inputs for each fuzz harness, whose first comment describes the input format."""

from itertools import count, product

from support import ethereum, solana
from support.reference.ethereum import encode_envelope

from batchsig import ECDSA, Exponentiation, experiments, get_scheme
from batchsig._core.enums import FIELD_ENUMS, encode_enums, get_curve_code
from batchsig._schemes.curves import CURVES
from batchsig.pairing import G1, G2, e, evaluate

ENCODINGS = "der", "raw", "recoverable", "star"


def make_rows(scheme, size, **options):
    return [row[1:] for row in experiments.workload(scheme, size, **options)[0]]


def generate_der_seeds():
    for curve, encoding in product(CURVES, ENCODINGS):
        for *_, signature in make_rows(ECDSA(curve, encoding=encoding), 3):
            yield bytes([get_curve_code(curve), FIELD_ENUMS["encoding"][encoding]]) + signature


def generate_point_seeds():
    for backend, curve in enumerate(["ed25519", *CURVES]):
        ((point, *_),) = make_rows(Exponentiation(curve), 1)
        header = bytes([get_curve_code(curve), backend])
        yield header + point
        yield from (header + prefix + point[1 : len(point) // 2 + 1] for prefix in (b"\2", b"\3"))


def generate_pairing_seeds():
    bases = G1.generator(), G2.generator(), evaluate(e(G1.generator(), G2.generator()))
    for backend, (group_index, base) in product(range(3), enumerate(bases)):
        elements = [(base**exponent).encode()[0] for exponent in (1, 0, 77)]
        yield from (bytes([group_index, backend]) + b"".join(elements[:size]) for size in (1, 3))


def generate_batch_seeds():
    backends = count()
    names = ["ed25519", "exp-ed25519", "bip340", "dleq", "exp-p192", "ecdsa-p256", "ecdsa-p224"]
    names += [f"ecdsa-{c}:encoding={k}" for c in ("secp256k1", "k163", "k233") for k in ENCODINGS]
    names.append("ecdsa-secp256k1:encoding=eip2098")
    for scheme in map(get_scheme, names):
        curve, settings = scheme.native_group, scheme.get_native_settings()
        fields = [encode_enums(settings).get(name, 0) for name in ("family", "hash", "encoding")]
        rows = make_rows(scheme, 7, signers=4)
        values = b"".join(bytes([len(value)]) + value for row in rows for value in row)
        for method in set(scheme.methods) - {"auto"}:
            header = get_curve_code(curve), next(backends) % 5, *fields
            yield bytes([*header, 0, FIELD_ENUMS["method"][method], 0, 2, 0]) + values


def generate_ethereum_seeds():
    transactions = [ethereum.make_transaction(transaction_type) for transaction_type in range(5)]
    transactions.append(ethereum.make_transaction(0, legacy_chain_id=None, data=bytes(300)))
    without_blobs = ethereum.make_items(3, blob_versioned_hashes=[])
    wrappers = [without_blobs, [], [], []], ethereum.make_sidecar_items(1)
    transactions += [encode_envelope(3, items) for items in wrappers]
    return (bytes([backend, 1]) + data for backend, data in enumerate(transactions))


def generate_solana_seeds():
    for version, signer_count in product(solana.VERSIONS, (1, 2)):
        yield solana.make_transaction(
            version,
            signer_count,
            header=(signer_count, 0, 1),
            instructions=[(2, b"\0\1", b"data"), (1, b"", bytes(130))],
            lookups=[(b"\5", b"\6\7")],
            config=(0x1F, bytes(16) + (1 << 16).to_bytes(4, "little")),
        )


def generate_text_seeds():
    """The cells of each encoding are in the order of enum batchsig_text_encoding."""
    cells = b"0x" + b"0aF9" * 9, b"a+/9" * 5 + b"QQ==", b"a-_9" * 5 + b"QUE", b"11" + b"z" * 254
    return (bytes([encoding, 0]) + cell for encoding, cell in enumerate(cells))


GENERATORS_BY_HARNESS = {
    "der": generate_der_seeds,
    "points": generate_point_seeds,
    "pairing": generate_pairing_seeds,
    "batches": generate_batch_seeds,
    "ethereum": generate_ethereum_seeds,
    "solana": generate_solana_seeds,
    "text": generate_text_seeds,
}
