//===- ChooseParameters.h - Maps under several sets and targets -*- C++ -*-===//

#ifndef SCYTALE_LIB_PIPELINE_CHOOSEPARAMETERS_H
#define SCYTALE_LIB_PIPELINE_CHOOSEPARAMETERS_H

#include "scytale/Noise/ParameterSet.h"

#include "mlir/Pass/PassManager.h"

namespace scytale {

struct ParameterChoice {
  /// Names or files. `auto` stands for all shipped sets.
  std::vector<std::string> candidates;
  noise::Security security = noise::Security::Required;
  /// The limit for a whole call, as the user wrote it. If there is none, `auto`
  /// holds each bootstrap to 2^-128.
  std::string maxFailure;
  /// The time that counts is that on so many cores, or for 0 the total work.
  unsigned cores = 0;
};

/// Runs `mapping`, which ends in the `cggi` dialect, on a copy of the module
/// for each candidate. It keeps the fastest result that fails rarely enough.
std::unique_ptr<mlir::Pass> createChooseParameters(ParameterChoice choice,
                                                   mlir::OpPassManager mapping);

} // namespace scytale

#endif // SCYTALE_LIB_PIPELINE_CHOOSEPARAMETERS_H
