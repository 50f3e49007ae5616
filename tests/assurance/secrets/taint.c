/* Usage: taint BACKEND, under valgrind. Secrets are marked as undefined, so memcheck reports each
 * branch and each address that depends on one. It prints the number of reports for each
 * operation. */
#include <stdio.h>
#include <stdlib.h>
#include <valgrind/memcheck.h>

#include "base/declassify.h"
#include "operations.h"

void declassify(void *buffer, size_t size) { VALGRIND_MAKE_MEM_DEFINED(buffer, size); }

/* The allocator is replaced with the linker's --wrap. New memory is defined, so memory that is
 * undefined when it is freed still holds a secret. */

enum { HEADER = 16 };

void __real_free(void *buffer);
void *__real_calloc(size_t count, size_t size);

void *__wrap_malloc(size_t size) {
    size_t *block = __real_calloc(1, HEADER + size);
    *block = size;
    return (char *)block + HEADER;
}

void *__wrap_calloc(size_t count, size_t size) { return __wrap_malloc(count * size); }

void __wrap_free(void *buffer) {
    if (!buffer)
        return;
    size_t *block = (size_t *)((char *)buffer - HEADER);
    (void)VALGRIND_CHECK_MEM_IS_DEFINED(buffer, *block);
    __real_free(block);
}

static void check(const operation *op) {
    uint8_t secret[BATCHSIG_MAX_SECRET_SIZE];
    unsigned initial_errors = VALGRIND_COUNT_ERRORS;
    make_secret(secret, 1);
    VALGRIND_MAKE_MEM_UNDEFINED(secret, sizeof secret);
    if (op->setup)
        op->setup(secret);
    op->run(secret);
    printf("%s: %u\n", op->name, VALGRIND_COUNT_ERRORS - initial_errors);
}

int main(int count, char **arguments) {
    check_all_operations(atoi(arguments[count - 1]), check);
    check(&leaking_operation);
}
