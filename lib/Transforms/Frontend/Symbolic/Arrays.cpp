//===- Arrays.cpp - Builds reads and writes of arrays ---------------------===//

#include "lib/Transforms/Frontend/Symbolic/Arrays.h"

#include "lib/Transforms/Frontend/Symbolic/Affine.h"
#include "lib/Transforms/Frontend/Symbolic/FlatIndex.h"
#include "lib/Transforms/Frontend/Symbolic/Limits.h"
#include "lib/Transforms/Frontend/Symbolic/Lookups.h"

#include "llvm/ADT/SetVector.h"

using namespace scytale::frontend;

/// How many earlier writes a read looks past for the value that it wants.
constexpr unsigned kLookBack = 256;

/// The steps that a write to an overlay is worth, in time and in memory.
constexpr unsigned kStepsToWrite = 4;

bool Array::isSecret() const {
  return base->secret || llvm::any_of(overlay, [](const auto &entry) {
           return entry.second->secret;
         });
}

void Address::advance(Term *index, int64_t extent, int64_t stride) {
  isVoid |= extent <= 0;
  if (extent <= 1 || stride == 0)
    return;
  if (!index->isConstant()) {
    axes.push_back({index, extent, stride});
    return;
  }
  uint64_t wrapped =
      index->getValue().getZExtValue() & (llvm::PowerOf2Ceil(extent) - 1);
  offset += std::min(static_cast<int64_t>(wrapped), extent - 1) * stride;
}

Array Arrays::splat(Term *element, int64_t size) {
  return {graph.get(Kind::Splat, element, element->width,
                    std::max<int64_t>(size, 1))};
}

Array Arrays::list(ArrayRef<Term *> elements) {
  graph.steps += elements.size();
  return {graph.get(Kind::Elements, elements, elements.front()->width,
                    elements.size())};
}

//===----------------------------------------------------------------------===//
// Public positions
//===----------------------------------------------------------------------===//

bool Arrays::areDistinct(Term *lhs, Term *rhs) {
  auto [left, leftOffset] = math.splitOffset(lhs);
  auto [right, rightOffset] = math.splitOffset(rhs);
  if (left == right)
    return leftOffset != rightOffset;
  return lhs->range.intersectWith(rhs->range).isEmptySet();
}

Term *Arrays::extract(Term *array, Term *position) {
  for (unsigned i = 0; i < kLookBack && array->kind == Kind::Insert; ++i) {
    ++graph.steps;
    if (array->operands[1] == position)
      return array->operands[2];
    if (!areDistinct(array->operands[1], position))
      break;
    array = array->operands[0];
  }
  if (auto found = stridedArrays.find(findOrigin(array));
      found != stridedArrays.end())
    if (const auto &[strided, initial] = found->second;
        strided.hasYetToReach(graph, found->first, array, position))
      return extract(initial, position);
  if (array->kind == Kind::Splat)
    return array->operands[0];
  if (array->kind == Kind::Elements && position->isConstant())
    return array->operands[position->getValue().getZExtValue()];
  return graph.get(Kind::Extract, {array, position}, array->width);
}

Term *Arrays::insert(Term *array, Term *position, Term *element) {
  if (array->kind == Kind::Insert && array->operands[1] == position)
    array = array->operands[0];
  if (element->kind == Kind::Extract && element->operands[0] == array &&
      element->operands[1] == position)
    return array;
  return graph.get(Kind::Insert, {array, position, element}, array->width,
                   array->length);
}

Term *Arrays::get(const Array &array, uint32_t position) {
  ++graph.steps;
  if (Term *const *written = array.overlay.lookup(position))
    return *written;
  if (array.base->kind == Kind::Elements)
    return array.base->operands[position];
  if (array.base->kind == Kind::Splat)
    return array.base->operands[0];
  return extract(array.base, graph.index(position));
}

Array Arrays::set(const Array &array, uint32_t position, Term *element) {
  graph.steps += kStepsToWrite;
  return {array.base, overlays.add(array.overlay, position, element)};
}

Term *Arrays::materialize(const Array &array) {
  if (array.overlay.isEmpty())
    return array.base;
  // A rolled loop asks again at each read of an array that it leaves alone.
  auto &[held, whole] =
      materialized[{array.base, array.overlay.getRootWithoutRetain()}];
  if (!whole || !graph.isVisible(whole)) {
    held = array;
    whole = applyOverlay(array);
  }
  return whole;
}

