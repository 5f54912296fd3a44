//===- RustFunctions.h - Functions of cggi ops as Rust ----------*- C++ -*-===//

#ifndef SCYTALE_LIB_TARGET_RUSTFUNCTIONS_H
#define SCYTALE_LIB_TARGET_RUSTFUNCTIONS_H

#include "Program.h"

namespace scytale::target {

struct RustFunctions {
  /// A Rust function for each of the program's, and the data that they read.
  std::string text;
  std::string entryName;
  /// The list of the secret checks, if there are any.
  std::string checksName;
};

RustFunctions printRustFunctions(const Program &program);

} // namespace scytale::target

#endif // SCYTALE_LIB_TARGET_RUSTFUNCTIONS_H
