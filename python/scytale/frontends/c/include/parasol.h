/* Stands in for the header that programs for Sunscreen's Parasol include: the
   integer types, and the functions that choose without a branch. */

#ifndef SCYTALE_PARASOL_H
#define SCYTALE_PARASOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __clang__
/* Its work is charged to the caller's line. */
#define SCYTALE_HELPER static inline __attribute__((nodebug))
#else
#define SCYTALE_HELPER static inline
#endif

#define SCYTALE_SELECT(name, type)                                             \
  SCYTALE_HELPER type name(bool condition, type if_true, type if_false) {      \
    return condition ? if_true : if_false;                                     \
  }

SCYTALE_SELECT(select8, uint8_t)
SCYTALE_SELECT(select16, uint16_t)
SCYTALE_SELECT(select32, uint32_t)
SCYTALE_SELECT(select64, uint64_t)
SCYTALE_SELECT(iselect8, int8_t)
SCYTALE_SELECT(iselect16, int16_t)
SCYTALE_SELECT(iselect32, int32_t)
SCYTALE_SELECT(iselect64, int64_t)

#undef SCYTALE_SELECT
#undef SCYTALE_HELPER

#endif
