//===- Intrinsics.cpp - Spells out LLVM's intrinsics ----------------------===//

#include "lib/Import/C/Steps.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

/// Reverses the order of the groups of `size` bits.
static Value *reverseGroups(Builder &builder, Value *word, unsigned size) {
  unsigned width = word->getType()->getIntegerBitWidth();
  Value *result = Constant::getNullValue(word->getType());
  for (unsigned from = 0; from < width; from += size) {
    Value *group = builder.CreateAnd(builder.CreateLShr(word, from),
                                     APInt::getLowBitsSet(width, size));
    result =
        builder.CreateOr(result, builder.CreateShl(group, width - size - from));
  }
  return result;
}

static Value *shiftFunnel(Builder &builder, IntrinsicInst &call) {
  auto *type = cast<IntegerType>(call.getType());
  unsigned width = type->getBitWidth();
  Type *wide = builder.getIntNTy(2 * width);
  Value *pair = builder.CreateOr(
      builder.CreateShl(builder.CreateZExt(call.getArgOperand(0), wide), width),
      builder.CreateZExt(call.getArgOperand(1), wide));
  Value *amount = builder.CreateZExt(
      builder.CreateURem(call.getArgOperand(2), ConstantInt::get(type, width)),
      wide);
  return builder.CreateTrunc(
      call.getIntrinsicID() == Intrinsic::fshr
          ? builder.CreateLShr(pair, amount)
          : builder.CreateLShr(builder.CreateShl(pair, amount), width),
      type);
}

/// Computes the exact result, and then flags or saturates an overflow.
static Value *checkOverflow(Builder &builder, BinaryOpIntrinsic &call) {
  auto *type = cast<IntegerType>(call.getLHS()->getType());
  unsigned width = type->getBitWidth();
  bool isSigned = call.isSigned();
  Type *wide = builder.getIntNTy(
      call.getBinaryOp() == Instruction::Mul ? 2 * width : width + 1);
  auto widen = [&](Value *value) {
    return builder.CreateIntCast(value, wide, isSigned);
  };
  Value *lhs = widen(call.getLHS());
  Value *exact =
      builder.CreateBinOp(call.getBinaryOp(), lhs, widen(call.getRHS()));
  Value *wrapped = builder.CreateTrunc(exact, type);
  Value *overflows = builder.CreateICmpNE(widen(wrapped), exact);
  if (isa<WithOverflowInst>(call)) {
    Value *pair = PoisonValue::get(call.getType());
    return builder.CreateInsertValue(
        builder.CreateInsertValue(pair, wrapped, 0), overflows, 1);
  }
  Value *limit = builder.getInt(call.getBinaryOp() == Instruction::Sub
                                    ? APInt::getZero(width)
                                    : APInt::getAllOnes(width));
  if (isSigned)
    limit =
        builder.CreateSelect(builder.CreateIsNeg(exact),
                             builder.getInt(APInt::getSignedMinValue(width)),
                             builder.getInt(APInt::getSignedMaxValue(width)));
  return builder.CreateSelect(overflows, limit, wrapped);
}

/// Among the magnitudes of floats, each class is an interval.
static Value *testClass(Builder &builder, Value *real, FPClassTest classes) {
  const fltSemantics &format = real->getType()->getFltSemantics();
  unsigned width = real->getType()->getScalarSizeInBits();
  Value *bits = builder.CreateBitCast(real, builder.getIntNTy(width));
  Value *size = builder.CreateAnd(bits, APInt::getSignedMaxValue(width));
  APInt infinity = APFloat::getInf(format).bitcastToAPInt();
  std::pair<APInt, FPClassTest> starts[] = {
      {APInt(width, 1), fcSubnormal},
      {APFloat::getSmallestNormalized(format).bitcastToAPInt(), fcNormal},
      {infinity, fcInf},
      {infinity + 1, fcSNan},
      {APFloat::getQNaN(format).bitcastToAPInt(), fcQNan}};
  auto testSide = [&](FPClassTest side) {
    auto isWanted = [&](FPClassTest kind) {
      return (classes & kind & side) != 0;
    };
    bool wasWanted = isWanted(fcZero);
    Value *result = builder.getInt1(wasWanted);
    for (const auto &[start, kind] : starts)
      if (std::exchange(wasWanted, isWanted(kind)) != isWanted(kind))
        result = builder.CreateXor(
            result, builder.CreateICmpUGE(size, builder.getInt(start)));
    return result;
  };
  Value *ifPositive = testSide(fcPositive | fcNan);
  if (fneg(classes) == classes)
    return ifPositive;
  Value *ifNegative = testSide(fcNegative | fcNan);
  return builder.CreateSelect(builder.CreateIsNeg(bits), ifNegative,
                              ifPositive);
}

/// What stands for a call, or null if it stays.
static Value *expand(IntrinsicInst &call) {
  Builder builder(&call);
  if (auto *checked = dyn_cast<BinaryOpIntrinsic>(&call))
    return checkOverflow(builder, *checked);
  switch (call.getIntrinsicID()) {
  case Intrinsic::bswap:
    return reverseGroups(builder, call.getArgOperand(0), 8);
  case Intrinsic::bitreverse:
    return reverseGroups(builder, call.getArgOperand(0), 1);
  case Intrinsic::fshl:
  case Intrinsic::fshr:
    return shiftFunnel(builder, call);
  case Intrinsic::fmuladd:
    return builder.CreateFAdd(
        builder.CreateFMul(call.getArgOperand(0), call.getArgOperand(1)),
        call.getArgOperand(2));
  case Intrinsic::is_fpclass:
    return testClass(
        builder, call.getArgOperand(0),
        static_cast<FPClassTest>(
            cast<ConstantInt>(call.getArgOperand(1))->getZExtValue()));
  case Intrinsic::invariant_start:
    return Constant::getNullValue(call.getType());
  case Intrinsic::launder_invariant_group:
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
  case Intrinsic::annotation:
  case Intrinsic::ptr_annotation:
  case Intrinsic::threadlocal_address:
    return call.getArgOperand(0);
  case Intrinsic::is_constant:
  case Intrinsic::stacksave:
    return Constant::getNullValue(call.getType());
  case Intrinsic::abs:
  case Intrinsic::ctlz:
  case Intrinsic::cttz:
    // The flag that makes the extreme operand undefined.
    call.setArgOperand(1, builder.getFalse());
    return nullptr;
  default:
    return nullptr;
  }
}

static bool isHint(const IntrinsicInst &call) {
  return call.getType()->isVoidTy() &&
         (call.isAssumeLikeIntrinsic() ||
          is_contained({Intrinsic::stackrestore, Intrinsic::prefetch},
                       call.getIntrinsicID()));
}

void c::expandIntrinsics(Function &function) {
  for (IntrinsicInst *call : collect<IntrinsicInst>(function)) {
    if (isHint(*call))
      call->eraseFromParent();
    else if (call->getType()->isVectorTy())
      continue;
    else if (Value *replacement = expand(*call))
      replace(call, replacement);
  }
}
