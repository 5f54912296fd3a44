// The Yosys plugin shares the host's C++ library with Yosys, and that may be as
// old as manylinux_2_28 allows. These are the functions that our newer headers
// call and such a library lacks. tests/python/test_wheel.py finds any others.

#include <cstdio>
#include <cstdlib>
#include <new>

// NOLINTBEGIN(bugprone-*,readability-identifier-naming)
namespace std {

void __throw_bad_array_new_length() { throw bad_array_new_length(); }

void __glibcxx_assert_fail(const char *file, int line, const char *function,
                           const char *condition) noexcept {
  fprintf(stderr, "%s:%d: %s: assertion '%s' failed\n", file, line, function,
          condition);
  abort();
}

} // namespace std
// NOLINTEND(bugprone-*,readability-identifier-naming)
