//===- CGGITypes.cpp - The cggi dialect and its types ---------------------===//

#include "scytale/Dialect/CGGI/CGGIOps.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace scytale::cggi;

#include "scytale/Dialect/CGGI/CGGIDialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "scytale/Dialect/CGGI/CGGITypes.cpp.inc"

void CGGIDialect::initialize() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "scytale/Dialect/CGGI/CGGITypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "scytale/Dialect/CGGI/CGGIOps.cpp.inc"
      >();
}

DigitType DigitType::get(MLIRContext *context, unsigned width) {
  return get(context, width, /*scale=*/width, /*folded=*/true);
}

bool DigitType::isCanonical() const {
  return getFolded() && getScale() == getWidth();
}

LogicalResult DigitType::verify(function_ref<InFlightDiagnostic()> emitError,
                                unsigned width, unsigned scale,
                                bool /*folded*/) {
  if (width == 0 || width > maxScale)
    return emitError() << "a digit has 1 to " << maxScale << " bits, not "
                       << width;
  if (scale < width || scale > maxScale)
    return emitError() << "the scale of a " << width << "-bit digit is "
                       << width << " to " << maxScale << ", not " << scale;
  return success();
}

Type DigitType::parse(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  unsigned width = 0;
  if (parser.parseLess() || parser.parseInteger(width))
    return {};
  unsigned scale = width;
  bool hasMore = succeeded(parser.parseOptionalComma());
  if (hasMore && succeeded(parser.parseOptionalKeyword("scale"))) {
    if (parser.parseInteger(scale))
      return {};
    hasMore = succeeded(parser.parseOptionalComma());
  }
  if ((hasMore && parser.parseKeyword("binary")) || parser.parseGreater())
    return {};
  return parser.getChecked<DigitType>(loc, parser.getContext(), width, scale,
                                      /*folded=*/!hasMore);
}

void DigitType::print(AsmPrinter &printer) const {
  printer << '<' << getWidth();
  if (getScale() != getWidth())
    printer << ", scale " << getScale();
  if (!getFolded())
    printer << ", binary";
  printer << '>';
}

LogicalResult WordType::verify(function_ref<InFlightDiagnostic()> emitError,
                               unsigned width) {
  if (width == 0)
    return emitError() << "a word has at least one bit";
  return success();
}
