//===- BulkOps.cpp - The bulk dialect and its verifiers -------------------===//

#include "scytale/Dialect/Bulk/BulkOps.h"

#include "scytale/Dialect/CGGI/CGGIOps.h"
#include "scytale/Dialect/Secret/SecretOps.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

using namespace mlir;
using namespace scytale;
using namespace scytale::bulk;

#include "scytale/Dialect/Bulk/BulkDialect.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "scytale/Dialect/Bulk/BulkAttrs.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "scytale/Dialect/Bulk/BulkTypes.cpp.inc"

#define GET_OP_CLASSES
#include "scytale/Dialect/Bulk/BulkOps.cpp.inc"

/// The most selectors of one lookup. No table has more rows than they spell.
constexpr int64_t kMostIndexBits = 40;

void BulkDialect::initialize() {
  addAttributes<RowsAttr, TermsAttr>();
  addTypes<PackedType, AddendsType, WideType>();
  addOperations<
#define GET_OP_LIST
#include "scytale/Dialect/Bulk/BulkOps.cpp.inc"
      >();
}

unsigned bulk::getWordWidth(Type type) {
  if (auto word = dyn_cast<cggi::WordType>(type))
    return word.getWidth();
  auto wrapped = dyn_cast<secret::SecretType>(type);
  return wrapped && wrapped.getValueType().isSignlessInteger()
             ? wrapped.getValueType().getIntOrFloatBitWidth()
             : 0;
}

static unsigned getElementWidth(Type array) {
  Type element = cast<RankedTensorType>(array).getElementType();
  return element.isInteger() ? element.getIntOrFloatBitWidth()
                             : getWordWidth(element);
}

//===----------------------------------------------------------------------===//
// Packed digits
//===----------------------------------------------------------------------===//

LogicalResult PackOp::verify() {
  RankedTensorType words = getWords().getType();
  if (getType().getWidth() != getElementWidth(words) ||
      getType().getLength() != words.getNumElements())
    return emitOpError() << "cannot pack " << words << " as " << getType();
  if (!llvm::all_of((*this)->getUsers(),
                    llvm::IsaPred<LookupOp, PackedLookupOp>))
    return emitOpError("may be read only by lookups");
  return success();
}

Value bulk::getTable(Operation *access) {
  auto pack = access->getOperand(0).getDefiningOp<PackOp>();
  return pack ? pack.getWords() : access->getOperand(0);
}

LogicalResult RowsAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                               DenseI64ArrayAttr bits,
                               DenseI64ArrayAttr extents,
                               DenseI64ArrayAttr strides,
                               DenseI64ArrayAttr offsets) {
  if (bits.empty() ||
      !llvm::all_equal({bits.size(), extents.size(), strides.size()}))
    return emitError() << "rows need bits, an extent and a stride for each of "
                          "one or more indices";
  int64_t total = 0;
  for (auto [width, extent] :
       llvm::zip(bits.asArrayRef(), extents.asArrayRef())) {
    if (width < 1 || width > kMostIndexBits - total)
      return emitError() << "an index has at least 1 bit, and all have at most "
                         << kMostIndexBits;
    total += width;
    if (extent < 1 || extent > int64_t{1} << width)
      return emitError() << "an index of " << width
                         << " bits cannot have the extent " << extent;
  }
  ArrayRef<int64_t> row = offsets;
  if (row.empty() ||
      std::ranges::adjacent_find(row, std::greater_equal()) != row.end())
    return emitError() << "a row needs one or more offsets, which ascend";
  return success();
}

template <typename Op>
static LogicalResult verifyRow(Op op) {
  RankedTensorType row = op.getRow().getType();
  int64_t length = op.getRows().getOffsets().size();
  if (row.getNumElements() != length)
    return op.emitOpError() << "has " << length << " offsets, but a row of "
                            << row.getNumElements();
  Type table = getTable(op).getType();
  if (isa<PackedType>(table))
    return op.emitOpError("must take a packed table from `bulk.pack` itself");
  unsigned width = getElementWidth(table);
  if (getElementWidth(row) != width)
    return op.emitOpError()
           << "has a table of " << width << "-bit elements, but a row of "
           << getElementWidth(row) << "-bit ones";
  return success();
}

