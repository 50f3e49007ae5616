/* The public interface of the C core. cffi reads its declarations from this file, without the
 * preprocessor lines.
 *
 * The core has no mutable globals and starts no threads, so calls on different jobs may run at the
 * same time. A row is one (public key, message, signature) triple. Unless a comment says otherwise,
 * a function that returns a pointer returns NULL if memory ran out, and one that returns an int
 * returns BATCHSIG_NO_MEMORY. */
#ifndef BATCHSIG_H
#define BATCHSIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "batchsig_curves.h"

enum {
    BATCHSIG_NO_MEMORY = -1,
    BATCHSIG_MAX_PREFIX_SIZE = 289,
    BATCHSIG_MAX_SECRET_SIZE = 72,
    BATCHSIG_MAX_PUBLIC_KEY_SIZE = 384,
    BATCHSIG_MAX_SIGNATURE_SIZE = 416,
    BATCHSIG_MAX_GROUP_SIZE = 12,
    BATCHSIG_SEED_SIZE = 408,
    BATCHSIG_RESIDUE_WORDS = 72,
};

/* A back end is the arithmetic code for one instruction set. */
enum batchsig_backend {
    BATCHSIG_BACKEND_AVX512,
    BATCHSIG_BACKEND_AVX2,
    BATCHSIG_BACKEND_X86_64,
    BATCHSIG_BACKEND_NEON,
    BATCHSIG_BACKEND_AARCH64,
    BATCHSIG_BACKEND_PORTABLE,
    BATCHSIG_BACKEND_EMULATED,
    BATCHSIG_BACKEND_COUNT,
};

/* Returns true if `backend` is part of this build, and this CPU can run it. */
bool batchsig_backend_is_available(enum batchsig_backend backend);

/* A context holds the constants and tables of one group on one back end. It is immutable. */
typedef struct batchsig_context batchsig_context;

/* Creates the context of `curve` on `backend`, which must be available. */
batchsig_context *batchsig_context_new(enum batchsig_curve curve, enum batchsig_backend backend);

/* Creates the context of the subgroup of Z_p* that has order `q` and generator `g`. Numbers are
 * arrays of little-endian words. `p` has 1024, 2048 or 3072 bits, `p` and `g` have `words` words,
 * and `q` has 160, 224 or 256 bits in four words. If `certified` is set, the caller guarantees that
 * p is prime and 3 mod 4, and that no odd prime below q divides p - 1. */
batchsig_context *batchsig_context_new_modular(const uint64_t *p, size_t words, const uint64_t *q,
                                               const uint64_t *g, bool certified,
                                               enum batchsig_backend backend);

/* Frees `context`. No scheme, job or key set may use it afterwards. */
void batchsig_context_free(batchsig_context *context);

/* Returns the number of rows that `context` processes at once. On avx2 it depends on the field. */
size_t batchsig_get_lane_count(const batchsig_context *context);

/* Returns the order of the group of `context`, as BATCHSIG_MAX_SECRET_SIZE little-endian bytes. */
const uint8_t *batchsig_get_order(const batchsig_context *context);

/* The numbers of group operations that a context has executed. */
typedef struct batchsig_op_counters {
    uint64_t additions, doublings, endomorphisms;
} batchsig_op_counters;

/* Makes `context`, which must not be in use yet, run on one lane and count its group operations.
 * Only one thread may use it afterwards. Returns the counters, which live as long as `context`. */
batchsig_op_counters *batchsig_enable_op_counters(batchsig_context *context);

/* Sets value = value^exponent mod p, in variable time. `p` is odd and has 1024, 2048 or 3072 bits,
 * and each of the three numbers has `words` words. Returns 0 on success. */
int batchsig_modular_pow(uint64_t *value, const uint64_t *exponent, const uint64_t *p, size_t words,
                         enum batchsig_backend backend);

/* A family is a set of schemes that share their parsing and signing code. */
enum batchsig_family {
    BATCHSIG_FAMILY_ED25519,
    BATCHSIG_FAMILY_ECDSA,
    BATCHSIG_FAMILY_SCHNORR,
    BATCHSIG_FAMILY_EXPONENTIATION,
    BATCHSIG_FAMILY_EDWARDS_EXPONENTIATION,
    BATCHSIG_FAMILY_BDHKE,
    BATCHSIG_FAMILY_DLEQ,
    BATCHSIG_FAMILY_DSA,
    BATCHSIG_FAMILY_MODULAR_EXPONENTIATION,
};

