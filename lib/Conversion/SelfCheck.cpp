//===- SelfCheck.cpp - Each stage against the one before ------------------===//

#include "SelfCheck.h"

#include "ReadNetwork.h"

#include "scytale/Mapping/Equivalence.h"
#include "scytale/Mapping/Simulation.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::mapping;

template <typename Function>
static LogicalResult compare(const Network<Function> &source, Behavior result,
                             StringRef stage, Location loc,
                             unsigned maxVectors) {
  SmallVector<unsigned> widths = llvm::map_to_vector(
      source.inputs, [](const auto &input) { return input.width; });
  auto expected = [&](ArrayRef<APInt> inputs) {
    return simulate(source, inputs);
  };
  if (llvm::Error error =
          checkEquivalence(widths, expected, result, maxVectors))
    return emitError(loc) << "a fault in Scytale: " << stage
                          << " changed this circuit's meaning: "
                          << llvm::toString(std::move(error));
  return success();
}

LogicalResult scytale::checkMapping(const Netlist &netlist,
                                    secret::GenericOp circuit,
                                    unsigned maxVectors) {
  SourceTable sources;
  FailureOr<LutNetwork> network = readLutNetwork(circuit, sources);
  if (failed(network))
    return failure();
  return compare(
      netlist,
      [&](ArrayRef<APInt> inputs) { return simulate(*network, inputs); },
      "mapping", circuit.getLoc(), maxVectors);
}

LogicalResult scytale::checkLowering(const LutNetwork &network,
                                     const Circuit &lowered,
                                     unsigned polynomialSize, Location loc,
                                     unsigned maxVectors) {
  return compare(
      network,
      [&](ArrayRef<APInt> inputs) {
        return simulate(lowered, inputs, polynomialSize);
      },
      "lowering", loc, maxVectors);
}
