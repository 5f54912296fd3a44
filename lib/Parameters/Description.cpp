//===- Description.cpp - What the models say of a set, as JSON ------------===//

#include "scytale/Parameters/Description.h"

#include "scytale/Cost/CostModel.h"
#include "scytale/Noise/Conversions.h"
#include "scytale/Noise/Formulas.h"
#include "scytale/Noise/NoiseModel.h"
#include "scytale/Noise/Windows.h"
#include "scytale/Parameters/ParameterSearch.h"
#include "scytale/Parameters/Security.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace json = llvm::json;

using namespace scytale::noise;

namespace scytale {
namespace {

double traceVarianceWith(Parameters parameters, unsigned splitSteps) {
  parameters.splitTraceSteps = splitSteps;
  return traceVariance(parameters);
}

json::Object describeStages(const Parameters &parameters) {
  json::Object stages;
  auto add = [&](std::string name, double variance) {
    stages[std::move(name)] = log2Bounded(variance);
  };
  add("fresh", freshVariance(parameters));
  add("public_key", publicKeyVariance(parameters));
  add("keyswitch", keyswitchVariance(parameters));
  add("modulus_switch", modulusSwitchVariance(parameters));
  add("fft", fftVariance(parameters));
  add("blind_rotation", blindRotationVariance(parameters));
  add("trace", traceVariance(parameters));
  add("trace_unsplit", traceVarianceWith(parameters, 0));
  add("trace_split",
      traceVarianceWith(parameters, parameters.log2PolynomialSize()));
  add("scheme_switch", schemeSwitchVariance(parameters));
  add("packing", packingVariance(parameters));
  // Windows of 16 full digits: the widest that needs no rounding, and a wider.
  auto addWindows = [&](const std::string &name, auto formula,
                        unsigned exactTop) {
    auto window = [&](unsigned top) {
      AddendVariance each = formula(parameters, parameters.digitWidth, top);
      return 16 * (each.rounding + each.noise) + freshZeroVariance(parameters);
    };
    add(name, window(exactTop));
    add(name + "_rounded", window(32));
  };
  if (supportsWindows(parameters)) {
    addWindows("window_fresh", freshAddendVariance, parameters.freshScale());
    addWindows("window_rotated", rotatedAddendVariance,
               parameters.selector.levels * parameters.selector.baseLog);
  }
  auto addCmux = [&](const std::string &name, const std::string &suffix,
                     const ProductVariance &product) {
    add(name + suffix, product.total());
    add(name + "_clear" + suffix, product.total() - product.rounding);
  };
  auto [bootstrap, expansion] = chooseConversions(parameters);
  add("shared_trace", sharedTraceVariance(parameters, bootstrap));
  for (unsigned belowTop = 0; belowTop < parameters.digitWidth; ++belowTop) {
    std::string suffix = "_" + std::to_string(belowTop);
    add("extraction" + suffix, extractionVariance(parameters, belowTop));
    add("cmux_bound" + suffix,
        externalProductVariance(parameters, belowTop).total());
    addCmux("cmux", suffix,
            bootstrapProductVariance(parameters, bootstrap, belowTop));
  }
  if (expansion) {
    add("expansion_trace", sharedTraceVariance(parameters, *expansion));
    addCmux("cmux_expanded", "",
            expansionProductVariance(parameters, *expansion));
  }
  return stages;
}

json::Object describeConversions(const Parameters &parameters) {
  auto describe = [](const Conversion &conversion) -> json::Value {
    return json::Object{
        {"selector", json::Object{{"levels", conversion.selector.levels},
                                  {"base_log", conversion.selector.baseLog}}},
        {"block_size", conversion.blockSize},
        {"exact_splits", conversion.exactSplits}};
  };
  auto [bootstrap, expansion] = chooseConversions(parameters);
  return json::Object{
      {"bootstrap", describe(bootstrap)},
      {"expansion", expansion ? describe(*expansion) : nullptr}};
}

json::Object describeSpeed(const CostModel &costs) {
  return json::Object{{"blind_rotation", costs.rotationSeconds()},
                      {"lone_blind_rotation", costs.batchSeconds(1)},
                      {"selector", costs.selectorSeconds()},
                      {"expansion", costs.expansionSeconds()},
                      {"external_product", costs.externalProductSeconds()}};
}

json::Object describePaths(const NoiseModel &model) {
  auto longest = [&](unsigned uses, NoiseClass limit = NoiseClass::Result) {
    return model.longestPath({}, uses, model.digitWidth(), limit);
  };
  return json::Object{{"distinct_selectors", longest(1)},
                      {"reused_selectors", longest(SearchGoal().uses)},
                      {"one_selector", longest(UINT32_MAX)},
                      {"argument", longest(1, NoiseClass::Argument)},
                      {"boundary", longest(1, NoiseClass::Boundary)}};
}

} // namespace

json::Object describe(const ParameterSet &set) {
  NoiseModel model = set.noiseModel();
  return json::Object{
      {"name", set->name},
      {"parameters", set.toJSON()},
      {"content_hash", llvm::toHex(set.contentHash(), /*LowerCase=*/true)},
      {"security_bits", securityBits(*set)},
      {"log2_failure_target", set.log2FailureTarget()},
      {"log2_failure_noiseless",
       model.log2BootstrapFailure({}, set->digitWidth)},
      {"budget_log2_variance", log2Bounded(model.budget(set->digitWidth))},
      {"transport_log2_variance", log2Bounded(transportAllowance(*set))},
      {"longest_path", describePaths(model)},
      {"server_key_bytes", serverKeyBytes(*set)},
      {"server_key_memory_bytes", expandedServerKeyBytes(*set)},
      {"estimated_seconds", describeSpeed(CostModel(*set))},
      {"conversions", describeConversions(*set)},
      {"stages", describeStages(*set)}};
}

json::Object predict(const ParameterSet &set, const Chain &chain) {
  NoiseModel model = set.noiseModel();
  double cmux = model.cmuxVariance(set->digitWidth, 0);
  auto source = [&](unsigned uses) { return uses * cmux; };
  double full = source(std::min(chain.uses, chain.length));
  double last = source(chain.length % chain.uses);
  unsigned fullSources = chain.length / chain.uses;
  Noise noise = Noise{.variance = chain.length * cmux,
                      .largestSource = full,
                      .sourceSquares = fullSources * full * full + last * last}
                    .scaled(chain.weight);
  return json::Object{{"log2_variance", log2Bounded(noise.variance)},
                      {"log2_bootstrap_failure",
                       model.log2BootstrapFailure(noise, chain.width)},
                      {"log2_decryption_failure",
                       model.log2DecryptionFailure(noise, chain.width)}};
}

} // namespace scytale