Term *Arrays::applyOverlay(const Array &array) {
  size_t written = std::distance(array.overlay.begin(), array.overlay.end());
  graph.steps += written;
  // Inserting into a list would keep the overwritten elements alive.
  if (array.base->kind != Kind::Elements && written * 4 < array.size()) {
    Term *whole = array.base;
    for (auto [position, element] : array.overlay)
      whole = insert(whole, graph.index(position), element);
    return whole;
  }
  SmallVector<Term *> elements;
  for (uint32_t position : llvm::seq(array.size()))
    elements.push_back(get(array, position));
  size_t numTerms = graph.getNumTerms();
  Term *whole = list(elements).base;
  if (whole->id >= numTerms)
    graph.estimate.gates += elements.size();
  return whole;
}

//===----------------------------------------------------------------------===//
// Addresses
//===----------------------------------------------------------------------===//

Array Arrays::prepare(const Array &array, const Address &origin) {
  return split(origin).position->isConstant() ? array
                                              : Array{materialize(array)};
}

Term *Arrays::flatten(const Address &address) {
  auto [position, secretAxes] = split(address);
  for (auto [index, extent, stride] : secretAxes) {
    Term *clamped =
        math.min(Sign::Unsigned, index, math.constantLike(index, extent - 1));
    position = math.add(
        position, math.mul(math.resize(Sign::Unsigned, clamped, kIndexWidth),
                           graph.index(stride)));
  }
  return position;
}

Arrays::Split Arrays::split(const Address &address) {
  Address separated = separateAxes(math, address);
  Split result;
  Affine position{separated.offset};
  for (auto [index, extent, stride] : separated.axes) {
    if (index->secret) {
      // Keep only the bits that count, and the choices that they can reach.
      index = math.resize(Sign::Unsigned, index, llvm::Log2_64_Ceil(extent));
      auto last =
          static_cast<int64_t>(index->range.getUnsignedMax().getZExtValue());
      extent = std::min(extent, last + 1);
      if (extent == 1)
        continue;
      index = math.resize(Sign::Unsigned, index, llvm::Log2_64_Ceil(extent));
      if (index->secret) {
        result.secretAxes.push_back({index, extent, stride});
        continue;
      }
      index = math.resize(Sign::Unsigned, index, kIndexWidth);
    }
    if (!Affine::of(index).isWithin(extent)) {
      auto mask = static_cast<int64_t>(llvm::PowerOf2Ceil(extent) - 1);
      index = math.min(Sign::Unsigned, math.both(index, graph.index(mask)),
                       graph.index(extent - 1));
    }
    position = position + Affine::of(index) * stride;
  }
  result.position = position.build(graph, math);
  return result;
}

static bool hasTooManyChoices(ArrayRef<Address::Axis> axes) {
  uint64_t reached = 1;
  for (const Address::Axis &axis : axes)
    reached = llvm::SaturatingMultiply<uint64_t>(reached, axis.extent);
  return reached > limits::kChoices;
}

bool Arrays::canVisit(ArrayRef<Address::Axis> axes) {
  graph.hasTooManyChoices |= hasTooManyChoices(axes);
  return !graph.isExhausted();
}

Term *Arrays::readSecretly(ArrayRef<Address::Axis> axes, int64_t offset,
                           llvm::function_ref<Term *(int64_t)> load) {
  if (axes.empty())
    return load(offset);

  // Several axes make one select, with each inner one padded to a power of two,
  // unless that would be mostly padding.
  int64_t numChoices = 1;
  int64_t numPadded = 1;
  for (const Address::Axis &axis : axes.drop_front()) {
    numChoices *= axis.extent;
    numPadded <<= axis.index->width;
  }
  size_t numJoined = numPadded <= 4 * numChoices ? axes.size() : 1;

  Term *index = axes.front().index;
  SmallVector<int64_t> offsets;
  for (int64_t i : llvm::seq(axes.front().extent))
    offsets.push_back(offset + i * axes.front().stride);
  for (const Address::Axis &axis : axes.slice(1, numJoined - 1)) {
    SmallVector<Term *> bits;
    for (Term *part : {axis.index, index})
      for (unsigned position : llvm::seq(part->width))
        bits.push_back(math.bit(part, position));
    index = math.pack(bits);

    SmallVector<int64_t> inner;
    for (int64_t outer : offsets)
      for (int64_t i : llvm::seq(int64_t{1} << axis.index->width))
        inner.push_back(outer + std::min(i, axis.extent - 1) * axis.stride);
    offsets = std::move(inner);
  }
  // Past its end a select repeats one choice, but the outermost axis must
  // repeat its last row.
  if (numJoined > 1)
    while (offsets.size() < (uint64_t{1} << index->width))
      offsets.push_back(int64_t{offsets[offsets.size() - numPadded]});

  SmallVector<Term *> choices;
  for (int64_t each : offsets)
    choices.push_back(readSecretly(axes.drop_front(numJoined), each, load));
  return math.choose(index, choices);
}

