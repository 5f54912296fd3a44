//===- Secrecy.h - Which loops a secret may end -----------------*- C++ -*-===//
//
// The partial evaluator settles what is secret. This is an estimate that errs
// toward secret. It follows data, memory by columns, and control.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_IMPORT_C_SECRECY_H
#define SCYTALE_IMPORT_C_SECRECY_H

#include "lib/Import/C/Analyses.h"
#include "lib/Import/C/Program.h"

namespace scytale::c {

class Secrecy {
public:
  Secrecy(llvm::Function &function, const llvm::LoopInfo &loops,
          const Program &program);

  bool hasSecretExit(const llvm::Loop *loop) const {
    return secretLoops.contains(loop);
  }
  /// A loop's counter is public inside it, and secret after a secret exit.
  bool isSecret(const llvm::Value *value, const llvm::BasicBlock *at) const;

private:
  bool visit(llvm::Instruction &instruction);
  void addBranch(llvm::BasicBlock *fork);

  const llvm::LoopInfo &loops;
  const Program &program;
  llvm::PostDominatorTree postDominators;
  llvm::DenseSet<const llvm::Value *> values;
  llvm::DenseSet<unsigned> columns;
  /// The blocks that a secret decides to run, and those where its sides meet.
  llvm::DenseSet<const llvm::BasicBlock *> guarded, joins;
  llvm::DenseSet<const llvm::Loop *> secretLoops;
};

} // namespace scytale::c

#endif // SCYTALE_IMPORT_C_SECRECY_H
