#include <assert.h>
#include <scytale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SECRET SCYTALE_SECRET

static void die(const char *why) {
  fprintf(stderr, "%s\n", why);
  exit(0);
}

// range x=0..7 fails assertion,abort
SCYTALE_PROGRAM uint8_t stops(SECRET uint8_t x) {
  assert(x != 1 && x != 7);
  if (x == 2)
    abort();
  if (x == 3)
    die("three");
  if (x == 4)
    __builtin_trap();
  return x;
}

// range op=0..6 fails abort
SCYTALE_PROGRAM uint8_t failing_cases(SECRET uint8_t op, SECRET uint8_t x) {
  switch (op) {
  case 0:
  case 1:
    return x;
  case 2:
    abort();
  case 4:
    return ~x;
  default:
    __builtin_unreachable();
  }
}

// range x=0..4 range y=0..4 fails assertion,abort
SCYTALE_PROGRAM uint8_t two_ways_to_fail(SECRET uint8_t x, SECRET uint8_t y) {
  if (x < 2) {
    assert(y > 1);
    abort();
  }
  return x ^ y;
}

// shape x=5 range n=0..7 fails index no status
SCYTALE_PROGRAM uint8_t public_length(SECRET const uint8_t *x, uint8_t n) {
  uint8_t most = 0;
  for (int i = 0; i < n; i++)
    if (x[i] > most)
      most = x[i];
  return most;
}

// shape x=5 range n=1..7 fails index no status
SCYTALE_PROGRAM uint8_t position_of_maximum(SECRET const uint8_t *x, int n) {
  int best = 0;
  for (int i = 1; i < n; i++)
    if (x[i] > x[best])
      best = i;
  return x[best] ^ best;
}

// shape x=4 range n=0..6 fails index no status
SCYTALE_PROGRAM void one_pass(SECRET uint16_t *x, size_t n) {
  for (uint16_t *p = x; p + 1 < x + n; p++)
    if (p[0] > p[1]) {
      uint16_t kept = p[0];
      p[0] = p[1], p[1] = kept;
    }
}

// A search that ends in time does not fail.
// shape x=3 range n=0..5 range x=0..2 range key=0..2 fails index
SCYTALE_PROGRAM int search(SECRET const uint8_t *x, int n, SECRET uint8_t key) {
  for (int i = 0; i < n; i++)
    if (x[i] == key)
      return i;
  return -1;
}

static int must_find(const uint8_t *x, int n, uint8_t key) {
  for (int i = 0; i < n; i++)
    if (x[i] == key)
      return i;
  abort();
}

// range n=0..4 range x=0..2 range keys=0..2 fails abort
SCYTALE_PROGRAM int abort_after_loop(SECRET const uint8_t x[4], int n,
                                     SECRET const uint8_t keys[2]) {
  int total = must_find(x, 4, keys[0]);
  for (int k = 0; k < 2; k++)
    total += must_find(x, n, keys[k]);
  return total;
}

// shape x=6 range n=0..6 fails assertion
SCYTALE_PROGRAM uint8_t assertion_in_loop(SECRET const uint8_t *x, int n) {
  uint8_t result = 0;
  for (int i = 1; i <= n; i++) {
    assert(x[i - 1] != 255);
    result ^= x[i - 1];
  }
  return result;
}

// range n=0..6 fails assertion
SCYTALE_PROGRAM uint8_t assertion_limits_count(SECRET unsigned n,
                                               SECRET uint8_t x) {
  assert(n <= 4);
  for (unsigned i = 0; i < n; i++)
    x = x << 1 | x >> 7;
  return x;
}

// fails assertion
SCYTALE_PROGRAM int assertion_limits_rounds(SECRET uint8_t x) {
  int steps = 0;
  for (; x != 0; x >>= 1, steps++)
    assert(steps < 5);
  return steps;
}

// range i=-1..3 range j=-1..4 fails index
SCYTALE_PROGRAM uint8_t inner_dimension(SECRET int8_t i, SECRET int8_t j) {
  static const uint8_t grid[3][4] = {{1, 2, 3, 4}, {5, 6}, {9, 8, 7, 6}};
  return grid[i][j];
}

typedef struct {
  uint8_t before, items[3], after;
} Box;

// range i=0..3 fails index
SCYTALE_PROGRAM void member(SECRET Box boxes[2], SECRET uint8_t i) {
  boxes[boxes[0].before & 1].items[i] = 7;
}

static uint8_t get(const uint8_t *p, int i) { return p[i]; }

// Folding would drop each of these accesses. range way=0..4 fails index
SCYTALE_PROGRAM uint8_t constant_indices(SECRET uint8_t way, SECRET uint8_t x) {
  static const uint8_t table[2] = {3, 4};
  uint8_t local[2] = {x, 1};
  struct {
    uint8_t *data;
  } view = {local};
  if (way == 1)
    return get(local, 2);
  if (way == 2)
    return get(table, 2);
  if (way == 3)
    view.data[3] = 0;
  return local[0];
}

// range i=0..4 fails index
SCYTALE_PROGRAM uint8_t either_array(SECRET uint8_t a[2], SECRET uint8_t b[4],
                                     SECRET bool first, SECRET uint8_t i) {
  return (first ? a : b)[i];
}

// range i=0..6 fails index
SCYTALE_PROGRAM uint32_t partly_outside(SECRET const uint8_t bytes[8],
                                        SECRET uint8_t i) {
  uint32_t word;
  memcpy(&word, &bytes[i], 4);
  return word;
}

// range x=0..3 fails index
SCYTALE_PROGRAM uint8_t null_pointers(SECRET uint8_t x[3]) {
  uint8_t kept = 1, *found = NULL, *place = x[0] ? &kept : NULL;
  *place = 2;
  for (int i = 0; i < 3; i++)
    if (x[i] > 1)
      found = x + i;
  return *found + kept;
}

static uint8_t flip(uint8_t x) { return ~x; }

// range x=0..2 fails index
SCYTALE_PROGRAM uint8_t null_function(SECRET uint8_t x) {
  return (x ? flip : NULL)(x);
}

// range at=0..4 range n=0..5 fails index no status
SCYTALE_PROGRAM int public_transfers(SECRET uint8_t to[4],
                                     SECRET const uint8_t from[6], uint8_t at,
                                     uint8_t n) {
  int same = memcmp(to, from, n) == 0;
  memcpy(to + at, from, n);
  return same;
}

// range n=0..4 fails index
SCYTALE_PROGRAM void secret_length(SECRET uint16_t x[4], SECRET uint8_t n) {
  memmove(x + 1, x, n * sizeof *x);
}

// range text=0..3 fails index
SCYTALE_PROGRAM size_t unterminated(SECRET const char text[3]) {
  return strlen(text);
}

// range i=-2..6 no status
SCYTALE_PROGRAM uint8_t guarded_indices(SECRET const uint8_t x[5],
                                        SECRET int8_t i) {
  if (i < 0 || i >= 5)
    return x[(uint8_t)i % 5];
  assert(i < 5);
  return x[i] ^ x[4 - i];
}
