#include <assert.h>
#include <scytale.h>

#define SECRET SCYTALE_SECRET

// no status
SCYTALE_PROGRAM int8_t early_returns(SECRET const uint8_t grid[3][3],
                                     SECRET uint8_t key) {
  assert(key < 256);
  if (key == 0)
    return -2;
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 3; column++)
      if (grid[row][column] == key)
        return 3 * row + column;
  return -1;
}

SCYTALE_PROGRAM uint8_t break_and_continue(SECRET const uint8_t x[6],
                                           uint8_t *seen) {
  uint8_t total = 0;
  int i;
  for (i = 0; i < 6; i++) {
    if (x[i] & 1)
      continue;
    if (x[i] > 200)
      break;
    total += x[i];
  }
  *seen = i;
  return total;
}

// no status
SCYTALE_PROGRAM uint8_t switches(SECRET int8_t op, SECRET uint8_t a,
                                 uint8_t b) {
  switch (op) {
  case -1:
    return a - b;
  case 0:
    a++;
    // fall through
  case 1:
  case 2:
    a ^= b;
    break;
  case 4 ... 9:
    return 7;
  default:
    a = ~a;
  }
  switch (b % 3) {
  case 0:
    return a;
  case 1:
    return a + 1;
  case 2:
    return a + 2;
  }
  __builtin_unreachable();
}

SCYTALE_PROGRAM int gotos(SECRET const uint8_t x[4], SECRET bool skip) {
  int i = 0, status = 0;
  if (skip)
    goto done;
again:
  if (x[i] == 3)
    goto failed;
  if (++i < 4)
    goto again;
  status = 1;
  goto done;
failed:
  status = -i;
done:
  return status;
}

// range a=0..15 range b=0..15
SCYTALE_PROGRAM uint8_t bounded_while(SECRET uint8_t a, SECRET uint8_t b) {
  a &= 15, b &= 15;
  int steps = 0;
  while (a != b && steps++ < 5) {
    if (a > b)
      a -= b;
    else
      b -= a;
  }
  return a;
}

// no status
SCYTALE_PROGRAM uint8_t secret_counts(SECRET const uint8_t x[5],
                                      SECRET uint8_t n) {
  uint8_t result = 0;
  for (int i = 0; i < n && i < 5; i++)
    result ^= x[i];
  for (int i = 0; i < (n & 3); i++)
    result += 3;
  if (n > 4)
    n = 4;
  for (int i = 0; i < n; i++)
    result ^= x[i] >> 1;
  return result;
}

// shape x=8 range n=0..8
SCYTALE_PROGRAM uint8_t public_counts(SECRET const uint8_t *x, int n) {
  uint8_t result = 0;
  for (int i = n - 1; i >= 0; i -= 2)
    result ^= x[i];
  for (int i = 1; i <= n; i++)
    for (int j = i; j < n; j++)
      result ^= x[j] >> i;
  int k = 0;
  do
    result ^= x[k] << 1;
  while (++k < n);
  while (n--)
    result ^= x[n] >> 2;
  return result + n;
}

// shape x=6 range n=0..6
SCYTALE_PROGRAM int find_in_prefix(SECRET const uint8_t *x, size_t n,
                                   SECRET uint8_t key) {
  for (size_t i = 0; i < n; i++)
    if (x[i] == key)
      return i;
  return -1;
}

// shape x=4 range n=0..4 range most=0..5
SCYTALE_PROGRAM int first_pair(SECRET const uint8_t *x, int n, SECRET int most,
                               uint8_t *last) {
  *last = 0;
  for (int i = 0; i < most && i < n; i++) {
    for (const uint8_t *p = x + i + 1; p < x + n && *p != 255; p++) {
      *last = *p;
      if (*p == x[i])
        return 4 * i + (p - x);
    }
    if (x[i] > 200)
      break;
  }
  return -1;
}

// no status
SCYTALE_PROGRAM void insertion_sort(SECRET int8_t a[4]) {
  for (int i = 1; i < 4; i++) {
    int8_t key = a[i];
    int j = i - 1;
    while (j >= 0 && a[j] > key) {
      a[j + 1] = a[j];
      j--;
    }
    a[j + 1] = key;
  }
}

// no status
SCYTALE_PROGRAM int binary_search(SECRET uint8_t key) {
  static const uint8_t sorted[7] = {1, 3, 4, 9, 17, 200, 255};
  uint8_t low = 0, high = 7;
  for (int step = 0; step < 3 && low < high; step++) {
    uint8_t middle = (low + high) / 2;
    if (sorted[middle] == key)
      return middle;
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  return -1;
}

// A switch whose default takes a result of a loop.
SCYTALE_PROGRAM int switch_after_loop(SECRET const uint8_t x[6]) {
  int state = 0, total = 0;
  for (int i = 0; i < 6; i++) {
    state = (state + 1) % 3;
    total += x[i];
  }
  switch (state) {
  case 1:
    total += 5;
    break;
  case 2:
    total *= 9;
    break;
  }
  return total;
}

// range high=-1..1 range low=-1..1
SCYTALE_PROGRAM int wide_labels(SECRET int8_t high, SECRET int8_t low) {
  switch (((__int128)high << 64) + low) {
  case -1:
    return 1;
  case 1:
    return 2;
  case ((__int128)1 << 64) - 1:
    return 3;
  case ((__int128)1 << 64) + 1:
    return 4;
  }
  return 0;
}

SCYTALE_PROGRAM uint8_t long_loop(SECRET uint8_t x) {
  for (unsigned i = 0; i < 3000; i++)
    x = (x << 1 | x >> 7) ^ i;
  return x;
}
