//===- Scalars.cpp - Makes SSA values of the columns of one integer -------===//
//
// SROA leaves a global in memory, and a struct with an array that is indexed at
// run time. A counter in one of those must be a phi for its loop to be counted,
// and a bound must be read before the loop.
//
//===----------------------------------------------------------------------===//

#include "lib/Import/C/Counters.h"
#include "lib/Import/C/Steps.h"

#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

static bool isStore(const CallInst *access) {
  return marker::kindOf(access) == marker::kStore;
}

/// A port's column is read once at the start, and written once at the end.
static AllocaInst *moveToSlot(Function &function, const Column &column,
                              bool isPort, ArrayRef<CallInst *> accesses) {
  Builder builder(&function.front().front());
  Type *type = builder.getIntNTy(column.width);
  Value *view = accesses.front()->getOperand(0);
  AllocaInst *slot = builder.CreateAlloca(type);
  Value *initial = column.initial.empty() ? Constant::getNullValue(type)
                                          : builder.getInt(column.initial[0]);
  builder.SetCurrentDebugLocation(accesses.front()->getDebugLoc());
  builder.CreateStore(
      isPort ? marker::create(builder, marker::kLoad, type, view) : initial,
      slot);
  if (isPort && any_of(accesses, isStore)) {
    for (BasicBlock &block : function) {
      if (!isa<ReturnInst>(block.back()))
        continue;
      builder.SetInsertPoint(&block.back());
      marker::create(builder, marker::kStore, builder.getVoidTy(),
                     {view, builder.CreateLoad(type, slot)});
    }
  }
  for (CallInst *access : accesses) {
    builder.SetInsertPoint(access);
    if (isStore(access))
      builder.CreateStore(access->getOperand(1), slot);
    else
      access->replaceAllUsesWith(builder.CreateLoad(type, slot));
    access->eraseFromParent();
  }
  return slot;
}

void c::promoteScalarColumns(Function &function, const Program &program) {
  std::vector<SmallVector<CallInst *>> accesses(program.columns.size());
  for (StringRef kind : {marker::kLoad, marker::kStore})
    for (CallInst *access : marker::collect(function, kind))
      accesses[getView(*access, program).column].push_back(access);
  DenseSet<size_t> ports;
  for (const Parameter &parameter : program.parameters)
    for (const Port &port : parameter.ports)
      ports.insert(port.column);

  SmallVector<AllocaInst *> slots;
  auto isWhole = [&](CallInst *access) {
    return getView(*access, program).axes.empty();
  };
  for (auto [number, column, own] : enumerate(program.columns, accesses))
    if (own.size() > 1 && all_of(own, isWhole) &&
        all_of(column.shape, [](int64_t size) { return size == 1; }))
      slots.push_back(
          moveToSlot(function, column, ports.contains(number), own));
  DominatorTree dominators(function);
  PromoteMemToReg(slots, dominators);
}

void c::hoistLoopBounds(Function &function, const Program &program) {
  DenseSet<unsigned> written;
  for (CallInst *store : marker::collect(function, marker::kStore))
    written.insert(getView(*store, program).column);
  Analyses analyses(function);
  for (CallInst *load : marker::collect(function, marker::kLoad)) {
    Loop *loop = analyses.loops.getLoopFor(load->getParent());
    if (!loop || loop->getHeader() != load->getParent() ||
        !loop->getLoopPreheader() || !loop->isLoopExiting(load->getParent()) ||
        written.contains(getView(*load, program).column))
      continue;
    bool changed = false;
    if (all_of(load->args(), [&](Value *index) {
          return loop->makeLoopInvariant(index, changed);
        }))
      load->moveBefore(
          loop->getLoopPreheader()->getTerminator()->getIterator());
  }
}
