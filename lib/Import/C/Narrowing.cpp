//===- Narrowing.cpp - Undoes C's integer promotions ----------------------===//
//
// `total += x` on bytes is a sum of ints, cut back to a byte. A run of those
// must reach the mapper as one sum, with no casts between its terms.
//
//===----------------------------------------------------------------------===//

#include "lib/Import/C/Steps.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

constexpr unsigned kDeepest = 256;

/// The low bits of `value`, as they can be used at `user`.
static Value *narrow(Value *value, Type *type, Instruction *user,
                     unsigned depth) {
  auto *source = dyn_cast<Instruction>(value);
  if (source && isa<ZExtInst, SExtInst>(source))
    return Builder(source).CreateIntCast(source->getOperand(0), type,
                                         isa<SExtInst>(source));
  // With one use each, these are a tree: nothing is computed twice.
  if (!source || !source->hasOneUse() || depth == kDeepest)
    return Builder(user).CreateTrunc(value, type);

  auto operand = [&](unsigned number) {
    return narrow(source->getOperand(number), type, source, depth + 1);
  };
  switch (source->getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::And:
  case Instruction::Or:
  case Instruction::Xor: {
    Value *lhs = operand(0);
    Value *rhs = operand(1);
    return Builder(source).CreateBinOp(
        cast<BinaryOperator>(source)->getOpcode(), lhs, rhs);
  }
  case Instruction::Select: {
    Value *ifTrue = operand(1);
    Value *ifFalse = operand(2);
    return Builder(source).CreateSelect(source->getOperand(0), ifTrue, ifFalse);
  }
  case Instruction::PHI: {
    auto *wide = cast<PHINode>(source);
    PHINode *phi = Builder(wide).CreatePHI(type, wide->getNumIncomingValues());
    // The edges from one block must all bring the same value.
    SmallDenseMap<BasicBlock *, Value *> narrowed;
    for (auto [incoming, block] :
         zip(wide->incoming_values(), wide->blocks())) {
      if (!narrowed.contains(block))
        narrowed[block] =
            narrow(incoming, type, block->getTerminator(), depth + 1);
      phi->addIncoming(narrowed[block], block);
    }
    return phi;
  }
  default:
    return Builder(user).CreateTrunc(value, type);
  }
}

/// What an operand was before `promotion` or the like of it, or null.
static Value *getUnpromoted(Value *operand, const CastInst &promotion) {
  if (auto *constant = dyn_cast<ConstantInt>(operand)) {
    const APInt &value = constant->getValue();
    unsigned width = promotion.getSrcTy()->getIntegerBitWidth();
    bool fits = isa<SExtInst>(promotion) ? value.isSignedIntN(width)
                                         : value.isIntN(width);
    return fits ? ConstantInt::get(promotion.getSrcTy(), value.trunc(width))
                : nullptr;
  }
  auto *other = dyn_cast<CastInst>(operand);
  return other && other->getOpcode() == promotion.getOpcode() &&
                 other->getSrcTy() == promotion.getSrcTy()
             ? other->getOperand(0)
             : nullptr;
}

/// This lets scalar evolution see narrow counters, and minimums.
static void narrowComparison(ICmpInst *test) {
  auto found = find_if(test->operand_values(), IsaPred<ZExtInst, SExtInst>);
  if (found == test->operand_values().end())
    return;
  auto *promotion = cast<CastInst>(*found);
  Value *lhs = getUnpromoted(test->getOperand(0), *promotion);
  Value *rhs = getUnpromoted(test->getOperand(1), *promotion);
  if (lhs && rhs)
    replace(test, Builder(test).CreateICmp(isa<SExtInst>(promotion)
                                               ? test->getPredicate()
                                               : test->getUnsignedPredicate(),
                                           lhs, rhs));
}

void c::narrowArithmetic(Function &function) {
  for (TruncInst *cut : collect<TruncInst>(function))
    replace(cut, narrow(cut->getOperand(0), cut->getType(), cut, 0));
  for_each(collect<ICmpInst>(function), narrowComparison);
}
