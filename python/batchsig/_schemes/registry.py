"""The names of the schemes, and the parser of a name with options."""

from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from functools import cache, lru_cache, partial
from importlib import import_module
from typing import Any

from .._engine.scheme import Scheme
from .curves import CURVES, EXPERIMENTAL_CURVES, EXPONENTIATION_GROUPS
from .ed25519 import RULES, Ed25519


def _defer(module_name: str, class_name: str, *arguments: str) -> Callable[[], Scheme]:
    """Return a factory that imports the scheme's module, which takes about a millisecond."""
    return lambda: getattr(import_module(module_name, __package__), class_name)(*arguments)


# Each scheme is constructed on first use.
_FACTORIES: dict[str, Callable[[], Scheme]] = {
    **{f"ed25519-{rules}".removesuffix("-default"): partial(Ed25519, rules) for rules in RULES},
    **{f"ecdsa-{curve}": _defer(".ecdsa", "ECDSA", curve) for curve in CURVES},
    "bip340": _defer(".schnorr", "BIP340"),
    **{f"schnorr-{curve}": _defer(".schnorr", "Schnorr", curve) for curve in EXPERIMENTAL_CURVES},
    **{
        f"exp-{group}": _defer(".exponentiation", "Exponentiation", group)
        for group in EXPONENTIATION_GROUPS
    },
    "dleq": _defer(".cashu", "DLEQ"),
}
#: The schemes in Z_p*, which need DSAParameters: the name of each one's class, and the bits of p.
MODULAR_SCHEMES = {
    "dsa-2048": ("ModifiedDSA", 2048),
    "dsa-3072": ("ModifiedDSA", 3072),
    "exp-dsa-2048": ("Exponentiation", 2048),
    "exp-dsa-3072": ("Exponentiation", 3072),
}
#: The schemes of `batchsig.pairing`, which need parameters: the name of each one's class.
PAIRING_SCHEMES = {
    "bbs-group": "BBS",
    "bs-group": "BS",
    "cyh-ring": "CYH",
    "boyen-ring": "Boyen",
    "chp": "CHP",
    "hess": "Hess",
    "chch": "ChCh",
    "waters": "Waters",
    "bgls": "BGLS",
    "shao": "Shao",
    "lossw": "LOSSW",
}
# The names of RFC 7518, RFC 8037 and RFC 8812, in lower case. JOSE writes ECDSA as r||s.
_JOSE_NAMES = {
    "eddsa": "ed25519",
    "es256": "ecdsa-p256:encoding=raw",
    "es256k": "ecdsa-secp256k1:encoding=raw",
    "es384": "ecdsa-p384:encoding=raw",
    "es512": "ecdsa-p521:encoding=raw",
}
# Words that people use for a scheme, and that are too unlike its name to be found by similarity.
_SYNONYMS = {
    "ecdsa": "ecdsa-p256",
    "bls": "bls-min-pk-pop",
    "bls12381": "bls-min-pk-pop",
    "schnorr": "bip340",
    "schnorrsecp256k1": "bip340",
    "taproot": "bip340",
}
MAX_NAME_LENGTH = 4096  # In characters, including the options.


class UnknownSchemeError(ValueError):
    """Raised by `parse_scheme_name` for a name that belongs to no scheme."""


def get_scheme(scheme: str | Scheme) -> Scheme:
    """Look up a scheme by its name.

    Args:
        scheme: A name in any letter case, such as `"ed25519"` or JOSE's `"ES256"`. It may be
            followed by options of the scheme's constructor, as in
            `"ecdsa-p256:encoding=raw,prehashed=true"`. A `Scheme` is returned unchanged.

    Returns:
        The scheme.

    Raises:
        TypeError: If `scheme` is neither a str nor a `Scheme`.
        ValueError: If the name is unknown or over 4096 characters, an option is invalid, or the
            scheme needs parameters or secret keys.
    """
    if isinstance(scheme, str):
        try:
            return parse_scheme_name(scheme)
        except UnknownSchemeError:
            raise ValueError(describe_unknown_scheme(scheme)) from None
    if isinstance(scheme, Scheme):
        return scheme
    raise TypeError(f"a scheme is a name or a Scheme object, not {type(scheme).__name__}")


@cache  # A file may have an unknown name in every row.
def get_named_schemes() -> Mapping[str, Scheme]:
    """Return every scheme that needs only a name, with its default options."""
    # The pairing code would add half to the import time, and most programs need none of it.
    from .bls import BLS, SUITES, VARIANTS

    bls_schemes = (BLS(variant, suite) for variant in VARIANTS for suite in SUITES)
    schemes = {name: make_scheme() for name, make_scheme in _FACTORIES.items()}
    return schemes | {scheme.name: scheme for scheme in bls_schemes}