/* The hash functions of FIPS 180-4, and Ethereum's Keccak-256. */
enum batchsig_hash {
    BATCHSIG_HASH_SHA1,
    BATCHSIG_HASH_SHA224,
    BATCHSIG_HASH_SHA256,
    BATCHSIG_HASH_SHA384,
    BATCHSIG_HASH_SHA512,
    BATCHSIG_HASH_KECCAK256,
    BATCHSIG_HASH_COUNT,
};

/* The encodings of an ECDSA signature. RECOVERABLE, STAR and EIP2098 are hinted: they determine the
 * whole point R, and not only its x-coordinate. EIP2098 cannot encode an R whose x is not below the
 * group order, so it is meant for secp256k1, where that has probability 2^-128. */
enum batchsig_encoding {
    BATCHSIG_ENCODING_DER,
    BATCHSIG_ENCODING_RAW,
    BATCHSIG_ENCODING_RECOVERABLE,
    BATCHSIG_ENCODING_STAR,
    BATCHSIG_ENCODING_EIP2098,
    BATCHSIG_ENCODING_COUNT,
};

/* In Cashu's schemes, the stage selects what batchsig_sign computes and what a DLEQ row holds. */
enum batchsig_stage {
    BATCHSIG_STAGE_TOKEN,   /* The message is a token's secret. */
    BATCHSIG_STAGE_BLINDED, /* The message is a blinded point. */
    BATCHSIG_STAGE_HASH,    /* The result is the secret's point. No key is needed. */
    BATCHSIG_STAGE_BLIND,   /* The result is that point, blinded by the key as the factor. */
    BATCHSIG_STAGE_UNBLIND, /* The message is a blind signature; `extra` is the mint's key. */
};

/* A secret key and its public key. batchsig_load_key initializes it. */
typedef struct {
    uint8_t secret[BATCHSIG_MAX_SECRET_SIZE];
    /* For Ed25519, this holds the reduced scalar and then the key for nonces. For Schnorr, it holds
     * the secret whose public key has an even y. */
    uint8_t expanded[BATCHSIG_MAX_SECRET_SIZE];
    size_t public_key_size;
    uint8_t public_key[BATCHSIG_MAX_PUBLIC_KEY_SIZE];
} batchsig_key;

/* A scheme is a family, a group and their options. The caller fills it in. */
typedef struct {
    const batchsig_context *context;
    enum batchsig_family family;
    enum batchsig_hash hash;
    size_t prefix_size;
    /* This prefixes Ed25519's hash inputs, or Schnorr's tags. */
    uint8_t prefix[BATCHSIG_MAX_PREFIX_SIZE];

    /* These fields apply to Ed25519. */
    bool cofactorless; /* If set, the equation is not multiplied by the cofactor. */
    bool allow_noncanonical_key, allow_noncanonical_nonce, allow_small_order;
    bool prehash_message;

    /* These fields apply to ECDSA. */
    enum batchsig_encoding encoding;
    bool prehashed, low_s;
    /* If set, rows have no key, and a job supports only batchsig_recover_keys. */
    bool for_recovery;

    /* These fields apply to Cashu. */
    enum batchsig_stage stage;
    const batchsig_key *const *mint_keys; /* They are sorted by their public keys. */
    size_t mint_key_count;
} batchsig_scheme;

/* The state of a row. The order of the members is their precedence: if several errors apply to a
 * row, its verdict is the one that comes first here. */
