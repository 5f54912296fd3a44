//===- ParameterSet.h - Validated parameters --------------------*- C++ -*-===//

#ifndef SCYTALE_NOISE_PARAMETERSET_H
#define SCYTALE_NOISE_PARAMETERSET_H

#include "scytale/Noise/Parameters.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace llvm::json {
class Value;
} // namespace llvm::json

namespace scytale::noise {

/// Parameters that the kernel supports, that are secure, and that meet their
/// own failure target. Read the fields through `->`, as in `set->digitWidth`.
class ParameterSet {
public:
  static llvm::Expected<ParameterSet> create(Parameters parameters);
  static llvm::Expected<ParameterSet> fromJSON(const llvm::json::Value &json);
  /// The shipped set of this name, or else the file at this path.
  static llvm::Expected<ParameterSet> load(llvm::StringRef nameOrPath);
  /// The names that `load` knows, `default` among them.
  static std::vector<llvm::StringRef> shippedNames();

  const Parameters &operator*() const { return parameters; }
  const Parameters *operator->() const { return &parameters; }

  /// The contents of a parameter file.
  llvm::json::Value toJSON() const;
  /// SHA-256 of the numbers, in the file's order, as little-endian doubles.
  std::array<uint8_t, 32> contentHash() const;

private:
  explicit ParameterSet(Parameters parameters)
      : parameters(std::move(parameters)) {}

  Parameters parameters;
};

} // namespace scytale::noise

#endif // SCYTALE_NOISE_PARAMETERSET_H
