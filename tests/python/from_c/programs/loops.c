// Loops that a secret ends, with no counter that shows their limit.
#include <assert.h>
#include <scytale.h>

// no status
SCYTALE_PROGRAM uint16_t top_bit(SCYTALE_SECRET uint16_t x) {
  uint16_t mask = 0x8000;
  while (mask > x)
    mask >>= 1;
  return mask;
}

// no status
SCYTALE_PROGRAM int digits(SCYTALE_SECRET int16_t x, SCYTALE_SECRET uint8_t y,
                           SCYTALE_SECRET uint8_t z) {
  int count = 0;
  do
    count++;
  while (x /= 10);
  for (uint8_t rest = y; rest; rest &= rest - 1)
    count += 10;
  if (z == 0)
    return count;
  for (; !(z & 0x80); z <<= 1)
    count += 100;
  return count;
}

SCYTALE_PROGRAM int lower_bound(SCYTALE_SECRET const uint8_t a[16],
                                SCYTALE_SECRET uint8_t key) {
  int lo = 0, hi = 16;
  while (lo < hi) {
    int mid = (lo + hi) / 2;
    if (a[mid] < key)
      lo = mid + 1;
    else
      hi = mid;
  }
  return lo;
}

// range n=0..9
SCYTALE_PROGRAM int search(SCYTALE_SECRET const uint8_t a[9], int n,
                           SCYTALE_SECRET uint8_t key) {
  int lo = 0, hi = n - 1;
  while (lo <= hi) {
    int mid = lo + ((hi - lo) >> 1);
    int order = a[mid] - key;
    if (order == 0)
      return mid;
    if (order < 0)
      lo = mid + 1;
    if (order > 0)
      hi = mid - 1;
  }
  return -1;
}

// no status
SCYTALE_PROGRAM uint8_t square_root(SCYTALE_SECRET uint8_t x) {
  unsigned lo = 0, hi = 16;
  while (hi - lo > 1) {
    unsigned mid = (lo + hi) / 2;
    if ((uint8_t)(mid * mid) <= x)
      lo = mid;
    else
      hi = mid;
  }
  return lo;
}

static void swap(uint8_t *a, uint8_t *b) {
  uint8_t kept = *a;
  *a = *b;
  *b = kept;
}

SCYTALE_PROGRAM void sift_down(SCYTALE_SECRET uint8_t heap[10]) {
  for (int i = 0;;) {
    int largest = i, left = 2 * i + 1, right = 2 * i + 2;
    if (left < 10 && heap[left] > heap[largest])
      largest = left;
    if (right < 10 && heap[right] > heap[largest])
      largest = right;
    if (largest == i)
      break;
    swap(&heap[i], &heap[largest]);
    i = largest;
  }
}

// No exit is passed in every round.
SCYTALE_PROGRAM unsigned sift_by_cases(SCYTALE_SECRET uint8_t heap[8]) {
  unsigned i = 1;
  while (1) {
    if (2 * i < 8 && heap[2 * i] > heap[i]) {
      swap(&heap[i], &heap[2 * i]);
      i = 2 * i;
    } else if (2 * i + 1 < 8 && heap[2 * i + 1] > heap[i]) {
      swap(&heap[i], &heap[2 * i + 1]);
      i = 2 * i + 1;
    } else {
      return i;
    }
  }
}

// range i=0..7 fails index
SCYTALE_PROGRAM void sift_up(SCYTALE_SECRET uint8_t heap[7],
                             SCYTALE_SECRET size_t i) {
  while (i > 0 && heap[(i - 1) / 2] < heap[i]) {
    swap(&heap[i], &heap[(i - 1) / 2]);
    i = (i - 1) / 2;
  }
}

SCYTALE_PROGRAM int skips(SCYTALE_SECRET const uint8_t text[6]) {
  int count = 0;
  for (int i = 0; i < 6; i++) {
    if (text[i] < 3)
      i++;
    count++;
  }
  return count;
}

