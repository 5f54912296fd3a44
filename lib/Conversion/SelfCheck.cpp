//===- SelfCheck.cpp - Each stage against the one before ------------------===//

#include "SelfCheck.h"

#include "PublicRounds.h"
#include "ReadNetwork.h"

#include "scytale/Mapping/Equivalence.h"
#include "scytale/Mapping/Simulation.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::mapping;

template <typename Function>
static LogicalResult compare(const Network<Function> &source, Behavior result,
                             StringRef stage, secret::GenericOp circuit,
                             unsigned maxVectors, bool inRounds) {
  SmallVector<unsigned> widths =
      llvm::map_to_vector(circuit.getBody()->getArgumentTypes(), [](Type type) {
        return type.getIntOrFloatBitWidth();
      });
  auto expected = [&](ArrayRef<APInt> inputs) {
    return simulate(source, inputs.take_front(source.inputs.size()));
  };
  if (llvm::Error error =
          checkEquivalence(widths, expected, result, maxVectors,
                           inRounds ? sampleRounds(circuit) : nullptr))
    return emitError(circuit.getLoc()) << "a fault in Scytale: " << stage
                                       << " changed this circuit's meaning: "
                                       << llvm::toString(std::move(error));
  return success();
}

LogicalResult scytale::checkMapping(const Netlist &netlist,
                                    secret::GenericOp circuit,
                                    unsigned maxVectors, bool inRounds) {
  SourceTable sources;
  FailureOr<LutNetwork> network = readLutNetwork(circuit, sources);
  if (failed(network))
    return failure();
  return compare(
      netlist,
      [&](ArrayRef<APInt> inputs) { return simulate(*network, inputs); },
      "mapping", circuit, maxVectors, inRounds);
}

LogicalResult scytale::checkLowering(const LutNetwork &network,
                                     const Circuit &lowered,
                                     unsigned polynomialSize,
                                     secret::GenericOp circuit,
                                     unsigned maxVectors) {
  bool hasAmounts = llvm::any_of(network.cells, [](const auto &cell) {
    const auto *sum = std::get_if<WeightedSumForm>(&cell.function);
    return sum && !sum->publicTerms.empty();
  });
  return compare(
      network,
      [&](ArrayRef<APInt> inputs) {
        return simulate(lowered, inputs, polynomialSize);
      },
      "lowering", circuit, maxVectors, /*inRounds=*/hasAmounts);
}
