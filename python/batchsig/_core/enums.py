"""The C enums, by the names that Python uses for their members."""

from collections.abc import Mapping

from ._native import lib

#: Fastest first.
BACKENDS: dict[str, int] = {
    "avx512": lib.BATCHSIG_BACKEND_AVX512,
    "avx2": lib.BATCHSIG_BACKEND_AVX2,
    "x86-64": lib.BATCHSIG_BACKEND_X86_64,
    "neon": lib.BATCHSIG_BACKEND_NEON,
    "aarch64": lib.BATCHSIG_BACKEND_AARCH64,
    "portable": lib.BATCHSIG_BACKEND_PORTABLE,
    "emulated": lib.BATCHSIG_BACKEND_EMULATED,
}
PAIRING_GROUPS: dict[str, int] = {
    "g1": lib.BATCHSIG_GROUP_G1,
    "g2": lib.BATCHSIG_GROUP_G2,
    "gt": lib.BATCHSIG_GROUP_GT,
}
PAIRING_OPERATIONS: dict[str, int] = {
    "decode": lib.BATCHSIG_OPERATION_DECODE,
    "encode": lib.BATCHSIG_OPERATION_ENCODE,
    "hash": lib.BATCHSIG_OPERATION_HASH,
    "map": lib.BATCHSIG_OPERATION_MAP,
    "clear-cofactor": lib.BATCHSIG_OPERATION_CLEAR_COFACTOR,
    "sum": lib.BATCHSIG_OPERATION_SUM,
    "pair": lib.BATCHSIG_OPERATION_PAIR,
    "expand": lib.BATCHSIG_OPERATION_EXPAND,
    "secret-sum": lib.BATCHSIG_OPERATION_SECRET_SUM,
}
SCALAR_OPERATIONS: dict[str, int] = {
    "add": lib.BATCHSIG_ARITHMETIC_ADD,
    "subtract": lib.BATCHSIG_ARITHMETIC_SUBTRACT,
    "multiply": lib.BATCHSIG_ARITHMETIC_MULTIPLY,
    "invert": lib.BATCHSIG_ARITHMETIC_INVERT,
    "reduce": lib.BATCHSIG_ARITHMETIC_REDUCE,
    "glv-weights": lib.BATCHSIG_ARITHMETIC_GLV_WEIGHTS,
    "sparse-weights": lib.BATCHSIG_ARITHMETIC_SPARSE_WEIGHTS,
    "sum-segments": lib.BATCHSIG_ARITHMETIC_SUM_SEGMENTS,
}
#: The enum fields of batchsig_scheme and batchsig_options.
FIELD_ENUMS: dict[str, dict[str, int]] = {
    "family": {
        "ed25519": lib.BATCHSIG_FAMILY_ED25519,
        "ecdsa": lib.BATCHSIG_FAMILY_ECDSA,
        "schnorr": lib.BATCHSIG_FAMILY_SCHNORR,
        "exponentiation": lib.BATCHSIG_FAMILY_EXPONENTIATION,
        "edwards-exponentiation": lib.BATCHSIG_FAMILY_EDWARDS_EXPONENTIATION,
        "bdhke": lib.BATCHSIG_FAMILY_BDHKE,
        "dleq": lib.BATCHSIG_FAMILY_DLEQ,
        "dsa": lib.BATCHSIG_FAMILY_DSA,
        "modular-exponentiation": lib.BATCHSIG_FAMILY_MODULAR_EXPONENTIATION,
    },
    "hash": {
        "sha1": lib.BATCHSIG_HASH_SHA1,
        "sha224": lib.BATCHSIG_HASH_SHA224,
        "sha256": lib.BATCHSIG_HASH_SHA256,
        "sha384": lib.BATCHSIG_HASH_SHA384,
        "sha512": lib.BATCHSIG_HASH_SHA512,
        "keccak256": lib.BATCHSIG_HASH_KECCAK256,
    },
    "encoding": {
        "der": lib.BATCHSIG_ENCODING_DER,
        "raw": lib.BATCHSIG_ENCODING_RAW,
        "recoverable": lib.BATCHSIG_ENCODING_RECOVERABLE,
        "star": lib.BATCHSIG_ENCODING_STAR,
        "eip2098": lib.BATCHSIG_ENCODING_EIP2098,
    },
    "stage": {
        "token": lib.BATCHSIG_STAGE_TOKEN,
        "blinded": lib.BATCHSIG_STAGE_BLINDED,
        "hash": lib.BATCHSIG_STAGE_HASH,
        "blind": lib.BATCHSIG_STAGE_BLIND,
        "unblind": lib.BATCHSIG_STAGE_UNBLIND,
    },
    "method": {
        "textbook": lib.BATCHSIG_METHOD_TEXTBOOK,
        "individual": lib.BATCHSIG_METHOD_INDIVIDUAL,
        "straus": lib.BATCHSIG_METHOD_STRAUS,
        "pippenger": lib.BATCHSIG_METHOD_PIPPENGER,
        "bos-coster": lib.BATCHSIG_METHOD_BOS_COSTER,
        "two-pass": lib.BATCHSIG_METHOD_TWO_PASS,
        "N": lib.BATCHSIG_METHOD_N,
        "N'": lib.BATCHSIG_METHOD_N_PRIME,
        "S1": lib.BATCHSIG_METHOD_S1,
        "S1'": lib.BATCHSIG_METHOD_S1_PRIME,
        "S2": lib.BATCHSIG_METHOD_S2,
        "S2'": lib.BATCHSIG_METHOD_S2_PRIME,
        "antipa": lib.BATCHSIG_METHOD_ANTIPA,
        "GLV": lib.BATCHSIG_METHOD_GLV,
        "GLV-3": lib.BATCHSIG_METHOD_GLV_3,
        "GLV-4": lib.BATCHSIG_METHOD_GLV_4,
        "GLV-batch": lib.BATCHSIG_METHOD_GLV_BATCH,
        "GLV-3-batch": lib.BATCHSIG_METHOD_GLV_3_BATCH,
        "ISET": lib.BATCHSIG_METHOD_ISET,
        "SIT": lib.BATCHSIG_METHOD_SIT,
        "SCT": lib.BATCHSIG_METHOD_SCT,
    },
    "reduction": {
        "lagrange": lib.BATCHSIG_REDUCTION_LAGRANGE,
        "semaev": lib.BATCHSIG_REDUCTION_SEMAEV,
    },
    "heap": {"floyd": lib.BATCHSIG_HEAP_FLOYD, "usual": lib.BATCHSIG_HEAP_USUAL},
}


def get_curve_code(curve: str) -> int:
    """Return the member of enum batchsig_curve for a curve's key, such as "p256"."""
    return int(getattr(lib, f"BATCHSIG_CURVE_{curve.upper()}"))


def encode_enums(fields: Mapping[str, object]) -> dict[str, object]:
    """Return the fields of a C structure, with each enum member's name replaced by its value."""
    return {
        field: FIELD_ENUMS[field][value] if isinstance(value, str) else value
        for field, value in fields.items()
    }
