/* The definitions that ECDSA's parsing, verification and signing share. */
#ifndef BATCHSIG_ECDSA_H
#define BATCHSIG_ECDSA_H

#include "scheme/digests.h"

enum { DER_INTEGER = 0x02, DER_SEQUENCE = 0x30, DER_LONG_LENGTH = 0x81 };

/* EIP-2098 stores the parity of y(R) in this bit of the first byte of s. */
enum { EIP2098_PARITY_BIT = 7 };

/* Returns true if a signature of `scheme` determines the whole point R, and not only r. */
INLINE bool is_hinted(const batchsig_scheme *scheme) {
    return scheme->encoding == BATCHSIG_ENCODING_RECOVERABLE ||
           scheme->encoding == BATCHSIG_ENCODING_STAR ||
           scheme->encoding == BATCHSIG_ENCODING_EIP2098;
}

/* Returns the number of values x = r + j n that a signature's r can stand for in `g`. It ignores a
 * negligible fraction of the field. */
INLINE word count_x_candidates(const group *g) {
    return (word)1 << max_size(g->params->cofactor_bits, 1);
}

/* Sets r = x mod n in constant time, and returns the quotient. */
INLINE word reduce_x_coordinate(const group_context *group_ctx, word *r, const word *x) {
    word quotient = 0;
    words_copy(r, x, group_ctx->order.words);
    for (size_t i = 0; i < (size_t)1 << group_ctx->g.params->cofactor_bits; i++) {
        quotient += 1 - words_less(r, group_ctx->order.modulus, group_ctx->order.words);
        words_reduce_once(r, 0, group_ctx->order.modulus, group_ctx->order.words);
    }
    return quotient;
}

/* Returns 1 if `s` is above half the `order`, and otherwise 0. Sets negated = -s. */
INLINE word is_high(const field *order, word *negated, const word *s) {
    words_sub(negated, order->modulus, s, order->words);
    return words_less(negated, s, order->words);
}

/* Parses `r` and `s` from `signature`, and checks their range. For a hinted `scheme`, it also
 * writes R to `hint` as a point copy (see sec1.h). Returns the error, or BATCHSIG_PENDING. */
enum batchsig_verdict decode_signature(const batchsig_scheme *scheme, word *r, word *s, word *hint,
                                       span signature);

/* Writes `r` and `s` to `signature` in the encoding of `scheme`, and returns the size. (x, y) is
 * the point R, which only hinted encodings use. */
size_t encode_signature(const batchsig_scheme *scheme, uint8_t *signature, const word *r,
                        const word *s, const word *x, const word *y);

#endif
