//===- WideSums.cpp - Sums that take additions alone ----------------------===//

#include "lib/Transforms/Frontend/Symbolic/WideSums.h"

#include "lib/Transforms/Frontend/Symbolic/Lookups.h"
#include "lib/Transforms/Frontend/Symbolic/SumBounds.h"

using namespace scytale;
using namespace scytale::frontend;

/// A smaller sum is a few milliseconds as a circuit, and its digits are cheaper
/// to feed back. With two terms it must be twice this.
constexpr uint64_t kLeastBitProducts = 128;
/// The most arrays, or unrelated places in them, that one sum reads.
constexpr size_t kMostParts = 64;
/// A sum that has been read is computed anew with a bias or with another sum,
/// but only so often. After that its readers share its digits.
constexpr unsigned kMostReopenings = 2;

static bool isWorthTrying(Linearizer::Size size) {
  return size.terms >= 2 &&
         size.bitProducts >= kLeastBitProducts * (size.terms == 2 ? 2 : 1);
}

static void grow(Linearizer::Size &size, uint64_t terms, const Term *value,
                 const Term *weight) {
  size.terms = llvm::SaturatingAdd(size.terms, terms);
  size.bitProducts = llvm::SaturatingMultiplyAdd<uint64_t>(
      terms,
      uint64_t{BitField::of(value->range).width} *
          BitField::of(weight->range).width,
      size.bitProducts);
}

Linearizer::Size frontend::measureWideSum(const Graph &graph, const Term *sum) {
  Linearizer::Size size;
  for (auto [number, part] :
       llvm::enumerate(graph.sumLayouts[sum->slot].parts)) {
    SumOperands operands = SumOperands::of(sum, number);
    grow(size, part.countTerms(), operands.values, operands.weights);
  }
  return size;
}

/// What a circuit has just computed needs a bootstrap before it can be added,
/// which pays only if the rounds of a loop share that.
bool WideSums::isAddable(const Factor &value) const {
  const Term *term = value.term;
  if (!term->secret || (value.sign == Sign::Unsigned &&
                        BitField::of(term->range).sign == Sign::Signed))
    return false;
  return term->isArray() || isStoredWord(term) ||
         (term->kind != Kind::WideSum && graph.isLoopInvariant(term));
}

Term *WideSums::finish(Term *term, mlir::Operation *origin) {
  if (!term->secret || term->width > kFormWidth)
    return term;
  llvm::SaveAndRestore estimate(graph.estimate);
  if (term->kind != Kind::WideSum && isWorthTrying(forms.measure(term))) {
    LinearForm form =
        forms.linearize(term, [&](Term *sum) { return !isFinished(sum); });
    // A running total, on the other hand, goes on from the digits.
    if (llvm::all_of(form.addends, [&](const Addend &addend) {
          return !addend.axes.empty() || isFinished(addend.value.term);
        }))
      form = forms.linearize(term, [&](Term *sum) {
        return !isFinished(sum) || (!graph.isLoopInvariant(sum) &&
                                    finished[sum]++ < kMostReopenings);
      });
    form.origins.insert(origin);
    form.scaledAt = form.isScaled ? origin : nullptr;
    if (Term *wide = build(std::move(form), term->width))
      term = refine(wide, term->range);
  }
  if (term->kind == Kind::WideSum)
    finished.try_emplace(term, 0);
  return term;
}

Term *WideSums::build(LinearForm form, unsigned width) {
  std::vector<Addend> others;
  Linearizer::Size size;
  llvm::erase_if(form.addends, [&](const Addend &addend) {
    if (!isAddable(addend.value)) {
      others.push_back(addend);
      return true;
    }
    grow(size, addend.countTerms(), addend.value.term, addend.weight.term);
    return false;
  });
  if (!isWorthTrying(size) || llvm::any_of(others, [](const Addend &addend) {
        return !addend.axes.empty();
      }))
    return nullptr;
  Term *sum = buildInPieces(std::move(form), width);
  if (!sum)
    return nullptr;
  auto read = [&](const Factor &factor) {
    Term *scalar = factor.term;
    if (scalar->isArray())
      scalar = arrays.extract(scalar, factor.position.build(graph, math));
    return math.resize(factor.sign, scalar, width);
  };
  for (const Addend &addend : others)
    sum = math.add(sum, math.mul(read(addend.value),
                                 math.mul(read(addend.weight),
                                          read({addend.scale, Sign::Signed}))));
  return sum;
}

/// An array may come to store all the bits of its type, so those count.
bool WideSums::fitsLimit(ArrayRef<Addend> addends, unsigned width) const {
  uint64_t terms = 0;
  unsigned valueWidth = 0;
  for (const Addend &addend : addends) {
    terms = llvm::SaturatingAdd(terms, addend.countTerms());
    valueWidth = std::max(valueWidth, addend.value.term->width);
  }
  return limit(terms, valueWidth, width);
}