Term *Arrays::read(const Array &array, const Address &address) {
  if (address.isVoid || graph.isExhausted())
    return graph.constant(array.base->width, 0);
  return countRead(address.axes.empty() ? get(array, address.offset)
                                        : search(array, address));
}

static bool isSparse(const Term *array) {
  unsigned numWrites = 0;
  for (; array->kind == Kind::Insert && numWrites < kLookBack; ++numWrites)
    array = array->operands[0];
  return !array->scope && 2 * numWrites < array->length;
}

Term *Arrays::countRead(Term *element) {
  graph.estimate.sparseReads += element->secret &&
                                element->kind == Kind::Extract &&
                                isSparse(element->operands[0]);
  ++graph.estimate.arrayReads;
  graph.estimate.invariantReads +=
      element->secret && graph.isLoopInvariant(element);
  return element;
}

/// Whether a loop leaves a table alone, and reads it at other indices in each
/// round. Its words have to be stored for that anyway.
static bool isReadOften(const Term *table, ArrayRef<Address::Axis> axes,
                        const Scope *scope) {
  for (; scope != table->scope->resolve(); scope = scope->parent)
    if (scope->role == Scope::Role::Loop && llvm::any_of(axes, [&](auto axis) {
          return axis.index->isWithin(*scope);
        }))
      return true;
  return false;
}

/// Of the secret arrays, only an argument has its digits side by side, and what
/// stores make of one. To pack any other costs about as much as one read.
Term *Arrays::findTable(const Array &array, ArrayRef<Address::Axis> axes,
                        bool isWrite) {
  Term *base = array.base;
  if (axes.empty() || countPath(axes, isWrite) > packing.longestPath)
    return nullptr;
  if (!array.isSecret())
    return materialize(array);
  if (!array.overlay.isEmpty())
    return nullptr;
  const Term *first = findFirstTable(base);
  bool isPacked = graph.isArgument(first)
                      ? !packing.unpackedArguments.contains(first->slot) ||
                            hasTooManyChoices(axes)
                      : !isWrite && isReadOften(base, axes, graph.getScope());
  return isPacked ? base : nullptr;
}

Term *Arrays::search(const Array &array, const Address &address) {
  if (std::optional<RowAndColumn> parts = findRowAndColumn(math, address))
    return math.select(parts->isInRange, read(array, parts->address),
                       read(array, parts->last));
  auto [position, secretAxes] = split(address);
  // A loop that has not written to an array gets it whole.
  Scope *scope = graph.getScope();
  bool isInvariant = scope->role == Scope::Role::Loop && !secretAxes.empty() &&
                     array.isSecret() && !array.base->isWithin(*scope) &&
                     llvm::none_of(array.overlay, [&](const auto &entry) {
                       return entry.second->isWithin(*scope);
                     });
  Array stored = isInvariant ? Array{materialize(array)} : array;
  if (isPackedCheaper(stored.base, position, secretAxes, /*isWrite=*/false))
    if (Term *table = findTable(stored, secretAxes, /*isWrite=*/false))
      return lookUp(graph, math, table, position, secretAxes);
  if (!canVisit(secretAxes))
    return graph.constant(array.base->width, 0);
  if (position->isConstant())
    return readSecretly(secretAxes, position->getValue().getSExtValue(),
                        [&](int64_t offset) { return get(array, offset); });
  Term *whole = materialize(array);
  return readSecretly(secretAxes, 0, [&](int64_t offset) {
    return extract(whole, math.add(position, graph.index(offset)));
  });
}

void Arrays::writeSecretly(ArrayRef<Address::Axis> axes, int64_t offset,
                           Term *hit,
                           llvm::function_ref<void(int64_t, Term *)> storeIf) {
  if (axes.empty())
    return storeIf(offset, hit);
  auto [index, extent, stride] = axes.front();
  for (int64_t i = 0; i < extent; ++i) {
    Term *here = math.constantLike(index, i);
    Term *matches = i + 1 < extent || llvm::isPowerOf2_64(extent)
                        ? math.equal(index, here)
                        : math.invert(math.less(Sign::Unsigned, index, here));
    writeSecretly(axes.drop_front(), offset + i * stride,
                  math.both(hit, matches), storeIf);
  }
}

