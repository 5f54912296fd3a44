//===- WriteAmounts.cpp - Rotation amounts as clear ops -------------------===//

#include "Steps.h"

#include "scytale/Dialect/Scytale/ScytaleOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::mapping;

namespace {
class AmountWriter {
public:
  explicit AmountWriter(secret::GenericOp circuit)
      : circuit(circuit), builder(circuit.getLoc(), circuit) {}

  void write(const Amounts &amounts) {
    for (const Amounts::Step &step : amounts.steps)
      values.push_back(
          std::visit([&](const auto &kind) { return writeStep(kind); }, step));
    SmallVector<Value> results;
    for (Amounts::Operand result : amounts.results) {
      results.push_back(resize(values[result], Amounts::resultWidth));
      circuit.getBody()->addArgument(results.back().getType(),
                                     circuit.getLoc());
    }
    circuit.getInputsMutable().append(results);
  }

private:
  static constexpr unsigned stepWidth = 64;

  Value writeStep(const Amounts::Field &field) {
    Value bits = field.isOfInput ? circuit->getOperand(field.operand)
                                 : values[field.operand];
    unsigned width = bits.getType().getIntOrFloatBitWidth();
    if (field.low > 0)
      bits = builder.create<core::ShRSIOp>(bits, constant(field.low, width));
    if (!field.isSigned || field.low + field.width < width)
      bits = resize(bits, field.width);
    return resize(bits, stepWidth, field.isSigned);
  }

  Value writeStep(const Amounts::Sum &sum) {
    Value total;
    if (sum.constant != 0 || sum.terms.empty())
      total = constant(sum.constant);
    for (auto [operand, factor] : sum.terms) {
      Value term = values[operand];
      if (factor != 1)
        term = builder.create<arith::MulIOp>(term, constant(factor));
      total = total ? builder.create<arith::AddIOp>(total, term) : term;
    }
    return total;
  }

  Value writeStep(Amounts::NegativePart part) {
    Value value = values[part.operand];
    Value sign = builder.create<core::ShRSIOp>(value, constant(stepWidth - 1));
    return builder.create<arith::AndIOp>(value, sign);
  }

  Value resize(Value value, unsigned width, bool isSigned = true) {
    return convertScalarToDtype(builder, builder.getLoc(), value,
                                builder.getIntegerType(width), !isSigned);
  }

  Value constant(int64_t value, unsigned width = stepWidth) {
    IntegerAttr attribute =
        builder.getIntegerAttr(builder.getIntegerType(width), value);
    Value &result = constants[attribute];
    if (!result)
      result = builder.create<arith::ConstantOp>(attribute);
    return result;
  }

  secret::GenericOp circuit;
  ImplicitLocOpBuilder builder;
  std::vector<Value> values; ///< By step.
  DenseMap<Attribute, Value> constants;
};
} // namespace

void scytale::writeAmounts(const Amounts &amounts, secret::GenericOp circuit) {
  AmountWriter(circuit).write(amounts);
}
