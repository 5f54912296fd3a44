//===- SideExits.cpp - Counts the loops that can also break ---------------===//
//
// `for (i = 0; i < n; i++) if (x[i] == key) return i;` has a secret exit, so it
// needs a public limit, and `n` is one even when it comes at run time. Such a
// loop is made to run all its rounds, of which those after an exit do nothing.
//
//===----------------------------------------------------------------------===//

#include "lib/Import/C/Counters.h"
#include "lib/Import/C/Steps.h"

#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

/// The exit whose count limits a loop, if the loop needs rewriting.
static BasicBlock *findLimit(Loop *loop, ScalarEvolution &evolution,
                             const Program &program) {
  if (!loop->isLoopSimplifyForm() ||
      loop->getExitingBlock() == loop->getHeader())
    return nullptr;
  SmallVector<BasicBlock *> exiting;
  loop->getExitingBlocks(exiting);
  BasicBlock *limit = nullptr;
  bool isSecret = true;
  for (BasicBlock *block : exiting) {
    const SCEV *count = evolution.getExitCount(loop, block);
    // The common pipeline finds a constant limit itself, and can stop early.
    if (isa<SCEVConstant>(count))
      return nullptr;
    if (isSecret && canExpand(count, loop, evolution)) {
      limit = block;
      isSecret = looksSecret(count, program);
    }
  }
  return exiting.size() > 1 || isSecret ? limit : nullptr;
}

/// Keeps in memory each value that passes to the next round or out of the loop,
/// so that edges can be moved freely.
static SmallVector<AllocaInst *> demote(Loop *loop,
                                        ArrayRef<BasicBlock *> exits) {
  SmallVector<AllocaInst *> slots;
  auto demotePhis = [&](BasicBlock *block) {
    for (PHINode &phi : make_early_inc_range(block->phis()))
      if (AllocaInst *slot = DemotePHIToStack(&phi))
        slots.push_back(slot);
  };
  for_each(exits, demotePhis);
  SmallVector<Instruction *> escaping;
  for (BasicBlock *block : loop->blocks())
    for (Instruction &instruction : *block)
      if (any_of(instruction.users(), [&](User *user) {
            return !loop->contains(cast<Instruction>(user));
          }))
        escaping.push_back(&instruction);
  for (Instruction *instruction : escaping)
    slots.push_back(DemoteRegToStack(*instruction));

  // Otherwise an outer loop would carry their old values.
  Builder builder(loop->getLoopPreheader()->getTerminator());
  for (AllocaInst *slot : slots)
    builder.CreateStore(Constant::getNullValue(slot->getAllocatedType()), slot);
  demotePhis(loop->getHeader());
  return slots;
}

static void runAllRounds(Loop *loop, BasicBlock *limit, Analyses &analyses,
                         Program &program) {
  ScalarEvolution &evolution = analyses.evolution;
  bool mayNotEnd = assumesAnEnd(loop, limit, analyses);
  BasicBlock *header = loop->getHeader();
  BasicBlock *preheader = loop->getLoopPreheader();
  Function &function = *header->getParent();
  SmallVector<BasicBlock *> exits;
  loop->getUniqueExitBlocks(exits);
  Value *rounds = expandCount(loop, limit, evolution, program);
  Counters counters = findCounters(loop, evolution);

  Builder builder(preheader->getTerminator());
  builder.SetCurrentDebugLocation(loop->getLoopLatch()->back().getDebugLoc());
  rounds = builder.CreateAdd(rounds, builder.getInt64(1));
  auto addBlock = [&] {
    return BasicBlock::Create(function.getContext(), "", &function, header);
  };
  BasicBlock *test = addBlock(), *guard = addBlock();
  BasicBlock *next = addBlock(), *after = addBlock();
  PHINode *round = PHINode::Create(builder.getInt64Ty(), 2, "", test);
  replaceCounters(counters, loop, round);
  SmallVector<AllocaInst *> slots = demote(loop, exits);

  // The first flag is set by every exit, and each other by its own.
  SmallVector<Value *> flags;
  for (size_t i = 0; i < exits.size(); ++i) {
    slots.push_back(
        Builder(&function.front().front()).CreateAlloca(builder.getInt1Ty()));
    flags.push_back(slots.back());
    builder.CreateStore(builder.getFalse(), flags.back());
  }
  auto redirect = [&](BasicBlock *from, BasicBlock *to) {
    for (BasicBlock *block : loop->blocks())
      block->getTerminator()->replaceSuccessorWith(from, to);
  };
  redirect(header, next);
  for (auto [exit, flag] : zip(exits, flags)) {
    builder.SetInsertPoint(addBlock());
    redirect(exit, builder.GetInsertBlock());
    builder.CreateStore(builder.getTrue(), flags.front());
    builder.CreateStore(builder.getTrue(), flag);
    builder.CreateBr(next);
  }

  auto read = [&](Value *flag) {
    return builder.CreateLoad(builder.getInt1Ty(), flag);
  };
  preheader->getTerminator()->replaceSuccessorWith(header, test);
  builder.SetInsertPoint(test);
  builder.CreateCondBr(builder.CreateICmpULT(round, rounds), guard, after);
  builder.SetInsertPoint(guard);
  builder.CreateCondBr(read(flags.front()), next, header);
  builder.SetInsertPoint(next);
  round->addIncoming(builder.getInt64(0), preheader);
  round->addIncoming(builder.CreateAdd(round, builder.getInt64(1)), next);
  builder.CreateBr(test);
  builder.SetInsertPoint(after);
  if (mayNotEnd)
    checkEnd(builder, read(flags.front()), program);
  for (auto [exit, flag] : drop_begin(zip(exits, flags))) {
    BasicBlock *otherwise = addBlock();
    builder.CreateCondBr(read(flag), exit, otherwise);
    builder.SetInsertPoint(otherwise);
  }
  builder.CreateBr(exits.front());

  DominatorTree dominators(function);
  PromoteMemToReg(slots, dominators);
}

void c::removeSideExits(Function &function, Program &program) {
  for (bool changed = true; std::exchange(changed, false);) {
    Analyses analyses(function);
    simplifyLoops(analyses);
    SmallVector<Loop *, 4> loops = analyses.loops.getLoopsInPreorder();
    for (Loop *loop : reverse(loops)) {
      if (BasicBlock *limit = findLimit(loop, analyses.evolution, program)) {
        runAllRounds(loop, limit, analyses, program);
        changed = true;
        break;
      }
    }
  }
}
