/* The part of the C library that a circuit can run, in the "C" locale. Each
   stands in for the function of its name, unless the user defines that. */

#define LIBRARY(type, name) __attribute__((nodebug)) type __scytale_lib_##name

typedef __SIZE_TYPE__ size_t;

LIBRARY(int, abs)(int x) { return x < 0 ? -x : x; }
LIBRARY(long, labs)(long x) { return x < 0 ? -x : x; }
LIBRARY(long long, llabs)(long long x) { return x < 0 ? -x : x; }

LIBRARY(int, memcmp)(const unsigned char *a, const unsigned char *b,
                     size_t size) {
  _Bool less = 0, differ = 0;
  for (size_t i = 0; i < size; i++) {
    /* Read outside the conditions, so that the size is checked in the clear. */
    unsigned char first = a[i], second = b[i];
    less = less || (!differ && first < second);
    differ = differ || first != second;
  }
  return differ ? (less ? -1 : 1) : 0;
}

LIBRARY(int, strncmp)(const unsigned char *a, const unsigned char *b,
                      size_t most) {
  for (size_t i = 0; i < most; i++) {
    if (a[i] != b[i])
      return a[i] < b[i] ? -1 : 1;
    if (a[i] == 0)
      break;
  }
  return 0;
}

LIBRARY(size_t, strnlen)(const char *text, size_t most) {
  for (size_t i = 0; i < most; i++)
    if (text[i] == 0)
      return i;
  return most;
}

/* A string must end within its variable, which bounds a search of a secret
   one. The call fails if it does not. */
size_t __scytale_capacity(const void *pointer);
void __scytale_unterminated(void);

LIBRARY(size_t, strlen)(const char *text) {
  size_t most = __scytale_capacity(text);
  for (size_t i = 0; i < most; i++)
    if (text[i] == 0)
      return i;
  __scytale_unterminated();
  return most;
}

LIBRARY(int, strcmp)(const unsigned char *a, const unsigned char *b) {
  size_t first = __scytale_capacity(a), second = __scytale_capacity(b);
  size_t most = first < second ? first : second;
  for (size_t i = 0; i < most; i++) {
    if (a[i] != b[i])
      return a[i] < b[i] ? -1 : 1;
    if (a[i] == 0)
      return 0;
  }
  __scytale_unterminated();
  return 0;
}

LIBRARY(const unsigned char *, memchr)(const unsigned char *bytes, int wanted,
                                       size_t size) {
  for (size_t i = 0; i < size; i++)
    if (bytes[i] == (unsigned char)wanted)
      return bytes + i;
  return 0;
}

/* libc++ finds an `int` with this. */
LIBRARY(const int *, wmemchr)(const int *words, int wanted, size_t size) {
  for (size_t i = 0; i < size; i++)
    if (words[i] == wanted)
      return words + i;
  return 0;
}

LIBRARY(const char *, strchr)(const char *text, int wanted) {
  size_t most = __scytale_capacity(text);
  for (size_t i = 0; i < most; i++) {
    if (text[i] == (char)wanted)
      return text + i;
    if (text[i] == 0)
      return 0;
  }
  __scytale_unterminated();
  return 0;
}

LIBRARY(char *, strcpy)(char *to, const char *from) {
  size_t most = __scytale_capacity(from);
  for (size_t i = 0; i < most; i++)
    if ((to[i] = from[i]) == 0)
      return to;
  __scytale_unterminated();
  return to;
}

LIBRARY(char *, strncpy)(char *to, const char *from, size_t size) {
  _Bool has_ended = 0;
  for (size_t i = 0; i < size; i++) {
    to[i] = has_ended ? 0 : from[i];
    has_ended = to[i] == 0;
  }
  return to;
}

LIBRARY(long, lround)(double x) { return __builtin_round(x); }
LIBRARY(long, lroundf)(float x) { return __builtin_roundf(x); }
LIBRARY(long, lrint)(double x) { return __builtin_rint(x); }
LIBRARY(long, lrintf)(float x) { return __builtin_rintf(x); }

static __attribute__((nodebug)) double power_of_two(long exponent) {
  union {
    long bits;
    double real;
  } power = {(exponent + 1023) << 52};
  return power.real;
}

/* The product of two floats is exact as a double, so it is rounded once. */
LIBRARY(float, ldexpf)(float x, int n) {
  return x * power_of_two(n < -300 ? -300 : n > 300 ? 300 : n);
}

/* Only the last product may be subnormal, or the result would round twice. */
LIBRARY(double, ldexp)(double x, int n) {
  for (int step = 0; step < 2; step++) {
    int part = n > 1023 ? 1023 : n < -1022 ? -969 : 0;
    x *= power_of_two(part);
    n -= part;
  }
  return x * power_of_two(n < -1022 ? -1022 : n > 1023 ? 1023 : n);
}

LIBRARY(unsigned, htonl)(unsigned x) { return __builtin_bswap32(x); }
LIBRARY(unsigned, ntohl)(unsigned x) { return __builtin_bswap32(x); }
LIBRARY(unsigned short, htons)(unsigned short x) {
  return __builtin_bswap16(x);
}
LIBRARY(unsigned short, ntohs)(unsigned short x) {
  return __builtin_bswap16(x);
}

LIBRARY(int, isdigit)(int c) { return c >= '0' && c <= '9'; }
LIBRARY(int, isupper)(int c) { return c >= 'A' && c <= 'Z'; }
LIBRARY(int, islower)(int c) { return c >= 'a' && c <= 'z'; }
LIBRARY(int, isalpha)(int c) { return __scytale_lib_islower(c | 32); }
LIBRARY(int, isalnum)(int c) {
  return __scytale_lib_isalpha(c) || __scytale_lib_isdigit(c);
}
LIBRARY(int, isspace)(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
LIBRARY(int, isblank)(int c) { return c == ' ' || c == '\t'; }
LIBRARY(int, isprint)(int c) { return c >= ' ' && c <= '~'; }
LIBRARY(int, isgraph)(int c) { return c > ' ' && c <= '~'; }
LIBRARY(int, iscntrl)(int c) { return (c >= 0 && c < ' ') || c == 127; }
LIBRARY(int, ispunct)(int c) {
  return __scytale_lib_isgraph(c) && !__scytale_lib_isalnum(c);
}
LIBRARY(int, isxdigit)(int c) {
  return __scytale_lib_isdigit(c) || ((c | 32) >= 'a' && (c | 32) <= 'f');
}
LIBRARY(int, toupper)(int c) { return __scytale_lib_islower(c) ? c ^ 32 : c; }
LIBRARY(int, tolower)(int c) { return __scytale_lib_isupper(c) ? c ^ 32 : c; }