enum batchsig_verdict {
    BATCHSIG_VALID = 0,
    BATCHSIG_KEY_MISSING,
    BATCHSIG_KEY_LENGTH,
    BATCHSIG_KEY_PREFIX,
    BATCHSIG_KEY_RANGE,
    BATCHSIG_KEY_OFF_CURVE,
    BATCHSIG_KEY_OUTSIDE_GROUP,
    BATCHSIG_KEY_IDENTITY,
    BATCHSIG_KEY_COUNT,
    BATCHSIG_KEY_UNPROVEN,
    BATCHSIG_SIGNATURE_MISSING,
    BATCHSIG_SIGNATURE_LENGTH,
    BATCHSIG_SIGNATURE_LOOKS_DER,
    BATCHSIG_SIGNATURE_LOOKS_RAW,
    BATCHSIG_SIGNATURE_LOOKS_RECOVERABLE,
    BATCHSIG_SIGNATURE_NOT_DER,
    BATCHSIG_SIGNATURE_POINT,
    BATCHSIG_SIGNATURE_RANGE,
    BATCHSIG_SIGNATURE_RECOVERY_ID,
    BATCHSIG_SIGNATURE_OFF_CURVE,
    BATCHSIG_SIGNATURE_OUTSIDE_GROUP,
    BATCHSIG_SIGNATURE_IDENTITY,
    BATCHSIG_MESSAGE_MISSING,
    BATCHSIG_MESSAGE_FORM,
    BATCHSIG_REFUSED_KEY_ENCODING,
    BATCHSIG_REFUSED_KEY_ORDER,
    BATCHSIG_REFUSED_NONCE_ENCODING,
    BATCHSIG_REFUSED_NONCE_ORDER,
    BATCHSIG_REFUSED_HIGH_S,
    BATCHSIG_REFUSED_UNKNOWN_KEY,
    BATCHSIG_REFUSED_AGGREGATE,
    BATCHSIG_REFUSED_REPEATED_KEY,
    BATCHSIG_REFUSED_REVOKED,
    BATCHSIG_MISMATCH,
    BATCHSIG_PENDING,
};

/* Verifies one `signature` of `message` under the public `key`. Returns its verdict. */
int batchsig_verify(const batchsig_scheme *scheme, const uint8_t *key, size_t key_size,
                    const uint8_t *message, size_t message_size, const uint8_t *signature,
                    size_t signature_size);

/* A job holds the parsed rows of one scheme, and this structure exposes its counters. A job writes
 * verdicts to the caller's array. A row stays BATCHSIG_PENDING until a check accepts it, or parsing
 * or an exact test rejects it. After BATCHSIG_NO_MEMORY, a job can only be closed. */
typedef struct {
    size_t pending;           /* The number of rows without a verdict. */
    size_t queued;            /* The number of rows in the queue for combined checks. */
    size_t checks;            /* The number of combined checks so far. */
    size_t keys;              /* The number of distinct public keys. */
    const uint32_t *key_uses; /* The number of well-formed rows of each distinct key. */
    unsigned comb_width;      /* The width of the key set's combs, or 0 if there are none. */
} batchsig_job;

/* A key set holds decoded public keys, and optionally a comb (a precomputed table) for each. It is
 * filled before its first use, and is immutable afterwards. */
typedef struct batchsig_key_set batchsig_key_set;

/* A column of byte strings. Without `offsets`, value i is the `size` bytes at data + i * stride.
 * With `offsets`, it is the bytes from offsets[i] to offsets[i + 1] of `data`, whose total size is
 * `size`. Value i is missing if missing[i] is set or its offsets are out of range. */
typedef struct {
    const uint8_t *data;
    size_t size;
    ptrdiff_t stride;
    const int64_t *offsets;
    const uint8_t *missing;
    const uint32_t *indices; /* If set, row i has the value indices[i]. */
    /* If set, it holds these values decoded; `indices` is required. */
    const batchsig_key_set *key_set;
} batchsig_column;

/* Creates a key set for `count` keys of `scheme`. It has combs if they all fit in `table_bytes`. */
batchsig_key_set *batchsig_key_set_new(const batchsig_scheme *scheme, size_t count,
                                       size_t table_bytes);

/* Decodes the values [first, first + count) of `keys` into `set`. Returns 0 on success. `count`
 * should be small, because the hash table that finds repeated keys is not seeded here. */
int batchsig_key_set_fill(batchsig_key_set *set, const batchsig_scheme *scheme,
                          const batchsig_column *keys, size_t first, size_t count);
/* Returns the total size of the combs in `set`, in bytes. */
size_t batchsig_key_set_get_table_bytes(const batchsig_key_set *set);

