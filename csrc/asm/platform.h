/* clang-format off */
/* The macros for the generated assembly. They hide the differences between ELF and Mach-O, and emit
 * the unwind directives. */
#ifdef __CET__
#include <cet.h>
#define LANDING_PAD _CET_ENDBR
#elif defined(__ARM_FEATURE_BTI_DEFAULT)
#define LANDING_PAD hint 34 /* `bti c`, which is a no-op before Armv8.5. */
#else
#define LANDING_PAD
#endif

#ifdef __APPLE__
.macro BEGIN name
    .p2align 5
    .globl _\name
    .private_extern _\name
_\name:
    .cfi_startproc
.endm

.macro FINISH name
    .cfi_endproc
.endm
#else
.section .note.GNU-stack, "", @progbits

#if defined(__aarch64__) && (__ARM_FEATURE_BTI_DEFAULT || __ARM_FEATURE_PAC_DEFAULT || __ARM_FEATURE_GCS_DEFAULT)
/* The linker keeps a branch protection only if every object declares it in this note, as <cet.h>
 * does on x86-64. Each function starts with `bti c`. It calls nothing and never stores its return
 * address, so it also meets the rules of return address signing and of the guarded control stack. */
.pushsection .note.gnu.property, "a", @note
    .p2align 3
    .long 4, 16, 5 /* The sizes of the name and of the property, and NT_GNU_PROPERTY_TYPE_0. */
    .asciz "GNU"
    .long 0xC0000000, 4 /* GNU_PROPERTY_AARCH64_FEATURE_1_AND, and the size of its bits. */
#ifdef __ARM_FEATURE_BTI_DEFAULT
    .long 7, 0 /* BTI, PAC and GCS, and then padding. */
#else
    .long 6, 0 /* Without landing pads, only PAC and GCS. */
#endif
.popsection
#endif

.macro BEGIN name
    .p2align 5
    .globl \name
    .hidden \name
    .type \name, STT_FUNC
\name:
    .cfi_startproc
    LANDING_PAD
.endm

.macro FINISH name
    .cfi_endproc
    .size \name, . - \name
.endm
#endif

.text

#ifdef __x86_64__
.intel_syntax noprefix

.macro SAVE register
    push \register
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset \register, 0
.endm

.macro RESTORE register
    pop \register
    .cfi_adjust_cfa_offset -8
    .cfi_restore \register
.endm

.macro RESERVE size
    sub rsp, \size
    .cfi_adjust_cfa_offset \size
.endm
#endif
