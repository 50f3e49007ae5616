/* Fuzzes whole batches. The input is a header followed by rows. Each value is a size byte and that
 * many bytes, or just the byte MISSING. Under every method, each row must get the verdict that it
 * gets individually. */
#include "fuzz.h"
#include "method/method.h"

typedef struct {
    uint8_t curve, backend, family, hash, encoding, rules, method, window, group_size, repeats;
} header;

enum { MISSING = 255, MAX_ROWS = 24, MAX_REPEATS = 4, BITS = 128, WEIGHT = 24, WIDTH = 4 };

static bool read_scheme(batchsig_scheme *scheme, const header *input) {
    *scheme = (batchsig_scheme){
        .context = get_context(input->curve, choose_backend(input->backend)),
        .family = input->family,
        .hash = input->hash % BATCHSIG_HASH_COUNT,
        .encoding = input->encoding % BATCHSIG_ENCODING_COUNT,
    };
    if (input->curve % CURVES == BATCHSIG_CURVE_ED25519) {
        scheme->cofactorless = input->rules & 1;
        scheme->allow_noncanonical_key = input->rules & 2;
        scheme->allow_noncanonical_nonce = input->rules & 4;
        scheme->allow_small_order = input->rules & 8;
        return input->family == BATCHSIG_FAMILY_ED25519 ||
               input->family == BATCHSIG_FAMILY_EDWARDS_EXPONENTIATION;
    }
    scheme->low_s = input->rules & 1;
    scheme->prehashed = input->rules & 2;
    scheme->stage = input->rules & 1 ? BATCHSIG_STAGE_BLINDED : BATCHSIG_STAGE_TOKEN;
    if (input->family != BATCHSIG_FAMILY_SCHNORR && input->family != BATCHSIG_FAMILY_DLEQ)
        return input->family == BATCHSIG_FAMILY_ECDSA ||
               input->family == BATCHSIG_FAMILY_EXPONENTIATION;
    scheme->hash = BATCHSIG_HASH_SHA256;
    memcpy(scheme->prefix, "BIP0340/", scheme->prefix_size = 8);
    return input->curve % CURVES == BATCHSIG_CURVE_SECP256K1;
}

typedef struct {
    uint8_t bytes[MAX_REPEATS * MAX_ROWS * 3 * MISSING];
    int64_t sizes[MAX_REPEATS * MAX_ROWS][3];
    int individual_verdict[MAX_REPEATS * MAX_ROWS]; /* It is -1 if a value of the row is missing. */
    size_t count, used;
} batch;

/* Parses one row from `remaining`, and appends it `repeats` times. Returns false at the end of the
 * input. */
static bool read_row(batch *rows, const batchsig_scheme *scheme, span *remaining, size_t repeats) {
    span values[3];
    for (span *value = values; value < values + 3; value++) {
        size_t size = remaining->size && *remaining->data != MISSING ? *remaining->data : 0;
        if (size >= remaining->size)
            return false;
        *value = (span){*remaining->data == MISSING ? nullptr : remaining->data + 1, size};
        *remaining = (span){remaining->data + 1 + size, remaining->size - 1 - size};
    }
    int individual_verdict = -1;
    if (values[0].data && values[1].data && values[2].data)
        individual_verdict = batchsig_verify(scheme, values[0].data, values[0].size, values[1].data,
                                             values[1].size, values[2].data, values[2].size);
    for (; repeats--; rows->individual_verdict[rows->count++] = individual_verdict) {
        for (size_t i = 0; i < 3; rows->used += values[i++].size) {
            rows->sizes[rows->count][i] = values[i].data ? (int64_t)values[i].size : -1;
            memcpy(rows->bytes + rows->used, values[i].data ? values[i].data : remaining->data,
                   values[i].size);
        }
    }
    return true;
}

/* The entry point that runs a method. */
typedef enum { VERIFY_EACH, CHECK_SUBBATCHES, VERIFY_QUEUE, CHECK_SUM } entry_point;

static entry_point get_entry_point(enum batchsig_method method) {
    switch (method) {
    case BATCHSIG_METHOD_TEXTBOOK:
    case BATCHSIG_METHOD_INDIVIDUAL:
        return VERIFY_EACH;
    case BATCHSIG_METHOD_N:
    case BATCHSIG_METHOD_N_PRIME:
    case BATCHSIG_METHOD_S1:
    case BATCHSIG_METHOD_S1_PRIME:
    case BATCHSIG_METHOD_S2:
    case BATCHSIG_METHOD_S2_PRIME:
        return CHECK_SUBBATCHES;
    case BATCHSIG_METHOD_GLV:
    case BATCHSIG_METHOD_ANTIPA:
    case BATCHSIG_METHOD_GLV_3:
    case BATCHSIG_METHOD_GLV_4:
        return VERIFY_QUEUE;
    default:
        return CHECK_SUM;
    }
}

