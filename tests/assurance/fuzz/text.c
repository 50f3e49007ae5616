/* Fuzzes the decoders of text. The input is an encoding byte, a byte that splits the rest into two
 * cells, and their text. The output has exactly the documented capacity. */
#include <string.h>

#include "batchsig_columns.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2 || data[0] > BATCHSIG_TEXT_BASE58 || data[1] > size - 2)
        return REJECT_INPUT;
    size_t text_size = size - 2, capacity = text_size / (data[0] == BATCHSIG_TEXT_HEX ? 2 : 1);
    int64_t cell_offsets[] = {0, data[1], (int64_t)text_size}, offsets[3], single_offsets[2];
    batchsig_column cells = {.data = data + 2, .size = text_size, .offsets = cell_offsets};
    uint8_t *output = malloc(capacity), *single_output = malloc(capacity), statuses[2], status;
    batchsig_decode_text(data[0], &cells, 2, output, capacity, offsets, statuses);
    /* Each cell decodes as it does alone. */
    for (size_t row = 0; row < 2; row++, cells.offsets++) {
        batchsig_decode_text(data[0], &cells, 1, single_output, capacity, single_offsets, &status);
        REQUIRE(status == statuses[row] && status != BATCHSIG_CELL_MISSING);
        REQUIRE(single_offsets[1] == offsets[row + 1] - offsets[row]);
        REQUIRE(!memcmp(single_output, output + offsets[row], (size_t)single_offsets[1]));
    }
    free(output);
    free(single_output);
    return 0;
}
