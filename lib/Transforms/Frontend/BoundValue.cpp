//===- BoundValue.cpp - Reads the VALUE of `bind=ARG=VALUE` ---------------===//
//
// LLVM's JSON reader would round integers of more than 64 bits.
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Frontend/BoundValue.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace scytale;

namespace {

struct ValueReader {
  LogicalResult readList(ArrayRef<int64_t> shape);
  LogicalResult readInteger();
  LogicalResult refuseShape() {
    return complain() << "the value does not have the shape of " << type;
  }
  bool consume(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  StringRef rest;
  Type type;
  function_ref<InFlightDiagnostic()> complain;
  SmallVector<APInt> elements;
};

} // namespace

LogicalResult ValueReader::readInteger() {
  if (consume("["))
    return refuseShape();
  StringRef text =
      rest.take_until([](char c) { return c == ',' || c == ']'; }).rtrim();
  rest = rest.drop_front(text.size());

  StringRef digits = text;
  bool isNegative = digits.consume_front("-");
  unsigned radix = digits.consume_front_insensitive("0x") ? 16 : 10;
  APInt value;
  if (digits.getAsInteger(radix, value))
    return complain() << "'" << text << "' is not an integer";

  Type element = getElementTypeOrSelf(type);
  unsigned width = element.isIndex() ? IndexType::kInternalStorageBitWidth
                                     : element.getIntOrFloatBitWidth();
  unsigned room = std::max(width, value.getBitWidth()) + 1;
  value = isNegative ? -value.zext(room) : value.zext(room);
  APInt least = element.isUnsignedInteger()
                    ? APInt::getZero(room)
                    : APInt::getSignedMinValue(width).sext(room);
  APInt most = APInt::getLowBitsSet(room, width - element.isSignedInteger());
  if (value.slt(least) || value.sgt(most))
    return complain() << text << " is outside the range of " << element << ", "
                      << llvm::toString(least, 10, true) << " to "
                      << llvm::toString(most, 10, true);
  elements.push_back(value.trunc(width));
  return success();
}

LogicalResult ValueReader::readList(ArrayRef<int64_t> shape) {
  if (shape.empty())
    return readInteger();
  if (!consume("["))
    return refuseShape();
  for (int64_t i = 0; i < shape.front(); ++i) {
    if (i > 0 && !consume(","))
      return refuseShape();
    if (failed(readList(shape.drop_front())))
      return failure();
  }
  return consume("]") ? success() : refuseShape();
}

FailureOr<DenseElementsAttr>
frontend::parseBoundValue(StringRef text, Type type,
                          function_ref<InFlightDiagnostic()> complain) {
  auto shaped = dyn_cast<ShapedType>(type);
  Type element = getElementTypeOrSelf(type);
  if (!element.isIntOrIndex() || element.isInteger(0) ||
      (shaped && !shaped.hasStaticShape()))
    return complain() << type << " is not an integer or a static array of them";
  ArrayRef<int64_t> shape = shaped ? shaped.getShape() : ArrayRef<int64_t>();

  ValueReader reader{text, type, complain};
  if (failed(reader.readList(shape)))
    return failure();
  if (!reader.rest.trim().empty())
    return reader.refuseShape();
  return DenseElementsAttr::get(RankedTensorType::get(shape, element),
                                reader.elements);
}
