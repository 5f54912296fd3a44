//===- EmittedValues.cpp - Maps terms to SSA values -----------------------===//

#include "lib/Transforms/Frontend/Symbolic/EmittedValues.h"

#include "scytale/Dialect/Scytale/ScytaleOps.h"
#include "scytale/Dialect/Secret/SecretOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

Type Stored::getType(MLIRContext *context) const {
  Type scalar = IntegerType::get(context, field.width);
  if (secret)
    scalar = secret::SecretType::get(scalar);
  return length ? RankedTensorType::get(length, scalar) : scalar;
}

Value EmittedValues::compress(Location loc, Value value, BitField field) {
  if (field.shift != 0)
    value = core::ShRUIOp::create(builder, loc, value,
                                  builder.create<arith::ConstantIntOp>(
                                      loc, value.getType(), field.shift));
  return convertScalarToDtype(builder, loc, value,
                              builder.getIntegerType(field.width),
                              /*isUnsignedCast=*/true);
}

Value EmittedValues::expand(Location loc, Value value, BitField field,
                            unsigned width) {
  Type type = builder.getIntegerType(width);
  value = convertScalarToDtype(builder, loc, value, type,
                               field.sign == Sign::Unsigned);
  if (field.shift == 0)
    return value;
  return core::ShLIOp::create(
      builder, loc, value,
      builder.create<arith::ConstantIntOp>(loc, type, field.shift));
}

void EmittedValues::define(const Term *term, Value value, BitField field) {
  if (term->isArray()) {
    values[term] = value;
    return;
  }
  storedValues[{term, value.getType(), field.shift}] = value;
  if (auto type = dyn_cast<secret::SecretType>(value.getType()))
    value = secret::RevealOp::create(builder, term->loc, type.getValueType(),
                                     value);
  value = expand(term->loc, value, field, term->width);
  // An array that is a port may store far more than this term needs to read.
  BitField varying = storage.getVarying(term);
  if (term->secret && 2 * varying.width <= field.width)
    value = expand(term->loc, compress(term->loc, value, varying), varying,
                   term->width);
  values[term] = value;
}

Value EmittedValues::emitLiteral(const Term *term) {
  if (term->isConstant())
    return builder.create<arith::ConstantIntOp>(
        term->loc, builder.getIntegerType(term->width), term->getValue());
  Stored stored = Stored::of(storage, term);
  auto elements = llvm::map_to_vector(term->operands, [&](Term *element) {
    return element->getValue().extractBits(stored.field.width,
                                           stored.field.shift);
  });
  return arith::ConstantOp::create(
      builder, term->loc,
      DenseElementsAttr::get(
          cast<ShapedType>(stored.getType(builder.getContext())), elements));
}

Value EmittedValues::getValue(const Term *term) {
  if (Value known = values.lookup(term))
    return known;
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(prologueEnd);
  return values[term] = emitLiteral(term);
}

/// The extension goes into the circuit, which thus sees how few bits can vary.
Value EmittedValues::getNarrowed(const Term *term) {
  Value value = getValue(term);
  BitField field = BitField::of(term->range);
  Operation *op = value.getDefiningOp();
  if (field.width == term->width || term->isConstant() ||
      (isa_and_nonnull<arith::ExtUIOp, arith::ExtSIOp>(op) &&
       op->getOperand(0).getType().isInteger(field.width)))
    return value;
  Value &known = narrowed[term];
  if (!known) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointAfterValue(value);
    known = expand(term->loc, compress(term->loc, value, field), field,
                   term->width);
  }
  return known;
}

Value EmittedValues::getPosition(const Term *term) {
  if (Value known = positions.lookup(term))
    return known;
  OpBuilder::InsertionGuard guard(builder);
  if (term->isConstant()) {
    builder.setInsertionPoint(prologueEnd);
    return positions[term] = builder.create<arith::ConstantIndexOp>(
               term->loc, term->getValue().getSExtValue());
  }
  builder.setInsertionPointAfterValue(getValue(term));
  return positions[term] = arith::IndexCastOp::create(
             builder, term->loc, builder.getIndexType(), getValue(term));
}

Value EmittedValues::getAs(const Term *term, Stored stored) {
  Type type = stored.getType(builder.getContext());
  if (term->kind == Kind::Splat)
    return tensor::SplatOp::create(
        builder, term->loc, getAs(term->operands[0], stored.getElement()),
        type);
  if (term->isArray())
    return term->secret == stored.secret ? getValue(term)
                                         : conceal(term, stored);
  if (Value known = storedValues.lookup({term, type, stored.field.shift}))
    return known;
  if (Value sum = returnedSums.lookup(term))
    return storedValues[{term, type, 0}] =
               bulk.emitWord(sum, stored.field.width);
  OpBuilder::InsertionGuard guard(builder);
  Value value = getValue(term);
  builder.setInsertionPointAfterValue(value);
  value = compress(term->loc, value, stored.field);
  if (stored.secret)
    value = secret::ConcealOp::create(builder, term->loc, type, value);
  return storedValues[{term, type, stored.field.shift}] = value;
}

Value EmittedValues::listElements(const Term *term, Stored stored) {
  auto elements = llvm::map_to_vector(term->operands, [&](Term *each) {
    return getAs(each, stored.getElement());
  });
  return tensor::FromElementsOp::create(
      builder, term->loc, stored.getType(builder.getContext()), elements);
}

/// Copies a public array into a secret one.
Value EmittedValues::conceal(const Term *term, Stored stored) {
  constexpr uint32_t kLongestListed = 64;
  Location loc = term->loc;
  Type type = stored.getType(builder.getContext());
  Type element = stored.getElement().getType(builder.getContext());
  if (term->kind == Kind::Elements && term->length <= kLongestListed)
    return listElements(term, stored);

  auto constant = [&](unsigned width, int64_t value) -> Value {
    return builder.create<arith::ConstantIntOp>(loc, value, width);
  };
  Value source = getValue(term);
  Value zero = secret::ConcealOp::create(builder, loc, element,
                                         constant(stored.field.width, 0));
  Value blank = tensor::SplatOp::create(builder, loc, zero, type);
  auto copyOne = [&](OpBuilder &inner, Location, Value counter,
                     ValueRange copy) {
    Value at =
        arith::IndexCastOp::create(inner, loc, inner.getIndexType(), counter);
    Value clear = tensor::ExtractOp::create(inner, loc, source, at);
    Value hidden = secret::ConcealOp::create(inner, loc, element, clear);
    Value next = tensor::InsertOp::create(inner, loc, hidden, copy[0], at);
    scf::YieldOp::create(inner, loc, next);
  };
  Value lower = constant(kIndexWidth, 0);
  Value upper = constant(kIndexWidth, term->length);
  Value step = constant(kIndexWidth, 1);
  return scf::ForOp::create(builder, loc, lower, upper, step, blank, copyOne)
      .getResult(0);
}
