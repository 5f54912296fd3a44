//===- ParameterSet.cpp - Validates parameters ----------------------------===//

#include "scytale/Noise/ParameterSet.h"

#include "scytale/Noise/Formulas.h"
#include "scytale/Noise/NoiseModel.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using llvm::Error;
using llvm::StringRef;

namespace scytale::noise {
namespace {

template <typename... Arguments>
Error refuse(const char *format, const Arguments &...arguments) {
  return llvm::createStringError(llvm::formatv(format, arguments...).str());
}

Error checkName(StringRef name) {
  auto isAllowed = [](char letter) {
    return llvm::isAlnum(letter) || StringRef("-_.").contains(letter);
  };
  if (name.empty() || !llvm::all_of(name, isAllowed))
    return refuse("'name' must be made of letters, digits, '-', '_' and '.'");
  return Error::success();
}

/// The kernel handles these sizes, and nothing computed from them overflows.
Error checkSizes(const Parameters &parameters) {
  struct Range {
    StringRef key;
    unsigned value, least, most;
  };
  for (auto [key, value, least, most] :
       {Range{"digit_width", parameters.digitWidth, 1, 4},
        Range{"lwe_dimension", parameters.lweDimension, 1, 4096},
        Range{"glwe_dimension", parameters.glweDimension, 1, 8},
        Range{"polynomial_size", parameters.polynomialSize, 256, 16384}})
    if (value < least || value > most)
      return refuse("'{0}' is {1}, but must be from {2} to {3}", key, value,
                    least, most);
  if (!std::has_single_bit(parameters.polynomialSize))
    return refuse("'polynomial_size' is {0}, but must be a power of two",
                  parameters.polynomialSize);
  if (parameters.splitTraceSteps > parameters.log2PolynomialSize())
    return refuse("'split_trace_steps' is {0}, but the trace has {1} steps",
                  parameters.splitTraceSteps, parameters.log2PolynomialSize());
  return Error::success();
}

Error checkGadgets(const Parameters &parameters) {
  struct Entry {
    StringRef key;
    Gadget gadget;
    unsigned modulusLog = Parameters::glweModulusLog;
  };
  for (auto [key, gadget, modulusLog] :
       {Entry{"keyswitch", parameters.keyswitch, Parameters::lweModulusLog},
        Entry{"bootstrap", parameters.bootstrap},
        Entry{"selector", parameters.selector},
        Entry{"trace", parameters.trace},
        Entry{"scheme_switch", parameters.schemeSwitch}}) {
    uint64_t bits = uint64_t{gadget.levels} * gadget.baseLog;
    if (bits == 0 || bits >= modulusLog)
      return refuse("'{0}' has {1} levels of {2} bits, but must cover from 1 "
                    "to {3} bits in all",
                    key, gadget.levels, gadget.baseLog, modulusLog - 1);
    constexpr unsigned most = 32;
    if (gadget.levels > most || gadget.baseLog > most)
      return refuse("'{0}' has {1} levels of {2} bits, but neither number may "
                    "exceed {3}",
                    key, gadget.levels, gadget.baseLog, most);
  }
  return Error::success();
}

Error checkNoiseWidth(StringRef key, double stdDev, unsigned dimension,
                      unsigned modulusLog) {
  // A width copied from tfhe-rs may differ from ours in its last bits.
  constexpr double tolerance = 1e-13;
  double least = std::sqrt(minimalSecureVariance(dimension, modulusLog));
  if (stdDev >= least * (1 - tolerance))
    return Error::success();
  return refuse("'{0}' is {1:e4}, which is insecure: a key of dimension {2} "
                "needs at least {3:e4}",
                key, stdDev, dimension, least * 1.0001);
}

Error checkFields(const Parameters &parameters) {
  if (Error error = checkName(parameters.name))
    return error;
  if (Error error = checkSizes(parameters))
    return error;
  if (Error error = checkGadgets(parameters))
    return error;
  double target = parameters.log2FailureTarget;
  if (!(target > log2FailureFloor && target <= -1))
    return refuse("'log2_failure_target' is {0}, but must be above {1:f0} and "
                  "at most -1",
                  target, log2FailureFloor);
  if (Error error =
          checkNoiseWidth("lwe_noise_std_dev", parameters.lweNoiseStdDev,
                          parameters.lweDimension, Parameters::lweModulusLog))
    return error;
  return checkNoiseWidth("glwe_noise_std_dev", parameters.glweNoiseStdDev,
                         parameters.digitDimension(),
                         Parameters::glweModulusLog);
}

/// Any program can be mapped as long as a refreshed digit is a valid argument.
/// A fresh digit is far quieter than that.
Error checkTarget(const NoiseModel &model) {
  unsigned width = model.digitWidth();
  if (!model.fits({}, width))
    return refuse("the set misses its own 'log2_failure_target' of {0:f1}: "
                  "the bootstrap of a noiseless digit fails with probability "
                  "2^{1:f1}",
                  model.log2FailureTarget(),
                  model.log2BootstrapFailure({}, width));
  Noise refreshed = model.afterPath({}, width);
  if (!model.fits(refreshed, width, NoiseClass::Argument))
    return refuse("the set misses its own 'log2_failure_target' of {0:f1}: a "
                  "refreshed digit has the variance 2^{1:f2}, but an argument "
                  "may have at most 2^{2:f2}",
                  model.log2FailureTarget(),
                  std::log2(model.effectiveVariance(refreshed)),
                  std::log2(model.assumed(NoiseClass::Argument).variance));
  return Error::success();
}

} // namespace

llvm::Expected<ParameterSet> ParameterSet::create(Parameters parameters) {
  if (Error error = checkFields(parameters))
    return error;
  ParameterSet set(std::move(parameters));
  if (Error error = checkTarget(NoiseModel(set)))
    return error;
  return set;
}

} // namespace scytale::noise
