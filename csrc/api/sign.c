/* The entry points that load keys and sign. They wipe the stack before they return. */
#include "base/rounding.h"
#include "scheme/families.h"

enum { SIGNING_SLAB_SIZE = 1 << 15 };

bool batchsig_load_key(const batchsig_scheme *scheme, batchsig_key *key, const uint8_t *secret,
                       bool is_random) {
    ROUND_TO_NEAREST;
    memcpy(key->secret, secret, divide_up(scheme->context->serial->order.bits, 8));
    bool loaded = get_scheme_ops(scheme)->load_key(scheme, key, is_random);
    wipe_stack();
    return loaded;
}

void batchsig_wipe_key(batchsig_key *key) { wipe(key, sizeof *key); }

NOINLINE int try_sign(uint8_t *signature, const sign_request *request) {
    ROUND_TO_NEAREST;
    if (setjmp(request->arena->out_of_memory))
        return BATCHSIG_NO_MEMORY;
    return (int)get_scheme_ops(request->scheme)->sign(signature, request);
}

int batchsig_sign(const batchsig_scheme *scheme, const batchsig_key *key, uint8_t *signature,
                  const uint8_t *message, size_t message_size, const uint8_t *extra,
                  size_t extra_size) {
    memory_arena arena;
    arena_open(&arena, SIGNING_SLAB_SIZE);
    sign_request request = {scheme, key, {message, message_size}, {extra, extra_size}, &arena};
    int size = try_sign(signature, &request);
    arena_close(&arena);
    wipe_stack();
    return size;
}