static bool method_applies(const job_state *job, enum batchsig_method method) {
    if (get_entry_point(method) == VERIFY_EACH || job->check_results)
        return get_entry_point(method) == VERIFY_EACH;
    switch (method) {
    case BATCHSIG_METHOD_N_PRIME:
        return !job->r && job->scheme->family == BATCHSIG_FAMILY_ECDSA;
    case BATCHSIG_METHOD_TWO_PASS:
    case BATCHSIG_METHOD_N:
    case BATCHSIG_METHOD_S1:
    case BATCHSIG_METHOD_S1_PRIME:
    case BATCHSIG_METHOD_S2:
    case BATCHSIG_METHOD_S2_PRIME:
        return job->r;
    case BATCHSIG_METHOD_GLV:
    case BATCHSIG_METHOD_GLV_3:
    case BATCHSIG_METHOD_GLV_4:
    case BATCHSIG_METHOD_GLV_BATCH:
    case BATCHSIG_METHOD_GLV_3_BATCH:
        return !job->r && job->g->params->glv.half_bits;
    case BATCHSIG_METHOD_SCT:
        return !job->r && job->g->params->koblitz;
    default:
        return !job->r;
    }
}

/* Returns fixed randomizers. They are the same for each input, which a fuzzer cannot exploit. */
static const uint8_t *get_randomizers(bool sparse) {
    static batchsig_digit digits[2][MAX_REPEATS * MAX_ROWS * WEIGHT] __attribute__((aligned(8)));
    for (size_t i = digits[1][0].value ? SIZE_MAX : 0; i < sizeof *digits / sizeof **digits; i++) {
        digits[0][i] = (batchsig_digit){(uint16_t)rand(), (int16_t)rand()};
        digits[1][i] = (batchsig_digit){i % WEIGHT * (WIDTH + 1), (int16_t)(rand() % 8 * 2 - 7)};
    }
    return (const uint8_t *)digits[sparse];
}

static void check_sums(batchsig_job *handle, batchsig_options options) {
    word parent_residue[BATCHSIG_RESIDUE_WORDS], left[BATCHSIG_RESIDUE_WORDS],
        right[BATCHSIG_RESIDUE_WORDS];
    bool sparse = options.method == BATCHSIG_METHOD_SIT || options.method == BATCHSIG_METHOD_SCT;
    const uint8_t *z = get_randomizers(sparse);
    size_t count = handle->queued, half = count / 2;
    if (options.method == BATCHSIG_METHOD_TWO_PASS)
        options.method = BATCHSIG_METHOD_PIPPENGER;
    if (sparse || options.method == BATCHSIG_METHOD_ISET)
        options.window = WIDTH;
    if (!count || batchsig_check_sum(handle, &options, 0, count, z, BITS, parent_residue) || !half)
        return;
    if (!batchsig_check_sum(handle, &options, 0, half, z, BITS, left))
        batchsig_check_difference(handle, half, count - half, parent_residue, left, right);
}

static void run_method(batchsig_job *handle, const batchsig_options *options) {
    entry_point entry = get_entry_point(options->method);
    if (entry == VERIFY_EACH) {
        batchsig_verify_each(handle, options);
        return;
    }
    batchsig_enqueue_rows(handle, options, nullptr);
    if (entry == CHECK_SUBBATCHES)
        batchsig_check_subbatches(handle, options, get_randomizers(false), BITS);
    else if (entry == VERIFY_QUEUE)
        batchsig_verify_queue(handle, options);
    else
        check_sums(handle, *options);
    batchsig_verify_each(handle, &(batchsig_options){.method = BATCHSIG_METHOD_INDIVIDUAL});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static batch rows;
    const header *input = (const header *)data;
    batchsig_scheme scheme;
    if (size < sizeof *input || !read_scheme(&scheme, input))
        return REJECT_INPUT;
    span remaining = {data + sizeof *input, size - sizeof *input};
    rows.count = rows.used = 0;
    for (size_t rows_left = MAX_ROWS, repeats = 1 + input->repeats % MAX_REPEATS;
         rows_left-- && read_row(&rows, &scheme, &remaining, repeats);) {}
    if (!rows.count)
        return REJECT_INPUT;

    uint8_t *verdicts = malloc(rows.count);
    batchsig_options options = {.method = input->method % BATCHSIG_METHOD_COUNT,
                                .window = input->window % 8 ? 1 + input->window % 8 : 0,
                                .group_size = 1 + input->group_size % 6,
                                .weight = WEIGHT,
                                .ladder = input->window & 8,
                                .separate_multiplications = input->window & 32,
                                .key_tables = input->window & 64,
                                .reduction = input->window & 16 ? BATCHSIG_REDUCTION_SEMAEV
                                                                : BATCHSIG_REDUCTION_LAGRANGE};
    bool serial = options.method == BATCHSIG_METHOD_TEXTBOOK;
    batchsig_job *handle = batchsig_job_open_joined(&scheme, verdicts, rows.count, serial, nullptr,
                                                    rows.bytes, *rows.sizes);
    if (!method_applies((const job_state *)handle, options.method))
        options.method = BATCHSIG_METHOD_INDIVIDUAL;
    run_method(handle, &options);
    for (size_t i = 0; i < rows.count; i++)
        REQUIRE(rows.individual_verdict[i] < 0 ? verdicts[i] && verdicts[i] < BATCHSIG_MISMATCH
                                               : verdicts[i] == rows.individual_verdict[i]);
    batchsig_job_close(handle);
    free(verdicts);
    return 0;
}
