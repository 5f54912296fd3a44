#include <ctype.h>
#include <scytale.h>
#include <stdlib.h>

#define SECRET SCYTALE_SECRET

enum Colour { RED, GREEN = 5, BLUE };
typedef enum { DOWN = -1, LEVEL, UP } Trend;

SCYTALE_PROGRAM long promotions(SECRET signed char a, SECRET unsigned char b,
                                SECRET short c, unsigned d, SECRET bool e,
                                char f) {
  return (a < b) + (a < d) + (c >> 3) + (b << 4) + ~b + -e + !c + (long)a * f +
         (c ^ d);
}

// range b=1..127
SCYTALE_PROGRAM void division(SECRET int8_t a, SECRET int8_t b, int out[6]) {
  out[0] = a / b;
  out[1] = a % -b;
  out[2] = a / 7;
  out[3] = a % 4;
  out[4] = a / -1;
  out[5] = (uint8_t)a >> (b & 7);
}

// range colour=0..7
SCYTALE_PROGRAM Trend enums(SECRET enum Colour colour, SECRET bool flags[3],
                            bool *any) {
  *any = flags[0] || flags[1] || flags[2];
  return colour == GREEN ? UP : colour == BLUE && flags[1] ? DOWN : LEVEL;
}

SCYTALE_PROGRAM void bit_builtins(SECRET uint16_t x, SECRET uint8_t n,
                                  uint32_t out[10]) {
  out[0] = __builtin_popcount(x);
  out[1] = __builtin_clz(x | 1);
  out[2] = __builtin_ctz(x | 0x10000);
  out[3] = __builtin_bswap32(x);
  out[4] = __builtin_bitreverse16(x);
  out[5] = __builtin_rotateleft16(x, n);
  out[6] = __builtin_rotateright8(x, 3);
  out[7] = __builtin_parity(x);
  out[8] = __builtin_ffs(n);
  out[9] =
      __builtin_expect(x > n, 0) ? __builtin_elementwise_max((int)n, 9) : 0;
}

SCYTALE_PROGRAM int overflows(SECRET int8_t a, SECRET int8_t b, int8_t *sum,
                              uint8_t *difference, int8_t *product) {
  return __builtin_add_overflow(a, b, sum) |
         __builtin_sub_overflow((uint8_t)a, (uint8_t)b, difference) << 1 |
         __builtin_mul_overflow(a, b, product) << 2;
}

SCYTALE_PROGRAM int library(SECRET int8_t x, SECRET uint8_t c) {
  return abs(x) + 256 * toupper(c) + (isdigit(c) ? 1 : 0) +
         (isalpha(c) ? 2 : 0);
}

SCYTALE_PROGRAM __int128 wide(SECRET uint64_t a, SECRET int64_t b) {
  return ((__int128)b << 40) ^ a;
}

// One sum, with no bootstrap for a partial one. rotations 60
SCYTALE_PROGRAM uint8_t byte_sum(SECRET const uint8_t x[12]) {
  uint8_t total = 0;
  for (int i = 0; i < 12; i++)
    total += x[i];
  return total;
}

inline int twice(int x) { return 2 * x; }
static int apply(int (*function)(int), int x) { return function(x); }

SCYTALE_PROGRAM int inline_and_callback(SECRET int8_t x) {
  return apply(twice, x) + twice(3);
}
