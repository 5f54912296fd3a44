//===- CGGIOps.cpp - Verifiers of the cggi ops ----------------------------===//
//
// These hold for every parameter set. The noise check holds a program to the
// digit width and polynomial size of its own set.
//
//===----------------------------------------------------------------------===//

#include "scytale/Dialect/CGGI/CGGIOps.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"

using namespace mlir;
using namespace scytale::cggi;

static ParseResult parseSelectorTypes(OpAsmParser &parser,
                                      DenseI32ArrayAttr bits,
                                      SmallVectorImpl<Type> &types) {
  types.assign(bits.size(), SelectorType::get(parser.getContext()));
  return success();
}

static void printSelectorTypes(OpAsmPrinter & /*printer*/, Operation * /*op*/,
                               DenseI32ArrayAttr /*bits*/,
                               TypeRange /*types*/) {}

#define GET_OP_CLASSES
#include "scytale/Dialect/CGGI/CGGIOps.cpp.inc"

Operation *scytale::cggi::createBootstrap(OpBuilder &builder, Location loc,
                                          Value digit, ArrayRef<int32_t> bits) {
  SmallVector<Type> types(bits.size(), builder.getType<SelectorType>());
  if (cast<DigitType>(digit.getType()).getWidth() == 1)
    return builder.create<CircuitBootstrapOp>(loc, types, digit);
  return builder.create<BatchedCircuitBootstrapOp>(loc, types, digit, bits);
}

SmallVector<int32_t> scytale::cggi::getBootstrappedBits(Operation *bootstrap) {
  if (auto batched = dyn_cast<BatchedCircuitBootstrapOp>(bootstrap))
    return SmallVector<int32_t>(batched.getBits());
  return {0};
}

static LogicalResult verifyOneEach(Operation *op, size_t numItems,
                                   StringRef items, size_t numOwners,
                                   StringRef owners) {
  if (numItems == numOwners)
    return success();
  return op->emitOpError() << "has " << numItems << ' ' << items << " for "
                           << numOwners << ' ' << owners;
}

static LogicalResult verifyBytesFit(Operation *op, ArrayRef<int8_t> bytes,
                                    unsigned numBits, StringRef noun) {
  for (auto [position, byte] : llvm::enumerate(bytes)) {
    unsigned value = static_cast<uint8_t>(byte);
    if (value >> numBits != 0)
      return op->emitOpError() << noun << ' ' << position << " is " << value
                               << ", more than " << numBits << " bits hold";
  }
  return success();
}

static LogicalResult verifyDigitsOfWord(Operation *op, TypeRange digits,
                                        WordType word) {
  unsigned numBits = 0;
  for (auto [position, type] : llvm::enumerate(digits)) {
    auto digit = cast<DigitType>(type);
    if (!digit.isCanonical())
      return op->emitOpError()
             << "digit " << position << " is " << digit << ", not canonical";
    unsigned fullWidth = cast<DigitType>(digits.front()).getWidth();
    bool isLast = position + 1 == digits.size();
    if (isLast ? digit.getWidth() > fullWidth : digit.getWidth() != fullWidth)
      return op->emitOpError()
             << "digit " << position << " has " << digit.getWidth()
             << " bits and the first has " << fullWidth
             << "; only the last may differ, by being narrower";
    numBits += digit.getWidth();
  }
  if (numBits != word.getWidth())
    return op->emitOpError()
           << "has digits of " << numBits << " bits in all for a word of "
           << word.getWidth();
  return success();
}

static LogicalResult verifyFillsTorus(Operation *op, DigitType digit) {
  if (digit.getScale() == digit.getWidth())
    return success();
  return op->emitOpError() << "needs a digit whose scale is its width, "
                           << digit.getWidth() << ", not " << digit.getScale();
}

LogicalResult SplitOp::verify() {
  return verifyDigitsOfWord(*this, getDigits().getTypes(), getWord().getType());
}

LogicalResult JoinOp::verify() {
  return verifyDigitsOfWord(*this, getDigits().getTypes(), getWord().getType());
}

LogicalResult PublicWordOp::verify() {
  unsigned width = getValue().getType().getWidth();
  if (width != getWord().getType().getWidth())
    return emitOpError() << "makes a word of " << getWord().getType().getWidth()
                         << " bits from an integer of " << width;
  return success();
}

LogicalResult PublicSelectorOp::verify() {
  unsigned width = getValue().getType().getWidth();
  if (getBit() >= width)
    return emitOpError() << "reads bit " << getBit() << " of an integer of "
                         << width << " bits";
  return success();
}

