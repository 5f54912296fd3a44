//===- ParameterSet.cpp - Validates parameters ----------------------------===//

#include "scytale/Parameters/ParameterSet.h"

#include "scytale/Noise/Formulas.h"
#include "scytale/Noise/NoiseModel.h"
#include "scytale/Parameters/Security.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using llvm::Error;
using llvm::StringRef;

using namespace scytale::noise;

namespace scytale {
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
  if (parameters.lweBlockSize != 1 && parameters.lweBlockSize != 3)
    return refuse("'lwe_block_size' is {0}, but must be 1 or 3",
                  parameters.lweBlockSize);
  if (parameters.lweDimension % parameters.lweBlockSize != 0)
    return refuse("'lwe_dimension' is {0}, but must be a multiple of "
                  "'lwe_block_size'",
                  parameters.lweDimension);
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
                      unsigned modulusLog, Security security) {
  if (!(stdDev > 0 && stdDev < 1))
    return refuse("'{0}' is {1:e4}, but must be between 0 and 1", key, stdDev);
  double bits = securityBits(stdDev, dimension, modulusLog);
  if (bits >= leastSecurityBits || security == Security::Waived)
    return Error::success();
  return refuse("'{0}' is {1:e4}, which is insecure: it gives a key of "
                "dimension {2} about {3:f0} bits of security, and {4:f0} bits "
                "need at least {5:e4} (for tests only, "
                "--allow-insecure-parameters accepts it)",
                key, stdDev, dimension, std::floor(bits), leastSecurityBits,
                secureStdDev(leastSecurityBits, dimension, modulusLog));
}

Error checkFields(const Parameters &parameters, Security security) {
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
  if (Error error = checkNoiseWidth(
          "lwe_noise_std_dev", parameters.lweNoiseStdDev,
          binaryLweDimension(parameters), Parameters::lweModulusLog, security))
    return error;
  return checkNoiseWidth("glwe_noise_std_dev", parameters.glweNoiseStdDev,
                         parameters.digitDimension(),
                         Parameters::glweModulusLog, security);
}

/// Any program can be mapped as long as a refreshed digit can pass from one
/// circuit to the next.
Error checkTarget(const ParameterSet &set) {
  NoiseModel model = set.noiseModel();
  unsigned width = model.digitWidth();
  if (!model.fits({}, width))
    return refuse("the bootstrap of a noiseless digit fails with probability "
                  "2^{0:f1}",
                  model.log2BootstrapFailure({}, width));
  Noise refreshed = model.assumed(NoiseClass::Argument);
  if (!model.fits(refreshed, width, NoiseClass::Boundary))
    return refuse("a refreshed digit has the variance 2^{0:f2}, but may have "
                  "at most 2^{1:f2}",
                  std::log2(refreshed.variance),
                  std::log2(model.assumed(NoiseClass::Boundary).variance));
  return Error::success();
}

/// The model takes two bootstraps of one ciphertext to be independent. The
/// kernel makes them so by how it breaks ties in the keyswitch's top level.
Error checkKeyswitchTies(const Parameters &parameters) {
  constexpr unsigned leastTies = 32;
  unsigned most = std::bit_width(parameters.digitDimension() / leastTies) - 1;
  if (parameters.keyswitch.baseLog <= most)
    return Error::success();
  return refuse("'keyswitch' has a base of {0} bits, but may have {1} at most, "
                "or copies of a ciphertext may get the same noise",
                parameters.keyswitch.baseLog, most);
}

Error checkTransport(const Parameters &parameters) {
  double variance = transportVariance(parameters);
  double allowance = transportAllowance(parameters);
  if (variance <= allowance)
    return Error::success();
  return refuse("encryption or compression can add the variance 2^{0:f2} to a "
                "digit, but may add at most 2^{1:f2}; 'trace' or "
                "'glwe_noise_std_dev' is too noisy",
                std::log2(variance), std::log2(allowance));
}

} // namespace

llvm::Expected<ParameterSet> ParameterSet::create(Parameters parameters,
                                                  Security security) {
  if (Error error = checkFields(parameters, security))
    return error;
  ParameterSet set(std::move(parameters));
  if (Error error = set.isSecure() ? checkTransport(*set) : Error::success())
    return error;
  if (Error error = checkTarget(set))
    return refuse("the set misses its own 'log2_failure_target' of {0:f1}: {1}",
                  set.log2Target, toString(std::move(error)));
  // Sets for tests are made small or noisy on purpose.
  if (!set.isSecure())
    return set;
  if (Error error = checkKeyswitchTies(*set))
    return error;
  return set;
}

bool ParameterSet::isSecure() const {
  return securityBits(parameters) >= leastSecurityBits;
}

llvm::Expected<ParameterSet>
ParameterSet::tightened(double log2FailureTarget) const {
  ParameterSet set = *this;
  set.log2Target = std::min(log2Target, log2FailureTarget);
  if (Error error = checkTarget(set))
    return refuse("'{0}' cannot hold a bootstrap to 2^{1:f1}: {2}", set->name,
                  set.log2Target, toString(std::move(error)));
  return set;
}

double ParameterSet::tightestLog2FailureTarget() const {
  double met = log2Target;
  for (double missed = log2FailureFloor; met - missed > 0.1;) {
    double middle = (met + missed) / 2;
    (errorToBool(tightened(middle).takeError()) ? missed : met) = middle;
  }
  return met;
}

} // namespace scytale
