/* The interface for columns of text, and for small columns of equal-sized values. The conventions
 * of batchsig.h apply. */
#ifndef BATCHSIG_COLUMNS_H
#define BATCHSIG_COLUMNS_H

#include "batchsig.h"

/* Opens a job like batchsig_job_open_columns, from three buffers that each hold `count` values of
 * equal size, back to back. The sizes are those of the whole buffers, and `count` is not 0. A
 * binding can pass these arguments without building a structure. */
batchsig_job *batchsig_job_open_packed(const batchsig_scheme *scheme, uint8_t *verdicts,
                                       size_t count, bool serial, const uint8_t *seed,
                                       const uint8_t *keys, size_t keys_size,
                                       const uint8_t *messages, size_t messages_size,
                                       const uint8_t *signatures, size_t signatures_size);

/* Hex has digits in either case, after an optional 0x or \x. Base64 must be canonical, except that
 * any number of padding characters may follow it. */
enum batchsig_text_encoding {
    BATCHSIG_TEXT_HEX,
    BATCHSIG_TEXT_BASE64,
    BATCHSIG_TEXT_BASE64URL,
    BATCHSIG_TEXT_BASE58,
};

enum batchsig_cell_status {
    BATCHSIG_CELL_OK = 0,
    BATCHSIG_CELL_MISSING,
    BATCHSIG_CELL_INVALID,
    /* The caller must decide: the cell has a space or a byte that is not printable ASCII, or it is
     * base58 that is much longer than a signature. */
    BATCHSIG_CELL_IRREGULAR,
};

/* Decodes the first `count` values of `cells`, and writes them back to back to `data`. Its
 * `capacity` should be the total size of the cells, or half of that for hex. Writes `count` + 1
 * `offsets`, and `count` `statuses`. A value whose status is not OK is empty. */
void batchsig_decode_text(enum batchsig_text_encoding encoding, const batchsig_column *cells,
                          size_t count, uint8_t *data, size_t capacity, int64_t *offsets,
                          uint8_t *statuses);

#endif