LogicalResult CircuitBootstrapOp::verify() {
  DigitType digit = getDigit().getType();
  if (digit.getWidth() != 1)
    return emitOpError() << "needs a digit of 1 bit, not " << digit.getWidth()
                         << "; use cggi.batched_circuit_bootstrap";
  return verifyFillsTorus(*this, digit);
}

LogicalResult BatchedCircuitBootstrapOp::verify() {
  DigitType digit = getDigit().getType();
  if (getBits().empty())
    return emitOpError("needs at least one bit to bootstrap");
  int32_t previous = -1;
  for (int32_t bit : getBits()) {
    if (bit < 0 || static_cast<unsigned>(bit) >= digit.getWidth())
      return emitOpError() << "reads bit " << bit << " of a digit of "
                           << digit.getWidth() << " bits";
    if (bit <= previous)
      return emitOpError() << "needs ascending bits, but " << bit << " follows "
                           << previous;
    previous = bit;
  }
  return success(succeeded(verifyFillsTorus(*this, digit)) &&
                 succeeded(verifyOneEach(*this, getSelectors().size(),
                                         "results", getBits().size(), "bits")));
}

LogicalResult VerticalPackingOp::verify() {
  size_t numRows = getTable().size();
  size_t numSelectors = getSelectors().size();
  if (!llvm::isPowerOf2_64(numRows) || llvm::Log2_64(numRows) != numSelectors)
    return emitOpError() << "has " << numRows << " rows for " << numSelectors
                         << " selectors, not 2^" << numSelectors;
  return verifyBytesFit(*this, getTable(), getDigit().getType().getWidth(),
                        "row");
}

LogicalResult LinearOp::verify() {
  unsigned scale = getDigit().getType().getScale();
  if (getConstant() >> scale != 0)
    return emitOpError() << "adds " << getConstant() << ", more than " << scale
                         << " bits hold";
  return verifyOneEach(*this, getWeights().size(), "weights",
                       getDigits().size(), "digits");
}

LogicalResult NetworkOp::verifyRegions() {
  if (getBody()->empty() || !isa<ExtractOp>(getBody()->back()))
    return emitOpError("must end in cggi.extract");
  for (Operation &op : getBody()->without_terminator())
    if (!isa<PolynomialOp, EmbedOp, CmuxOp, RotateOp, RotateIfOp, CombineOp>(
            op))
      return op.emitOpError("is in a cggi.network, but makes no accumulator");
  for (Operation &op : *getBody())
    for (Value operand : op.getOperands())
      if (isa<AccumulatorType>(operand.getType()) &&
          operand.getParentBlock() != getBody())
        return op.emitOpError("reads an accumulator from outside its network");
  return verifyOneEach(*this, getBody()->back().getNumOperands(), "extractions",
                       getDigits().size(), "results");
}

LogicalResult PolynomialOp::verify() {
  if (getScale() == 0 || getScale() > maxScale)
    return emitOpError() << "has the scale " << getScale() << ", not 1 to "
                         << maxScale;
  return verifyBytesFit(*this, getCoefficients(), getScale(), "coefficient");
}

template <typename Rotation>
static LogicalResult verifyAmount(Rotation op) {
  constexpr unsigned widestAmount = 64;
  TypedValue<IntegerType> amount = op.getPublicAmount();
  if (static_cast<bool>(amount) == op.getAmount().has_value())
    return op.emitOpError("needs either a constant amount or a public one");
  if (!amount)
    return success();
  unsigned width = amount.getType().getWidth();
  if (width == 0 || width > widestAmount)
    return op.emitOpError() << "has an amount of " << width
                            << " bits, not 1 to " << widestAmount;
  return success();
}

LogicalResult RotateOp::verify() { return verifyAmount(*this); }
LogicalResult RotateIfOp::verify() { return verifyAmount(*this); }

LogicalResult CombineOp::verify() {
  if (getAccumulators().empty())
    return emitOpError("needs at least one accumulator");
  return verifyOneEach(*this, getWeights().size(), "weights",
                       getAccumulators().size(), "accumulators");
}

LogicalResult ExtractOp::verify() {
  if (getAccumulators().empty())
    return emitOpError("needs at least one accumulator");
  for (int32_t coefficient : getCoefficients())
    if (coefficient < 0)
      return emitOpError() << "reads the negative coefficient " << coefficient;
  return verifyOneEach(*this, getCoefficients().size(), "coefficients",
                       getAccumulators().size(), "accumulators");
}
