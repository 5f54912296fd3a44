//===- RustTypes.h - The Rust types of a program's ports --------*- C++ -*-===//

#ifndef SCYTALE_LIB_TARGET_RUSTTYPES_H
#define SCYTALE_LIB_TARGET_RUSTTYPES_H

#include "Program.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace scytale::target {

/// An argument or a result of the emitted function.
struct Declaration {
  std::string name;
  std::string type;
  llvm::ArrayRef<Port> ports;
  /// Whether it is an integer or an array of them, which a run takes as it is.
  bool isPlain;
};

/// One of a port's integers, encrypted if the port is.
std::string printElementType(const Port &port);

/// Names the types of one crate, and defines its structs and enums.
class RustTypes {
public:
  RustTypes();

  /// A record or a table is one declaration. Where no one type can stand for
  /// it, as when only some fields are secret, each port is its own.
  std::vector<Declaration> declare(llvm::ArrayRef<Port> ports);

  const std::string &getDefinitions() const { return definitions; }

private:
  std::string printWhole(llvm::ArrayRef<Port> ports, size_t step, size_t rank,
                         bool isSecret);
  std::string printRecord(llvm::ArrayRef<Port> ports, size_t step, size_t rank);
  std::string printLeaf(const Port &port);
  /// The name of a type, which is defined when it is first asked for.
  std::string define(llvm::StringRef macro, llvm::StringRef keyword,
                     llvm::StringRef name, const std::string &body);

  std::string definitions;
  llvm::StringSet<> taken;
  llvm::StringMap<std::string> defined;
};

} // namespace scytale::target

#endif // SCYTALE_LIB_TARGET_RUSTTYPES_H
