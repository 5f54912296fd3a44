//===- PublicValue.cpp - Clear integers, as far as they are known ---------===//

#include "PublicValue.h"

#include "scytale/Dialect/Scytale/ScytaleOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace scytale {

using MaybeBits = std::optional<APInt>;

/// A folder would intern every value, and a long loop has millions.
static MaybeBits evaluateBinary(Operation *op, const APInt &lhs,
                                const APInt &rhs) {
  return TypeSwitch<Operation *, MaybeBits>(op)
      .Case([&](arith::AddIOp) { return lhs + rhs; })
      .Case([&](arith::SubIOp) { return lhs - rhs; })
      .Case([&](arith::MulIOp) { return lhs * rhs; })
      .Case([&](arith::AndIOp) { return lhs & rhs; })
      .Case([&](arith::OrIOp) { return lhs | rhs; })
      .Case([&](arith::XOrIOp) { return lhs ^ rhs; })
      .Case<core::DivUIOp, core::DivSIOp, core::RemUIOp, core::RemSIOp,
            core::ShLIOp, core::ShRUIOp, core::ShRSIOp>(
          [&](auto total) { return total.evaluate(lhs, rhs); })
      .Case([&](arith::CmpIOp compare) {
        return APInt(1, static_cast<uint64_t>(arith::applyCmpPredicate(
                            compare.getPredicate(), lhs, rhs)));
      })
      .Default([](Operation *) { return std::nullopt; });
}

static MaybeBits evaluateKnown(Operation *op, ArrayRef<PublicValue> operands) {
  Type type = op->getResult(0).getType();
  unsigned width = type.isIndex() ? IndexType::kInternalStorageBitWidth
                                  : type.getIntOrFloatBitWidth();
  if (APInt bits; matchPattern(op, m_ConstantInt(&bits)))
    return bits;
  if (isa<arith::ExtUIOp>(op))
    return operands[0].bits.zext(width);
  if (isa<arith::ExtSIOp, arith::TruncIOp, arith::IndexCastOp>(op))
    return operands[0].bits.sextOrTrunc(width);
  if (operands.size() == 2)
    return evaluateBinary(op, operands[0].bits, operands[1].bits);
  return std::nullopt;
}

static PublicValue readConstantTable(tensor::ExtractOp read,
                                     ArrayRef<PublicValue> indices) {
  DenseIntElementsAttr table;
  if (indices.size() != 1 ||
      !matchPattern(read.getTensor(), m_Constant(&table)))
    return {};
  if (!indices[0].isKnown())
    return {indices[0].kind};
  uint64_t index = indices[0].bits.getLimitedValue();
  if (index >= static_cast<uint64_t>(table.size()))
    return {};
  return PublicValue::known(table.getValues<APInt>()[index]);
}

PublicValue evaluatePublicOp(Operation *op, ArrayRef<PublicValue> operands) {
  if (op->getNumResults() != 1 || !op->getResult(0).getType().isIntOrIndex())
    return {};
  if (auto read = dyn_cast<tensor::ExtractOp>(op))
    return readConstantTable(read, operands.drop_front());
  if (isa<arith::SelectOp>(op) && operands[0].isKnown())
    return operands[operands[0].bits.isOne() ? 1 : 2];

  PublicValue::Kind kind = PublicValue::Kind::Known;
  for (const PublicValue &operand : operands)
    kind = std::max(kind, operand.kind);
  if (kind != PublicValue::Kind::Known)
    return {kind};
  MaybeBits bits = evaluateKnown(op, operands);
  return bits ? PublicValue::known(*bits) : PublicValue();
}

std::optional<uint64_t> countRounds(const APInt &lower, const APInt &upper,
                                    const APInt &step) {
  if (lower.sge(upper))
    return 0;
  if (!step.isStrictlyPositive())
    return std::nullopt;
  // The distance is positive, so it fits when read as unsigned.
  return llvm::APIntOps::RoundingUDiv(upper - lower, step, APInt::Rounding::UP)
      .getLimitedValue();
}

} // namespace scytale
