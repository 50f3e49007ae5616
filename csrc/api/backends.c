/* Selects the units and hash functions that each back end uses on this CPU. */
#include "api/backends.h"

#include "api/cpu.h"

typedef struct {
    const backend *simd, *serial; /* These are nullptr if the back end is not in this build. */
    unsigned features;            /* The CPU features that the back end requires. */
} backend_parts;

static const backend_parts backend_table[BATCHSIG_BACKEND_COUNT] = {
#if HAVE_X86_64
    [BATCHSIG_BACKEND_AVX512] = {&backend_avx512, &backend_x86_64, CPU_IFMA | CPU_AVX2 | CPU_ADX},
    [BATCHSIG_BACKEND_AVX2] = {&backend_avx2, &backend_x86_64, CPU_AVX2 | CPU_ADX},
    [BATCHSIG_BACKEND_X86_64] = {&backend_x86_64, &backend_x86_64, CPU_ADX},
#endif
#if HAVE_AARCH64
    [BATCHSIG_BACKEND_NEON] = {&backend_neon, &backend_aarch64, CPU_NEOVERSE_N1},
    [BATCHSIG_BACKEND_AARCH64] = {&backend_aarch64, &backend_aarch64, 0},
#endif
    [BATCHSIG_BACKEND_PORTABLE] = {&backend_portable, &backend_portable, 0},
#ifdef BATCHSIG_DEBUG
    [BATCHSIG_BACKEND_EMULATED] = {&backend_emulated, &backend_portable, 0},
#endif
};

bool batchsig_backend_is_available(enum batchsig_backend backend_id) {
    return backend_table[backend_id].simd &&
           (detect_cpu_features() & backend_table[backend_id].features) ==
               backend_table[backend_id].features;
}

/* Switches `hashes` to the SHA instructions in `features`. They are faster than any SIMD
 * implementation except that of AVX-512. */
static void use_hash_instructions(hasher *hashes, enum batchsig_backend backend_id,
                                  unsigned features) {
    static const unsigned required_feature[HASH_FAMILIES] = {[SHA256_FAMILY] = CPU_SHA256,
                                                             [SHA512_FAMILY] = CPU_SHA512};
    for (hash_family family = 0; family < HASH_FAMILIES; family++) {
        if (!(features & required_feature[family]))
            continue;
#if HAVE_X86_64
        hashes->serial[family].compress = sha256_ni_compress;
#elif HAVE_AARCH64
        hashes->serial[family].compress =
            family == SHA256_FAMILY ? sha256_arm_compress : sha512_arm_compress;
#endif
        if (backend_id != BATCHSIG_BACKEND_AVX512)
            hashes->simd[family] = hashes->serial[family];
    }
}

dispatch_table get_dispatch_table(enum batchsig_backend backend_id) {
    const backend *simd = backend_table[backend_id].simd,
                  *serial = backend_table[backend_id].serial;
    unsigned features = serial == &backend_portable ? 0 : detect_cpu_features();
    dispatch_table dispatch;
    for (size_t unit = 0; unit < UNIT_COUNT; unit++) {
        /* Some Arm cores lack the cryptographic extension, so binary fields use portable C. */
        bool is_supported = !serial->units[unit]->field.binary || features & CPU_CARRYLESS;
        dispatch.serial[unit] = (is_supported ? serial : &backend_portable)->units[unit];
        dispatch.simd[unit] =
            simd != serial && simd->units[unit] ? simd->units[unit] : dispatch.serial[unit];
    }
    memcpy(dispatch.hashes.simd, simd->compressors, sizeof dispatch.hashes.simd);
    memcpy(dispatch.hashes.serial, serial->compressors, sizeof dispatch.hashes.serial);
    dispatch.bignum_mul = nullptr;
#if HAVE_X86_64
    if (backend_id == BATCHSIG_BACKEND_AVX512)
        dispatch.bignum_mul = bignum_mul_ifma;
#endif
    use_hash_instructions(&dispatch.hashes, backend_id, features);
    return dispatch;
}
