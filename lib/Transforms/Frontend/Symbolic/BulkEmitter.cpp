//===- BulkEmitter.cpp - Writes lookups and wide sums as IR ---------------===//

#include "lib/Transforms/Frontend/Symbolic/BulkEmitter.h"

#include "lib/Transforms/Frontend/Symbolic/Lookups.h"
#include "lib/Transforms/Frontend/Symbolic/WideSums.h"
#include "scytale/Dialect/Bulk/BulkOps.h"
#include "scytale/Dialect/Secret/SecretOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

Value BulkEmitter::constant(Location loc, int64_t value) {
  return builder.create<arith::ConstantIntOp>(loc, value, kIndexWidth);
}

Value BulkEmitter::add(Location loc, const Term *position, int64_t offset) {
  if (position->isConstant())
    return constant(loc, position->getValue().getSExtValue() + offset);
  Value value = values.getValue(position);
  return offset == 0 ? value
                     : arith::AddIOp::create(builder, loc, value,
                                             constant(loc, offset));
}

static Type getWordType(OpBuilder &builder, unsigned width) {
  return secret::SecretType::get(builder.getIntegerType(width));
}

//===----------------------------------------------------------------------===//
// Lookups and stores
//===----------------------------------------------------------------------===//

static std::vector<int64_t> listOffsets(const LookupLayout &layout) {
  std::vector<int64_t> offsets{layout.offset};
  for (auto [count, stride] : layout.row)
    spreadOffsets(offsets, count, stride);
  return offsets;
}

Value BulkEmitter::emitTable(const Term *table) {
  Value words = values.getValue(table);
  if (!table->secret || graph.isArgument(findFirstTable(table)))
    return words;
  Value &packed = packedTables[table];
  if (!packed) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointAfterValue(words);
    packed = bulk::PackOp::create(builder, table->loc,
                                  builder.getType<bulk::PackedType>(
                                      storage.get(table).width, table->length),
                                  words);
  }
  return packed;
}

/// To truncate a stored word could take a bootstrap, so it goes as it is.
Value BulkEmitter::emitIndex(const Term *index) {
  const Term *word = findIndexWord(index);
  if (isStoredWord(word)) {
    BitField field =
        storage.get(word->kind == Kind::Extract ? word->operands[0] : word);
    if (field.shift == 0 && field.width >= index->width)
      return values.getWords(word, field);
  }
  return values.getWords(index, {index->width});
}

static ArrayRef<Term *> getIndices(const Term *access) {
  return access->operands.drop_front(access->kind == Kind::Store ? 3 : 2);
}

SmallVector<Value> BulkEmitter::emitIndices(const Term *access) {
  return llvm::map_to_vector(
      getIndices(access), [&](const Term *index) { return emitIndex(index); });
}

Attribute BulkEmitter::describeRows(const Term *access,
                                    ArrayRef<int64_t> offsets) {
  SmallVector<int64_t> bits, extents, strides;
  for (auto [index, axis] : llvm::zip_equal(
           getIndices(access), graph.lookupLayouts[access->slot].indices)) {
    bits.push_back(index->width);
    extents.push_back(axis.count);
    strides.push_back(axis.stride);
  }
  return builder.getAttr<bulk::RowsAttr>(builder.getDenseI64ArrayAttr(bits),
                                         builder.getDenseI64ArrayAttr(extents),
                                         builder.getDenseI64ArrayAttr(strides),
                                         builder.getDenseI64ArrayAttr(offsets));
}

Value BulkEmitter::emitStore(const Term *store) {
  Value table = values.getValue(store->operands[0]);
  Value row = values.getWords(store->operands[2], storage.get(store));
  return bulk::StoreOp::create(
      builder, store->loc, table.getType(), table,
      values.getValue(store->operands[1]), row, emitIndices(store),
      cast<bulk::RowsAttr>(
          describeRows(store, graph.lookupLayouts[store->slot].columns)));
}

Value BulkEmitter::emitLookup(const Term *lookup) {
  if (auto found = rows.find(lookup); found != rows.end())
    return found->second.words;
  const LookupLayout &layout = graph.lookupLayouts[lookup->slot];
  auto alike = llvm::filter_to_vector(
      liveness.getTerms(lookup->scope->resolve()), [&](const Term *other) {
        return other->kind == Kind::Lookup &&
               other->operands == lookup->operands &&
               graph.lookupLayouts[other->slot].indices == layout.indices;
      });
  std::vector<int64_t> offsets;
  for (const Term *each : alike)
    llvm::append_range(offsets, listOffsets(graph.lookupLayouts[each->slot]));
  llvm::sort(offsets);
  offsets.erase(llvm::unique(offsets), offsets.end());

  Value words = bulk::LookupOp::create(
      builder, lookup->loc,
      RankedTensorType::get(std::ssize(offsets),
                            getWordType(builder, storage.get(lookup).width)),
      emitTable(lookup->operands[0]), values.getValue(lookup->operands[1]),
      emitIndices(lookup), cast<bulk::RowsAttr>(describeRows(lookup, offsets)));
  for (const Term *each : alike) {
    std::vector<int64_t> places = listOffsets(graph.lookupLayouts[each->slot]);
    for (int64_t &place : places)
      place = llvm::lower_bound(offsets, place) - offsets.begin();
    rows[each] = {words, std::move(places)};
  }
  return words;
}

