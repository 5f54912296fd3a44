//===- Lookups.cpp - Reads and writes of packed digits --------------------===//

#include "lib/Transforms/Frontend/Symbolic/Lookups.h"

#include "lib/Transforms/Frontend/Symbolic/Affine.h"
#include "lib/Transforms/Frontend/Symbolic/Costs.h"
#include "lib/Transforms/Frontend/Symbolic/Limits.h"
#include "lib/Transforms/Frontend/Symbolic/Semantics.h"

#include <cmath>
#include <map>

using namespace scytale::frontend;

/// The CMUXes that a lookup must save, to be worth ending a circuit for.
constexpr double kLeastSaving = 200;
/// The most elements of a row, each of which has an offset in the program.
constexpr int64_t kLongestRow = int64_t{1} << 16;

bool scytale::frontend::isStoredWord(const Term *term) {
  using enum Kind;
  return term->secret &&
         llvm::is_contained({Parameter, Result, Extract}, term->kind);
}

bool scytale::frontend::isExtendedWord(const Term *term) {
  bool extends = term->kind == Kind::ExtendU || term->kind == Kind::ExtendS;
  return isStoredWord(extends ? term->operands[0] : term);
}

const Term *scytale::frontend::findIndexWord(const Term *index) {
  return index->kind == Kind::Truncate && isStoredWord(index->operands[0])
             ? index->operands[0]
             : index;
}

unsigned scytale::frontend::countPath(ArrayRef<Address::Axis> axes,
                                      bool isWrite) {
  unsigned bits = 0;
  for (const Address::Axis &axis : axes)
    bits += axis.index->width;
  return isWrite ? 3 * bits + 1 : bits;
}

bool scytale::frontend::isPackedCheaper(const Term *table, const Term *position,
                                        ArrayRef<Address::Axis> axes,
                                        bool isWrite) {
  if (table->kind == Kind::Splat)
    return false;
  double rows = 1;
  double bits = 0;
  // A circuit may have the selectors of a computed index at hand, or its
  // diagram. Half the time, say, a lookup has to bootstrap it again.
  double indexCost = 0;
  for (auto [index, extent, stride] : axes) {
    rows *= static_cast<double>(extent);
    bits += index->width;
    if (!isStoredWord(findIndexWord(index)))
      indexCost += index->width * costs::kBootstrappedBit / 2;
  }
  // How much of a row is read is not known yet.
  double elements = std::max(1.0, std::floor(table->length / rows));
  if (rows * elements > limits::kChoices)
    return true;

  double digits = elements * std::ceil(BitField::of(table->range).width / 2.0);
  double perAccumulator =
      table->secret ? costs::kPackedFreshDigits : costs::kPackedDigits;
  double packed = digits * rows / perAccumulator +
                  std::ceil(digits / perAccumulator) * bits;
  // Constants are packed already, but one digit to an accumulator's row.
  bool isConstant = !table->scope;
  double chosen = isConstant ? digits * (bits + rows / costs::kPackedDigits)
                             : digits * rows / (table->secret ? 1 : 2);
  // At a position that is not constant, a circuit cannot know the choices.
  if (!position->isConstant())
    chosen = std::max(chosen, digits / elements * rows / 2);
  // A circuit that writes also compares the index with each row's number.
  if (isWrite) {
    chosen += rows * std::min(digits * bits, costs::kBootstrappedBit);
    packed *= 2;
  }
  // The lowest level of a tree of constants is the cheaper half.
  if (!table->secret)
    packed -= 0.3 * digits * rows / perAccumulator;
  return chosen > packed + indexCost + kLeastSaving;
}

/// Appends the indices to `operands`, smallest stride first.
static LookupLayout addIndices(ArrayRef<Address::Axis> axes,
                               SmallVector<Term *> &operands) {
  SmallVector<Address::Axis, 2> sorted(axes);
  llvm::stable_sort(sorted, [](auto lhs, auto rhs) {
    return std::abs(lhs.stride) < std::abs(rhs.stride);
  });
  LookupLayout layout;
  for (auto [index, extent, stride] : sorted) {
    layout.indices.push_back({extent, stride});
    operands.push_back(index);
  }
  return layout;
}

