/* Collects the units of one back end in its table. */
#include "units/backend.h"

#include "lanes/lanes.h"

#define DECLARE(name) extern const group_ops UNIT_SYMBOL(name);
#define ADDRESS(name) [UNIT_##name] = &UNIT_SYMBOL(name),

#ifdef BACKEND_AVX2
#undef EACH_UNIT
#define EACH_UNIT EACH_AVX2_UNIT
#elifdef BACKEND_NEON
#undef EACH_UNIT
#define EACH_UNIT EACH_NEON_UNIT
#define compressors_neon compressors_aarch64 /* The hash instructions of Arm have one lane. */
#endif

EACH_UNIT(DECLARE)
extern const compressor UNIT_SYMBOL(compressors)[HASH_FAMILIES];

const backend UNIT_SYMBOL(backend) = {{EACH_UNIT(ADDRESS)}, UNIT_SYMBOL(compressors)};