/* Frees `set`. No job may use it afterwards. */
void batchsig_key_set_free(batchsig_key_set *set);

/* Parses `count` rows, starting at `first_row`, from three `columns`: keys, messages and
 * signatures. The job writes one verdict for each row to `verdicts`. If `serial` is set, it runs on
 * one lane and ignores any key set.
 *
 * `seed` holds BATCHSIG_SEED_SIZE secret random bytes, which key the hash table that finds repeated
 * public keys, and shuffle and sample the rows. No verdict depends on it. It may be NULL if
 * there are few rows. */
batchsig_job *batchsig_job_open_columns(const batchsig_scheme *scheme, uint8_t *verdicts,
                                        size_t count, bool serial, const uint8_t *seed,
                                        const batchsig_column *columns, size_t first_row);
/* Opens a job like batchsig_job_open_columns. `data` is the concatenation of the key, message and
 * signature of each row, and `sizes` has the size of each value, or -1 if it is missing. */
batchsig_job *batchsig_job_open_joined(const batchsig_scheme *scheme, uint8_t *verdicts,
                                       size_t count, bool serial, const uint8_t *seed,
                                       const uint8_t *data, const int64_t *sizes);

/* Frees `job`. */
void batchsig_job_close(batchsig_job *job);

/* The verification methods. docs/methods.md describes them. */
enum batchsig_method {
    BATCHSIG_METHOD_TEXTBOOK,
    BATCHSIG_METHOD_INDIVIDUAL,
    BATCHSIG_METHOD_STRAUS,
    BATCHSIG_METHOD_PIPPENGER,
    BATCHSIG_METHOD_BOS_COSTER,
    BATCHSIG_METHOD_TWO_PASS,
    BATCHSIG_METHOD_N,
    BATCHSIG_METHOD_N_PRIME,
    BATCHSIG_METHOD_S1,
    BATCHSIG_METHOD_S1_PRIME,
    BATCHSIG_METHOD_S2,
    BATCHSIG_METHOD_S2_PRIME,
    BATCHSIG_METHOD_GLV,
    BATCHSIG_METHOD_ANTIPA,
    BATCHSIG_METHOD_GLV_3,
    BATCHSIG_METHOD_GLV_4,
    BATCHSIG_METHOD_GLV_BATCH,
    BATCHSIG_METHOD_GLV_3_BATCH,
    BATCHSIG_METHOD_ISET,
    BATCHSIG_METHOD_SIT,
    BATCHSIG_METHOD_SCT,
    BATCHSIG_METHOD_COUNT,
};

enum batchsig_reduction { BATCHSIG_REDUCTION_LAGRANGE, BATCHSIG_REDUCTION_SEMAEV };
enum batchsig_heap { BATCHSIG_HEAP_FLOYD, BATCHSIG_HEAP_USUAL };

/* A method and its options. */
typedef struct {
    enum batchsig_method method;
    unsigned window; /* The window width in bits; 0 selects the fastest. */
    /* The number of rows in a subbatch, up to BATCHSIG_MAX_GROUP_SIZE. */
    unsigned group_size;
    unsigned weight; /* The number of nonzero digits in a sparse randomizer. */
    /* If set, Karati's methods randomize x-coordinates by Montgomery's ladder. */
    bool ladder;
    /* If set, TEXTBOOK and Karati's methods compute each scalar multiplication alone. */
    bool separate_multiplications;
    /* If set, TEXTBOOK builds the table of the generator and of each distinct key only once. */
    bool key_tables;
    enum batchsig_reduction reduction;
    enum batchsig_heap heap;
} batchsig_options;

/* Gives every pending row of `job` its verdict by an exact test. The method in `options` is
 * INDIVIDUAL or, in a serial job, TEXTBOOK. Returns 0 on success. */
int batchsig_verify_each(batchsig_job *job, const batchsig_options *options);

/* Returns the number of rows from which INDIVIDUAL builds combs for `key_count` keys on `lanes`
 * lanes. `koblitz` is set for a Koblitz curve. `halves_doublings` is set if a row without a comb
 * needs only half the doublings, through an endomorphism or a scaled equation. */
