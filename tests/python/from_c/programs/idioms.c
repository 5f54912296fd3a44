#include <scytale.h>
#include <string.h>

#define SECRET SCYTALE_SECRET

// no status
SCYTALE_PROGRAM void bubble_sort(SECRET uint8_t a[4]) {
  int n = 4;
  bool swapped;
  do {
    swapped = false;
    for (int i = 1; i < n; i++)
      if (a[i - 1] > a[i]) {
        uint8_t kept = a[i];
        a[i] = a[i - 1], a[i - 1] = kept;
        swapped = true;
      }
    n--;
  } while (swapped && n > 1);
}

// shape x=4 shape out=4 range n=0..4 takes 2
SCYTALE_PROGRAM size_t keep_positive(SECRET const int8_t *x, size_t n,
                                     int8_t *out) {
  int8_t *next = out;
  for (const int8_t *end = x + n; x != end; x++)
    if (*x > 0)
      *next++ = *x;
  return next - out;
}

// range text=0..4
SCYTALE_PROGRAM bool balanced(SECRET const char text[5]) {
  char stack[5];
  int depth = 0, i = 0;
  while (i < 5) {
    char c = text[i++];
    switch (c) {
    case 0:
      continue;
    case 1:
    case 2:
      stack[depth++] = c;
      break;
    default:
      if (depth == 0 || stack[--depth] != c - 2)
        return false;
    }
  }
  return depth == 0;
}

// shape data=3 range n=0..3
SCYTALE_PROGRAM uint8_t crc8(SECRET const uint8_t *data, unsigned n,
                             SECRET bool enabled) {
  uint8_t crc = 0;
  if (!enabled)
    return 0xff;
  while (n--) {
    crc ^= *data++;
    for (int bit = 0; bit < 8; bit++)
      crc = crc & 0x80 ? crc << 1 ^ 7 : crc << 1;
  }
  return crc;
}

SCYTALE_PROGRAM uint8_t resume_after_break(SECRET const uint8_t x[5]) {
  int i = 0;
  while (i < 5 && x[i] == 0)
    i++;
  uint8_t result = 0;
  for (; i < 5; i++)
    result = result << 1 | (x[i] & 1);
  return result;
}

SCYTALE_PROGRAM uint8_t endless_with_a_counter(SECRET uint8_t x) {
  uint8_t steps = 0;
  for (;;) {
    if (x <= 1 || ++steps == 6)
      break;
    x >>= 1;
  }
  return steps;
}

// takes 2
SCYTALE_PROGRAM void matrix_product(SECRET const uint8_t a[2][2],
                                    const uint8_t b[2][2], uint8_t c[2][2]) {
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++) {
      c[i][j] = 0;
      for (int k = 0; k < 2; k++)
        c[i][j] += a[i][k] * b[k][j];
    }
}

static uint8_t plus(uint8_t a, uint8_t b) { return a + b; }
static uint8_t minus(uint8_t a, uint8_t b) { return a - b; }
static uint8_t either(uint8_t a, uint8_t b) { return a | b; }

// range op=0..2
SCYTALE_PROGRAM uint8_t function_table(SECRET uint8_t op, SECRET uint8_t a,
                                       SECRET uint8_t b) {
  static uint8_t (*const table[])(uint8_t, uint8_t) = {plus, minus, either};
  return table[op](a, b) ^ (a > b ? plus : minus)(a, 1);
}

// range n=1..6
SCYTALE_PROGRAM uint8_t duffs_device(SECRET const uint8_t x[6], int n) {
  uint8_t result = 0;
  int rounds = (n + 1) / 2;
  switch (n % 2) {
  case 0:
    do {
      result ^= *x++;
    case 1:
      result ^= *x++ >> 1;
    } while (--rounds > 0);
  }
  return result;
}

typedef struct {
  uint8_t kind;
  struct {
    int8_t low, high;
  } limits[2];
} Rule;

static const Rule RULES[40] = {
    {1, {{-3, 4}, {9, 20}}}, {2, {{0, 1}}}, [3] = {.kind = 7}};

static const Rule *find_rule(uint8_t kind) {
  for (int i = 0; i < 4; i++)
    if (RULES[i].kind == kind)
      return &RULES[i];
  return NULL;
}

// no status
SCYTALE_PROGRAM int returned_pointer(SECRET uint8_t kind, SECRET bool second) {
  const Rule *rule = find_rule(kind);
  return rule ? rule->limits[second].high : -1;
}
