//===- SecretOps.cpp - The secret dialect ---------------------------------===//

#include "scytale/Dialect/Secret/SecretOps.h"

#include "scytale/Dialect/Scytale/Attributes.h"

#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace scytale::secret;

#include "scytale/Dialect/Secret/SecretDialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "scytale/Dialect/Secret/SecretTypes.cpp.inc"

#define GET_OP_CLASSES
#include "scytale/Dialect/Secret/SecretOps.cpp.inc"

void SecretDialect::initialize() {
  addTypes<SecretType>();
  addOperations<
#define GET_OP_LIST
#include "scytale/Dialect/Secret/SecretOps.cpp.inc"
      >();
}

LogicalResult
SecretDialect::verifyOperationAttribute(Operation *op,
                                        NamedAttribute attribute) {
  return attributes::verifyOnOp(op, attribute);
}

LogicalResult
SecretDialect::verifyRegionArgAttribute(Operation *op, unsigned /*regionIndex*/,
                                        unsigned argIndex,
                                        NamedAttribute attribute) {
  return attributes::verifyOnArgument(op, argIndex, attribute);
}

LogicalResult SecretDialect::verifyRegionResultAttribute(
    Operation *op, unsigned /*regionIndex*/, unsigned /*resultIndex*/,
    NamedAttribute attribute) {
  return attributes::verifyOnResult(op, attribute);
}

bool scytale::secret::isSecret(Type type) {
  return isa<SecretType>(getElementTypeOrSelf(type));
}

Type scytale::secret::getClearType(Type type) {
  if (auto secret = dyn_cast<SecretType>(type))
    return secret.getValueType();
  if (auto shaped = dyn_cast<ShapedType>(type))
    if (auto element = dyn_cast<SecretType>(shaped.getElementType()))
      if (!isa<ShapedType>(element.getValueType()))
        return shaped.clone(element.getValueType());
  return type;
}

LogicalResult SecretType::verify(function_ref<InFlightDiagnostic()> emitError,
                                 Type valueType) {
  if (isSecret(valueType))
    return emitError() << valueType << " is secret already";
  return success();
}

//===----------------------------------------------------------------------===//
// GenericOp
//===----------------------------------------------------------------------===//

/// The type under which the body of a generic sees an input.
static Type getBodyType(Type type) {
  auto secret = dyn_cast<SecretType>(type);
  return secret ? secret.getValueType() : type;
}

void GenericOp::build(OpBuilder &, OperationState &state, TypeRange resultTypes,
                      ValueRange inputs) {
  state.addOperands(inputs);
  state.addTypes(resultTypes);
  Block &body = state.addRegion()->emplaceBlock();
  for (Value input : inputs)
    body.addArgument(getBodyType(input.getType()), input.getLoc());
}

YieldOp GenericOp::getYield() { return cast<YieldOp>(getBody()->back()); }

static ParseResult parseAnnotatedType(OpAsmParser &parser, Type &type) {
  NamedAttrList dropped;
  return failure(parser.parseType(type) ||
                 parser.parseOptionalAttrDict(dropped));
}

static ParseResult parseInputs(OpAsmParser &parser, OperationState &state) {
  SmallVector<OpAsmParser::UnresolvedOperand> inputs;
  SmallVector<Type> types;
  SMLoc loc = parser.getCurrentLocation();
  if (succeeded(parser.parseOptionalKeyword("ins"))) {
    // The syntax of HEIR's earlier releases.
    if (parser.parseLParen() || parser.parseOperandList(inputs) ||
        parser.parseColonTypeList(types) || parser.parseRParen())
      return failure();
  } else if (parser.parseCommaSeparatedList(
                 AsmParser::Delimiter::OptionalParen, [&]() -> ParseResult {
                   return failure(
                       parser.parseOperand(inputs.emplace_back()) ||
                       parser.parseColon() ||
                       parseAnnotatedType(parser, types.emplace_back()));
                 })) {
    return failure();
  }
  return parser.resolveOperands(inputs, types, loc, state.operands);
}

static ParseResult parseResultTypes(OpAsmParser &parser,
                                    SmallVectorImpl<Type> &types) {
  if (failed(parser.parseOptionalArrow()))
    return success();
  if (failed(parser.parseOptionalLParen()))
    return parser.parseType(types.emplace_back());
  if (succeeded(parser.parseOptionalRParen()))
    return success();
  return failure(parser.parseCommaSeparatedList([&] {
    return parseAnnotatedType(parser, types.emplace_back());
  }) || parser.parseRParen());
}

ParseResult GenericOp::parse(OpAsmParser &parser, OperationState &state) {
  if (parseInputs(parser, state))
    return failure();
  if (succeeded(parser.parseOptionalKeyword("attrs")) &&
      (parser.parseEqual() || parser.parseOptionalAttrDict(state.attributes)))
    return failure();
  Region &region = *state.addRegion();
  if (parser.parseRegion(region))
    return failure();
  ensureTerminator(region, parser.getBuilder(), state.location);
  return parseResultTypes(parser, state.types);
}

void GenericOp::print(OpAsmPrinter &printer) {
  printer << '(';
  llvm::interleaveComma(getInputs(), printer, [&](Value input) {
    printer << input << ": " << input.getType();
  });
  printer << ')';
  if (!(*this)->getAttrs().empty()) {
    printer << " attrs =";
    printer.printOptionalAttrDict((*this)->getAttrs());
  }
  printer << ' ';
  printer.printRegion(getRegion());
  printer.printOptionalArrowTypeList(getResultTypes());
}

LogicalResult GenericOp::verifyRegions() {
  auto verifyMatch = [&](StringRef what, TypeRange outer,
                         TypeRange inner) -> LogicalResult {
    if (outer.size() != inner.size())
      return emitOpError() << "has " << outer.size() << " " << what
                           << "s, but its body has " << inner.size();
    for (auto [position, outside, inside] : llvm::enumerate(outer, inner))
      if (getBodyType(outside) != inside)
        return emitOpError() << what << " " << position << " has type "
                             << outside << ", but " << inside << " in the body";
    return success();
  };
  if (failed(verifyMatch("input", getOperandTypes(),
                         getBody()->getArgumentTypes())))
    return failure();
  return verifyMatch("result", getResultTypes(), getYield().getOperandTypes());
}

//===----------------------------------------------------------------------===//
// Casts
//===----------------------------------------------------------------------===//

static LogicalResult verifyWraps(Operation *op, SecretType secret, Type clear) {
  if (secret.getValueType() != clear)
    return op->emitOpError() << "cannot change the clear type: " << secret
                             << " does not hold " << clear;
  return success();
}

LogicalResult ConcealOp::verify() {
  return verifyWraps(*this, getOutput().getType(), getInput().getType());
}

LogicalResult RevealOp::verify() {
  return verifyWraps(*this, getInput().getType(), getOutput().getType());
}

/// The number of bits in an integer, or in a static array of integers.
static std::optional<int64_t> countBits(Type type) {
  auto element = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
  auto shaped = dyn_cast<ShapedType>(type);
  if (!element || (shaped && !shaped.hasStaticShape()))
    return std::nullopt;
  return element.getWidth() * (shaped ? shaped.getNumElements() : 1);
}

LogicalResult CastOp::verify() {
  std::optional<int64_t> from = countBits(getInput().getType().getValueType());
  std::optional<int64_t> to = countBits(getOutput().getType().getValueType());
  if (!from || !to)
    return emitOpError("needs integers, or static arrays of integers");
  if (*from != *to)
    return emitOpError() << "cannot regroup " << *from << " bits as " << *to;
  return success();
}
