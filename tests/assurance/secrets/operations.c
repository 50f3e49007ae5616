/* Defines every operation of the core on a secret, for the leak checkers to run. */
#include "operations.h"

#include <stdlib.h>

#include "base/declassify.h"

enum { TOKENS = 7, POINT_SIZE = 33, MESSAGE_SIZE = 32 };

/* These are static, because a leak checker would report them if they were on the stack. */
static batchsig_scheme scheme;
static batchsig_key key;
static uint8_t signature[BATCHSIG_MAX_SIGNATURE_SIZE], message[BATCHSIG_MAX_PUBLIC_KEY_SIZE];
static size_t message_size;

static void require(bool condition) {
    if (!condition)
        abort();
}

void make_secret(uint8_t *secret, unsigned seed) {
    srand(seed);
    for (size_t i = 0; i < BATCHSIG_MAX_SECRET_SIZE; i++)
        secret[i] = i ? (uint8_t)(rand() >> 8) : 0;
}

static void load_key(const uint8_t *secret) {
    require(batchsig_load_key(&scheme, &key, secret, true));
    declassify(key.public_key, key.public_key_size);
}

static void sign(const uint8_t *secret) {
    load_key(secret);
    /* The message also serves as Schnorr's auxiliary randomness, and as the mint's key for
     * unblinding. */
    require(batchsig_sign(&scheme, &key, signature, message, message_size, message, message_size) >
            0);
    batchsig_wipe_key(&key);
    require(!memcmp(&key, &(const batchsig_key){0}, sizeof key));
}

static void check_signing(leak_checker *check, const char *name, enum batchsig_family family,
                          size_t size) {
    scheme.family = family;
    message_size = size;
    check(&(operation){name, nullptr, sign});
}

static size_t scalar_size(void) {
    size_t size = BATCHSIG_MAX_SECRET_SIZE;
    while (!batchsig_get_order(scheme.context)[size - 1])
        size--;
    return size;
}

static void use_context(batchsig_context *context, enum batchsig_hash hash) {
    if (scheme.context)
        batchsig_context_free((batchsig_context *)scheme.context);
    scheme = (batchsig_scheme){.context = context, .hash = hash};
    memset(message, 0, sizeof message);
    message[1] = 1;
}

static void check_curve(leak_checker *check, enum batchsig_curve curve,
                        enum batchsig_backend backend) {
    use_context(batchsig_context_new(curve, backend), BATCHSIG_HASH_SHA512);
    if (curve == BATCHSIG_CURVE_ED25519) {
        check_signing(check, "Ed25519", BATCHSIG_FAMILY_ED25519, MESSAGE_SIZE);
        check_signing(check, "Edwards claim", BATCHSIG_FAMILY_EDWARDS_EXPONENTIATION, MESSAGE_SIZE);
        return;
    }
    for (unsigned encoding = 0; encoding < BATCHSIG_ENCODING_COUNT; encoding++) {
        scheme.encoding = encoding;
        scheme.low_s =
            encoding == BATCHSIG_ENCODING_DER || encoding == BATCHSIG_ENCODING_RECOVERABLE;
        scheme.hash = (curve + encoding) % BATCHSIG_HASH_COUNT;
        check_signing(check, "ECDSA", BATCHSIG_FAMILY_ECDSA, MESSAGE_SIZE);
    }
    check_signing(check, "claim", BATCHSIG_FAMILY_EXPONENTIATION, scalar_size());
    scheme.hash = curve == BATCHSIG_CURVE_SECP256K1 ? BATCHSIG_HASH_SHA256 : BATCHSIG_HASH_SHA512;
    if (curve == BATCHSIG_CURVE_SECP256K1 || curve == BATCHSIG_CURVE_GLV384 ||
        curve == BATCHSIG_CURVE_GLV521)
        check_signing(check, "Schnorr", BATCHSIG_FAMILY_SCHNORR, MESSAGE_SIZE);
}