template <typename Op>
static LogicalResult verifyUnderWords(Op op) {
  ArrayRef<int64_t> bits = op.getRows().getBits();
  if (bits.size() != op.getIndices().size())
    return op.emitOpError() << "needs " << bits.size() << " indices, not "
                            << op.getIndices().size();
  for (auto [width, type] : llvm::zip(bits, op.getIndices().getTypes()))
    if (width > getWordWidth(type))
      return op.emitOpError() << "reads " << width << " bits of " << type;
  return verifyRow(op);
}

template <typename Op>
static LogicalResult verifyUnderSelectors(Op op) {
  ArrayRef<int64_t> bits = op.getRows().getBits();
  int64_t total = std::reduce(bits.begin(), bits.end());
  if (total != std::ssize(op.getIndices()))
    return op.emitOpError()
           << "needs " << total << " selectors, not " << op.getIndices().size();
  for (Value index : op.getIndices())
    if (!isa<cggi::SelectorType>(index.getType()) ||
        index.getDefiningOp<cggi::PublicSelectorOp>())
      return op.emitOpError("takes only secret selectors");
  return verifyRow(op);
}

LogicalResult LookupOp::verify() { return verifyUnderWords(*this); }
LogicalResult StoreOp::verify() { return verifyUnderWords(*this); }
LogicalResult PackedLookupOp::verify() { return verifyUnderSelectors(*this); }
LogicalResult PackedStoreOp::verify() { return verifyUnderSelectors(*this); }

//===----------------------------------------------------------------------===//
// Wide sums
//===----------------------------------------------------------------------===//

LogicalResult WideType::verify(function_ref<InFlightDiagnostic()> emitError,
                               unsigned width, bool /*isSigned*/) {
  if (width == 0 || width > kWidestSum)
    return emitError() << "a wide sum has 1 to " << kWidestSum << " bits, not "
                       << width;
  return success();
}

LogicalResult TermsAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                DenseI64ArrayAttr valueOffsets,
                                DenseI64ArrayAttr weightOffsets,
                                DenseI64ArrayAttr counts,
                                DenseI64ArrayAttr valueStrides,
                                DenseI64ArrayAttr weightStrides,
                                bool /*signedValues*/, bool /*signedWeights*/) {
  if (valueOffsets.empty() || valueOffsets.size() != weightOffsets.size())
    return emitError() << "terms need one or more pairs of offsets";
  if (!llvm::all_equal(
          {counts.size(), valueStrides.size(), weightStrides.size()}) ||
      llvm::any_of(counts.asArrayRef(),
                   [](int64_t count) { return count < 1; }))
    return emitError() << "each loop needs a positive count and two strides";
  return success();
}

uint64_t TermsAttr::countTerms() const {
  uint64_t total = getValueOffsets().size();
  for (int64_t count : getCounts().asArrayRef())
    total = llvm::SaturatingMultiply<uint64_t>(total, count);
  return total;
}

LogicalResult AddendsOp::verify() {
  RankedTensorType words = getWords().getType();
  unsigned width = getElementWidth(words);
  if (getType().getWidth() != width || width > kWidestSum)
    return emitOpError() << "needs words and addends of one width, of at most "
                         << kWidestSum << " bits";
  int64_t length = getType().getLength();
  if (length < 1 || length > words.getNumElements() ||
      getUsed() > static_cast<uint64_t>(length))
    return emitOpError() << "cannot use " << getUsed() << " of " << length
                         << " addends from " << words.getNumElements()
                         << " words";
  return success();
}

LogicalResult WideSumOp::verify() {
  if (getParts().empty() || getNumOperands() != 1 + 5 * getParts().size())
    return emitOpError("needs addends, weights, two bases and a scale for each "
                       "of one or more parts");
  if (getBias().getType().getWidth() != getType().getWidth())
    return emitOpError() << "needs a bias of " << getType().getWidth()
                         << " bits";
  for (Value array : llvm::concat<Value>(getWeights(), getValueBases()))
    if (Type type = array.getType();
        isa<TensorType>(type) && getElementWidth(type) > kWidestSum)
      return emitOpError() << "takes weights and positions of at most "
                           << kWidestSum << " bits, not " << type;
  for (Value addends : getAddends())
    if (!addends.getDefiningOp<AddendsOp>())
      return emitOpError("must take its addends from `bulk.addends` itself");
  return success();
}

LogicalResult WideWordOp::verify() {
  if (!getSum().getDefiningOp<WideSumOp>())
    return emitOpError("must take its sum from `bulk.wide_sum` itself");
  return success();
}
