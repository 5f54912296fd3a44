/* What the generated caller of an entry needs. It comes before the user's
   source, and lib/Import/C reads what clang makes of it. */

void __scytale_entry(const char *name);
void __scytale_parameter(const void *storage, const char *name, int kind,
                         int is_secret);
enum {
  __SCYTALE_VALUE,
  __SCYTALE_ARRAY,
  __SCYTALE_UNSHAPED_POINTER,
  __SCYTALE_RETURNED
};

/* T is a typedef for a parameter as it was declared, so it may be an array. */
#define __SCYTALE_DECAYS(T) (__builtin_classify_type(*(T *)0) == 5)
#define __SCYTALE_IS_INTEGER(T) (__builtin_classify_type(*(T *)0) < 5)
#define __SCYTALE_IS_POINTER(T)                                                \
  (__SCYTALE_DECAYS(T) &&                                                      \
   __builtin_types_compatible_p(T, __typeof__((void)0, *(T *)0)))
#define __SCYTALE_TARGET(T, condition)                                         \
  __typeof__(*__builtin_choose_expr(condition, *(T *)0, (T *)0))

/* A struct around the value keeps clang from taking a const one for zero. */
#define __SCYTALE_STORAGE(T, storage)                                          \
  struct {                                                                     \
    __SCYTALE_TARGET(T, __SCYTALE_IS_POINTER(T)) __value;                      \
  } storage;
#define __SCYTALE_KIND(T)                                                      \
  (__SCYTALE_IS_POINTER(T) ? __SCYTALE_UNSHAPED_POINTER                        \
   : __SCYTALE_DECAYS(T)   ? __SCYTALE_ARRAY                                   \
                           : __SCYTALE_VALUE)

#define __SCYTALE_SHAPED_STORAGE(T, storage, length)                           \
  struct {                                                                     \
    __SCYTALE_TARGET(T, __SCYTALE_DECAYS(T)) __value[length];                  \
  } storage;                                                                   \
  _Static_assert(__SCYTALE_DECAYS(T),                                          \
                 "scytale: --shape is for pointers, and this is not one");     \
  _Static_assert(!__SCYTALE_DECAYS(T) || __SCYTALE_IS_POINTER(T) ||            \
                     sizeof(T) == sizeof storage,                              \
                 "scytale: --shape differs from the length declared here");

#define __SCYTALE_PASS(T, storage)                                             \
  __builtin_choose_expr(__SCYTALE_DECAYS(T), (void *)&storage, storage.__value)
/* A bound integer is passed as a constant, so that it can size an array. */
#define __SCYTALE_PASS_BOUND(T, storage, value)                                \
  __builtin_choose_expr(__SCYTALE_IS_INTEGER(T), value,                        \
                        __SCYTALE_PASS(T, storage))

#define __SCYTALE_IS_VOID(call)                                                \
  __builtin_types_compatible_p(__typeof__(call), void)
#define __SCYTALE_RESULT(call)                                                 \
  __builtin_choose_expr(__SCYTALE_IS_VOID(call), (call, 0), call)
#define __SCYTALE_RESULT_STORAGE(call)                                         \
  struct {                                                                     \
    __typeof__(__SCYTALE_RESULT(call)) __value;                                \
  } __scytale_result;
#define __SCYTALE_DESCRIBE_RESULT(call)                                        \
  if (!__SCYTALE_IS_VOID(call))                                                \
    __scytale_parameter(&__scytale_result, "return", __SCYTALE_RETURNED, 0);
#define __SCYTALE_CALL(call)                                                   \
  __auto_type __returned = __SCYTALE_RESULT(call);                             \
  __builtin_memcpy(&__scytale_result, &__returned, sizeof __returned);

/* The part of the C library that a circuit can run, in the "C" locale. Each
   stands in for the function of its name, unless the user defines that. */
#define __SCYTALE_LIBRARY(type, name)                                          \
  static __attribute__((used, nodebug)) type __scytale_lib_##name

__SCYTALE_LIBRARY(int, abs)(int x) { return x < 0 ? -x : x; }
__SCYTALE_LIBRARY(long, labs)(long x) { return x < 0 ? -x : x; }
__SCYTALE_LIBRARY(long long, llabs)(long long x) { return x < 0 ? -x : x; }

__SCYTALE_LIBRARY(int, memcmp)(const unsigned char *a, const unsigned char *b,
                               __SIZE_TYPE__ size) {
  _Bool less = 0, differ = 0;
  for (__SIZE_TYPE__ i = 0; i < size; i++) {
    /* Read outside the conditions, so that the size is checked in the clear. */
    unsigned char first = a[i], second = b[i];
    less = less || (!differ && first < second);
    differ = differ || first != second;
  }
  return differ ? (less ? -1 : 1) : 0;
}

__SCYTALE_LIBRARY(int, strncmp)(const unsigned char *a, const unsigned char *b,
                                __SIZE_TYPE__ most) {
  for (__SIZE_TYPE__ i = 0; i < most; i++) {
    if (a[i] != b[i])
      return a[i] < b[i] ? -1 : 1;
    if (a[i] == 0)
      break;
  }
  return 0;
}

__SCYTALE_LIBRARY(__SIZE_TYPE__, strnlen)(const char *text,
                                          __SIZE_TYPE__ most) {
  for (__SIZE_TYPE__ i = 0; i < most; i++)
    if (text[i] == 0)
      return i;
  return most;
}

/* A string must end within its variable, which bounds a search of a secret
   one. The call fails if it does not. */
__SIZE_TYPE__ __scytale_capacity(const void *pointer);
void __scytale_unterminated(void);

__SCYTALE_LIBRARY(__SIZE_TYPE__, strlen)(const char *text) {
  __SIZE_TYPE__ most = __scytale_capacity(text);
  for (__SIZE_TYPE__ i = 0; i < most; i++)
    if (text[i] == 0)
      return i;
  __scytale_unterminated();
  return most;
}

__SCYTALE_LIBRARY(int, strcmp)(const unsigned char *a, const unsigned char *b) {
  __SIZE_TYPE__ first = __scytale_capacity(a), second = __scytale_capacity(b);
  __SIZE_TYPE__ most = first < second ? first : second;
  for (__SIZE_TYPE__ i = 0; i < most; i++) {
    if (a[i] != b[i])
      return a[i] < b[i] ? -1 : 1;
    if (a[i] == 0)
      return 0;
  }
  __scytale_unterminated();
  return 0;
}

__SCYTALE_LIBRARY(int, isdigit)(int c) { return c >= '0' && c <= '9'; }
__SCYTALE_LIBRARY(int, isupper)(int c) { return c >= 'A' && c <= 'Z'; }
__SCYTALE_LIBRARY(int, islower)(int c) { return c >= 'a' && c <= 'z'; }
__SCYTALE_LIBRARY(int, isalpha)(int c) { return __scytale_lib_islower(c | 32); }
__SCYTALE_LIBRARY(int, isalnum)(int c) {
  return __scytale_lib_isalpha(c) || __scytale_lib_isdigit(c);
}
__SCYTALE_LIBRARY(int, isspace)(int c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}
__SCYTALE_LIBRARY(int, toupper)(int c) {
  return __scytale_lib_islower(c) ? c ^ 32 : c;
}
__SCYTALE_LIBRARY(int, tolower)(int c) {
  return __scytale_lib_isupper(c) ? c ^ 32 : c;
}