size_t batchsig_min_comb_rows(size_t key_count, size_t lanes, bool koblitz, bool halves_doublings);

/* Recovers the public key of each pending row of `job`, and writes it uncompressed at the row's
 * index in `keys`. The row becomes valid, or a mismatch if the key is the point at infinity.
 * Returns 0 on success. */
int batchsig_recover_keys(batchsig_job *job, uint8_t *keys);

/* Some pending rows of a job. Each row has a secret, uniform priority in [0, 1) that depends only
 * on the job's seed, so a range of priorities is a random sample. */
typedef struct {
    double start, end;   /* The row's priority is in [start, end). */
    bool by_key;         /* If set, all rows of a key have the same priority. */
    size_t max_key_uses; /* The row's key has at most this many rows, unless this is 0. */
    /* Unless this is NULL, the row is one of these `count` distinct rows. */
    const uint32_t *rows;
    size_t count;
} batchsig_selection;

/* Replaces the queue of `job` by the rows in `selection` that the method in `options` can verify.
 * If `selection` is NULL, it has all pending rows. For TWO_PASS, this runs the first pass. Returns
 * the number of rows in `selection`. */
int batchsig_enqueue_rows(batchsig_job *job, const batchsig_options *options,
                          const batchsig_selection *selection);

/* Returns the queue of `job`, with capacity for all its rows. Before a combined check, the caller
 * may overwrite it with any distinct pending rows that have been queued for the same method. */
uint32_t *batchsig_get_queue(batchsig_job *job);

/* Returns the index of each row's key among the distinct keys of `job`. Only the entries of pending
 * rows are defined. */
const uint32_t *batchsig_get_key_indices(const batchsig_job *job);

/* Gives every queued row of `job` its verdict by an exact test. The method in `options` is GLV,
 * ANTIPA, GLV_3 or GLV_4. Returns 0 on success. */
int batchsig_verify_queue(batchsig_job *job, const batchsig_options *options);

/* One nonzero digit of a sparse randomizer.
 *
 * In the functions below, `randomizers` has one entry for each row of the job, queued or not. An
 * entry is `bits` bits, padded to whole little-endian words. For SIT and SCT, an entry is `weight`
 * of these digits, at positions below `bits`. */
typedef struct {
    uint16_t position;
    int16_t value;
} batchsig_digit;

/* In a subgroup of Z_p*, removes from the queue of `job` the rows whose R may have a component of
 * small order. If p is not certified, this is a combined check that needs its own `randomizers`,
 * and it may empty the queue. Returns 0 on success. */
int batchsig_check_subgroup(batchsig_job *job, const uint8_t *randomizers, unsigned bits);

/* Runs a combined check on queue[first, first + count) of `job`, which is not a mint's job. It
 * writes the sum of z (u G + v Q - R) over those rows to `residue`, which has
 * BATCHSIG_RESIDUE_WORDS words; z is the row's entry in `randomizers`. If the residue is zero, the
 * rows become valid and the result is 1. Otherwise they stay pending and the result is 0. */
int batchsig_check_sum(batchsig_job *job, const batchsig_options *options, size_t first,
                       size_t count, const uint8_t *randomizers, unsigned bits, uint64_t *residue);

/* Runs the check of batchsig_check_sum on queue[first, first + count), but computes `residue` as
 * parent_residue - sibling_residue. The parent range must be the union of this range and its
 * sibling. This is unsupported in Z_p* groups, where inversion is expensive. */
int batchsig_check_difference(batchsig_job *job, size_t first, size_t count,
                              const uint64_t *parent_residue, const uint64_t *sibling_residue,
                              uint64_t *residue);

/* Runs a combined check on queue[first, first + count) of a mint's `job`. All those rows must have
 * the same key. The parameters and the result are as for batchsig_check_sum, but `residue` holds
 * two public sums, and the mint's key is used only in constant time. */
int batchsig_check_mint_sum(batchsig_job *job, const batchsig_options *options, size_t first,
                            size_t count, const uint8_t *randomizers, unsigned bits,
                            uint64_t *residue);

/* Does for a mint's `job` what batchsig_check_difference does for other jobs. */
int batchsig_check_mint_difference(batchsig_job *job, size_t first, size_t count,
                                   const uint64_t *parent_residue, const uint64_t *sibling_residue,
                                   uint64_t *residue);

