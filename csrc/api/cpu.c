/* Detects the instruction set extensions of x86-64 and AArch64 at run time. */
#include "api/cpu.h"

#define has_all(bits, required) (((bits) & (required)) == (required))

#ifdef __APPLE__
#include <sys/sysctl.h>

static bool read_sysctl_flag(const char *name) {
    int value = 0;
    return !sysctlbyname(name, &value, &(size_t){sizeof value}, nullptr, 0) && value;
}
#endif

#if HAVE_X86_64
#include <cpuid.h>

/* These bits of XCR0 show which registers the operating system saves. YMM_STATE covers SSE and AVX,
 * and ZMM_STATE adds the mask registers and both parts of ZMM. */
enum { YMM_STATE = 0x6, ZMM_STATE = 0xE6 };

static unsigned read_xcr0(void) {
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
#ifdef __APPLE__ /* macOS enables AVX-512 for a thread only at its first use. */
    low |= read_sysctl_flag("hw.optional.avx512f") ? ZMM_STATE : 0;
#endif
    return low;
}

unsigned detect_cpu_features(void) {
    unsigned eax, ebx, basic, extended, ecx, edx;
    if (!__get_cpuid(1, &eax, &ebx, &basic, &edx) ||
        !__get_cpuid_count(7, 0, &eax, &extended, &ecx, &edx))
        return 0;
    unsigned xcr0 = has_all(basic, bit_OSXSAVE) ? read_xcr0() : 0, features = 0;
    if (has_all(extended, bit_BMI | bit_BMI2 | bit_ADX) && has_all(basic, bit_PCLMUL))
        features |= CPU_ADX | CPU_CARRYLESS;
    if (has_all(extended, bit_SHA) && has_all(basic, bit_SSSE3))
        features |= CPU_SHA256;
    if (has_all(extended, bit_AVX2) &&
        has_all(basic, bit_AVX | bit_FMA | bit_SSE4_2 | bit_POPCNT) && has_all(xcr0, YMM_STATE))
        features |= CPU_AVX2;
    if (has_all(extended,
                bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL | bit_AVX512IFMA) &&
        has_all(ecx, bit_VPCLMULQDQ) && has_all(xcr0, ZMM_STATE))
        features |= CPU_IFMA;
    return features;
}
#elif HAVE_AARCH64 && defined(__APPLE__)
/* Every Apple core has PMULL and SHA-256. */
unsigned detect_cpu_features(void) {
    return CPU_CARRYLESS | CPU_SHA256 | CPU_SHA512 * read_sysctl_flag("hw.optional.armv8_2_sha512");
}
#elif HAVE_AARCH64
#include <sys/auxv.h>

/* Linux emulates this instruction if it reports HWCAP_CPUID. Bits 24 to 31 of MIDR_EL1 are the
 * implementer, and bits 4 to 15 the part number. */
static bool is_neoverse_n1(void) {
    word midr;
    __asm__ volatile("mrs %0, midr_el1" : "=r"(midr));
    return (midr & 0xFF00FFF0) == 0x4100D0C0;
}

unsigned detect_cpu_features(void) {
    unsigned long bits = getauxval(AT_HWCAP);
    return CPU_CARRYLESS * has_all(bits, HWCAP_PMULL) | CPU_SHA256 * has_all(bits, HWCAP_SHA2) |
           CPU_SHA512 * has_all(bits, HWCAP_SHA512 | HWCAP_SHA3) |
           CPU_NEOVERSE_N1 * (has_all(bits, HWCAP_CPUID) && is_neoverse_n1());
}
#else
unsigned detect_cpu_features(void) { return 0; }
#endif