Value BulkEmitter::locate(const Term *lookup, const Term *position) {
  ArrayRef<int64_t> places = rows.at(lookup).places;
  Location loc = lookup->loc;
  if (position->isConstant())
    return builder.create<arith::ConstantIndexOp>(
        loc, places[position->getValue().getZExtValue()]);
  auto toIndex = [&](Value number) -> Value {
    return arith::IndexCastOp::create(builder, loc, builder.getIndexType(),
                                      number);
  };
  if (llvm::equal(places, llvm::seq(places.front(),
                                    places.front() + std::ssize(places))))
    return toIndex(add(loc, position, places.front()));
  Value table;
  {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointAfterValue(rows.at(lookup).words);
    table = arith::ConstantOp::create(builder, loc,
                                      builder.getI64TensorAttr(places));
  }
  return toIndex(tensor::ExtractOp::create(builder, loc, table,
                                           toIndex(values.getValue(position))));
}

//===----------------------------------------------------------------------===//
// Wide sums
//===----------------------------------------------------------------------===//

/// Sums that read the same elements share their addends, which are made once.
/// Any other makes its own, which are freed as soon as it has run.
std::pair<Value, Value> BulkEmitter::emitAddends(const Term *sum,
                                                 size_t number) {
  const SumLayout::Part &part = graph.sumLayouts[sum->slot].parts[number];
  const Term *array = SumOperands::of(sum, number).values;
  const Term *base = SumOperands::of(sum, number).valueBase;
  const AddendUse &use = uses.of(array);
  Location loc = sum->loc;
  Value words = values.getValue(array);
  auto create = [&](Value start, Bounds span, double numTerms) -> Value {
    int64_t length = span.most - span.least + 1;
    return bulk::AddendsOp::create(
        builder, loc,
        builder.getType<bulk::AddendsType>(storage.get(array).width, length),
        words, start,
        static_cast<uint64_t>(std::min(static_cast<double>(length), numTerms)));
  };
  if (use.readsEachOnce) {
    Bounds span = part.getValueSpan();
    return {create(add(loc, base, span.least), span,
                   static_cast<double>(part.countTerms())),
            constant(loc, -span.least)};
  }
  Value &addends = sharedAddends[array];
  if (!addends) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointAfterValue(words);
    addends = create(constant(loc, use.span.least), use.span, use.numTerms);
  }
  // An array of positions has all the elements in its span.
  return {addends, add(loc, base, -use.span.least)};
}

Value BulkEmitter::emitSum(const Term *sum) {
  SmallVector<Value> addends, valueBases, weights, weightBases, scales;
  SmallVector<Attribute> parts;
  auto list = [&](ArrayRef<int64_t> numbers) {
    return builder.getDenseI64ArrayAttr(numbers);
  };
  // The bits that an array leaves out extend those that it stores.
  auto isSigned = [&](const Term *array, Sign sign) {
    BitField field = storage.get(array);
    return (field.width < array->width ? field.sign : sign) == Sign::Signed;
  };
  for (auto [number, part] :
       llvm::enumerate(graph.sumLayouts[sum->slot].parts)) {
    SumOperands operands = SumOperands::of(sum, number);
    auto [run, base] = emitAddends(sum, number);
    addends.push_back(run);
    valueBases.push_back(base);
    weights.push_back(values.getValue(operands.weights));
    weightBases.push_back(values.getValue(operands.weightBase));
    scales.push_back(values.getValue(operands.scale));
    SmallVector<int64_t> counts, valueStrides, weightStrides;
    for (SumLayout::Axis axis : part.axes) {
      counts.push_back(axis.count);
      valueStrides.push_back(axis.valueStride);
      weightStrides.push_back(axis.weightStride);
    }
    parts.push_back(builder.getAttr<bulk::TermsAttr>(
        list(part.valueOffsets), list(part.weightOffsets), list(counts),
        list(valueStrides), list(weightStrides),
        isSigned(operands.values, part.valueSign),
        isSigned(operands.weights, part.weightSign)));
  }
  BitField field = BitField::of(sum->range);
  Value bias = values.getValue(sum->operands[0]);
  if (field.width < kFormWidth)
    bias = builder.createOrFold<arith::TruncIOp>(
        sum->loc, builder.getIntegerType(field.width), bias);
  return bulk::WideSumOp::create(
      builder, sum->loc,
      builder.getType<bulk::WideType>(field.width, field.sign == Sign::Signed),
      bias, addends, valueBases, weights, weightBases, scales,
      builder.getArrayAttr(parts));
}

Value BulkEmitter::emitWord(Value sum, unsigned width) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointAfterValue(sum);
  return bulk::WideWordOp::create(builder, sum.getLoc(),
                                  getWordType(builder, width), sum);
}