/* The code path depends only on the sizes, so p need not be prime. */
static void check_modular_groups(leak_checker *check, enum batchsig_backend backend, size_t sizes) {
    word p[MAX_BIGNUM_WORDS], g[MAX_BIGNUM_WORDS] = {3};
    const word orders[][4] = {
        {-(word)47, ~(word)0, UINT32_MAX},
        {-(word)63, ~(word)0, ~(word)0, UINT32_MAX},
        {-(word)189, ~(word)0, ~(word)0, ~(word)0},
    };
    memset(p, 0xAB, sizeof p);
    for (size_t i = 0; i < sizes; i++) {
        use_context(batchsig_context_new_modular(p, 16 * (i + 1), orders[i], g, false, backend),
                    BATCHSIG_HASH_SHA256);
        check_signing(check, "DSA", BATCHSIG_FAMILY_DSA, MESSAGE_SIZE);
        check_signing(check, "power", BATCHSIG_FAMILY_MODULAR_EXPONENTIATION, scalar_size());
    }
}

static void use_cashu(enum batchsig_backend backend) {
    use_context(batchsig_context_new(BATCHSIG_CURVE_SECP256K1, backend), BATCHSIG_HASH_SHA256);
    scheme.family = BATCHSIG_FAMILY_BDHKE;
}

static void hash_to_point(uint8_t *point, uint8_t token_secret) {
    batchsig_scheme hashing = scheme;
    hashing.stage = BATCHSIG_STAGE_HASH;
    require(batchsig_sign(&hashing, nullptr, point, &token_secret, 1, nullptr, 0) == POINT_SIZE);
}

static void check_mint_and_wallet(leak_checker *check, enum batchsig_backend backend) {
    use_cashu(backend);
    hash_to_point(message, 0);
    static const enum batchsig_stage stages[] = {BATCHSIG_STAGE_TOKEN, BATCHSIG_STAGE_BLINDED,
                                                 BATCHSIG_STAGE_HASH, BATCHSIG_STAGE_BLIND,
                                                 BATCHSIG_STAGE_UNBLIND};
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++) {
        scheme.stage = stages[i];
        check_signing(check, "BDHKE", BATCHSIG_FAMILY_BDHKE, POINT_SIZE);
        if (scheme.stage == BATCHSIG_STAGE_TOKEN || scheme.stage == BATCHSIG_STAGE_BLINDED)
            check_signing(check, "DLEQ", BATCHSIG_FAMILY_DLEQ, POINT_SIZE);
    }
}

/* The operations below use tokens that are well-formed, but invalid under every key that is
 * tried. */

static batchsig_job *job;

static void open_tokens(const uint8_t *secret) {
    static const batchsig_key *const mint_keys[] = {&key};
    static uint8_t tokens[TOKENS][POINT_SIZE], verdicts[TOKENS];
    load_key(secret);
    scheme.mint_keys = mint_keys;
    scheme.mint_key_count = 1;
    for (size_t i = 0; i < TOKENS; i++)
        hash_to_point(tokens[i], (uint8_t)i);
    batchsig_column tokens_column = {.data = *tokens, .size = POINT_SIZE, .stride = POINT_SIZE};
    batchsig_column columns[] = {
        {.data = key.public_key, .size = POINT_SIZE}, tokens_column, tokens_column};
    job = batchsig_job_open_columns(&scheme, verdicts, TOKENS, false, nullptr, columns, 0);
    require(job->pending == TOKENS);
}

static void check_each_token(const uint8_t *secret) {
    (void)secret;
    require(!batchsig_verify_each(job, &(batchsig_options){.method = BATCHSIG_METHOD_INDIVIDUAL}));
    batchsig_job_close(job);
}

static void check_token_sums(const uint8_t *secret) {
    static word randomizers[TOKENS][2], parent_residue[BATCHSIG_RESIDUE_WORDS],
        half[BATCHSIG_RESIDUE_WORDS], rest[BATCHSIG_RESIDUE_WORDS];
    const batchsig_options options = {.method = BATCHSIG_METHOD_STRAUS};
    const uint8_t *z = memset(randomizers, 0x5A, sizeof randomizers);
    (void)secret;
    require(batchsig_enqueue_rows(job, &options, nullptr) > 0);
    require(!batchsig_check_mint_sum(job, &options, 0, TOKENS, z, 128, parent_residue));
    require(!batchsig_check_mint_sum(job, &options, 0, 5, z, 128, half));
    require(!batchsig_check_mint_difference(job, 5, TOKENS - 5, parent_residue, half, rest));
    batchsig_job_close(job);
}

