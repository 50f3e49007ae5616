/* Parses the encodings of an ECDSA signature: DER, raw, recoverable, star and EIP-2098. */
#include "scheme/ecdsa.h"

enum { MAX_DER_SIZE = 3 + 255 };

enum {
    LEGACY_ID_OFFSET = 27
}; /* Bitcoin's signed messages and Ethereum add this to a recovery id. */

/* Consumes one element with `tag` from `input`, and sets `content`. Returns false unless its length
 * is in the shortest form and below 256. */
static bool parse_der_element(span *input, uint8_t tag, span *content) {
    const uint8_t *bytes = input->data;
    if (input->size < 3 || bytes[0] != tag)
        return false;
    size_t header = bytes[1] == DER_LONG_LENGTH ? 3 : 2, size = bytes[header - 1];
    if ((size >= 0x80) != (header == 3) || !size || size > input->size - header)
        return false;
    *content = (span){bytes + header, size};
    *input = (span){bytes + header + size, input->size - header - size};
    return true;
}

/* Consumes an INTEGER from `input`, and sets `value` to its magnitude. Returns false if it is
 * negative or has a redundant leading zero. */
static bool parse_der_integer(span *input, span *value) {
    if (!parse_der_element(input, DER_INTEGER, value) || value->data[0] & 0x80)
        return false;
    if (value->size == 1 || value->data[0])
        return true;
    *value = (span){value->data + 1, value->size - 1};
    return value->data[0] & 0x80;
}

/* Parses a private `copy` of `signature`. The spans `r` and `s` point into that copy. */
static bool parse_der(span signature, uint8_t copy[MAX_DER_SIZE], span *r, span *s) {
    span input = {copy, signature.size}, sequence;
    if (!signature.size || signature.size > MAX_DER_SIZE)
        return false;
    memcpy(copy, signature.data, value_barrier(signature.size));
    return parse_der_element(&input, DER_SEQUENCE, &sequence) && !input.size &&
           parse_der_integer(&sequence, r) && parse_der_integer(&sequence, s) && !sequence.size;
}

static bool read_scalar(const field *order, word *scalar, span bytes) {
    if (bytes.size > byte_size(order))
        return false;
    words_from_big_endian(scalar, order->words, bytes.data, bytes.size);
    return words_less_var(scalar, order->modulus, order->words) &&
           !words_are_zero(scalar, order->words);
}

/* Returns the error that names the other encoding that a malformed `signature` matches, or
 * `default_error` if it matches none. */
static enum batchsig_verdict classify_encoding_error(const group_context *group_ctx, span signature,
                                                     enum batchsig_verdict default_error) {
    uint8_t copy[MAX_DER_SIZE];
    span r, s;
    return parse_der(signature, copy, &r, &s)                   ? BATCHSIG_SIGNATURE_LOOKS_DER
           : signature.size == 2 * byte_size(&group_ctx->order) ? BATCHSIG_SIGNATURE_LOOKS_RAW
           : signature.size == 2 * byte_size(&group_ctx->order) + 1
               ? BATCHSIG_SIGNATURE_LOOKS_RECOVERABLE
               : default_error;
}

/* Writes R to `hint`, from `r` and the recovery `id`. Bit 0 of the id is the compression bit, and
 * the higher bits are the j of x = r + j n. Only a cofactor of 4 needs two bits for j. */
static enum batchsig_verdict apply_recovery_id(const group_context *group_ctx, word *hint,
                                               const word *r, word id) {
    const field *f = &group_ctx->g.f;
    id -= id >= LEGACY_ID_OFFSET ? LEGACY_ID_OFFSET : 0;
    if (id >= 2 * count_x_candidates(&group_ctx->g))
        return BATCHSIG_SIGNATURE_RECOVERY_ID;
    words_copy(hint, r, f->words);
    *prefix_of(f, hint) = SEC1_EVEN | (id & 1);
    bool overflow = words_add_multiple(hint, group_ctx->order.modulus, id >> 1, f->words);
    return overflow || !words_less_var(hint, f->modulus, f->words) ? BATCHSIG_SIGNATURE_OFF_CURVE
                                                                   : BATCHSIG_PENDING;
}

static enum batchsig_verdict decode_star(const group_context *group_ctx, word *r, word *s,
                                         word *hint, span signature) {
    const field *order = &group_ctx->order, *f = &group_ctx->g.f;
    size_t size = signature.size - byte_size(order);
    if (size != point_size(f, true) && size != point_size(f, false))
        return classify_encoding_error(group_ctx, signature, BATCHSIG_SIGNATURE_LENGTH);
    if (copy_point(f, hint, (span){signature.data, size}) != BATCHSIG_PENDING)
        return classify_encoding_error(group_ctx, signature, BATCHSIG_SIGNATURE_POINT);
    reduce_x_coordinate(group_ctx, r, hint);
    return read_scalar(order, s, (span){signature.data + size, byte_size(order)}) &&
                   !words_are_zero(r, order->words)
               ? BATCHSIG_PENDING
               : BATCHSIG_SIGNATURE_RANGE;
}

static enum batchsig_verdict decode_pair(const group_context *group_ctx,
                                         enum batchsig_encoding encoding, word *r, word *s,
                                         word *hint, span signature) {
    size_t size = byte_size(&group_ctx->order);
    uint8_t copy[MAX_DER_SIZE];
    span r_bytes, s_bytes;
    word recovery_id = 0;
    if (encoding == BATCHSIG_ENCODING_DER) {
        if (!parse_der(signature, copy, &r_bytes, &s_bytes))
            return classify_encoding_error(group_ctx, signature, BATCHSIG_SIGNATURE_NOT_DER);
    } else if (signature.size == 2 * size + (encoding == BATCHSIG_ENCODING_RECOVERABLE)) {
        r_bytes = (span){signature.data, size};
        s_bytes = (span){signature.data + size, size};
        if (encoding == BATCHSIG_ENCODING_RECOVERABLE) {
            recovery_id = value_barrier(signature.data[2 * size]);
        } else if (encoding == BATCHSIG_ENCODING_EIP2098) {
            s_bytes.data = memcpy(copy, s_bytes.data, value_barrier(size));
            recovery_id = copy[0] >> EIP2098_PARITY_BIT;
            copy[0] &= (1 << EIP2098_PARITY_BIT) - 1;
        }
    } else {
        return classify_encoding_error(group_ctx, signature, BATCHSIG_SIGNATURE_LENGTH);
    }
    if (!read_scalar(&group_ctx->order, r, r_bytes) || !read_scalar(&group_ctx->order, s, s_bytes))
        return BATCHSIG_SIGNATURE_RANGE;
    return hint ? apply_recovery_id(group_ctx, hint, r, recovery_id) : BATCHSIG_PENDING;
}

enum batchsig_verdict decode_signature(const batchsig_scheme *scheme, word *r, word *s, word *hint,
                                       span signature) {
    const group_context *group_ctx = scheme->context->serial;
    word negated[MAX_WORDS];
    enum batchsig_verdict error_code =
        scheme->encoding == BATCHSIG_ENCODING_STAR
            ? decode_star(group_ctx, r, s, hint, signature)
            : decode_pair(group_ctx, scheme->encoding, r, s, hint, signature);
    bool is_high_s =
        error_code == BATCHSIG_PENDING && scheme->low_s && is_high(&group_ctx->order, negated, s);
    return is_high_s ? BATCHSIG_REFUSED_HIGH_S : error_code;
}
