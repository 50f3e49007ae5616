/* Decodes a column of text in the encodings of RFC 4648, or in Bitcoin's base58. Each decoder
 * writes at most `size` bytes to `output`, or half as many for hex. It returns their number, or
 * NOT_DECODED. The text is public, and is decoded in variable time. */
#include "api/column.h"
#include "batchsig_columns.h"

static constexpr size_t NOT_DECODED = SIZE_MAX;
enum {
    NO_DIGIT = 0xFF,
    HEX_BLOCK_DIGITS = 16,
    /* Decoding base58 takes quadratic time. A 64-byte signature has at most 88 digits. */
    MAX_BASE58_DIGITS = 256,
};

static const char *const ALPHABETS[] = {
    [BATCHSIG_TEXT_HEX] = "",
    [BATCHSIG_TEXT_BASE64] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
    [BATCHSIG_TEXT_BASE64URL] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_",
    [BATCHSIG_TEXT_BASE58] = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz",
};

typedef struct {
    uint8_t values[256]; /* The value of each character, or NO_DIGIT. */
    /* For each index in a group of four base64 digits, what a character contributes to the group's
     * three bytes, in memory order. The fourth byte is NO_DIGIT if the character is invalid. */
    uint32_t base64_groups[4][256];
} digit_tables;

static void fill_digit_tables(digit_tables *tables, const char *alphabet) {
    memset(tables, NO_DIGIT, sizeof *tables);
    for (uint32_t value = 0; alphabet[value]; value++) {
        uint8_t character = (uint8_t)alphabet[value];
        tables->values[character] = (uint8_t)value;
        for (size_t i = 0; i < 4; i++)
            tables->base64_groups[i][character] = __builtin_bswap32(value << (26 - 6 * i));
    }
}

/* These compile to SSE2 or NEON, which every CPU of those two architectures has. */
typedef uint8_t hex_digits __attribute__((vector_size(HEX_BLOCK_DIGITS)));
typedef uint16_t hex_pairs __attribute__((vector_size(HEX_BLOCK_DIGITS)));
typedef uint8_t hex_bytes __attribute__((vector_size(HEX_BLOCK_DIGITS / 2)));

/* Decodes an even number `size` of digits, up to HEX_BLOCK_DIGITS. Returns a mask that is not 0 at
 * each invalid digit. */
INLINE hex_digits decode_hex_block(uint8_t *output, const uint8_t *text, size_t size) {
    hex_digits characters = (hex_digits){} + '0';
    memcpy(&characters, text, size);
    hex_digits is_decimal = (hex_digits)(characters - '0' < 10),
               is_letter = (hex_digits)((characters | 0x20) - 'a' < 6);
    /* The low four bits of 'a' and of 'A' are 1. The first digit of a pair is its low byte. */
    hex_pairs pairs = (hex_pairs)((characters & 15) + (is_letter & 9));
    hex_bytes bytes = __builtin_convertvector(pairs << 4 | pairs >> 8, hex_bytes);
    memcpy(output, &bytes, size / 2);
    return ~(is_decimal | is_letter);
}

static size_t decode_hex(uint8_t *output, const uint8_t *text, size_t size) {
    if (size >= 2 && (text[1] | 0x20) == 'x' && (text[0] == '0' || text[0] == '\\'))
        text += 2, size -= 2;
    if (size % 2)
        return NOT_DECODED;
    hex_digits errors = {};
    size_t start = 0;
    for (; start + HEX_BLOCK_DIGITS <= size; start += HEX_BLOCK_DIGITS)
        errors |= decode_hex_block(output + start / 2, text + start, HEX_BLOCK_DIGITS);
    if (start < size)
        errors |= decode_hex_block(output + start / 2, text + start, size - start);
    return memcmp(&errors, &(hex_digits){}, sizeof errors) ? NOT_DECODED : size / 2;
}