Array Arrays::write(Array array, const Address &address, Term *element) {
  if (address.isVoid || graph.isExhausted())
    return array;
  if (address.axes.empty())
    return set(array, address.offset, element);

  auto [start, secretAxes] = split(address);
  // A rolled loop could store any number of times, which the noise does not
  // allow.
  if (array.base->secret && array.base->scope == graph.getScope() &&
      isPackedCheaper(array.base, start, secretAxes, /*isWrite=*/true))
    if (Term *table = findTable(array, secretAxes, /*isWrite=*/true);
        table && reachesMost(table, secretAxes))
      return {store(graph, math, table, start, secretAxes, element)};
  if (!canVisit(secretAxes))
    return array;
  graph.estimate.secretWrites += !secretAxes.empty();
  if (!start->isConstant())
    array = {materialize(array)};
  auto storeIf = [&](int64_t offset, Term *hit) {
    Term *position = math.add(start, graph.index(offset));
    if (start->isConstant()) {
      uint32_t fixed = position->getValue().getZExtValue();
      array = set(array, fixed, math.select(hit, element, get(array, fixed)));
      return;
    }
    Term *stored =
        hit->isOne() ? element
                     : math.select(hit, element, extract(array.base, position));
    array.base = insert(array.base, position, stored);
  };
  writeSecretly(secretAxes, 0, graph.constant(1, 1), storeIf);
  return array;
}

//===----------------------------------------------------------------------===//
// Merging
//===----------------------------------------------------------------------===//

SmallVector<uint32_t> Arrays::diffOverlays(const Array &lhs, const Array &rhs) {
  SmallVector<uint32_t> positions;
  if (lhs.isSameAs(rhs))
    return positions;
  for (auto [position, element] : lhs.overlay) {
    ++graph.steps;
    Term *const *other = rhs.overlay.lookup(position);
    if (!other || *other != element)
      positions.push_back(position);
  }
  for (auto [position, element] : rhs.overlay)
    if (!lhs.overlay.contains(position))
      positions.push_back(position);
  return positions;
}

/// Where both arrays are a few writes away from one original, selects only
/// what those writes touch.
std::optional<Array> Arrays::selectWrites(Term *condition, Term *ifTrue,
                                          Term *ifFalse) {
  llvm::SetVector<Term *> positions;
  Term *newer = ifTrue;
  Term *older = ifFalse;
  while (newer != older) {
    if (newer->id < older->id)
      std::swap(newer, older);
    if (newer->kind != Kind::Insert || positions.size() > newer->length)
      return std::nullopt;
    ++graph.steps;
    positions.insert(newer->operands[1]);
    newer = newer->operands[0];
  }
  Term *merged = newer;
  for (Term *position : llvm::reverse(positions))
    merged = insert(merged, position,
                    math.select(condition, extract(ifTrue, position),
                                extract(ifFalse, position)));
  return Array{merged};
}

Array Arrays::select(Term *condition, const Array &ifTrue,
                     const Array &ifFalse) {
  if (condition->isConstant())
    return condition->isZero() ? ifFalse : ifTrue;
  auto selectAt = [&](uint32_t position) {
    return math.select(condition, get(ifTrue, position),
                       get(ifFalse, position));
  };
  if (ifTrue.base == ifFalse.base) {
    Array merged = ifFalse;
    for (uint32_t position : diffOverlays(ifTrue, ifFalse))
      merged = set(merged, position, selectAt(position));
    return merged;
  }

  auto isUndefined = [](const Array &array) {
    return array.base->kind == Kind::Splat &&
           array.base->operands[0]->undefined && array.overlay.isEmpty();
  };
  if (isUndefined(ifTrue) || isUndefined(ifFalse))
    return isUndefined(ifTrue) ? ifFalse : ifTrue;

  auto isListed = [](const Array &array) {
    return array.base->kind == Kind::Elements ||
           array.base->kind == Kind::Splat;
  };
  if (!isListed(ifTrue) || !isListed(ifFalse)) {
    Term *whenTrue = materialize(ifTrue);
    Term *whenFalse = materialize(ifFalse);
    if (!condition->secret && graph.trial != Graph::Trial::None)
      if (auto merged = selectWrites(condition, whenTrue, whenFalse))
        return *merged;
    if (!condition->secret)
      return {graph.get(Kind::Select, {condition, whenTrue, whenFalse},
                        whenTrue->width, whenTrue->length)};
    if (Term *merged =
            selectStores(graph, math, condition, whenTrue, whenFalse))
      return {merged};
    if (auto merged = selectWrites(condition, whenTrue, whenFalse))
      return *merged;
  }
  SmallVector<Term *> elements;
  for (uint32_t position : llvm::seq(ifTrue.size()))
    elements.push_back(graph.isExhausted() ? graph.undefined(ifTrue.base->width)
                                           : selectAt(position));
  return list(elements);
}
