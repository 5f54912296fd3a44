// What the generated caller of a C++ entry needs. It comes before the user's
// source, and so includes no standard header.

extern "C" {
#include "scytale_interface.h"
}

namespace __scytale {
struct __place {
  void *__address;
};
} // namespace __scytale

inline void *operator new(__SIZE_TYPE__, __scytale::__place __at) {
  return __at.__address;
}

namespace __scytale {

typedef __SIZE_TYPE__ __size;

template <class _T>
struct __plain {
  typedef _T __type;
};
template <class _T>
struct __plain<const _T> : __plain<_T> {};
template <class _T>
struct __plain<_T &> : __plain<_T> {};
template <class _T>
struct __plain<_T &&> : __plain<_T> {};

template <class _T>
struct __target : __plain<_T> {};
template <class _T>
struct __target<_T *> : __plain<_T> {};

// Holds a value that no constructor has made: its bytes come from the client.
template <class _T>
union __box {
  __box() {}
  ~__box() {}
  _T __value;
};
template <>
union __box<void> {};

// A class that points to elements elsewhere, as `std::span` does.
template <class _V, class = void>
struct __view {};
template <class _V>
struct __view<_V, decltype((void)_V::extent,
                           (void)sizeof(typename _V::element_type))> {
  typedef typename __plain<typename _V::element_type>::__type __element;
  static const __size __extent = _V::extent == __size(-1) ? 0 : _V::extent;
};
template <class _V>
struct __view<_V, decltype((void)_V::npos, (void)&_V::remove_prefix)> {
  typedef typename _V::value_type __element;
  static const __size __extent = 0;
};

// How a parameter declared as `_P` is kept and passed. `_N` is its --shape, or
// 0. `__length` is the length that its type gives, or 0.
template <class _P, __size _N, class _V = typename __plain<_P>::__type,
          class = void>
struct __argument {
  static const int __kind =
      __is_lvalue_reference(_P) ? __SCYTALE_REFERENCE : __SCYTALE_VALUE;
  static const __size __length = 0;
  typedef __box<_V> __storage;
  static _P &&__pass(__storage &__kept) {
    return static_cast<_P &&>(__kept.__value);
  }
};

template <class _P, __size _N, class _T, __size _M>
struct __argument<_P, _N, _T[_M]> {
  static const int __kind = __SCYTALE_ARRAY;
  static const __size __length = _M;
  typedef __box<_T[_M]> __storage;
  static _P &__pass(__storage &__kept) { return __kept.__value; }
};

template <class _P, __size _N, class _T>
struct __argument<_P, _N, _T *> {
  static const int __kind = __SCYTALE_ARRAY;
  static const __size __length = 0;
  typedef __box<typename __plain<_T>::__type[_N]> __storage;
  static _T *__pass(__storage &__kept) { return __kept.__value; }
};

template <class _P, class _T>
struct __argument<_P, 0, _T *> {
  static const int __kind = __SCYTALE_UNSHAPED_POINTER;
  static const __size __length = 0;
  typedef __box<typename __plain<_T>::__type> __storage;
  static _T *__pass(__storage &__kept) {
    return __builtin_addressof(__kept.__value);
  }
};

template <class _P, __size _N, class _V>
struct __argument<_P, _N, _V, decltype((void)__view<_V>::__extent)> {
  static const int __kind = __SCYTALE_ARRAY;
  static const __size __length = __view<_V>::__extent;
  static const __size __count = __length ? __length : _N ? _N : 1;
  typedef __box<typename __view<_V>::__element[__count]> __storage;
  static _V __pass(__storage &__kept) { return _V(__kept.__value, __count); }
};

// `_T` if that is an integer. Any other type would not take the cast.
template <class _T, bool = __is_integral(_T)>
struct __integer : __plain<_T> {};
template <class _T>
struct __integer<_T, false> : __plain<int> {};

template <class _R, class _F>
void __keep(__box<_R> &__result, _F __call) {
  ::new (__place{&__result}) _R(__call());
}
template <class _F>
void __keep(__box<void> &, _F __call) {
  __call();
}

} // namespace __scytale

#define __SCYTALE_STORAGE(T, shape, argument, storage)                         \
  static_assert(                                                               \
      !__is_polymorphic(                                                       \
          ::__scytale::__target<::__scytale::__plain<T>::__type>::__type),     \
      "scytale: this has virtual functions, which cannot be resolved for an "  \
      "object that comes from a client; pass its data, and make the object "   \
      "in the entry");                                                         \
  typedef ::__scytale::__argument<T, shape> argument;                          \
  argument::__storage storage;                                                 \
  static_assert(                                                               \
      !shape || argument::__kind == __SCYTALE_ARRAY,                           \
      "scytale: --shape is for pointers and spans, and this is not one");      \
  static_assert(!shape || !argument::__length || argument::__length == shape,  \
                "scytale: --shape differs from the length declared here");     \
  static_assert(                                                               \
      shape || argument::__length || argument::__kind != __SCYTALE_ARRAY,      \
      "scytale: the length of this view is not known; add --shape NAME=N");

#define __SCYTALE_PASS_BOUND(T, argument, storage, value)                      \
  __builtin_choose_expr(__is_integral(T),                                      \
                        (::__scytale::__integer<T>::__type)value,              \
                        argument::__pass(storage))

#define __SCYTALE_CALLER                                                       \
  extern "C" __attribute__((used)) void __scytale_caller()
#define __SCYTALE_RESULT_STORAGE(call)                                         \
  typedef ::__scytale::__plain<decltype(call)>::__type __scytale_returned;     \
  ::__scytale::__box<__scytale_returned> __scytale_result;
#define __SCYTALE_DESCRIBE_RESULT(call)                                        \
  if (!__is_void(__scytale_returned))                                          \
    __scytale_parameter(&__scytale_result, "return", __SCYTALE_RETURNED, 0);
#define __SCYTALE_CALL(call)                                                   \
  ::__scytale::__keep(__scytale_result,                                        \
                      []() -> __scytale_returned { return call; });
