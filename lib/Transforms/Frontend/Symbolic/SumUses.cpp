//===- SumUses.cpp - Who reads a wide sum, and its addends ----------------===//

#include "lib/Transforms/Frontend/Symbolic/SumUses.h"

#include "lib/Transforms/Frontend/Symbolic/Lookups.h"
#include "lib/Transforms/Frontend/Symbolic/Semantics.h"
#include "lib/Transforms/Frontend/Symbolic/WideSums.h"

#include "llvm/ADT/MapVector.h"

using namespace scytale;
using namespace scytale::frontend;

SumUses::SumUses(const Graph &graph, const Liveness &liveness,
                 const Storage &storage) {
  for (const Term *term : liveness.getTerms())
    if (term->kind == Kind::WideSum)
      sums.push_back(term);
  if (sums.empty())
    return;
  findAddendUses(graph);
  findReaders(liveness, storage);
}

void SumUses::findReaders(const Liveness &liveness, const Storage &storage) {
  // An array counts as read if any that is stored like it is.
  llvm::DenseSet<const Term *> readWebs;
  for (const Term *term : liveness.getTerms()) {
    if (llvm::is_contained({Kind::Extract, Kind::Lookup, Kind::Store},
                           term->kind) &&
        term->operands[0]->secret) {
      readWebs.insert(storage.getWeb(term->operands[0]));
      auto use = uses.find(term->operands[0]);
      // One element, read at a constant position, is not worth counting.
      if (use != uses.end() && term->kind == Kind::Extract &&
          !term->operands[1]->isConstant())
        use->second.isShared = true;
    }
  }
  for (const Term *values : llvm::make_first_range(uses))
    readWebs.insert(storage.getWeb(values));

  llvm::DenseMap<const Term *, unsigned> numSingleReads;
  for (const Term *term : liveness.getTerms()) {
    bool stores = term->kind == Kind::Insert || term->kind == Kind::Elements;
    if (!stores || readWebs.contains(storage.getWeb(term)))
      for (const Term *operand : term->operands)
        if (operand->kind == Kind::WideSum)
          read.insert(operand);
    for (const Scope *body : term->bodies)
      if (body)
        for (uint32_t slot : liveness.getYieldSlots(body))
          read.insert(body->yields[slot]);
    if (term->kind == Kind::Extract)
      if (auto use = uses.find(term->operands[0]); use != uses.end())
        use->second.isShared |=
            2 * ++numSingleReads[use->first] > use->first->length;
  }
}

static bool areDisjoint(SmallVector<Bounds> spans) {
  llvm::sort(spans);
  return std::ranges::adjacent_find(spans, [](Bounds lhs, Bounds rhs) {
           return lhs.most >= rhs.least;
         }) == spans.end();
}

static Bounds unite(Bounds lhs, Bounds rhs) {
  return {std::min(lhs.least, rhs.least), std::max(lhs.most, rhs.most)};
}

/// Whether each round of the loops between an array and `scope` reads a stretch
/// of its own, `length` long and at `base`.
static bool areRoundsDisjoint(const Term *values, Scope *scope, Affine base,
                              int64_t length) {
  SmallVector<std::pair<int64_t, int64_t>> loops;
  for (; scope != values->scope->resolve(); scope = scope->parent) {
    if (scope->role != Scope::Role::Loop)
      continue;
    if (!scope->counter)
      return false;
    int64_t stride = std::abs(base.take(scope->counter));
    if (stride == 0 || llvm::any_of(base.parts, [&](Affine::Part part) {
          return part.term->isWithin(*scope);
        }))
      return false;
    loops.emplace_back(
        stride,
        scope->counter->range.getUnsignedMax().getLimitedValue(values->length));
  }
  llvm::sort(loops);
  for (auto [stride, last] : loops) {
    if (stride < length)
      return false;
    length += stride * last;
  }
  return true;
}

/// Whether a term only moves or inverts the bits of a stored word.
static bool isRewired(const Term *term) {
  using enum Kind;
  while (isCast(term->kind) || term->kind == Bit ||
         (term->kind >= And && term->kind <= ShrS &&
          term->operands[1]->isConstant()))
    term = term->operands[0];
  return isStoredWord(term);
}

/// A list of what a circuit has just computed is stored only for the sums'
/// sake. One sum in that circuit would go on from the diagrams, and any number
/// could read the selectors of a word that is only rewired.
static bool isFreeToCircuits(const Term *array, double numTerms) {
  auto isFree = [&](const Term *element) {
    return element->secret && !isExtendedWord(element) &&
           (numTerms < 2.0 * array->length || isRewired(element));
  };
  if (array->kind == Kind::Insert)
    return isFree(array->operands[2]);
  return array->kind == Kind::Elements && llvm::any_of(array->operands, isFree);
}

static double countRounds(Scope *scope, const Scope *outer) {
  // Past any array's length.
  constexpr uint64_t kManyRounds = uint64_t{1} << 32;
  double rounds = 1;
  for (; scope != outer; scope = scope->parent)
    if (scope->role == Scope::Role::Loop)
      rounds *= static_cast<double>(
          scope->counter
              ? scope->counter->range.getUnsignedMax().getLimitedValue(
                    kManyRounds) +
                    1
              : kManyRounds);
  return rounds;
}

void SumUses::findAddendUses(const Graph &graph) {
  // The parts of one scope whose bases differ by constants, as in a group of
  // rounds, with what each reads from there.
  struct Site {
    Scope *scope;
    Affine base;
    SmallVector<Bounds> spans;
  };
  llvm::MapVector<const Term *, SmallVector<Site, 1>> sitesOfArray;
  for (const Term *sum : sums) {
    Scope *scope = sum->scope->resolve();
    for (auto [number, part] :
         llvm::enumerate(graph.sumLayouts[sum->slot].parts)) {
      SumOperands operands = SumOperands::of(sum, number);
      const Term *values = operands.values;
      uses[values].numTerms += static_cast<double>(part.countTerms()) *
                               countRounds(scope, values->scope->resolve());
      if (operands.valueBase->isArray()) {
        uses[values].readsEachOnce = false;
        uses[values].span = {0, values->length - 1};
        sitesOfArray.try_emplace(values);
        continue;
      }
      Affine base = Affine::of(operands.valueBase);
      int64_t offset = std::exchange(base.offset, 0);
      SmallVector<Site, 1> &sites = sitesOfArray[values];
      Site *site = llvm::find_if(sites, [&](const Site &each) {
        return each.scope == scope && each.base.parts == base.parts;
      });
      if (site == sites.end())
        site = &sites.emplace_back(Site{scope, base});
      Bounds span = part.getValueSpan();
      site->spans.push_back({offset + span.least, offset + span.most});
    }
  }

  for (const auto &[values, sites] : sitesOfArray) {
    AddendUse &use = uses[values];
    use.isShared = isFreeToCircuits(values, use.numTerms);
    Bounds whole{0, values->length - 1};
    SmallVector<Bounds> covers;
    for (const auto &[scope, base, spans] : sites) {
      Bounds span = spans.front();
      for (Bounds each : spans)
        span = unite(span, each);
      use.readsEachOnce &=
          areDisjoint(spans) &&
          areRoundsDisjoint(values, scope, base, span.most - span.least + 1);
      covers.push_back((base.getBounds() + span).value_or(whole));
      use.span = unite(use.span, covers.back());
    }
    use.readsEachOnce &= areDisjoint(covers);
    use.span = {std::max(use.span.least, whole.least),
                std::min(use.span.most, whole.most)};
  }
}
