//===- Semantics.cpp - The value, range and cost of each term -------------===//

#include "lib/Transforms/Frontend/Symbolic/Semantics.h"

#include "lib/Transforms/Frontend/Symbolic/BitField.h"
#include "lib/Transforms/Frontend/Symbolic/IntrinsicTerms.h"
#include "scytale/Dialect/Scytale/ScytaleOps.h"

#include "llvm/Support/ErrorHandling.h"

using namespace scytale;
using namespace scytale::frontend;

constexpr std::pair<Kind, llvm::StringLiteral> kOpNames[] = {
    {Kind::Add, "arith.addi"},      {Kind::Sub, "arith.subi"},
    {Kind::Mul, "arith.muli"},      {Kind::DivU, "scytale.divui"},
    {Kind::DivS, "scytale.divsi"},  {Kind::RemU, "scytale.remui"},
    {Kind::RemS, "scytale.remsi"},  {Kind::And, "arith.andi"},
    {Kind::Or, "arith.ori"},        {Kind::Xor, "arith.xori"},
    {Kind::Shl, "scytale.shli"},    {Kind::ShrU, "scytale.shrui"},
    {Kind::ShrS, "scytale.shrsi"},  {Kind::ExtendU, "arith.extui"},
    {Kind::ExtendS, "arith.extsi"}, {Kind::Truncate, "arith.trunci"}};

llvm::StringRef frontend::getOpName(Kind kind) {
  for (auto [each, name] : kOpNames)
    if (each == kind)
      return name;
  llvm_unreachable("no op has just this meaning");
}

std::optional<Kind> frontend::findKind(llvm::StringRef opName) {
  for (auto [kind, name] : kOpNames)
    if (name == opName)
      return kind;
  return std::nullopt;
}

APInt frontend::foldBinary(Kind kind, const APInt &lhs, const APInt &rhs) {
  switch (kind) {
  case Kind::Add:
    return lhs + rhs;
  case Kind::Sub:
    return lhs - rhs;
  case Kind::Mul:
    return lhs * rhs;
  case Kind::DivU:
    return core::DivUIOp::evaluate(lhs, rhs);
  case Kind::DivS:
    return core::DivSIOp::evaluate(lhs, rhs);
  case Kind::RemU:
    return core::RemUIOp::evaluate(lhs, rhs);
  case Kind::RemS:
    return core::RemSIOp::evaluate(lhs, rhs);
  case Kind::And:
    return lhs & rhs;
  case Kind::Or:
    return lhs | rhs;
  case Kind::Xor:
    return lhs ^ rhs;
  case Kind::Shl:
    return core::ShLIOp::evaluate(lhs, rhs);
  case Kind::ShrU:
    return core::ShRUIOp::evaluate(lhs, rhs);
  case Kind::ShrS:
    return core::ShRSIOp::evaluate(lhs, rhs);
  case Kind::Equal:
    return APInt(1, lhs == rhs);
  case Kind::LessU:
    return APInt(1, lhs.ult(rhs));
  case Kind::LessS:
    return APInt(1, lhs.slt(rhs));
  default:
    llvm_unreachable("not a binary op");
  }
}

APInt frontend::foldCast(Kind kind, const APInt &value, unsigned width) {
  return kind == Kind::ExtendS ? value.sext(width) : value.zextOrTrunc(width);
}

static ConstantRange decide(bool always, bool never) {
  if (always || never)
    return APInt(1, always);
  return ConstantRange::getFull(1);
}

/// LLVM's ranges leave out what LLVM leaves undefined, so they serve only where
/// the operands rule that out.
ConstantRange frontend::inferBinaryRange(Kind kind, const ConstantRange &lhs,
                                         const ConstantRange &rhs) {
  unsigned width = lhs.getBitWidth();
  APInt zero = APInt::getZero(width);
  ConstantRange any = ConstantRange::getFull(width);
  auto atMostLhs = [&] {
    return ConstantRange::getNonEmpty(zero, lhs.getUnsignedMax() + 1);
  };
  auto dividesSigned = [&] {
    return !rhs.contains(zero) && !rhs.contains(~zero);
  };
  auto shiftsWithin = [&] { return rhs.getUnsignedMax().ult(width); };
  switch (kind) {
  case Kind::Add:
    return lhs.add(rhs);
  case Kind::Sub:
    return lhs.sub(rhs);
  case Kind::Mul:
    return lhs.multiply(rhs);
  case Kind::DivU:
    return rhs.contains(zero) ? any : lhs.udiv(rhs);
  case Kind::DivS:
    return dividesSigned() ? lhs.sdiv(rhs) : any;
  case Kind::RemU:
    return rhs.contains(zero) ? atMostLhs() : lhs.urem(rhs);
  case Kind::RemS:
    return dividesSigned() ? lhs.srem(rhs) : any;
  case Kind::And:
    return lhs.binaryAnd(rhs);
  case Kind::Or:
    return lhs.binaryOr(rhs);
  case Kind::Xor:
    return lhs.binaryXor(rhs);
  case Kind::Shl:
    return shiftsWithin() ? lhs.shl(rhs) : any;
  case Kind::ShrU:
    return shiftsWithin() ? lhs.lshr(rhs) : atMostLhs();
  case Kind::ShrS:
    return shiftsWithin() ? lhs.ashr(rhs) : any;
  case Kind::Equal:
    return decide(false, lhs.intersectWith(rhs).isEmptySet());
  case Kind::LessU:
    return decide(lhs.getUnsignedMax().ult(rhs.getUnsignedMin()),
                  lhs.getUnsignedMin().uge(rhs.getUnsignedMax()));
  case Kind::LessS:
    return decide(lhs.getSignedMax().slt(rhs.getSignedMin()),
                  lhs.getSignedMin().sge(rhs.getSignedMax()));
  default:
    llvm_unreachable("not a binary op");
  }
}