/// Takes the second half of the terms out of `addends`, and returns it.
static std::vector<Addend> takeHalf(std::vector<Addend> &addends) {
  if (addends.size() > 1) {
    auto middle = addends.begin() + std::ssize(addends) / 2;
    std::vector<Addend> half(middle, addends.end());
    addends.erase(middle, addends.end());
    return half;
  }
  Addend &first = addends.front();
  // The outermost loop is last.
  while (first.axes.back().count == 1)
    first.axes.pop_back();
  Addend second = first;
  SumLayout::Axis &axis = first.axes.back();
  axis.count /= 2;
  second.axes.back().count -= axis.count;
  second.value.position.offset += axis.count * axis.valueStride;
  second.weight.position.offset += axis.count * axis.weightStride;
  return {second};
}

Term *WideSums::buildInPieces(LinearForm form, unsigned width) {
  // Pieces of fewer terms would cost more to take apart than they save.
  constexpr uint64_t kSmallestPiece = 256;
  if (fitsLimit(form.addends, width))
    return buildOne(form, width);
  uint64_t terms = 0;
  for (const Addend &addend : form.addends)
    terms = llvm::SaturatingAdd(terms, addend.countTerms());
  if (terms < 2 * kSmallestPiece || graph.isExhausted())
    return nullptr;
  LinearForm half{graph.constant(kFormWidth, 0), takeHalf(form.addends),
                  form.origins, form.isScaled, form.scaledAt};
  Term *first = buildInPieces(std::move(form), width);
  Term *second = first ? buildInPieces(std::move(half), width) : nullptr;
  if (!second)
    return nullptr;
  for (Term *piece : {first, second})
    if (piece->kind == Kind::WideSum)
      finished[piece] = kMostReopenings;
  return math.add(first, second);
}

namespace {

/// Addends that one part of a sum can hold.
struct Group {
  const Addend *first;
  SmallVector<const Addend *> members;

  bool admits(const Addend &addend) const {
    auto isAlike = [](const Factor &lhs, const Factor &rhs) {
      if (lhs.sign != rhs.sign || lhs.term->isArray() != rhs.term->isArray())
        return false;
      return lhs.term->isArray()
                 ? lhs.term == rhs.term && lhs.positions == rhs.positions &&
                       lhs.position.parts == rhs.position.parts
                 : lhs.term->width == rhs.term->width;
    };
    return addend.axes == first->axes && addend.scale == first->scale &&
           isAlike(addend.value, first->value) &&
           isAlike(addend.weight, first->weight);
  }
};

} // namespace

Term *WideSums::buildOne(const LinearForm &form, unsigned width) {
  SmallVector<Group> groups;
  for (const Addend &addend : form.addends) {
    ++graph.steps;
    Group *group = llvm::find_if(
        groups, [&](const Group &each) { return each.admits(addend); });
    if (group == groups.end())
      group = &groups.emplace_back(Group{&addend});
    group->members.push_back(&addend);
    if (groups.size() > kMostParts)
      return nullptr;
  }

  SumLayout layout{.origins = form.origins, .scaledAt = form.scaledAt};
  SmallVector<Term *> operands{form.bias};
  std::optional<Bounds> bounds = getBounds(form.bias->range, Sign::Signed);
  for (const Group &group : groups) {
    // Appends an array and a base, and returns the offsets from there.
    auto addOperands = [&](Factor Addend::*side) {
      const Factor &first = group.first->*side;
      int64_t start = first.positions ? 0 : first.position.offset;
      std::vector<int64_t> offsets;
      SmallVector<Term *> scalars;
      for (const Addend *addend : group.members) {
        const Factor &factor = addend->*side;
        offsets.push_back(first.term->isArray() ? factor.position.offset - start
                                                : std::ssize(scalars));
        scalars.push_back(factor.term);
      }
      operands.push_back(first.term->isArray() ? first.term
                                               : arrays.list(scalars).base);
      operands.push_back(first.positions ? first.positions
                                         : first.position.build(graph, math));
      return offsets;
    };
    layout.parts.push_back({group.first->value.sign, group.first->weight.sign,
                            group.first->axes, addOperands(&Addend::value),
                            addOperands(&Addend::weight)});
    ArrayRef<Term *> added = ArrayRef(operands).take_back(4);
    Term *scale = group.first->scale;
    bounds = bounds + getBounds(scale->range, Sign::Signed) *
                          boundPart(layout.parts.back(), added[0], added[2],
                                    Affine::of(added[3]));
    operands.push_back(scale);
  }
  layout.bounds = bounds;
  Term *sum = graph.get(Kind::WideSum, operands, width, /*length=*/0,
                        graph.sumLayouts.insert(layout));
  if (!bounds)
    return sum;
  auto wide = [](int64_t value) {
    return APInt(kFormWidth, value, /*isSigned=*/true);
  };
  return refine(sum, ConstantRange(wide(bounds->least), wide(bounds->most + 1))
                         .sextOrTrunc(width));
}