/* Splits the queue of `job` into subbatches, and checks each by the method of Karati et al. in
 * `options`. The rows of failed subbatches stay queued. If `randomizers` is NULL, all randomizers
 * are 1. Returns 0 on success. */
int batchsig_check_subbatches(batchsig_job *job, const batchsig_options *options,
                              const uint8_t *randomizers, unsigned bits);

/* The functions for keys and signing run in constant time in the secrets. */

/* Initializes `key` from `secret`, which has as many bytes as the group order. Returns false if the
 * secret is out of range. If `is_random` is set, its unused top bits are cleared first. */
bool batchsig_load_key(const batchsig_scheme *scheme, batchsig_key *key, const uint8_t *secret,
                       bool is_random);

/* Overwrites `key` with zeros. */
void batchsig_wipe_key(batchsig_key *key);

/* Signs `message` with `key`, and writes at most BATCHSIG_MAX_SIGNATURE_SIZE bytes to `signature`.
 * For Schnorr, `extra` is the auxiliary randomness. Returns the size of the signature, or 0 if the
 * input is malformed. */
int batchsig_sign(const batchsig_scheme *scheme, const batchsig_key *key, uint8_t *signature,
                  const uint8_t *message, size_t message_size, const uint8_t *extra,
                  size_t extra_size);

/* The rest of this file is the interface for pairings on BLS12-381. The caller owns all group
 * elements. Each is stored as an affine, in the context's internal format. A reference to an
 * element is the address of its affine, plus 1 for the inverse element. */

enum batchsig_group {
    BATCHSIG_GROUP_G1,
    BATCHSIG_GROUP_G2,
    BATCHSIG_GROUP_GT,
    BATCHSIG_GROUP_COUNT
};

/* The result of decoding one group element. */
enum batchsig_element_error {
    BATCHSIG_ELEMENT_OK = 0,
    BATCHSIG_ELEMENT_FLAGS,
    BATCHSIG_ELEMENT_RANGE,
    BATCHSIG_ELEMENT_OFF_CURVE,
    BATCHSIG_ELEMENT_OUTSIDE_GROUP,
    BATCHSIG_ELEMENT_IDENTITY,
};

/* A pairing context holds the constants of G1, G2 and GT on one back end. It is immutable. */
typedef struct batchsig_pairing batchsig_pairing;

/* Creates a pairing context on `backend`. If `serial` is NULL, the context has one lane. Otherwise
 * it is the SIMD context, which must not outlive the one-lane context `serial`. */
batchsig_pairing *batchsig_pairing_new(enum batchsig_backend backend,
                                       const batchsig_pairing *serial);

/* Frees `context`. */
void batchsig_pairing_free(batchsig_pairing *context);

typedef struct {
    size_t lanes, affine_size;
    uintptr_t identity, generator; /* These are references. GT has no generator here. */
} batchsig_group_info;

/* Returns the lane count, the size of an affine, and the standard elements of `group`. */
batchsig_group_info batchsig_get_group_info(const batchsig_pairing *context,
                                            enum batchsig_group group);

/* The operations of batchsig_run_task. Each comment names the fields of batchsig_task that the
 * operation reads. A scalar has four words and is below the group order. */
enum batchsig_operation {
    /* Decodes `bytes`, and writes a batchsig_element_error for each element to `output`. If
     * `subgroup_weights` is not NULL, one randomized test may prove that all points of G1 or G2 are
     * in the subgroup. */
    BATCHSIG_OPERATION_DECODE,
    BATCHSIG_OPERATION_ENCODE, /* Encodes `refs` to `output`, and writes no `results`. */
    /* Hashes the messages in `bytes` and `offsets` with `tag`. It does not clear the cofactor. */
    BATCHSIG_OPERATION_HASH,
    /* Maps field elements in `bytes`, with 64 bytes for each part in Fp, to the curve. It does not
     * clear the cofactor. */
    BATCHSIG_OPERATION_MAP,
    BATCHSIG_OPERATION_CLEAR_COFACTOR, /* Clears the cofactor of `refs`. */
    /* Sums each segment of `refs`, weighted by `scalars` unless that is NULL. */
    BATCHSIG_OPERATION_SUM,
    /* Multiplies the pairings of `refs` in G1 and `g2_refs` in each segment. The group is GT. */
    BATCHSIG_OPERATION_PAIR,
    /* Reads what HASH reads, and writes 48 uniform bytes for each message to `output`. */
    BATCHSIG_OPERATION_EXPAND,
    /* Computes one SUM with secret `scalars`, on one lane and in constant time. */
    BATCHSIG_OPERATION_SECRET_SUM,
};