ConstantRange frontend::inferCastRange(Kind kind, const ConstantRange &range,
                                       unsigned width) {
  return kind == Kind::ExtendS ? range.signExtend(width)
                               : range.zextOrTrunc(width);
}

static ConstantRange unite(ArrayRef<Term *> terms) {
  ConstantRange range = terms.front()->range;
  for (Term *term : terms.drop_front())
    if (!range.contains(term->range))
      range = range.unionWith(term->range);
  return range;
}

ConstantRange frontend::inferRange(Kind kind, ArrayRef<Term *> operands,
                                   unsigned width) {
  const ConstantRange &first = operands.front()->range;
  if (isBinary(kind))
    return inferBinaryRange(kind, first, operands[1]->range);
  if (isCast(kind))
    return inferCastRange(kind, first, width);
  switch (kind) {
  case Kind::Select:
  case Kind::Choose:
    return unite(operands.drop_front());
  case Kind::Splat:
  case Kind::Elements:
    return unite(operands);
  case Kind::Insert:
  case Kind::Store:
    return unite({operands[0], operands[2]});
  case Kind::Extract:
  case Kind::Lookup:
    return first;
  default:
    return ConstantRange::getFull(width);
  }
}

ConstantRange frontend::roundUpToBits(const ConstantRange &range) {
  unsigned width = range.getBitWidth();
  BitField field = BitField::of(range);
  ConstantRange all = ConstantRange::getFull(field.width);
  return field.sign == Sign::Signed ? all.sextOrTrunc(width)
                                    : all.zextOrTrunc(width);
}

/// The bits of a value that are more than its extension.
static uint64_t countBits(const Term *term) {
  return BitField::of(term->range).width;
}

uint64_t frontend::estimateGates(const Term &term) {
  constexpr uint64_t kClearOp = 2;
  constexpr uint64_t kControl = 16;
  constexpr uint64_t kBulkOp = 64;
  ArrayRef<Term *> operands = term.operands;
  if (isControl(term.kind))
    return kControl + kClearOp * operands.size();
  if (term.kind == Kind::Elements)
    return term.scope ? operands.size() : 0;
  if (term.kind >= Kind::Lookup && term.kind <= Kind::WideSum)
    return kBulkOp;
  if (operands.empty())
    return 0;
  if (term.kind == Kind::Intrinsic)
    return estimateIntrinsic(term);
  if (!term.secret || term.isArray())
    return kClearOp;

  uint64_t first = countBits(operands.front());
  uint64_t last = countBits(operands.back());
  bool byConstant = operands.back()->isConstant();
  switch (term.kind) {
  case Kind::Add:
  case Kind::Sub:
    // In a long sum, each addend costs only its own bits.
    return byConstant ? first : std::min(first, last);
  case Kind::Mul:
    return first + (byConstant ? 0 : first * last / 4);
  case Kind::DivU:
  case Kind::DivS:
  case Kind::RemU:
  case Kind::RemS:
    return byConstant ? first * std::min<uint64_t>(last, 16) : first * last;
  case Kind::And:
  case Kind::Or:
  case Kind::Xor:
    return byConstant ? 1 : std::max(first, last);
  case Kind::Equal:
  case Kind::LessU:
  case Kind::LessS:
    return std::max(first, last);
  case Kind::Shl:
  case Kind::ShrU:
  case Kind::ShrS:
    return byConstant ? 1 : term.width * llvm::Log2_32_Ceil(term.width);
  case Kind::Select:
    return countBits(&term);
  case Kind::Choose: {
    // A table of constants packs many entries to a word.
    bool isTable = llvm::all_of(operands.drop_front(),
                                [](Term *term) { return term->isConstant(); });
    return operands.size() * countBits(&term) / (isTable ? 16 : 2) + 1;
  }
  case Kind::Extract:
    return kClearOp;
  default:
    return 1;
  }
}

bool frontend::isCostly(const Term &term) {
  if (term.kind == Kind::Mul)
    return llvm::all_of(term.operands, [](Term *factor) {
      return factor->secret && countBits(factor) > 1;
    });
  return term.secret && (term.kind == Kind::Intrinsic ||
                         (term.kind >= Kind::DivU && term.kind <= Kind::RemS));
}
