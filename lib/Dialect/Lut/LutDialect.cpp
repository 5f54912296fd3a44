//===- LutDialect.cpp - The lut dialect and its syntax --------------------===//

#include "scytale/Dialect/Lut/LutOps.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace scytale::lut;

using ParsedOperand = OpAsmParser::UnresolvedOperand;
using Delimiter = AsmParser::Delimiter;

static ParseResult parseHexColumn(OpAsmParser &parser, unsigned numRows,
                                  IntegerAttr &column) {
  SMLoc loc = parser.getCurrentLocation();
  APInt bits;
  if (parser.parseInteger(bits))
    return failure();
  if (bits.isNegative() || bits.getActiveBits() > numRows)
    return parser.emitError(loc)
           << "expected a column of at most " << numRows << " bits";
  Builder &builder = parser.getBuilder();
  column = builder.getIntegerAttr(builder.getIntegerType(numRows),
                                  bits.zextOrTrunc(numRows));
  return success();
}

static void printHexColumn(OpAsmPrinter &printer, IntegerAttr column) {
  printer << "0x" << llvm::toString(column.getValue(), 16, /*Signed=*/false);
}

static ParseResult parseHexColumns(OpAsmParser &parser, unsigned numRows,
                                   ArrayAttr &columns,
                                   SmallVectorImpl<Type> &outputs) {
  SmallVector<IntegerAttr> parsed;
  if (parser.parseCommaSeparatedList(Delimiter::Square, [&] {
        return parseHexColumn(parser, numRows, parsed.emplace_back());
      }))
    return failure();
  Builder &builder = parser.getBuilder();
  columns = builder.getArrayAttr(llvm::to_vector_of<Attribute>(parsed));
  outputs.assign(parsed.size(), builder.getI1Type());
  return success();
}

static void printHexColumns(OpAsmPrinter &printer, ArrayAttr columns) {
  printer << '[';
  llvm::interleaveComma(
      columns.getAsRange<IntegerAttr>(), printer,
      [&](IntegerAttr column) { printHexColumn(printer, column); });
  printer << ']';
}

static FailureOr<unsigned> countRows(OpAsmParser &parser,
                                     ArrayRef<ParsedOperand> inputs) {
  if (inputs.size() > maxTableInputs)
    return parser.emitError(parser.getNameLoc())
           << "has " << inputs.size() << " inputs; the limit is "
           << maxTableInputs;
  return 1U << inputs.size();
}

static ParseResult parseColumn(OpAsmParser &parser,
                               ArrayRef<ParsedOperand> inputs,
                               IntegerAttr &column) {
  FailureOr<unsigned> numRows = countRows(parser, inputs);
  return failure(failed(numRows) || parseHexColumn(parser, *numRows, column));
}

static void printColumn(OpAsmPrinter &printer, Operation * /*op*/,
                        ValueRange /*inputs*/, IntegerAttr column) {
  printHexColumn(printer, column);
}

static ParseResult parseColumns(OpAsmParser &parser,
                                ArrayRef<ParsedOperand> inputs,
                                ArrayAttr &columns,
                                SmallVectorImpl<Type> &outputs) {
  FailureOr<unsigned> numRows = countRows(parser, inputs);
  return failure(failed(numRows) ||
                 parseHexColumns(parser, *numRows, columns, outputs));
}

static void printColumns(OpAsmPrinter &printer, Operation * /*op*/,
                         ValueRange /*inputs*/, ArrayAttr columns,
                         TypeRange /*outputs*/) {
  printHexColumns(printer, columns);
}

static ParseResult parseSizedColumns(OpAsmParser &parser, ArrayAttr &columns,
                                     SmallVectorImpl<Type> &outputs) {
  constexpr unsigned maxRows = 1U << maxTableInputs;
  SMLoc loc = parser.getCurrentLocation();
  unsigned numRows = 0;
  if (parser.parseInteger(numRows))
    return failure();
  if (numRows == 0 || numRows > maxRows)
    return parser.emitError(loc)
           << "expected 1 to " << maxRows << " rows, not " << numRows;
  return parseHexColumns(parser, numRows, columns, outputs);
}

static void printSizedColumns(OpAsmPrinter &printer, Operation * /*op*/,
                              ArrayAttr columns, TypeRange /*outputs*/) {
  printer << cast<IntegerAttr>(columns[0]).getValue().getBitWidth() << ' ';
  printHexColumns(printer, columns);
}

static ParseResult parseTriples(OpAsmParser &parser,
                                DenseI32ArrayAttr &triples) {
  SmallVector<int32_t> numbers;
  if (parser.parseCommaSeparatedList(Delimiter::Square, [&] {
        return failure(parser.parseLParen() ||
                       parser.parseInteger(numbers.emplace_back()) ||
                       parser.parseComma() ||
                       parser.parseInteger(numbers.emplace_back()) ||
                       parser.parseComma() ||
                       parser.parseInteger(numbers.emplace_back()) ||
                       parser.parseRParen());
      }))
    return failure();
  triples = parser.getBuilder().getDenseI32ArrayAttr(numbers);
  return success();
}

/// Prints `[(a, b), (c, d)]`.
template <typename Range>
static void printGroups(OpAsmPrinter &printer, Range items, size_t groupSize) {
  printer << '[';
  for (size_t first = 0; first < items.size(); first += groupSize) {
    printer << (first == 0 ? "(" : ", (");
    llvm::interleaveComma(items.slice(first, groupSize), printer);
    printer << ')';
  }
  printer << ']';
}

static void printTriples(OpAsmPrinter &printer, Operation * /*op*/,
                         DenseI32ArrayAttr triples) {
  printGroups(printer, triples.asArrayRef(), 3);
}

static ParseResult parseRootTypes(OpAsmParser &parser, DenseI32ArrayAttr roots,
                                  SmallVectorImpl<Type> &outputs) {
  outputs.assign(roots.size(), parser.getBuilder().getI1Type());
  return success();
}

static void printRootTypes(OpAsmPrinter & /*printer*/, Operation * /*op*/,
                           DenseI32ArrayAttr /*roots*/, TypeRange /*outputs*/) {
}

static ParseResult parseChoices(OpAsmParser &parser,
                                SmallVectorImpl<ParsedOperand> &choices,
                                SmallVectorImpl<Type> &outputs) {
  return parser.parseCommaSeparatedList(
      Delimiter::Square, [&]() -> ParseResult {
        SMLoc loc = parser.getCurrentLocation();
        SmallVector<ParsedOperand> choice;
        if (parser.parseOperandList(choice, Delimiter::Paren))
          return failure();
        if (choices.empty())
          outputs.assign(choice.size(), parser.getBuilder().getI1Type());
        if (choice.size() != outputs.size())
          return parser.emitError(loc)
                 << "expected a choice of " << outputs.size() << " bits, not "
                 << choice.size();
        llvm::append_range(choices, choice);
        return success();
      });
}

static void printChoices(OpAsmPrinter &printer, Operation * /*op*/,
                         ValueRange choices, TypeRange outputs) {
  printGroups(printer, choices, outputs.size());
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
