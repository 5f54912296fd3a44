//===- Schedule.h - Groups values into tasks --------------------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_LOWERING_SCHEDULE_H
#define SCYTALE_LIB_MAPPING_LOWERING_SCHEDULE_H

#include "lib/Mapping/Lowering/ValueGraph.h"

#include "scytale/Mapping/LutNetwork.h"

#include <vector>

namespace scytale::mapping {

/// The part of a `ValueGraph` that some outputs need, in an order that can run.
struct Schedule {
  static constexpr uint32_t noTask = UINT32_MAX;

  Schedule(const ValueGraph &graph, llvm::ArrayRef<Digit> outputs);

  /// Each is either one sum, or choices that run as one network.
  std::vector<std::vector<uint32_t>> tasks;
  /// The digits that are bootstrapped or returned.
  std::vector<Digit> roots;
  std::vector<bool> isSelectorRead;
  /// By walk, the nodes that read it.
  std::vector<std::vector<uint32_t>> readings;

  // By node.
  std::vector<uint32_t> taskOf;
  std::vector<bool> leavesTask;

private:
  void findLive(const ValueGraph &graph);
  void scheduleCone(const ValueGraph &graph, uint32_t root);
};

/// The steps that compute `outputs`, and no others.
Circuit emitCircuit(const ValueGraph &graph,
                    llvm::ArrayRef<LutNetwork::Input> inputs,
                    llvm::ArrayRef<std::vector<Digit>> outputs,
                    const noise::Parameters &parameters);

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_LOWERING_SCHEDULE_H
