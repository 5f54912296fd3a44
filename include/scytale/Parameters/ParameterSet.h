//===- ParameterSet.h - Validated parameters --------------------*- C++ -*-===//

#ifndef SCYTALE_PARAMETERS_PARAMETERSET_H
#define SCYTALE_PARAMETERS_PARAMETERSET_H

#include "scytale/Noise/NoiseModel.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace llvm::json {
class Value;
} // namespace llvm::json

namespace scytale {

/// Whether to refuse a set below 128 bits of security. Only tests should not.
enum class Security : uint8_t { Required, Waived };

/// Parameters that the kernel supports, that are secure, and that meet their
/// own failure target. Read the fields through `->`, as in `set->digitWidth`.
class ParameterSet {
public:
  static llvm::Expected<ParameterSet>
  create(noise::Parameters parameters, Security security = Security::Required);
  static llvm::Expected<ParameterSet>
  fromJSON(const llvm::json::Value &json,
           Security security = Security::Required);
  /// The shipped set of this name, or else the file at this path.
  static llvm::Expected<ParameterSet>
  load(llvm::StringRef nameOrPath, Security security = Security::Required);
  /// Each shipped set once, the default first.
  static std::vector<ParameterSet> allShipped();
  /// The names that `load` knows, `default` among them.
  static std::vector<llvm::StringRef> shippedNames();

  const noise::Parameters &operator*() const { return parameters; }
  const noise::Parameters *operator->() const { return &parameters; }

  bool isSecure() const;

  /// What each bootstrap is held to: the set's own target, or a tighter one.
  double log2FailureTarget() const { return log2Target; }
  /// The same set, with the same keys and hash, held to at most this target.
  llvm::Expected<ParameterSet> tightened(double log2FailureTarget) const;
  /// The least target that `tightened` accepts, to within a tenth of a bit.
  double tightestLog2FailureTarget() const;

  noise::NoiseModel noiseModel() const { return {parameters, log2Target}; }

  /// The contents of a parameter file.
  llvm::json::Value toJSON() const;
  /// The same as a file's text, with the keys in their usual order.
  std::string toText() const;
  /// SHA-256 of the numbers, in the file's order, as little-endian doubles.
  std::array<uint8_t, 32> contentHash() const;

private:
  explicit ParameterSet(noise::Parameters parameters)
      : parameters(std::move(parameters)),
        log2Target(this->parameters.log2FailureTarget) {}

  noise::Parameters parameters;
  double log2Target;
};

} // namespace scytale

#endif // SCYTALE_PARAMETERS_PARAMETERSET_H
