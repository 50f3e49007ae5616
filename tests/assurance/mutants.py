"""The mutants: each removes one validity check, and names the test files that must then fail.

Two checks have no mutant, because no known input is rejected by them alone: that a DLEQ transcript
has no point at infinity, and that an element of GT is cyclotomic before its order is tested.
"""

from typing import NamedTuple


class Mutant(NamedTuple):
    """Replaces `old` by `new` in `path`.

    `tests` names test files, the likeliest to fail first. If `units` is not empty, only those files
    of csrc/units are compiled with the mutation, because a template has many instances.
    """

    name: str
    path: str
    old: str
    new: str
    tests: str
    units: tuple[str, ...]


def make_mutants(path, tests, changes, units=()):
    """Yield the mutants of `path`.

    `changes` maps each name to a condition that is replaced by 0, or to a text and its replacement.
    """
    for name, change in changes.items():
        old, new = (change, "0") if isinstance(change, str) else change
        yield Mutant(name, path, old, new, tests, units)


ECDSA = "ecdsa_parsing ecdsa_hinted ecdsa_crafted ecdsa_eip2098"
PAIRING = "pairing bls"
# Only AVX-512 has SIMD lanes for modular groups, so no other back end reaches these checks.
AVX512_ONLY = {"single-power"}
MUTANTS = [
    *make_mutants(
        "csrc/scheme/parse/sec1.c",
        f"{ECDSA} schnorr",
        {
            "compressed-prefix": "(prefix | 1) != SEC1_ODD",
            "uncompressed-prefix": "prefix != SEC1_UNCOMPRESSED",
            "sec1-range": "!words_less_var(copy + i * f->words, f->modulus, f->words)",
            "key-on-curve": "refs[key] == identity_ref(g)",
            "nonce-on-curve": "job->nonces[row] == identity_ref(g)",
        },
    ),
    *make_mutants(
        "csrc/scheme/sec1.h",
        "schnorr interface",
        {
            "x-only-range": ("words_less_var(copy, f->modulus, f->words)", "1"),
            "secret-range": ("declassify_word(in_scalar_range(order, secret))", "1"),
        },
    ),
    *make_mutants(
        "csrc/scheme/parse/ecdsa_signature.c",
        ECDSA,
        {
            "der-tag": "bytes[0] != tag",
            "der-shortest-length": "(size >= 0x80) != (header == 3)",
            "der-negative": ("|| value->data[0] & 0x80", ""),
            "der-redundant-zero": ("return value->data[0] & 0x80", "return 1"),
            "der-after-sequence": ("&& !input.size", ""),
            "der-after-s": ("&& !sequence.size", ""),
            "ecdsa-below-order": ("words_less_var(scalar, order->modulus, order->words)", "1"),
            "ecdsa-not-zero": "words_are_zero(scalar, order->words)",
            "recovery-id-range": "id >= 2 * count_x_candidates(&group_ctx->g)",
            "recovery-overflow": ("return overflow ||", "return"),
            "recovery-x-range": "!words_less_var(hint, f->modulus, f->words)",
            "eip2098-parity": ("copy[0] >> EIP2098_PARITY_BIT", "0"),
            "eip2098-mask": ("copy[0] &= (1 << EIP2098_PARITY_BIT) - 1", ""),
            "star-r-not-zero": "words_are_zero(r, order->words)",
            "low-s": "is_high(&group_ctx->order, negated, s)",
        },
    ),
    *make_mutants(
        "csrc/scheme/parse/digests.c", ECDSA, {"digest-size": "digest.size != hash->digest_size"}
    ),
    *make_mutants(
        "csrc/scheme/parse/schnorr.c",
        "schnorr",
        {"schnorr-s-range": "!words_less_var(s, job->order->modulus, job->order->words)"},
    ),
    *make_mutants(
        "csrc/scheme/parse/ed25519.c",
        "ed25519",
        {"ed25519-s-range": "!words_less_var(s, job->order->modulus, EDWARDS_WORDS)"},
    ),
    *make_mutants(
        "csrc/scheme/parse/rfc8032.c",
        "ed25519",
        {
            "edwards-on-curve": "!point->is_valid",
            "edwards-y-range": "!words_less_var(y, p, EDWARDS_WORDS)",
            "edwards-negative-zero": "x_is_zero && point->odd",
            "edwards-order-2": ("bool has_small_order = x_is_zero ||", "bool has_small_order ="),
            "edwards-order-4": "words_are_zero(reduced, EDWARDS_WORDS)",
            "edwards-order-8": "!memcmp(reduced, order_8_y, EDWARDS_SIZE)",
            "edwards-other-order-8": "!memcmp(reduced, other_order_8_y, EDWARDS_SIZE)",
        },
    ),
    *make_mutants(
        "csrc/scheme/exponentiation.h",
        "glv schnorr methods",
        {"exponent-range": ("words_less_var(k, order->modulus, order->words)", "1")},
    ),
    *make_mutants(
        "csrc/scheme/parse/modular.c",
        "dsa",
        {
            "modular-below-p": "!words_less_var(copy, f->bignum->value, f->words)",
            "modular-not-zero": "words_are_zero(copy, f->words)",
            "modular-key-not-one": "words_bit_length_var(copy, f->words) == 1",
            "single-power": ("return serial->ops->is_identity(serial, &power)", "return 1"),
            "modular-key-subgroup": ("in_subgroup[key] ?", "1 ?"),
        },
    ),
    *make_mutants(
        "csrc/scheme/parse/dsa.c",
        "dsa",
        {
            "dsa-s-range": "!in_scalar_range(order, scalar_at(job, s, row))",
            "dsa-r-not-zero": "words_are_zero(scalar_at(job, job->v, row), words)",
        },
    ),
    *make_mutants(
        "csrc/method/subgroup/modular.c",
        "dsa",
        {
            "jacobi-symbol": ("squares >> lane & 1", "1"),
            "nonce-powers": (
                "test_modular_membership(job, in_subgroup, nonces.points, count)",
                "memset(in_subgroup, 1, count)",
            ),
            "subset-products": "memchr(in_subgroup, false, nonces->bits)",
        },
    ),
    *make_mutants(
        "csrc/scheme/parse/dleq.c",
        "cashu",
        {
            "dleq-range": "!in_scalar_range(job->order, scalars[i])",
            "dleq-message-on-curve": "job->bases[row] == identity_ref(job->g)",
        },
    ),
    *make_mutants(
        "csrc/method/msm/check.c",
        "ed25519",
        {"msm-cofactor": "g->params->cofactor_bits"},
    ),
    *make_mutants(
        "csrc/method/dispatch.c", "ed25519", {"torsion-filter": "job->scheme->cofactorless"}
    ),
    *make_mutants(
        "csrc/method/individual.c",
        "ed25519",
        {
            "cofactor-of-one-row": ("if (!cofactorless)", "if (0)"),
            "no-cofactor-if-cofactorless": ("if (!cofactorless)", "if (1)"),
            "no-scaling-if-cofactorless": ("&& !job->scheme->cofactorless", ""),
        },
    ),
    *make_mutants(
        "csrc/method/individual.c",
        ECDSA,
        {"x-stays-in-field": ("match |= in_field & ", "match |= ")},
    ),
    *make_mutants(
        "csrc/field/jacobi.c",
        "ecdsa_crafted",
        {
            "symbol-of-two": "(word)zeros & (f.low >> 1 ^ f.low >> 2)",
            "reciprocity": "(f.low & g.low) >> 1",
        },
    ),
    *make_mutants(
        "csrc/method/ecdsa/x_only.c",
        f"{ECDSA} binary_curves",
        {
            "r-on-curve": ("square >> lane & 1 &&", ""),
            "r-lifts": ("valid_count != 1", "valid_count > 1"),
        },
    ),
    *make_mutants(
        "csrc/method/karati/subbatches.c",
        ECDSA,
        {
            "y-coordinates-confirmed": (
                "confirm_y_coordinates(g, problem, y_coordinates)",
                "memset(problem->solvable, 0xFF, problem->r.blocks * sizeof(lane_mask))",
            )
        },
    ),
    *make_mutants(
        "csrc/group/weierstrass/prime_lifting.inc.h",
        ECDSA,
        {"curve-equation": ("fe_equal(f, &square, expected)", "ALL_LANES")},
        units=("p256",),
    ),
    *make_mutants(
        "csrc/group/weierstrass/ops.inc.h",
        ECDSA,
        {"r-not-infinite": ("&p->x) & ~fe_limbs_are_zero(&p->z)", "&p->x)")},
        units=("p256",),
    ),
    *make_mutants(
        "csrc/group/weierstrass/binary_lifting.inc.h",
        "binary_curves",
        {
            "binary-equation": ("fe_limbs_equal(&left, &right) &", ""),
            "binary-cofactor-2": ("&right) & are_doubles(g, x)", "&right)"),
            "binary-cofactor-4": "g->params->cofactor_bits == 2",
        },
        units=("binary163", "binary233"),
    ),
    *make_mutants(
        "csrc/group/edwards/subgroup.inc.h",
        "ed25519",
        {"edwards-subgroup": ("&= fe_equal(f, values + b, ones + b)", "&= ALL_LANES")},
    ),
    *make_mutants(
        "csrc/pairing/encoding.c",
        PAIRING,
        {
            "element-range": ("words_less_var(part, p->g.f.modulus, FP_WORDS)", "1"),
            "element-flags": "(flags & ~LARGER_Y) != COMPRESSED",
            "infinity-is-zeros": ("words_are_zero(values, parts * FP_WORDS)", "1"),
            "element-on-curve": "off_curve[i / g->lanes] >> i % g->lanes & 1",
        },
    ),
    *make_mutants(
        "csrc/pairing/subgroup.c",
        PAIRING,
        {
            **{
                f"{group.lower()}-subgroup": (
                    "members[b] = g->ops",
                    f"members[b] = -(p->id == BATCHSIG_GROUP_{group}) | g->ops",
                )
                for group in ("G1", "G2", "GT")
            },
        },
    ),
    *make_mutants(
        "csrc/pairing/subgroup_batch.c",
        "subgroup_batch",
        {
            "every-combination-is-tested": ("i < tests; i++", "i + 1 < tests; i++"),
            "g2-subgroup-passes": (".passes = 18", ".passes = 17"),
            "subgroup-digit-weights": ("g->ops->add(g, combinations, running, blocks, false);", ""),
        },
    ),
    *make_mutants(
        "python/batchsig/_core/pairing.py",
        "subgroup_batch",
        {"subgroup-weights-are-random": ("os.urandom(", "bytes(")},
    ),
    *make_mutants(
        "python/batchsig/_schemes/bls.py",
        "bls",
        {
            "keys-sum-to-identity": ("is_identity & has_keys", "has_keys & False"),
            "no-keys": ("keys.counts == 0", "keys.counts < 0"),
            "fast-aggregate-needs-pop": ("keys.counts > 1", "keys.counts < 0"),
            "distinct-messages": ("counts < messages.counts", "counts < 0"),
            "proof-of-possession-key": ("if self.checks_possession:", "if False:"),
        },
    ),
    *make_mutants(
        "csrc/protocol/rlp.c",
        "ethereum",
        {
            "rlp-length-leading-zero": "!digits.data[0]",
            "rlp-long-form": "size <= MAX_SHORT_SIZE",
            "rlp-single-byte": "first == RLP_STRING + 1",
            "rlp-integer-leading-zero": "string.size && !string.data[0]",
            "rlp-integer-size": ("string.size <= schema->size", "string.size <= 32"),
            "rlp-string-size": ("string.size == schema->size", "1"),
            "rlp-empty-array": ("schema->kind != RLP_NONEMPTY_ARRAY", "1"),
            "rlp-extra-members": ("!remaining.size", "1"),
            "rlp-string-for-list": ("is_list != expects_list", "is_list && !expects_list"),
        },
    ),
    *make_mutants(
        "csrc/protocol/ethereum.c",
        "ethereum",
        {
            "ethereum-type-0": ("type == LEGACY_TYPE ||", ""),
            "ethereum-trailing-bytes": ("if (input.size)", "if (0)"),
            "ethereum-chain-id": "get_saturated_value(fields) != chain_id",
            "ethereum-chain-id-in-v": "(v - PROTECTED_V) / 2 != chain_id",
            "ethereum-integer-overflow": "item->payload.size > sizeof value",
            "ethereum-parity": "parity > 1",
            "sidecar-version": "get_saturated_value(&version) != CELL_WRAPPER_VERSION",
            "sidecar-counts": "lists[i].count != expected_counts[i]",
            "sidecar-trailing-bytes": ("if (sidecar.size)", "if (0)"),
            "sidecar-commitments": ("i < blob_count", "i < 1"),
        },
    ),
    *make_mutants(
        "csrc/api/protocols.c",
        "ethereum",
        {
            "ethereum-high-s": "is_high(order, negated, s)",
            "ethereum-no-key": "verdict != BATCHSIG_VALID",
        },
    ),
    *make_mutants(
        "python/batchsig/protocols/ethereum.py",
        "ethereum",
        {
            "ethereum-sender": "senders != expected_senders",
            "homestead-block": ("number < _HOMESTEAD", "number <= _HOMESTEAD"),
            "homestead-on-mainnet": ("self.chain_id == _MAINNET_CHAIN_ID", "1"),
        },
    ),
    *make_mutants(
        "csrc/protocol/solana.c",
        "solana",
        {
            "solana-size": "input.size > size_limit",
            "solana-truncated": ("size <= p->input.size", "1"),
            "solana-trailing-bytes": ("!p.input.size", "1"),
            "solana-canonical-length": ("require(p, high,", "require(p, 1,"),
            "solana-version": ("== V0_PREFIX", ">= V0_PREFIX"),
            "solana-signature-count": ("signatures.size == p->", "signatures.size <= p->"),
            "solana-max-signatures": ("p->signer_count <= MAX_SIGNATURES", "1"),
            "solana-writable-payer": ("readonly_signed_count < p->signer_count", "1"),
            "solana-readonly-count": ("p->readonly_unsigned_count <= count", "0 <= count"),
            "solana-program-is-payer": ("index && index", "index"),
            "solana-program-index": ("index < p->key_count", "1"),
            "solana-account-index": ("p->max_account_index < account_count", "1"),
            "solana-empty-lookup": ("require(p, index_count,", "require(p, 1,"),
            "solana-v0-accounts": ("p->key_count + total <= MAX_V0_ACCOUNTS", "1"),
            "solana-v1-accounts": ("key_count <= MAX_V1_ACCOUNTS", "1"),
            "solana-v1-instructions": ("instruction_count <= MAX_V1_INSTRUCTIONS", "1"),
            "solana-v1-duplicates": "has_duplicate_keys(transaction->keys, p->key_count)",
            "solana-v1-config-mask": ("mask <= KNOWN_CONFIG_BITS", "1"),
            "solana-v1-heap-size": ("size % HEAP_SIZE_UNIT == 0", "1"),
        },
    ),
    *make_mutants(
        "python/batchsig/protocols/solana.py",
        "solana",
        {
            "solana-cofactorless": ('rules="libsodium"', 'rules="default"'),
            "solana-small-order": ('rules="libsodium"', 'rules="openssl"'),
            "solana-errors-in-valid-block": ("row_result and not errors", "row_result"),
        },
    ),
    *make_mutants(
        "csrc/method/msm/relations.c",
        "randomizers",
        {
            "upper-half-of-randomizer": ("half * bits, bits)", "0, bits)"),
            "randomizer-by-row": ("z.values + rows[i] * z_words", "z.values"),
        },
    ),
    *make_mutants(
        "python/batchsig/_linear/checker.py",
        "dsa",
        {"subgroup-test-of-each-stage": "self._model.traits.modulus_bits and size"},
    ),
    *make_mutants(
        "python/batchsig/_linear/subbatches.py",
        "randomizers",
        {"bits-for-signs": ("extra_bits=sign_bits", "extra_bits=0")},
    ),
    *make_mutants(
        "python/batchsig/files/scheme_policy.py",
        "policy",
        {
            "scheme-allow-list": ("or is_plain_signature_scheme(scheme):", "or True:"),
            "plain-ed25519-options": ("scheme == Ed25519(scheme.rules) and ", ""),
            "plain-ed25519-rules": "RULES[scheme.rules].allow_small_order",
            "plain-ecdsa-options": ("return scheme == ECDSA(", "return ECDSA("),
            "plain-bls-options": ("and scheme == BLS(scheme.variant, scheme.suite)", ""),
            "other-families-not-plain": (
                "isinstance(scheme, BLS) and",
                "not isinstance(scheme, BLS) or",
            ),
        },
    ),
    *make_mutants(
        "csrc/api/text.c",
        "data_frames",
        {
            "text-capacity": "max_size > capacity - end",
            "hex-digits": "memcmp(&errors, &(hex_digits){}, sizeof errors)",
            "base64-digits": ("all_digits < 64", "1"),
            "base64-canonical": ("&& is_canonical ?", "?"),
            "base58-digits": "digit == NO_DIGIT",
        },
    ),
    *make_mutants(
        "python/batchsig/_api/key_set.py", "key_set", {"mask-length": "len(copy) != self._length"}
    ),
    *make_mutants(
        "python/batchsig/files/conversion.py",
        "policy",
        {"aggregates-need-permission": "not self._options.allow_aggregates"},
    ),
    *make_mutants(
        "python/batchsig/files/json_members.py",
        "json",
        {
            "duplicate-json-member": "len(values) > 1",
            "duplicate-json-parent": "names_below in expanded_names",
        },
    ),
    *make_mutants(
        "python/batchsig/files/json_runs.py",
        "json",
        {"json-quote-count": "quote_count != self.quote_count * len(lines)"},
    ),
    *make_mutants(
        "python/batchsig/_pairing/job.py",
        "pairing_schemes",
        {"claim-is-not-none": ("claim is NO_EQUATION", "claim is NO_EQUATION or claim is None")},
    ),
    *make_mutants(
        "python/batchsig/_pairing/conjunctions.py",
        "pairing_equations",
        {
            "equations-share-a-weight": ("k * row_count + equation", "equation"),
            "only-the-first-equation-is-tested": (
                "for equation in self._equations:",
                "for equation in self._equations[:1]:",
            ),
        },
    ),
    *make_mutants(
        "python/batchsig/_util/public_keys/jwk.py",
        "public_keys",
        {
            "jwk-private-part": '"d" in jwk',
            "jwk-use": 'jwk.get("use", "sig") != "sig"',
            "jwk-key-ops": '"verify" not in operations',
            "jwk-key-ops-is-a-list": "not isinstance(operations, list | tuple)",
            "jwk-alg-is-a-string": 'not isinstance(jwk.get("alg", ""), str)',
        },
    ),
    *make_mutants(
        "python/batchsig/_util/public_keys/cose.py",
        "key_formats",
        {
            "cose-key-ops": "_VERIFY not in operations",
            "cose-unknown-alg": "_ALGORITHM in members and algorithm is None",
            "cose-duplicate-label": ("allow_duplicate_keys=False", "allow_duplicate_keys=True"),
            "cose-trailing-bytes": "stream.read(1)",
        },
    ),
    *make_mutants(
        "python/batchsig/_engine/scheme.py",
        "public_keys",
        {"jwk-alg": "parsed.algorithm not in self.jose_algorithms"},
    ),
    *make_mutants(
        "python/batchsig/_util/json_text.py",
        "public_keys",
        {"object-duplicate-member": ("len(values_by_name) == len(members)", "1")},
    ),
    *make_mutants(
        "python/batchsig/_util/json_text.py",
        "jws",
        {
            "json-constant": (", parse_constant=_reject_constant", ""),
            "json-is-an-object": "not isinstance(value, dict)",
        },
    ),
    *make_mutants(
        "python/batchsig/protocols/_columnar.py",
        "nostr",
        {"subclass-rules": "type(self).parse_record is not ColumnarProtocol.parse_record"},
    ),
    *make_mutants(
        "python/batchsig/protocols/nostr.py",
        "nostr",
        {
            "event-id": "digests != ids.tobytes()",
            "event-lower-case-hex": ('(digits - ord("a") < 6)', '((digits | 32) - ord("a") < 6)'),
            "event-escaped-backslash": (r'rb"\\\\|', 'rb"'),
        },
    ),
    *make_mutants(
        "python/batchsig/protocols/_event_parser.py",
        "nostr",
        {
            "event-size": ("(texts) > MAX_EVENT_BYTES", "(texts) < 0"),
            "event-created-at-range": ("ge=0, le=2**63 - 1", "ge=0"),
            "event-kind-range": ("ge=0, le=65535", "le=65535"),
            "event-empty-tag": ("min_length=1)", "min_length=0)"),
            "event-content-is-a-string": ("(~is_string)", "(is_string & False)"),
            "event-unicode-escape": ('data[1:] == ord("u")', "False"),
            "event-solidus-escape": ('data[1:] == ord("/")', "False"),
            "event-utf-8": ("text.decode()", "pass"),
            "event-min-member-size": (">= _MIN_MEMBER_SIZE", ">= 2 * _MIN_MEMBER_SIZE"),
            "event-duplicate-member": "len(set(map(str, names))) < len(names)",
            "event-depth": 'is_too_deep(text.decode("latin-1"))',
            "event-dict-types": (") == record:", ") is not None:"),
            "frame-length": ("array_like=True, forbid_unknown_fields=True", "array_like=True"),
            "frame-subscription-id": ("_decode_string(frame.second)", "pass"),
        },
    ),
    *make_mutants("python/batchsig/protocols/jws.py", "jws", {"token-crit": '"crit" in header'}),
    *make_mutants(
        "python/batchsig/protocols/_token_parser.py",
        "jws",
        {
            "token-size": ("lengths > MAX_TOKEN_BYTES", "lengths < 0"),
            "token-segment-count": ("counts != 2", "counts < 2"),
            "token-dots": (" | ~has_dots", ""),
            "token-segment-length": ("(remainders == 1) | ", ""),
            "token-unused-bits": (" | (unused_bits != 0)", ""),
        },
    ),
    *make_mutants(
        "python/batchsig/protocols/_token_keys.py",
        "jws",
        {
            "token-kid-is-a-string": 'not isinstance(header.get("kid", ""), str)',
            "token-kid-selects": ("if key_id is not None:", "if False:"),
            "token-candidate-limit": "len(indices) > MAX_CANDIDATE_KEYS",
            "token-algorithms": (" if name in names", ""),
            "token-key-alg": ("key.algorithm in scheme.jose_algorithms", "True"),
        },
    ),
    *make_mutants(
        "python/batchsig/protocols/_rsa.py",
        "jws",
        {
            "rsa-min-size": ("MIN_RSA_BITS <= ", ""),
            "rsa-max-size": (" <= MAX_RSA_BITS", ""),
            "rsa-exponent-size": (" <= MAX_EXPONENT_BITS", ""),
            "rsa-pss-salt-size": ("hash_object.digest_size", "padding.PSS.AUTO"),
        },
    ),
    *make_mutants(
        "python/batchsig/protocols/beacon.py",
        "beacon",
        {
            "deposit-size": "len(data) > MAX_DEPOSIT_BYTES",
            "deposit-hex-length": (" and len(match[1]) == 2 * size", ""),
            "deposit-amount-type": ("type(amount) is not int", "not isinstance(amount, int)"),
            "deposit-amount-range": "not 0 <= amount < 2**64",
            "deposit-fork-version": '_differs(deposit, "fork_version", self.fork_version)',
            "deposit-roots": "_differs(deposit, name, root)",
        },
    ),
]
