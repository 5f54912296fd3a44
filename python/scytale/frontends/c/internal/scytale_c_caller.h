/* What the generated caller of a C entry needs. It comes before the user's
   source. */

#include "scytale_interface.h"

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
#define __SCYTALE_PASS_BOUND(T, storage, value)                                \
  __builtin_choose_expr(__SCYTALE_IS_INTEGER(T), value,                        \
                        __SCYTALE_PASS(T, storage))

#define __SCYTALE_CALLER void __scytale_caller(void)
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