enum { BATCHSIG_SUBGROUP_WEIGHTS = 21 };

/* The inputs and outputs of batchsig_run_task. */
typedef struct {
    size_t count;       /* The number of results. */
    size_t first;       /* DECODE, HASH and CLEAR_COFACTOR skip the results before this index. */
    uintptr_t *results; /* An identity result is always the `identity` reference. */
    uint8_t *affines;   /* Storage for `count` affines, plus 64 bytes for alignment. */
    uint8_t *output;
    const uintptr_t *refs, *g2_refs;
    const uint64_t *scalars;
    const uint8_t *bytes;
    const uint32_t *starts;  /* Segment i spans [starts[i], starts[i + 1]). */
    const uint64_t *offsets; /* Message i spans [offsets[i], offsets[i + 1]). */
    /* BATCHSIG_SUBGROUP_WEIGHTS random values for each element from `first` on. They must be
     * sampled after `bytes` is fixed. */
    const uint16_t *subgroup_weights;
    const uint8_t *tag;
    size_t tag_size;
    unsigned naf_width; /* If it is not 0, SUM interleaves NAFs of this width. */
} batchsig_task;

/* Runs `operation` in `group`, with the inputs and outputs in `task`. Returns 0 on success. */
int batchsig_run_task(const batchsig_pairing *context, enum batchsig_group group,
                      enum batchsig_operation operation, const batchsig_task *task);

/* The operations of batchsig_compute_scalars on its operands `a` and `b`. */
enum batchsig_arithmetic {
    BATCHSIG_ARITHMETIC_ADD,
    BATCHSIG_ARITHMETIC_SUBTRACT,
    BATCHSIG_ARITHMETIC_MULTIPLY,
    BATCHSIG_ARITHMETIC_INVERT, /* No element of `a` may be 0. */
    BATCHSIG_ARITHMETIC_REDUCE, /* Reduces the 48-byte big-endian numbers in `a`. */
    /* `a` holds randomizers of *b bits. The halves l0 and l1 of each give l0 + l1 lambda. */
    BATCHSIG_ARITHMETIC_GLV_WEIGHTS,
    /* `a` holds b[0] digits for each result, at positions below b[1]. */
    BATCHSIG_ARITHMETIC_SPARSE_WEIGHTS,
    BATCHSIG_ARITHMETIC_SUM_SEGMENTS, /* Sums segments of `a`, whose starts are in `b`. */
};

/* Writes `count` results of `operation`, mod the group order, to `r`. On a one-lane `context`, it
 * runs in constant time. */
void batchsig_compute_scalars(const batchsig_pairing *context, enum batchsig_arithmetic operation,
                              uint64_t *r, const void *a, const void *b, size_t count);

/* Reads `scalar` from 32 big-endian `bytes`. Returns false unless it is above 0 and below the group
 * order. If `is_random` is set, the top bit is cleared first. */
bool batchsig_read_secret(const batchsig_pairing *context, uint64_t *scalar, const uint8_t *bytes,
                          bool is_random);

/* Sets `scalar` to SHA-384(prefix || seed) mod the order, in constant time in `seed`. */
void batchsig_derive_secret(const batchsig_pairing *context, uint64_t *scalar,
                            const uint8_t *prefix, size_t prefix_size, const uint8_t *seed,
                            size_t seed_size);

/* Writes `scalar` as 32 big-endian `bytes`. */
void batchsig_write_secret(uint8_t *bytes, const uint64_t *scalar);

/* Overwrites `count` scalars with zeros. */
void batchsig_wipe_secrets(uint64_t *scalars, size_t count);

#endif
