//===- Secrecy.cpp - Which loops a secret may end -------------------------===//

#include "lib/Import/C/Secrecy.h"

#include "lib/Import/C/Counters.h"

#include "llvm/ADT/PostOrderIterator.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

Secrecy::Secrecy(Function &function, const LoopInfo &loops,
                 const Program &program)
    : loops(loops), program(program), postDominators(function) {
  for (const Parameter &parameter : program.parameters)
    for (const Port &port : parameter.ports)
      if (parameter.isSecret)
        columns.insert(port.column);
  ReversePostOrderTraversal<Function *> order(&function);
  for (bool grew = true; std::exchange(grew, false);)
    for (BasicBlock *block : order)
      for (Instruction &instruction : *block)
        grew |= visit(instruction);
}

bool Secrecy::isSecret(const Value *value, const BasicBlock *at) const {
  const auto *source = dyn_cast<Instruction>(value);
  if (!source)
    return false;
  for (const Loop *loop = loops.getLoopFor(source->getParent());
       loop && !loop->contains(at); loop = loop->getParentLoop())
    if (hasSecretExit(loop))
      return true;
  return values.contains(value);
}

void Secrecy::addBranch(BasicBlock *fork) {
  DomTreeNode *meeting = postDominators[fork]->getIDom();
  BasicBlock *end = meeting ? meeting->getBlock() : nullptr;
  SetVector<BasicBlock *> region;
  region.insert_range(successors(fork));
  for (size_t i = 0; i < region.size(); ++i) {
    BasicBlock *block = region[i];
    for (Loop *loop = loops.getLoopFor(fork); loop && !loop->contains(block);
         loop = loop->getParentLoop())
      if (secretLoops.insert(loop).second)
        guarded.insert_range(loop->blocks());
    bool isHeader = loops.isLoopHeader(block);
    if (!isHeader)
      joins.insert(block);
    if (block == end || (isHeader && loops.getLoopFor(block)->contains(fork)))
      continue;
    guarded.insert(block);
    region.insert_range(successors(block));
  }
}

/// Returns whether it has found the instruction to be secret only now.
bool Secrecy::visit(Instruction &instruction) {
  if (values.contains(&instruction))
    return false;
  BasicBlock *block = instruction.getParent();
  StringRef kind = marker::kindOf(&instruction);
  if (none_of(instruction.operands(),
              [&](Value *operand) { return isSecret(operand, block); }) &&
      !(isa<PHINode>(instruction) && joins.contains(block)) &&
      !(kind == marker::kStore && guarded.contains(block)) &&
      !(kind == marker::kLoad &&
        columns.contains(getView(instruction, program).column)))
    return false;
  values.insert(&instruction);
  if (kind == marker::kStore)
    columns.insert(getView(instruction, program).column);
  if (instruction.isTerminator())
    addBranch(block);
  return true;
}
