//===- Overloaded.h - Lambdas as a visitor of a variant ---------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_OVERLOADED_H
#define SCYTALE_LIB_MAPPING_OVERLOADED_H

#include <variant>

namespace scytale::mapping {

template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

/// Calls the case that takes the variant's alternative.
template <typename Variant, typename... Cases>
decltype(auto) match(Variant &&variant, Cases... cases) {
  return std::visit(Overloaded<Cases...>{cases...}, variant);
}

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_OVERLOADED_H
