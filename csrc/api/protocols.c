/* The entry points of batchsig_protocols.h, which documents them. */
#include "base/rounding.h"
#include "protocol/ethereum.h"
#include "protocol/solana.h"
#include "scheme/ecdsa.h"

enum { KECCAK256_SIZE = 32, UNCOMPRESSED_KEY_SIZE = 65 };

/* The scratch of one call of batchsig_recover_senders. A row is a transaction that parsed. */
typedef struct {
    size_t count;
    size_t *record_indices;
    hash_input *inputs;
    ethereum_transaction *transactions;
    uint8_t *digests, *keys, *verdicts;
} ethereum_rows;

/* The scratch of a row is below this size, so one slab of the arena holds all rows. */
enum { ETHEREUM_ROW_BYTES = 320, SLAB_BASE_SIZE = 1024 };

static ethereum_rows alloc_ethereum_rows(memory_arena *arena, size_t capacity) {
    return (ethereum_rows){
        .record_indices = ARENA_ALLOC(arena, size_t, capacity),
        .inputs = ARENA_ALLOC(arena, hash_input, capacity),
        .transactions = ARENA_ALLOC(arena, ethereum_transaction, capacity),
        .digests = arena_alloc(arena, capacity, MAX_DIGEST_SIZE),
        .keys = arena_alloc(arena, capacity, UNCOMPRESSED_KEY_SIZE),
        .verdicts = arena_alloc(arena, capacity, 1),
    };
}

static void hash_inputs(const batchsig_context *context, ethereum_rows *rows) {
    hash_many(&context->hashes, hash_functions + BATCHSIG_HASH_KECCAK256, rows->digests,
              rows->inputs, rows->count);
}

/* Sets the keys and verdicts of `rows` from their digests and signatures. Returns 0 on success. */
static int recover_row_keys(const batchsig_context *context, ethereum_rows *rows) {
    batchsig_scheme scheme = {.context = context,
                              .family = BATCHSIG_FAMILY_ECDSA,
                              .hash = BATCHSIG_HASH_KECCAK256,
                              .encoding = BATCHSIG_ENCODING_RECOVERABLE,
                              .prehashed = true,
                              .for_recovery = true};
    batchsig_column columns[] = {
        {.data = (const uint8_t *)""},
        {.data = rows->digests, .size = KECCAK256_SIZE, .stride = MAX_DIGEST_SIZE},
        {.data = rows->transactions->signature,
         .size = ETHEREUM_SIGNATURE_SIZE,
         .stride = sizeof(ethereum_transaction)},
    };
    batchsig_job *job = batchsig_job_open_columns(&scheme, rows->verdicts, rows->count,
                                                  rows->count == 1, nullptr, columns, 0);
    if (!job)
        return BATCHSIG_NO_MEMORY;
    int status = batchsig_recover_keys(job, rows->keys);
    batchsig_job_close(job);
    return status;
}

/* Returns false and sets `error` unless `verdict` says that `signature` gave a key, and its s is
 * allowed. */
static bool check_signature(const field *order, const uint8_t *signature, uint8_t verdict,
                            bool allows_high_s, batchsig_record_error *error) {
    word s[MAX_WORDS], negated[MAX_WORDS];
    if (verdict == BATCHSIG_SIGNATURE_RANGE)
        return reject_field(error, BATCHSIG_FIELD_SCALAR_RANGE, "r or s", 0);
    if (verdict != BATCHSIG_VALID)
        return reject_field(error, BATCHSIG_FIELD_NO_KEY, "the signature", 0);
    words_from_big_endian(s, order->words, signature + ETHEREUM_SCALAR_SIZE, ETHEREUM_SCALAR_SIZE);
    return allows_high_s || !is_high(order, negated, s) ||
           reject_field(error, BATCHSIG_FIELD_HIGH_S, "s", 0);
}

