/* Floating-point limbs are exact only if the CPU rounds to nearest, and the host process may have
 * chosen another mode. Each entry point that computes in a field therefore starts with
 * ROUND_TO_NEAREST, which also masks floating-point exceptions. The caller's settings are restored
 * on return. */
#ifndef BATCHSIG_ROUNDING_H
#define BATCHSIG_ROUNDING_H

#include "base/base.h"

/* In the accessors of the control register, the memory clobbers keep calls and loads on their side
 * of a change. */
#if HAVE_X86_64
/* In MXCSR, bits 0 to 5 are the exception flags, 7 to 12 their masks, and 13 and 14 the rounding
 * mode (Intel SDM, volume 1, section 10.2.3). */
typedef uint32_t float_control;
enum { FLOAT_FLAGS = 0x3F, DEFAULT_FLOAT_CONTROL = 0x1F80 };

INLINE float_control read_float_control(void) {
    float_control value;
    __asm__ volatile("stmxcsr %0" : "=m"(value) : : "memory");
    return value;
}

INLINE void write_float_control(float_control value) {
    __asm__ volatile("ldmxcsr %0" : : "m"(value) : "memory");
}
#elif HAVE_AARCH64
/* An FPCR of zero rounds to nearest and traps nothing. The flags are in another register. */
typedef word float_control;
enum { FLOAT_FLAGS = 0, DEFAULT_FLOAT_CONTROL = 0 };

INLINE float_control read_float_control(void) {
    float_control value;
    __asm__ volatile("mrs %0, fpcr" : "=r"(value) : : "memory");
    return value;
}

INLINE void write_float_control(float_control value) {
    __asm__ volatile("msr fpcr, %0" : : "r"(value) : "memory");
}
#else /* No back end of another architecture has floating-point limbs. */
typedef unsigned float_control;
enum { FLOAT_FLAGS = 0, DEFAULT_FLOAT_CONTROL = 0 };

INLINE float_control read_float_control(void) { return DEFAULT_FLOAT_CONTROL; }
INLINE void write_float_control(float_control) {}
#endif

INLINE bool is_default_float_control(float_control value) {
    return (value & ~(float_control)FLOAT_FLAGS) == DEFAULT_FLOAT_CONTROL;
}

/* Selects the default settings, and returns the previous ones. */
INLINE float_control set_default_float_control(void) {
    float_control previous = read_float_control();
    if (UNLIKELY(!is_default_float_control(previous)))
        write_float_control(DEFAULT_FLOAT_CONTROL);
    return previous;
}

INLINE void restore_float_control(const float_control *previous) {
    if (UNLIKELY(!is_default_float_control(*previous)))
        write_float_control(*previous);
}

#define ROUND_TO_NEAREST                                                                           \
    __attribute__((cleanup(restore_float_control))) const float_control caller_control =           \
        set_default_float_control()

#endif
