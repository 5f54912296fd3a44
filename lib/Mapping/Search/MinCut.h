//===- MinCut.h - The cheapest vertices that part a graph -------*- C++ -*-===//

#ifndef SCYTALE_LIB_MAPPING_SEARCH_MINCUT_H
#define SCYTALE_LIB_MAPPING_SEARCH_MINCUT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <vector>

namespace scytale::mapping {

struct CutVertex {
  unsigned cost = 1;
  bool isStart = false;
  bool isEnd = false;
  llvm::SmallVector<uint32_t, 2> successors;
};

/// The cheapest vertices that meet every path from a start to an end. Among
/// equals, those nearest the starts.
std::vector<uint32_t> findMinCut(llvm::ArrayRef<CutVertex> graph);

} // namespace scytale::mapping

#endif // SCYTALE_LIB_MAPPING_SEARCH_MINCUT_H