/* Implements batchsig_recover_senders, with its scratch in `arena`. */
NOINLINE int recover_senders(memory_arena *arena, const batchsig_context *context,
                             batchsig_records transactions, uint64_t chain_id,
                             const uint8_t *allows_high_s, uint8_t *senders,
                             batchsig_record_error *errors) {
    ROUND_TO_NEAREST;
    if (setjmp(arena->out_of_memory))
        return BATCHSIG_NO_MEMORY;
    ethereum_rows rows = alloc_ethereum_rows(arena, transactions.count);
    batchsig_record_error *error = errors;
    for (size_t i = 0, offset = 0; i < transactions.count; offset += transactions.sizes[i++]) {
        span input = {transactions.data + offset, transactions.sizes[i]};
        if (parse_ethereum_transaction(&context->hashes, input, chain_id,
                                       rows.transactions + rows.count, rows.inputs + rows.count,
                                       error))
            rows.record_indices[rows.count++] = i;
        else
            error++->index = i;
    }
    hash_inputs(context, &rows);
    if (rows.count && recover_row_keys(context, &rows))
        return BATCHSIG_NO_MEMORY;

    /* An address is the end of the digest of x and y. Only the rows that have a sender are kept. */
    size_t parsed_count = rows.count;
    rows.count = 0;
    for (size_t row = 0; row < parsed_count; row++) {
        size_t index = rows.record_indices[row];
        if (!check_signature(&context->serial->order, rows.transactions[row].signature,
                             rows.verdicts[row], allows_high_s[index], error)) {
            error++->index = index;
            continue;
        }
        span coordinates = {rows.keys + row * UNCOMPRESSED_KEY_SIZE + 1, UNCOMPRESSED_KEY_SIZE - 1};
        rows.inputs[rows.count] = (hash_input){{coordinates}};
        rows.record_indices[rows.count++] = index;
    }
    hash_inputs(context, &rows);
    memset(senders, 0, transactions.count * BATCHSIG_ADDRESS_SIZE);
    for (size_t row = 0; row < rows.count; row++) {
        memcpy(senders + rows.record_indices[row] * BATCHSIG_ADDRESS_SIZE,
               rows.digests + row * MAX_DIGEST_SIZE + KECCAK256_SIZE - BATCHSIG_ADDRESS_SIZE,
               BATCHSIG_ADDRESS_SIZE);
    }
    return (int)(error - errors);
}

int batchsig_recover_senders(const batchsig_context *context, batchsig_records transactions,
                             uint64_t chain_id, const uint8_t *allows_high_s, uint8_t *senders,
                             batchsig_record_error *errors) {
    memory_arena arena;
    arena_open(&arena, SLAB_BASE_SIZE + transactions.count * ETHEREUM_ROW_BYTES);
    int status =
        recover_senders(&arena, context, transactions, chain_id, allows_high_s, senders, errors);
    arena_close(&arena);
    return status;
}

int batchsig_parse_solana(batchsig_records transactions, batchsig_solana_rows *rows,
                          uint8_t *row_counts, batchsig_record_error *errors) {
    batchsig_record_error *error = errors;
    for (size_t i = 0, offset = 0; i < transactions.count; offset += transactions.sizes[i++]) {
        solana_transaction parsed;
        span input = {transactions.data + offset, transactions.sizes[i]};
        if (!parse_solana_transaction(input, &parsed, error)) {
            row_counts[i] = 0;
            error++->index = i;
            continue;
        }
        row_counts[i] = (uint8_t)parsed.signature_count;
        int64_t start = parsed.message.data - transactions.data;
        for (size_t j = 0; j < parsed.signature_count; j++) {
            size_t row = rows->count++;
            memcpy(rows->keys + row * SOLANA_KEY_SIZE, parsed.keys + j * SOLANA_KEY_SIZE,
                   SOLANA_KEY_SIZE);
            memcpy(rows->signatures + row * SOLANA_SIGNATURE_SIZE,
                   parsed.signatures + j * SOLANA_SIGNATURE_SIZE, SOLANA_SIGNATURE_SIZE);
            rows->message_bounds[2 * row] = start;
            rows->message_bounds[2 * row + 1] = start + (int64_t)parsed.message.size;
        }
    }
    return (int)(error - errors);
}
