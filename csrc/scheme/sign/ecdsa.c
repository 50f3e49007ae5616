/* ECDSA signing and signature encoding. The time does not depend on the key or the nonce. */
#include "scheme/ecdsa.h"
#include "scheme/families.h"
#include "scheme/sign/rfc6979.h"

static size_t write_integer(uint8_t *bytes, const word *value, size_t words) {
    word padded[MAX_WORDS + 1] = {0};
    size_t size = words_bit_length_var(value, words) / 8 + 1;
    words_copy(padded, value, words);
    bytes[0] = DER_INTEGER;
    bytes[1] = (uint8_t)size;
    words_to_big_endian(bytes + 2, size, padded);
    return 2 + size;
}

static size_t write_der(const field *order, uint8_t *signature, const word *r, const word *s) {
    uint8_t pair[BATCHSIG_MAX_SIGNATURE_SIZE], *next = signature;
    size_t size = write_integer(pair, r, order->words);
    size += write_integer(pair + size, s, order->words);
    *next++ = DER_SEQUENCE;
    if (size >= 0x80)
        *next++ = DER_LONG_LENGTH;
    *next++ = (uint8_t)size;
    memcpy(next, pair, size);
    return (size_t)(next - signature) + size;
}

size_t encode_signature(const batchsig_scheme *scheme, uint8_t *signature, const word *r,
                        const word *s, const word *x, const word *y) {
    const group_context *group_ctx = scheme->context->serial;
    size_t size = byte_size(&group_ctx->order), written = size;
    if (scheme->encoding == BATCHSIG_ENCODING_DER)
        return write_der(&group_ctx->order, signature, r, s);
    if (scheme->encoding == BATCHSIG_ENCODING_STAR)
        written = encode_point(&group_ctx->g.f, signature, x, y, false);
    else
        words_to_big_endian(signature, size, r);
    words_to_big_endian(signature + written, size, s);
    if (scheme->encoding == BATCHSIG_ENCODING_EIP2098)
        signature[written] |=
            (uint8_t)(get_compression_bit(&group_ctx->g.f, x, y) << EIP2098_PARITY_BIT);
    written += size;
    word reduced[MAX_WORDS];
    if (scheme->encoding == BATCHSIG_ENCODING_RECOVERABLE)
        signature[written++] = (uint8_t)(get_compression_bit(&group_ctx->g.f, x, y) |
                                         reduce_x_coordinate(group_ctx, reduced, x) << 1);
    return written;
}

static size_t sign_with_nonce(uint8_t *signature, const nonce_attempt *attempt) {
    const group_context *group_ctx = attempt->scheme->context->serial;
    size_t words = group_ctx->order.words;
    word r[MAX_WORDS], s[MAX_WORDS], x[MAX_WORDS], y[MAX_WORDS], negated[MAX_WORDS];
    multiply_generator(attempt->scheme->context, x, y, attempt->nonce);
    reduce_x_coordinate(group_ctx, r, x);
    if (!solve_for_s(attempt, s, r))
        return 0;
    /* EIP-2098 needs the top bit of s, which only a low s leaves free. */
    bool needs_low_s =
        attempt->scheme->low_s || attempt->scheme->encoding == BATCHSIG_ENCODING_EIP2098;
    /* Negating s is equivalent to negating the nonce, and thus R. */
    word negate_nonce = is_high(&group_ctx->order, negated, s) & needs_low_s;
    words_select(s, negate_nonce, negated, s, words);
    if (is_binary(&group_ctx->g))
        group_ctx->g.f.ops->add(&group_ctx->g.f, negated, x, y,
                                /* On one lane, the words of a binary field element are also a
                                 * block. */
                                1);
    else
        words_sub(negated, group_ctx->g.f.modulus, y, words);
    words_select(y, negate_nonce, negated, y, words);
    /* The signature is public, and DER encoding time depends on r and s. */
    declassify(r, sizeof r);
    declassify(s, sizeof s);
    return encode_signature(attempt->scheme, signature, r, s, x, y);
}

size_t sign_ecdsa(uint8_t *signature, const sign_request *request) {
    return sign_deterministically(signature, request, sign_with_nonce);
}
