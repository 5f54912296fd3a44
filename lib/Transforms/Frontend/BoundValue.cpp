//===- BoundValue.cpp - Reads the VALUE of `bind=ARG=VALUE` ---------------===//
//
// LLVM's JSON reader would round integers of more than 64 bits.
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Frontend/BoundValue.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"

using namespace mlir;
using namespace scytale;

namespace {

struct ValueReader {
  LogicalResult readList(ArrayRef<int64_t> shape);
  LogicalResult readNumber();
  LogicalResult addInteger(StringRef text, Type element);
  LogicalResult addFloat(StringRef text, FloatType element);
  LogicalResult refuseShape() {
    return complain() << "the value does not have the shape of " << type;
  }
  bool consume(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  StringRef rest;
  Type type;
  /// What each number is read as.
  Type scalar;
  function_ref<InFlightDiagnostic()> complain;
  SmallVector<APInt> elements;
};

} // namespace

LogicalResult ValueReader::readNumber() {
  if (consume("["))
    return refuseShape();
  StringRef text =
      rest.take_until([](char c) { return c == ',' || c == ']'; }).rtrim();
  rest = rest.drop_front(text.size());
  if (auto real = dyn_cast<FloatType>(scalar))
    return addFloat(text, real);
  return addInteger(text, scalar);
}

/// It rounds to a double first, as the client and NumPy do.
LogicalResult ValueReader::addFloat(StringRef text, FloatType element) {
  APFloat value(APFloat::IEEEdouble());
  auto status = value.convertFromString(text, APFloat::rmNearestTiesToEven);
  if (!status) {
    llvm::consumeError(status.takeError());
    return complain() << "'" << text << "' is not a number";
  }
  bool losesInfo = false;
  if ((*status | value.convert(element.getFloatSemantics(),
                               APFloat::rmNearestTiesToEven, &losesInfo)) &
      APFloat::opOverflow)
    return complain() << text << " is outside the range of " << element;
  elements.push_back(value.bitcastToAPInt());
  return success();
}

LogicalResult ValueReader::addInteger(StringRef text, Type element) {
  StringRef digits = text;
  bool isNegative = digits.consume_front("-");
  unsigned radix = digits.consume_front_insensitive("0x") ? 16 : 10;
  APInt value;
  if (digits.getAsInteger(radix, value))
    return complain() << "'" << text << "' is not an integer";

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
    return readNumber();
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
frontend::parseBoundValue(StringRef text, Type type, bool isEncoded,
                          function_ref<InFlightDiagnostic()> complain) {
  auto shaped = dyn_cast<ShapedType>(type);
  Type declared = getElementTypeOrSelf(type), element = declared;
  if (auto real = dyn_cast<FloatType>(declared))
    element = IntegerType::get(type.getContext(), real.getWidth());
  if (!element.isIntOrIndex() || element.isInteger(0) ||
      (shaped && !shaped.hasStaticShape()))
    return complain() << type << " is not a number or a static array of them";
  ArrayRef<int64_t> shape = shaped ? shaped.getShape() : ArrayRef<int64_t>();

  ValueReader reader{text, type, isEncoded ? element : declared, complain};
  if (failed(reader.readList(shape)))
    return failure();
  if (!reader.rest.trim().empty())
    return reader.refuseShape();
  return DenseElementsAttr::get(RankedTensorType::get(shape, element),
                                reader.elements);
}