Term *scytale::frontend::lookUp(Graph &graph, Arithmetic &math, Term *table,
                                Term *position, ArrayRef<Address::Axis> axes) {
  // The base is set below.
  SmallVector<Term *> operands{table, table};
  LookupLayout layout = addIndices(axes, operands);

  // Each loop that changes nothing but the position adds an axis to the row.
  Affine base = Affine::of(position);
  Affine inRow;
  int64_t length = 1;
  for (Scope *loop = graph.getScope(); loop->role == Scope::Role::Loop;
       loop = loop->parent) {
    Affine rest = base;
    int64_t stride = rest.take(loop->counter);
    auto varies = [&](const Term *term) { return term->isWithin(*loop); };
    if (llvm::any_of(operands, varies) ||
        llvm::any_of(rest.parts, [&](auto part) { return varies(part.term); }))
      break;
    if (stride == 0)
      continue;
    uint64_t last = loop->counter->range.getUnsignedMax().getZExtValue();
    if (last >= static_cast<uint64_t>(kLongestRow / length))
      break;
    layout.row.push_back({static_cast<int64_t>(last) + 1, stride});
    inRow = inRow + Affine::of(loop->counter) * length;
    length *= layout.row.back().count;
    base = rest;
  }
  // Lookups that differ only in this become one op.
  layout.offset = std::exchange(base.offset, 0);
  operands[1] = base.build(graph, math);
  Term *row = graph.get(Kind::Lookup, operands, table->width, length,
                        graph.lookupLayouts.insert(layout));
  return graph.get(Kind::Extract, {row, inRow.build(graph, math)},
                   table->width);
}

//===----------------------------------------------------------------------===//
// Stores
//===----------------------------------------------------------------------===//

const Term *scytale::frontend::findFirstTable(const Term *table) {
  while (table->kind == Kind::Store)
    table = table->operands[0];
  return table;
}

bool scytale::frontend::reachesMost(const Term *table,
                                    ArrayRef<Address::Axis> axes) {
  SmallVector<Term *> indices;
  int64_t reach = 1;
  for (auto [extent, stride] : addIndices(axes, indices).indices) {
    // Rows must not overlap.
    if (std::abs(stride) < reach)
      return false;
    reach = extent * std::abs(stride);
  }
  return 4 * reach >= table->length;
}

Term *scytale::frontend::store(Graph &graph, Arithmetic &math, Term *table,
                               Term *position, ArrayRef<Address::Axis> axes,
                               Term *element) {
  Affine base = Affine::of(position);
  int64_t column = std::exchange(base.offset, 0);
  // The row is set below.
  SmallVector<Term *> operands{table, base.build(graph, math), table};
  LookupLayout layout = addIndices(axes, operands);
  std::map<int64_t, Term *> row{{column, element}};
  if (table->kind == Kind::Store && table->operands[1] == operands[1] &&
      table->operands.drop_front(3) == ArrayRef(operands).drop_front(3)) {
    const LookupLayout &earlier = graph.lookupLayouts[table->slot];
    int64_t span = std::max(column, earlier.columns.back()) -
                   std::min(column, earlier.columns.front());
    if (earlier.indices == layout.indices &&
        span < std::abs(layout.indices.front().stride)) {
      for (auto [place, value] :
           llvm::zip_equal(earlier.columns, table->operands[2]->operands))
        row.try_emplace(place, value);
      operands[0] = table->operands[0];
    }
  }
  llvm::append_range(layout.columns, llvm::make_first_range(row));
  operands[2] =
      graph.get(Kind::Elements, llvm::to_vector(llvm::make_second_range(row)),
                table->width, row.size());
  return graph.get(Kind::Store, operands, table->width, table->length,
                   graph.lookupLayouts.insert(layout));
}

Term *scytale::frontend::selectStores(Graph &graph, Arithmetic &math,
                                      Term *condition, Term *ifTrue,
                                      Term *ifFalse) {
  // Each store since the two parted, and whether it is on the true side.
  SmallVector<std::pair<const Term *, bool>> stores;
  while (ifTrue != ifFalse) {
    bool isTrue = ifTrue->id > ifFalse->id;
    Term *&newer = isTrue ? ifTrue : ifFalse;
    if (newer->kind != Kind::Store)
      return nullptr;
    stores.emplace_back(newer, isTrue);
    newer = newer->operands[0];
  }
  Term *table = ifTrue;
  for (auto [each, isTrue] : llvm::reverse(stores)) {
    LookupLayout layout = graph.lookupLayouts[each->slot];
    SmallVector<Address::Axis, 2> axes;
    for (auto [index, axis] :
         llvm::zip_equal(each->operands.drop_front(3), layout.indices))
      axes.push_back({index, axis.count, axis.stride});
    Term *before = table;
    for (auto [column, value] :
         llvm::zip_equal(layout.columns, each->operands[2]->operands)) {
      Term *position = math.add(each->operands[1], graph.index(column));
      Term *old = lookUp(graph, math, before, position, axes);
      table = store(graph, math, table, position, axes,
                    isTrue ? math.select(condition, value, old)
                           : math.select(condition, old, value));
    }
  }
  return table;
}
