#include <scytale.h>
#include <string.h>

#define SECRET SCYTALE_SECRET

static void swap(uint8_t *a, uint8_t *b) {
  uint8_t kept = *a;
  *a = *b;
  *b = kept;
}

// takes 2
SCYTALE_PROGRAM void in_and_out(SECRET uint8_t *low, SECRET uint8_t *high,
                                uint8_t *gap) {
  if (*low > *high)
    swap(low, high);
  *gap = *high;
  *gap -= *low;
}

// shape text=7 range n=1..7
SCYTALE_PROGRAM long walking(SECRET uint8_t text[], uint8_t n) {
  uint8_t *first = text, *last = text + n - 1;
  while (first < last)
    swap(first++, last--);
  const uint8_t *end = &text[7], *p = text;
  while (p != end && *p)
    p++;
  return (p - text) + end[-1];
}

// no status
SCYTALE_PROGRAM uint8_t secret_pointers(SECRET uint8_t a[3],
                                        SECRET uint8_t b[3],
                                        SECRET bool which) {
  uint8_t *chosen = which ? a : b + 1;
  chosen[1] ^= 0x55;
  uint8_t *best = a;
  for (uint8_t *p = a + 1; p < a + 3; p++)
    if (*p > *best)
      best = p;
  uint8_t most = *best;
  *best = 0;
  return most;
}

// The indices' digits are all that is bootstrapped. The checks read every one.
// range i=0..2 range j=0..4 rotations 32 unchecked 3
SCYTALE_PROGRAM int16_t secret_subscripts(SECRET int i, SECRET int j) {
  static const int16_t table[2][3][5] = {
      {{0}}, {{1, -2, 3, 4, 5}, {600, 7, 8}, {9, 10, 11, 12, -13}}};
  return table[1][i][j];
}

// Written before it is read, so `counts` takes no value. takes 1
SCYTALE_PROGRAM void histogram(SECRET const uint8_t x[4], uint8_t counts[4]) {
  memset(counts, 0, 4);
  for (int i = 0; i < 4; i++)
    counts[x[i] & 3]++;
}

static uint8_t fold(const uint8_t *p, int n) {
  uint8_t result = 0;
  while (n-- > 0)
    result = result << 1 ^ *p++;
  return result;
}

// shape rows=2 range k=0..5
SCYTALE_PROGRAM uint8_t ranks(SECRET uint8_t (*rows)[3],
                              SECRET const uint8_t cube[2][2][2],
                              SECRET uint8_t k) {
  return fold(rows[1], 3) ^ fold(&cube[0][0][0], 8) ^ (&rows[0][0])[k];
}

// shape a=2 shape out=2 bind n=2 takes 1
SCYTALE_PROGRAM void variable_lengths(int n, SECRET const uint8_t a[n],
                                      uint8_t out[n]) {
  uint8_t scratch[n];
  for (int i = 0; i < n; i++)
    scratch[n - 1 - i] = a[i];
  memcpy(out, scratch, n);
}

// range i=0..7
SCYTALE_PROGRAM uint32_t byte_views(SECRET uint32_t words[2],
                                    SECRET const uint8_t bytes[8],
                                    SECRET uint8_t i) {
  uint8_t *view = (uint8_t *)words;
  view[5] ^= bytes[0];
  uint32_t word;
  memcpy(&word, bytes + 3, 4);
  return word ^ view[i] ^ ((const uint16_t *)bytes)[i / 2];
}

// range n=0..3 range m=0..4
SCYTALE_PROGRAM int transfers(SECRET uint16_t a[24], uint8_t n,
                              SECRET uint8_t m, SECRET uint8_t out[4]) {
  uint16_t copy[24];
  memcpy(copy, a, sizeof copy);
  memmove(a + 1, a, 20 * sizeof *a);
  memmove(a, a + 2, n * sizeof *a);
  memset(a + 22, copy[3], 3);
  memset(out, 0xff, m);
  int order = memcmp(copy, copy + 1, 2);
  return (order > 0) - (order < 0);
}

// range text=0..2 range k=0..2
SCYTALE_PROGRAM int strings(SECRET char text[4], SECRET uint8_t k) {
  static const char *const names[] = {"one", "three", "\1\2"};
  text[3] = 0;
  return strlen(text) + 4 * !strcmp(text, "\1") + 8 * names[k][1];
}

static uint8_t seed = 7;
uint8_t history[4];
static uint8_t *cursor = history + 1;

static uint8_t next(uint8_t x) {
  static int calls;
  seed = seed * 5 + x;
  *cursor++ = seed;
  return ++calls;
}

SCYTALE_PROGRAM uint8_t globals(SECRET uint8_t x) {
  next(x);
  if (x & 1)
    next(3);
  return next(0) + history[2];
}

// range steps=0..5
SCYTALE_PROGRAM void double_buffer(SECRET bool cells[5], int steps) {
  bool spare[5], *now = cells, *later = spare;
  for (int step = 0; step < steps; step++) {
    for (int i = 0; i < 5; i++)
      later[i] = now[(i + 4) % 5] ^ (now[i] | now[(i + 1) % 5]);
    bool *kept = now;
    now = later;
    later = kept;
  }
  if (now != cells)
    memcpy(cells, now, 5);
}

static void store_if_wanted(uint8_t *place, uint8_t x) {
  if (place)
    *place = x;
}

// shape data=4 no status
SCYTALE_PROGRAM uint8_t nulls(SECRET const void *data) {
  const uint8_t *bytes = data, *found = NULL;
  uint8_t kept = 0;
  for (int i = 0; i < 4; i++)
    if (bytes[i] > 100)
      found = bytes + i;
  store_if_wanted(NULL, 1);
  store_if_wanted(found ? NULL : &kept, 2);
  return found ? *found : kept;
}