SCYTALE_PROGRAM int words(SCYTALE_SECRET const uint8_t text[4]) {
  int count = 0, i = 0;
  while (i < 4) {
    while (i < 4 && text[i] > 3)
      i++;
    count++;
    i++;
  }
  return count;
}

// The counter is secret after the first loop.
SCYTALE_PROGRAM uint8_t counts_down(SCYTALE_SECRET const uint8_t a[5]) {
  int i = 4;
  uint8_t hash = 0;
  while (i > 0 && a[i] < 4)
    i--;
  while (i >= 0)
    hash = 2 * hash ^ a[i--];
  return hash;
}

SCYTALE_PROGRAM int common(SCYTALE_SECRET const uint8_t a[3],
                           SCYTALE_SECRET const uint8_t b[4]) {
  int i = 0, j = 0, count = 0;
  while (i < 3 && j < 4) {
    count += a[i] == b[j];
    if (a[i] <= b[j])
      i++;
    else
      j++;
  }
  return count;
}

// The array's end is the limit. range text=0..3 fails index
SCYTALE_PROGRAM long walks(SCYTALE_SECRET const char text[5]) {
  const char *end = text;
  while (*end)
    end++;
  return end - text;
}

// no status
SCYTALE_PROGRAM uint8_t euclid(SCYTALE_SECRET uint8_t a,
                               SCYTALE_SECRET uint8_t b) {
  while (b != 0) {
    uint8_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

// no status
SCYTALE_PROGRAM uint8_t byte_count(SCYTALE_SECRET uint8_t n) {
  uint8_t state = 1;
  while (n--)
    state = state << 1 | (state >> 7 ^ state >> 5) & 1;
  return state;
}

static int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
static int total(const uint8_t *a, int n) {
  return n == 1 ? *a : total(a, n / 2) + total(a + n / 2, n - n / 2);
}

SCYTALE_PROGRAM int recursion(SCYTALE_SECRET const uint8_t a[7]) {
  return total(a, 7) + factorial(5);
}

typedef struct {
  uint8_t at, text[4];
} Scanner;

// The counter is in memory. range scanner{at}=0..5
SCYTALE_PROGRAM void skip_blanks(SCYTALE_SECRET Scanner *scanner) {
  while (scanner->at < 4 && scanner->text[scanner->at] < 4)
    scanner->at++;
}

// With `/`, the count is 56. rotations 134 range d=1..999
SCYTALE_PROGRAM uint16_t divider(SCYTALE_SECRET uint16_t n,
                                 SCYTALE_SECRET uint16_t d) {
  uint16_t bit = 1, quotient = 0;
  while (d < n && bit && !(d & 0x8000))
    d <<= 1, bit <<= 1;
  for (; bit; bit >>= 1, d >>= 1)
    if (n >= d)
      n -= d, quotient |= bit;
  return quotient;
}

// The counter's start is secret, and its end is not. rotations 93
SCYTALE_PROGRAM int aligned_divider(SCYTALE_SECRET uint16_t n,
                                    SCYTALE_SECRET uint16_t d) {
  if (d == 0)
    return 0;
  uint16_t quotient = 0;
  int shift = __builtin_clz(d) - __builtin_clz(n | 1);
  for (; shift >= 0; shift--)
    if (n >= d << shift)
      n -= d << shift, quotient |= 1 << shift;
  return quotient + shift;
}

// range start=0..6
SCYTALE_PROGRAM uint8_t suffix(SCYTALE_SECRET const uint8_t a[5],
                               SCYTALE_SECRET int start) {
  uint8_t hash = 0;
  for (int i = start; i < 5; i++)
    hash = 2 * hash ^ a[i];
  return hash;
}

// An inner loop moves the outer one's pointer.
SCYTALE_PROGRAM int scanner(SCYTALE_SECRET const int8_t text[3]) {
  const int8_t *at = text;
  for (int total = 0;; total = 2 * total + at[-1]) {
    do {
      if (at == text + 3)
        return total;
    } while (*at++ < 2);
  }
}
