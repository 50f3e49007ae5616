/* Runs the core without Python, for each curve on each available back end. It signs ROW_COUNT rows,
 * corrupts one, and verifies them singly and in lanes. Meanwhile the caller rounds upward, which
 * the core must neither depend on nor change. It exits with 0 if every result is as expected. */
#include <fenv.h>
#include <stdio.h>
#include <string.h>

#include "batchsig.h"

enum { ROW_COUNT = 11, INVALID_ROW = 6, MESSAGE_SIZE = 200 };

typedef struct {
    batchsig_key keys[ROW_COUNT];
    uint8_t messages[ROW_COUNT][MESSAGE_SIZE], signatures[ROW_COUNT][BATCHSIG_MAX_SIGNATURE_SIZE];
    size_t signature_size;
} signed_rows;

static bool sign_rows(const batchsig_scheme *scheme, signed_rows *rows) {
    memset(rows, 0, sizeof *rows);
    for (size_t row = 0; row < ROW_COUNT; row++) {
        uint8_t secret[BATCHSIG_MAX_SECRET_SIZE] = {0, 0, 1, (uint8_t)row};
        memset(rows->messages[row], (int)row, MESSAGE_SIZE);
        if (!batchsig_load_key(scheme, rows->keys + row, secret, false))
            return false;
        int size = batchsig_sign(scheme, rows->keys + row, rows->signatures[row],
                                 rows->messages[row], MESSAGE_SIZE, nullptr, 0);
        if (size <= 0)
            return false;
        rows->signature_size = (size_t)size;
    }
    rows->messages[INVALID_ROW][0] ^= 1;
    return true;
}

static bool check_verdicts(const batchsig_scheme *scheme, const signed_rows *rows) {
    size_t key_size = rows->keys->public_key_size;
    batchsig_column columns[] = {
        {.data = rows->keys->public_key, .size = key_size, .stride = sizeof *rows->keys},
        {.data = *rows->messages, .size = MESSAGE_SIZE, .stride = MESSAGE_SIZE},
        {.data = *rows->signatures,
         .size = rows->signature_size,
         .stride = sizeof *rows->signatures}};
    uint8_t verdicts[ROW_COUNT];
    batchsig_job *job =
        batchsig_job_open_columns(scheme, verdicts, ROW_COUNT, false, nullptr, columns, 0);
    if (!job)
        return false;
    bool is_correct =
        !batchsig_verify_each(job, &(batchsig_options){.method = BATCHSIG_METHOD_INDIVIDUAL});
    batchsig_job_close(job);
    for (size_t row = 0; row < ROW_COUNT; row++) {
        int expected = row == INVALID_ROW ? BATCHSIG_MISMATCH : BATCHSIG_VALID;
        is_correct &= verdicts[row] == expected;
        is_correct &=
            batchsig_verify(scheme, rows->keys[row].public_key, key_size, rows->messages[row],
                            MESSAGE_SIZE, rows->signatures[row], rows->signature_size) == expected;
    }
    return is_correct;
}

/* Signs `rows` on `backend`, and returns true if their verdicts are as expected. */
static bool check_curve(enum batchsig_curve curve, enum batchsig_backend backend,
                        signed_rows *rows) {
    batchsig_context *context = batchsig_context_new(curve, backend);
    if (!context)
        return false;
    bool is_edwards = curve == BATCHSIG_CURVE_ED25519;
    batchsig_scheme scheme = {.context = context,
                              .family =
                                  is_edwards ? BATCHSIG_FAMILY_ED25519 : BATCHSIG_FAMILY_ECDSA,
                              .hash = is_edwards ? BATCHSIG_HASH_SHA512 : BATCHSIG_HASH_SHA256,
                              .encoding = BATCHSIG_ENCODING_RAW};
    bool is_correct = sign_rows(&scheme, rows) && check_verdicts(&scheme, rows);
    batchsig_context_free(context);
    return is_correct;
}

/* On x86-64, fegetround may read only the x87 control word, so this tests an addition instead. */
static bool is_rounding_upward(void) {
    volatile double one = 1, tiny = 0x1p-60;
    return one + tiny > one;
}

int main(void) {
    static signed_rows rows[BATCHSIG_BACKEND_COUNT];
    int failure_count = 0;
    fesetround(FE_UPWARD);
    for (int curve = 0; curve < BATCHSIG_CURVE_COUNT; curve++) {
        /* The other back ends must make the same signatures as the portable one. */
        for (int backend = BATCHSIG_BACKEND_PORTABLE; backend >= 0; backend--) {
            if (!batchsig_backend_is_available(backend))
                continue;
            bool is_correct =
                check_curve(curve, backend, rows + backend) && is_rounding_upward() &&
                !memcmp(rows[backend].signatures, rows[BATCHSIG_BACKEND_PORTABLE].signatures,
                        sizeof rows->signatures);
            printf("curve %d, back end %d: %s\n", curve, backend, is_correct ? "passed" : "failed");
            failure_count += !is_correct;
        }
    }
    return failure_count > 0;
}
