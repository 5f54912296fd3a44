//===- Addresses.cpp - Pointers as indices and as integers ----------------===//

#include "lib/Import/C/Addresses.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/Utils/Local.h"

#include <numeric>

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

Address::Address(Value *pointer, const PointsTo &pointsTo,
                 const DataLayout &layout)
    : pointsTo(pointsTo), root(pointer) {
  // Arithmetic may bring back a pointer that a subscript took past its array.
  bool isFinal = true;
  while (isa<GEPOperator>(root) || marker::kindOf(root) == marker::kField) {
    if (auto *gep = dyn_cast<GEPOperator>(root)) {
      Displacement displacement(*gep, layout);
      offset.constant += displacement.constant;
      for (const Displacement::Term &term : reverse(displacement.terms))
        (isFinal && term.extent != 0 ? offset.subscripts : offset.terms)
            .push_back(term);
      isFinal &= displacement.staysInside;
    } else {
      Value *size = cast<User>(root)->getOperand(1);
      fields.push_back({offset, cast<ConstantInt>(size)->getSExtValue()});
    }
    steps.push_back(cast<User>(root));
    root = steps.back()->getOperand(0);
  }
  std::reverse(offset.subscripts.begin(), offset.subscripts.end());
}

Error c::requireShape(const Instruction &at, const Access &access,
                      const PointsTo &pointsTo, const Program &program) {
  if (!access.isOutside && !access.isStepped)
    return Error::success();
  const Parameter *parameter =
      program.findParameter(pointsTo.getObjects()[access.root.object].variable);
  if (!parameter || parameter->kind != Parameter::Kind::UnshapedPointer)
    return Error::success();
  return refuse(at, "'" + parameter->name +
                        "' is used as an array here, but its length is not "
                        "known; add --shape " +
                        parameter->name + "=N, or declare it as " +
                        parameter->name + "[N]");
}

Access Address::locate(const Target &target, int64_t size) const {
  int64_t objectSize = pointsTo.getObjects()[target.object].size;
  Access access{target, {target.start + offset.constant, size}};
  Footprint &footprint = access.footprint;
  int64_t stride = target.stride;
  access.isStepped = stride >= objectSize;
  for (const Displacement::Term &term : offset.terms) {
    stride = std::gcd(stride, term.stride);
    access.isStepped |= term.stride >= objectSize;
  }

  int64_t end = objectSize;
  if (stride != 0) {
    Target reach = target;
    for (User *step : reverse(steps))
      reach = pointsTo.advance(*step, reach);
    end = reach.end;
    int64_t first = reach.begin + mod(footprint.offset - reach.begin, stride);
    access.firstIndex = (footprint.offset - first) / stride;
    footprint.offset = first;
    footprint.axes.push_back({(end - size - first) / stride + 1, stride});
  }
  for (const Displacement::Term &term : offset.subscripts)
    footprint.axes.push_back({term.extent, term.stride});
  access.isOutside = footprint.offset < 0 || footprint.offset + size > end;
  return access;
}

SmallVector<Access, 1> Address::getAccesses(int64_t size) const {
  return map_to_vector<1>(pointsTo.lookup(root), [&](const Target &target) {
    return locate(target, size);
  });
}

Value *Address::emitTest(Builder &builder, const Access &access) const {
  Value *address = builder.CreatePtrToInt(root, builder.getInt64Ty());
  int64_t base = getAddress(access.root.object);
  if (access.root.stride == 0)
    return builder.CreateICmpEQ(address,
                                builder.getInt64(base + access.root.start));
  return builder.CreateICmpEQ(builder.CreateLShr(address, kOffsetBits),
                              builder.getInt64(base >> kOffsetBits));
}

/// Only the low bits of the quotient are right. A secret needs no divider so.
static Value *divideExactly(Builder &builder, Value *multiple,
                            int64_t divisor) {
  unsigned twos = countr_zero(static_cast<uint64_t>(divisor));
  APInt inverse = APInt(32, divisor >> twos).multiplicativeInverse();
  return builder.CreateMul(builder.CreateAShr(multiple, twos),
                           builder.getInt64(inverse.getZExtValue()));
}

