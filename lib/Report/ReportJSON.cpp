//===- ReportJSON.cpp - The report as JSON --------------------------------===//

#include "scytale/Report/ProgramReport.h"

#include "scytale/Noise/NoiseModel.h"
#include "scytale/Parameters/Security.h"

#include <cmath>

namespace json = llvm::json;

namespace scytale {

static json::Object describe(const Work &work, const CostModel &costs) {
  return json::Object{{"blind_rotations", work.blindRotations},
                      {"selectors", work.selectors},
                      {"expansions", work.expansions},
                      {"expanded_bits", work.expandedBits},
                      {"external_products", work.externalProducts},
                      {"additions", work.additions},
                      {"estimated_seconds", costs.seconds(work)}};
}

static json::Object describe(const ProgramReport::Line &line,
                             const CostModel &costs) {
  json::Object object = describe(line.work, costs);
  // A file's name need not be UTF-8.
  object["file"] =
      json::isUTF8(line.file) ? line.file.str() : json::fixUTF8(line.file);
  object["line"] = line.number;
  return object;
}

static json::Object describe(const ProgramReport::Loop &loop,
                             const CostModel &costs) {
  json::Object object = describe(loop.line, costs);
  object["rounds"] = loop.rounds;
  object["boundary_rotations"] = loop.boundaryRotations;
  object["refreshes"] = loop.refreshes;
  return object;
}

static json::Object describe(const ProgramReport::LoopBody &body,
                             const CostModel &costs) {
  json::Object object =
      describe(static_cast<const ProgramReport::Loop &>(body), costs);
  object["depth"] = body.depth;
  object["log2_failure"] = body.log2Failure;
  return object;
}

static json::Object describe(const ProgramReport::RunTimeLoop &loop,
                             const CostModel &costs) {
  json::Array groups;
  for (const ProgramReport::LoopBody &body : loop.groups)
    groups.push_back(describe(body, costs));
  json::Object object = describe(loop.round, costs);
  object["groups"] = std::move(groups);
  return object;
}

static json::Value describe(const std::optional<Prediction> &result) {
  if (!result)
    return nullptr;
  return json::Object{{"log2_failure", result->log2Failure},
                      {"log2_variance", result->log2FloodedVariance.value_or(
                                            result->log2Variance)}};
}

static json::Object describe(const CostModel &costs) {
  double rotation = costs.batchSeconds(2) - costs.batchSeconds(1);
  return json::Object{
      {"batch_seconds", costs.batchSeconds(1) - rotation},
      {"rotation_seconds", rotation},
      {"selector_seconds", costs.selectorSeconds()},
      {"expansion_seconds", costs.expansionSeconds()},
      {"external_product_seconds", costs.externalProductSeconds()}};
}

static json::Object describe(const ProgramReport::Call &call,
                             const CostModel &costs) {
  auto describeAll = [&](const auto &items) {
    json::Array array;
    for (const auto &item : items)
      array.push_back(describe(item, costs));
    return array;
  };
  json::Object object = describe(call.work, costs);
  object["depth"] = call.depth;
  object["exact"] = call.isExact;
  object["by_line"] = describeAll(call.lines);
  object["rolled_loops"] = describeAll(call.countedLoops);
  object["run_time_loops"] = describeAll(call.runTimeLoops);
  object["log2_failure"] = call.log2Failure;
  object["log2_failure_per_bootstrap"] = call.log2WorstBootstrap;
  return object;
}

static json::Object describe(const ProgramReport::SteadyState &state,
                             const CostModel &costs) {
  json::Object object = describe(state.work, costs);
  object["calls"] = state.calls;
  object["arguments"] = json::Array(state.arguments);
  return object;
}

json::Value toJSON(const ProgramReport &report) {
  const ParameterSet &set = report.parameters;
  CostModel costs(*set);
  json::Array results;
  for (const std::optional<Prediction> &result : report.results)
    results.push_back(describe(result));

  json::Object object = describe(report.fresh, costs);
  object["fed_back"] = describe(report.fedBack, costs);
  object["steady_state"] = describe(report.steadyState, costs);
  object["params"] = set->name;
  object["log2_failure_target"] = set.log2FailureTarget();
  object["security_bits"] = securityBits(*set);
  object["switching_log2_variance"] =
      std::log2(set.noiseModel().switchingVariance());
  object["cost_model"] = describe(costs);
  object["kept_digits"] = report.keptDigits;
  object["results"] = std::move(results);
  object["argument_log2_variance"] = report.argumentLog2Variance;
  return object;
}

} // namespace scytale
