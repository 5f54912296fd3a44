//===- RustSyntax.h - Pieces of Rust text -----------------------*- C++ -*-===//

#ifndef SCYTALE_LIB_TARGET_RUSTSYNTAX_H
#define SCYTALE_LIB_TARGET_RUSTSYNTAX_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <string>
#include <vector>

namespace scytale::target {

/// Turns names from the user's source into distinct identifiers of one scope.
/// They are lower case, so none can clash with a type, a variant or a constant.
class Identifiers {
public:
  std::string claim(llvm::StringRef name);

private:
  llvm::StringSet<> taken;
};

std::string stringLiteral(llvm::StringRef text);

/// An `f64` that has the very same value.
std::string floatLiteral(double value);
inline std::string optionLiteral(std::optional<double> value) {
  return value ? "Some(" + floatLiteral(*value) + ")" : "None";
}

/// A `&[u8]`. A long one is a byte string, which rustc reads far faster.
std::string bytesLiteral(llvm::StringRef bytes);

/// `print(a), print(b)`.
template <typename Range, typename Printer>
std::string commaSeparated(Range &&items, Printer print) {
  std::vector<std::string> texts;
  for (auto &&item : items)
    texts.push_back(print(item));
  return llvm::join(texts, ", ");
}

/// The same in parentheses, unless there is just one item.
template <typename Range, typename Printer>
std::string tuple(Range &&items, Printer print) {
  std::string list = commaSeparated(items, print);
  return llvm::hasSingleElement(items) ? list : "(" + list + ")";
}

} // namespace scytale::target

#endif // SCYTALE_LIB_TARGET_RUSTSYNTAX_H