SmallVector<Value *> Address::emitIndices(Builder &builder,
                                          const Access &access) const {
  auto widen = [&](Value *index) {
    return builder.CreateSExtOrTrunc(index, builder.getInt64Ty());
  };
  SmallVector<Value *> indices;
  if (access.firstIndex) {
    int64_t stride = access.footprint.axes.front().stride;
    Value *index = builder.getInt64(*access.firstIndex);
    if (access.root.stride != 0) {
      Value *moved = builder.CreateSub(
          builder.CreatePtrToInt(root, builder.getInt64Ty()),
          builder.getInt64(getAddress(access.root.object) + access.root.start));
      index = builder.CreateAdd(index, divideExactly(builder, moved, stride));
    }
    for (const Displacement::Term &term : offset.terms)
      index = builder.CreateAdd(
          index, builder.CreateMul(widen(term.index),
                                   builder.getInt64(term.stride / stride)));
    indices.push_back(index);
  }
  for (const Displacement::Term &term : offset.subscripts)
    indices.push_back(widen(term.index));
  return indices;
}

namespace {

class PointerRemover {
public:
  PointerRemover(Function &function, const PointsTo &pointsTo)
      : function(function), pointsTo(pointsTo),
        word(Type::getInt64Ty(function.getContext())) {}
  void run();

private:
  Value *lookup(Value *pointer) const;
  /// The integer that stands for an instruction, or null if it stays.
  Value *convert(Instruction &instruction) const;

  Function &function;
  const PointsTo &pointsTo;
  IntegerType *word;
  DenseMap<Value *, Value *> integers;
};

} // namespace

Value *PointerRemover::lookup(Value *pointer) const {
  if (auto *constant = dyn_cast<Constant>(pointer))
    return ConstantInt::get(word, pointsTo.evaluate(constant));
  if (isa<AllocaInst>(pointer))
    return ConstantInt::get(word, getAddress(pointsTo.getNumber(pointer)));
  return integers.at(pointer);
}

Value *PointerRemover::convert(Instruction &instruction) const {
  Builder builder(&instruction);
  auto operand = [&](unsigned i) { return lookup(instruction.getOperand(i)); };
  if (isa<PtrToIntInst>(instruction))
    return builder.CreateZExtOrTrunc(operand(0), instruction.getType());
  if (auto *test = dyn_cast<ICmpInst>(&instruction))
    if (test->getOperand(0)->getType()->isPointerTy())
      return builder.CreateICmp(test->getPredicate(), operand(0), operand(1));
  if (!instruction.getType()->isPointerTy())
    return nullptr;

  switch (instruction.getOpcode()) {
  case Instruction::Alloca: // `lookup` knows those that are used
    return PoisonValue::get(word);
  case Instruction::PHI:
    return builder.CreatePHI(word, instruction.getNumOperands());
  case Instruction::IntToPtr:
    return builder.CreateZExtOrTrunc(instruction.getOperand(0), word);
  case Instruction::Select:
    return builder.CreateSelect(instruction.getOperand(0), operand(1),
                                operand(2));
  case Instruction::GetElementPtr:
    return builder.CreateAdd(
        operand(0), emitGEPOffset(&builder, function.getDataLayout(),
                                  &instruction, /*NoAssumptions=*/true));
  default:
    return operand(0);
  }
}

void PointerRemover::run() {
  SmallVector<Instruction *> pointers;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function)) {
    for (Instruction &instruction : make_early_inc_range(*block)) {
      for (Use &use : instruction.operands())
        if (isa<ConstantExpr>(use.get()) && use->getType()->isIntegerTy())
          use = ConstantInt::get(use->getType(),
                                 pointsTo.evaluate(cast<Constant>(use.get())));
      Value *integer = convert(instruction);
      if (instruction.getType()->isPointerTy()) {
        integers[&instruction] = integer;
        pointers.push_back(&instruction);
      } else if (integer) {
        replace(&instruction, integer);
      }
    }
  }
  for (Instruction *pointer : pointers)
    if (auto *phi = dyn_cast<PHINode>(pointer))
      for (auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
        cast<PHINode>(integers.at(phi))->addIncoming(lookup(value), block);
  for (Instruction *pointer : pointers)
    replace(pointer, PoisonValue::get(pointer->getType()));
}

void c::removePointers(Function &function, const PointsTo &pointsTo) {
  PointerRemover(function, pointsTo).run();
}