/* The operations below are the primitives of BLS and the other pairing schemes. */

static batchsig_pairing *pairing;
static enum batchsig_group group;
static word scalars[2][4];
static uintptr_t bases[2], result;
static uint8_t affines[2][1024];
static uint32_t starts[2];

static void read_exponent(const uint8_t *secret) {
    require(declassify_word(batchsig_read_secret(pairing, scalars[0], secret, true)));
    batchsig_write_secret(signature, scalars[0]);
}

static void derive_exponents(const uint8_t *secret) {
    read_exponent(secret);
    batchsig_derive_secret(pairing, scalars[1], (const uint8_t *)"tag", 3, secret, 32);
    batchsig_compute_scalars(pairing, BATCHSIG_ARITHMETIC_REDUCE, scalars[1], secret, nullptr, 1);
    static const enum batchsig_arithmetic kinds[] = {
        BATCHSIG_ARITHMETIC_ADD, BATCHSIG_ARITHMETIC_SUBTRACT, BATCHSIG_ARITHMETIC_MULTIPLY,
        BATCHSIG_ARITHMETIC_INVERT};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        batchsig_compute_scalars(pairing, kinds[i], scalars[1], scalars[1], scalars[0], 1);
}

static void raise_bases(const uint8_t *secret) {
    batchsig_task task = {.count = 1, .results = &result, .affines = affines[0]};
    task.refs = bases;
    task.scalars = *scalars;
    task.starts = starts;
    derive_exponents(secret);
    require(!batchsig_run_task(pairing, group, BATCHSIG_OPERATION_SECRET_SUM, &task));
    batchsig_wipe_secrets(*scalars, 2);
    require(!memcmp(scalars, (const word[8]){0}, sizeof scalars));
}

static void check_pairing_groups(leak_checker *check, enum batchsig_backend backend) {
    uintptr_t generators[BATCHSIG_GROUP_COUNT];
    pairing = batchsig_pairing_new(backend, nullptr);
    for (group = 0; group < BATCHSIG_GROUP_COUNT; group++)
        generators[group] = batchsig_get_group_info(pairing, group).generator;
    batchsig_task pair = {
        .count = 1, .results = generators + BATCHSIG_GROUP_GT, .affines = affines[1]};
    pair.refs = generators + BATCHSIG_GROUP_G1;
    pair.g2_refs = generators + BATCHSIG_GROUP_G2;
    pair.starts = (const uint32_t[]){0, 1};
    require(!batchsig_run_task(pairing, BATCHSIG_GROUP_GT, BATCHSIG_OPERATION_PAIR, &pair));
    check(&(operation){"reading an exponent", nullptr, read_exponent});
    check(&(operation){"exponents", nullptr, derive_exponents});
    for (group = 0; group < BATCHSIG_GROUP_COUNT; group++) {
        bases[0] = bases[1] = generators[group];
        for (starts[1] = 1; starts[1] <= 2; starts[1]++)
            check(&(operation){"secret powers", nullptr, raise_bases});
    }
    batchsig_pairing_free(pairing);
}

void check_all_operations(enum batchsig_backend backend, leak_checker *check) {
    use_cashu(backend);
    check(&(operation){"each token", open_tokens, check_each_token});
    if (backend == BATCHSIG_BACKEND_AVX512)
        check_modular_groups(check, backend,
                             1); /* Single-stepping the larger moduli takes minutes. */
    if (backend == BATCHSIG_BACKEND_AVX512 || backend == BATCHSIG_BACKEND_AVX2)
        return;
    check(&(operation){"sums of tokens", open_tokens, check_token_sums});
    check_mint_and_wallet(check, backend);
    for (enum batchsig_curve curve = 0; curve < BATCHSIG_CURVE_COUNT; curve++)
        check_curve(check, curve, backend);
    check_modular_groups(check, backend, 3);
    check_pairing_groups(check, backend);
}

static void leak(const uint8_t *secret) {
    volatile uint8_t on_stack[256], *on_heap = malloc(1);
    for (size_t i = 0; i < sizeof on_stack; i++)
        on_stack[i] = *on_heap = secret[1];
    while (on_stack[0])
        on_stack[0]--;
    free((void *)on_heap);
}

const operation leaking_operation = {"leaking_control", nullptr, leak};
