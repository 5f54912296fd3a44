//===- scytale-params.cpp - Asks the noise and cost models ----------------===//
//
// `scytale params` is the command for users. This prints only JSON.
//
//===----------------------------------------------------------------------===//

#include "scytale/Parameters/Description.h"
#include "scytale/Parameters/ParameterSearch.h"
#include "scytale/Parameters/Probability.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"

#include <cmath>

using namespace scytale;
namespace cl = llvm::cl;
namespace json = llvm::json;

namespace {

cl::SubCommand listCommand("list", "Describe each shipped set");
cl::SubCommand showCommand("show", "Describe one set");
cl::SubCommand predictCommand("predict", "Predict the noise of a CMUX chain");
cl::SubCommand searchCommand("search", "Find the fastest sets for a target");

cl::opt<std::string> setName("params", cl::desc("A set's name or file"),
                             cl::init("default"), cl::sub(showCommand),
                             cl::sub(predictCommand));
cl::opt<bool> allowInsecure("allow-insecure-parameters",
                            cl::desc("Accept a set below 128-bit security"),
                            cl::sub(showCommand), cl::sub(predictCommand));

cl::opt<unsigned> length("length", cl::desc("The chain's CMUXes"),
                         cl::sub(predictCommand));
cl::opt<unsigned> uses("uses", cl::desc("The uses of each selector"),
                       cl::init(1), cl::sub(predictCommand));
cl::opt<unsigned> width("width", cl::desc("The bits of its digit; 0 for all"),
                        cl::sub(predictCommand));
cl::opt<unsigned> weight("weight", cl::desc("What its digit is multiplied by"),
                         cl::init(1), cl::sub(predictCommand));

cl::opt<std::string> name("name", cl::desc("What to call the sets"),
                          cl::init(SearchGoal().name), cl::sub(searchCommand));
cl::opt<std::string> failure("failure", cl::desc("The target of a bootstrap"),
                             cl::init("2^-128"), cl::sub(searchCommand));
cl::opt<double> bootstraps("bootstraps", cl::desc("How many share that target"),
                           cl::init(1), cl::sub(searchCommand));
cl::opt<unsigned> digitWidth("digit-width", cl::desc("The bits of a digit"),
                             cl::init(SearchGoal().digitWidth),
                             cl::sub(searchCommand));
cl::list<unsigned> paths("paths", cl::desc("Find a set for each path length"),
                         cl::CommaSeparated, cl::sub(searchCommand));
cl::opt<double> products("products", cl::desc("External products a rotation"),
                         cl::init(SearchGoal().productsPerRotation),
                         cl::sub(searchCommand));
cl::opt<uint64_t> maxKeyBytes("max-key-bytes",
                              cl::desc("The largest server key"),
                              cl::init(UINT64_MAX), cl::sub(searchCommand));
cl::opt<unsigned> polynomialSize("polynomial-size", cl::desc("N; 0 for any"),
                                 cl::sub(searchCommand));

const llvm::ExitOnError orExit("error: ");

ParameterSet loadSet() {
  return orExit(ParameterSet::load(
      setName, allowInsecure ? Security::Waived : Security::Required));
}

json::Value listSets() {
  json::Array sets;
  for (const ParameterSet &set : ParameterSet::allShipped())
    sets.push_back(describe(set));
  return sets;
}

json::Value predictChain() {
  ParameterSet set = loadSet();
  return predict(set, {.length = length,
                       .uses = std::max(uses.getValue(), 1U),
                       .width = width == 0 ? set->digitWidth : width,
                       .weight = weight});
}

/// Each set that is found also has the `text` of its file.
json::Value searchSets() {
  double log2Target =
      orExit(parseLog2Probability(failure)) - std::log2(bootstraps);
  SearchGoal goal{.name = name,
                  .digitWidth = digitWidth,
                  .log2FailureTarget = std::floor(log2Target),
                  .productsPerRotation = products,
                  .maxServerKeyBytes = maxKeyBytes,
                  .polynomialSize = polynomialSize};
  json::Array sets;
  for (unsigned path : paths) {
    goal.path = path;
    if (std::optional<ParameterSet> set = searchParameters(goal)) {
      json::Object description = describe(*set);
      description["text"] = set->toText();
      sets.push_back(std::move(description));
    }
  }
  return sets;
}

json::Value answer() {
  if (showCommand)
    return describe(loadSet());
  if (predictCommand)
    return predictChain();
  return searchCommand ? searchSets() : listSets();
}

} // namespace

int main(int argc, char **argv) {
  llvm::InitLLVM llvm(argc, argv);
  cl::ParseCommandLineOptions(argc, argv, "Scytale's noise and cost models\n");
  llvm::outs() << llvm::formatv("{0:2}\n", answer());
}
