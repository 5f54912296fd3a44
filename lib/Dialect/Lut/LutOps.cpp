//===- LutOps.cpp - The lut dialect ---------------------------------------===//

#include "scytale/Dialect/Lut/LutOps.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace scytale::lut;

using ParsedOperands = ArrayRef<OpAsmParser::UnresolvedOperand>;

static constexpr size_t maxTableInputs = 16;

static LogicalResult
verifyTableWidth(function_ref<InFlightDiagnostic()> emitError,
                 size_t numInputs) {
  if (numInputs <= maxTableInputs)
    return success();
  return emitError() << "has " << numInputs << " inputs; the limit is "
                     << maxTableInputs;
}

static ParseResult parseColumn(OpAsmParser &parser, ParsedOperands inputs,
                               IntegerAttr &column) {
  SMLoc loc = parser.getCurrentLocation();
  auto emitError = [&] { return parser.emitError(loc); };
  APInt bits;
  if (failed(verifyTableWidth(emitError, inputs.size())) ||
      parser.parseInteger(bits))
    return failure();
  unsigned numRows = 1U << inputs.size();
  if (bits.isNegative() || bits.getActiveBits() > numRows)
    return emitError() << "expected a column of at most " << numRows << " bits";
  Builder &builder = parser.getBuilder();
  column = builder.getIntegerAttr(builder.getIntegerType(numRows),
                                  bits.zextOrTrunc(numRows));
  return success();
}

static void printColumn(OpAsmPrinter &printer, Operation * /*op*/,
                        ValueRange /*inputs*/, IntegerAttr column) {
  printer << "0x" << llvm::toString(column.getValue(), 16, /*Signed=*/false);
}

static ParseResult parseColumns(OpAsmParser &parser, ParsedOperands inputs,
                                ArrayAttr &columns,
                                SmallVectorImpl<Type> &outputs) {
  SmallVector<Attribute> parsed;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
        IntegerAttr column;
        ParseResult result = parseColumn(parser, inputs, column);
        parsed.push_back(column);
        return result;
      }))
    return failure();
  columns = parser.getBuilder().getArrayAttr(parsed);
  outputs.assign(parsed.size(), parser.getBuilder().getI1Type());
  return success();
}

static void printColumns(OpAsmPrinter &printer, Operation *op,
                         ValueRange inputs, ArrayAttr columns,
                         TypeRange /*outputs*/) {
  printer << '[';
  llvm::interleaveComma(
      columns.getAsRange<IntegerAttr>(), printer,
      [&](IntegerAttr column) { printColumn(printer, op, inputs, column); });
  printer << ']';
}

#include "scytale/Dialect/Lut/LutDialect.cpp.inc"

#define GET_OP_CLASSES
#include "scytale/Dialect/Lut/LutOps.cpp.inc"

void LutDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "scytale/Dialect/Lut/LutOps.cpp.inc"
      >();
}

static LogicalResult verifyColumn(Operation *op, const APInt &column) {
  size_t numInputs = op->getNumOperands();
  if (failed(verifyTableWidth([op] { return op->emitOpError(); }, numInputs)))
    return failure();
  if (column.getBitWidth() != 1U << numInputs)
    return op->emitOpError()
           << "has a column of " << column.getBitWidth() << " rows for "
           << numInputs << " inputs, not " << (1U << numInputs);
  return success();
}

LogicalResult TableOp::verify() { return verifyColumn(*this, getColumn()); }

LogicalResult MultiTableOp::verify() {
  if (getColumns().empty())
    return emitOpError("needs at least one column");
  if (getColumns().size() != getOutputs().size())
    return emitOpError() << "has " << getColumns().size() << " columns for "
                         << getOutputs().size() << " results";
  for (const APInt &column : getColumns().getAsValueRange<IntegerAttr>())
    if (failed(verifyColumn(*this, column)))
      return failure();
  return success();
}
