/* Reads the values of a batchsig_column. */
#ifndef BATCHSIG_API_COLUMN_H
#define BATCHSIG_API_COLUMN_H

#include "batchsig.h"
#include "hash/hash.h"

/* Returns the value of `row`, whose `data` is nullptr if it is missing. */
INLINE span read_column_value(const batchsig_column *column, size_t row) {
    row = column->indices ? column->indices[row] : row;
    if (column->missing && column->missing[row])
        return (span){nullptr, 0};
    if (!column->offsets)
        return (span){column->data + (ptrdiff_t)row * column->stride, column->size};
    /* The caller's buffer may change concurrently, so each offset is read exactly once. */
    word start = value_barrier((word)column->offsets[row]),
         end = value_barrier((word)column->offsets[row + 1]);
    return start <= end && end <= column->size ? (span){column->data + start, end - start}
                                               : (span){nullptr, 0};
}

#endif