static size_t decode_base64(uint8_t *output, const uint8_t *text, size_t size,
                            const digit_tables *tables) {
    while (size && text[size - 1] == '=')
        size--;
    size_t output_size = 0, start = 0;
    uint32_t all_groups = 0;
    for (; start + 4 <= size; start += 4, output_size += 3) {
        uint32_t group = 0;
        UNROLL for (size_t i = 0; i < 4; i++) group |= tables->base64_groups[i][text[start + i]];
        all_groups |= group;
        /* The fourth byte is overwritten later, or lies between the output's end and `size`. */
        memcpy(output + output_size, &group, sizeof group);
    }
    uint32_t all_digits = all_groups >> 24, bits = 0, bit_count = 0;
    for (; start < size; start++) {
        uint32_t digit = tables->values[text[start]];
        all_digits |= digit;
        bits = bits << 6 | digit, bit_count += 6;
        if (bit_count >= 8)
            output[output_size++] = (uint8_t)(bits >> (bit_count -= 8));
    }
    /* In canonical text, the bits after the last byte are 0, and are not a whole digit. */
    bool is_canonical = bit_count < 6 && !(bits & ((1u << bit_count) - 1));
    return all_digits < 64 && is_canonical ? output_size : NOT_DECODED;
}

static size_t decode_base58(uint8_t *output, const uint8_t *text, size_t size,
                            const digit_tables *tables) {
    if (size > MAX_BASE58_DIGITS)
        return NOT_DECODED;
    size_t output_size = 0, limb_count = 0;
    while (output_size < size && text[output_size] == '1')
        output[output_size++] = 0;
    /* Each round takes five digits, because 58^5 < 2^32, and so adds at most one limb. */
    uint32_t limbs[MAX_BASE58_DIGITS / 5 + 1];
    for (size_t start = output_size; start < size; start += 5) {
        uint64_t carry = 0, factor = 1;
        for (size_t i = start; i < min_size(start + 5, size); i++) {
            uint8_t digit = tables->values[text[i]];
            if (digit == NO_DIGIT)
                return NOT_DECODED;
            carry = 58 * carry + digit, factor *= 58;
        }
        for (size_t i = 0; i < limb_count; i++) {
            carry += factor * limbs[i];
            limbs[i] = (uint32_t)carry, carry >>= 32;
        }
        if (carry)
            limbs[limb_count++] = (uint32_t)carry;
    }
    size_t byte_count = limb_count ? 4 * limb_count - __builtin_clz(limbs[limb_count - 1]) / 8 : 0;
    for (size_t i = byte_count; i--;)
        output[output_size++] = (uint8_t)(limbs[i / 4] >> 8 * (i % 4));
    return output_size;
}

/* Returns the status of a `cell` that its decoder refused. */
static enum batchsig_cell_status classify_cell(span cell, enum batchsig_text_encoding encoding) {
    bool is_irregular = encoding == BATCHSIG_TEXT_BASE58 && cell.size > MAX_BASE58_DIGITS;
    for (size_t i = 0; i < cell.size; i++)
        is_irregular |= cell.data[i] <= ' ' || cell.data[i] > '~';
    return is_irregular ? BATCHSIG_CELL_IRREGULAR : BATCHSIG_CELL_INVALID;
}

void batchsig_decode_text(enum batchsig_text_encoding encoding, const batchsig_column *cells,
                          size_t count, uint8_t *data, size_t capacity, int64_t *offsets,
                          uint8_t *statuses) {
    digit_tables tables;
    fill_digit_tables(&tables, ALPHABETS[encoding]);
    size_t end = 0;
    offsets[0] = 0;
    for (size_t row = 0; row < count; row++) {
        span cell = read_column_value(cells, row);
        size_t max_size = encoding == BATCHSIG_TEXT_HEX ? cell.size / 2 : cell.size;
        /* Only cells that overlap, because their offsets are corrupt, can exceed the capacity. */
        if (!cell.data || max_size > capacity - end) {
            statuses[row] = BATCHSIG_CELL_MISSING;
        } else {
            size_t size = encoding == BATCHSIG_TEXT_HEX
                              ? decode_hex(data + end, cell.data, cell.size)
                          : encoding == BATCHSIG_TEXT_BASE58
                              ? decode_base58(data + end, cell.data, cell.size, &tables)
                              : decode_base64(data + end, cell.data, cell.size, &tables);
            statuses[row] = size == NOT_DECODED ? classify_cell(cell, encoding) : BATCHSIG_CELL_OK;
            end += size == NOT_DECODED ? 0 : size;
        }
        offsets[row + 1] = (int64_t)end;
    }
}
