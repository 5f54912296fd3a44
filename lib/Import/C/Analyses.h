//===- Analyses.h - LLVM's analyses of one function -------------*- C++ -*-===//

#ifndef SCYTALE_IMPORT_C_ANALYSES_H
#define SCYTALE_IMPORT_C_ANALYSES_H

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"

namespace scytale::c {

struct Analyses {
  explicit Analyses(llvm::Function &function)
      : target(function.getParent()->getTargetTriple()), library(target),
        assumptions(function), dominators(function), loops(dominators),
        evolution(function, library, assumptions, dominators, loops) {}

  llvm::TargetLibraryInfoImpl target;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::ScalarEvolution evolution;
};

/// Whether every call of the function passes through a block.
inline bool alwaysRuns(llvm::BasicBlock &block) {
  llvm::Function &function = *block.getParent();
  return llvm::PostDominatorTree(function).dominates(&block, &function.front());
}

} // namespace scytale::c

#endif // SCYTALE_IMPORT_C_ANALYSES_H