def _get_default_scheme(name: str) -> Any:
    if name in _FACTORIES:
        return _FACTORIES[name]()
    if name in _JOSE_NAMES:
        return parse_scheme_name(_JOSE_NAMES[name])
    schemes = get_named_schemes()
    if name in schemes:
        return schemes[name]
    if name == "bdhke":
        raise ValueError("bdhke needs the mint's secret keys; pass BDHKE(secret_keys), or use dleq")
    if name in MODULAR_SCHEMES:
        class_name, _ = MODULAR_SCHEMES[name]
        raise ValueError(
            f"{name} is made from its parameters; pass {class_name}(DSAParameters(p, q, g))"
        )
    if name in PAIRING_SCHEMES:
        raise ValueError(
            f"{name} is made from its parameters; "
            f"pass an object, such as batchsig.pairing.{PAIRING_SCHEMES[name]}.setup().scheme"
        )
    raise UnknownSchemeError


def describe_unknown_scheme(name: str) -> str:
    """Return the error message for an unknown `name`. A new name takes about a millisecond."""
    from .._util.encodings import quote_name

    base_name = name.partition(":")[0].strip()
    problem = f"unknown scheme {quote_name(base_name, 60)}"
    return f"{problem}; {_suggest_names(base_name[:60].lower())}"


@lru_cache(maxsize=256)
def _suggest_names(name: str) -> str:
    from difflib import get_close_matches

    if name.startswith(("rsa", "rs256", "rs384", "rs512", "ps256", "ps384", "ps512")):
        return "RSA is supported only in tokens, by batchsig.protocols.jws and `--protocol jws`"
    # Maps each spelling, without separators, to the name that it suggests.
    names = _SYNONYMS | {
        _remove_separators(known): known
        for known in get_named_schemes()
        if name.startswith("exp") or not known.startswith("exp-")  # Those check no signature.
    }
    names |= {jose: jose.upper().replace("EDDSA", "EdDSA") for jose in _JOSE_NAMES}
    for key, curve in CURVES.items():
        for alias in map(_remove_separators, (key, *curve.aliases)):
            names[alias] = names[f"ecdsa{alias}"] = f"ecdsa-{key}"
    spelling = _remove_separators(name)
    matches = [spelling] if spelling in names else get_close_matches(spelling, names, cutoff=0.7)
    suggestions = list(dict.fromkeys(map(names.__getitem__, matches)))
    question = f"did you mean {' or '.join(suggestions)}? " if suggestions else ""
    return f"{question}`batchsig info` lists the names"


def _remove_separators(name: str) -> str:
    return "".join(filter(str.isalnum, name))


@lru_cache(maxsize=1024)
def parse_scheme_name(name: str) -> Scheme:
    """Like `get_scheme`, but an unknown name raises UnknownSchemeError, with no suggestions."""
    if len(name) > MAX_NAME_LENGTH:
        raise ValueError(f"the scheme's name is over the limit of {MAX_NAME_LENGTH} characters")
    base_name, _, option_list = name.partition(":")
    default = _get_default_scheme(base_name.strip().lower())
    allowed = [field.name for field in fields(default) if field.name not in ("curve", "group")]
    options: dict[str, Any] = {}
    for option in filter(None, option_list.split(",")):
        key, equals, text = map(str.strip, option.partition("="))
        key = key.lower()
        if not equals or key not in allowed or key in options:
            usage = f"give each of {', '.join(allowed)} at most once, as option=value"
            usage = usage if allowed else "it has none"
            raise ValueError(f"bad option {option[:60]!r} for {default.name}; {usage}")
        options[key] = _parse_option(key, text, getattr(default, key))
    scheme: Scheme = replace(default, **options) if options else default
    return scheme


def _parse_option(key: str, text: str, default: object) -> object:
    if key == "dst":
        from urllib.parse import unquote_to_bytes

        return unquote_to_bytes(text)
    text = text.lower()
    if isinstance(default, bool):
        if text not in ("true", "false"):
            raise ValueError(f"option {key} must be true or false, not {text[:60]!r}")
        return text == "true"
    if key == "context":
        try:
            return bytes.fromhex(text)
        except ValueError:
            raise ValueError("option context must be in hex, such as context=666f6f") from None
    return text
