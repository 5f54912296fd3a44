//===- FusionPlan.cpp - Which loops to fuse into their readers ------------===//

#include "lib/Transforms/Frontend/Evaluation/FusionPlan.h"

#include "lib/Transforms/Frontend/Symbolic/IntrinsicTerms.h"
#include "lib/Transforms/Frontend/Symbolic/Semantics.h"

#include "llvm/ADT/MapVector.h"

#include <limits>

using namespace scytale;
using namespace scytale::frontend;

/// How often, on average, fusing may compute each element.
constexpr double kMostReads = 1.25;
/// The most loops over one array that are tried for merging, pair by pair.
constexpr size_t kMostSiblings = 32;
/// The reads of an array that is needed as a whole.
constexpr double kEscapes = std::numeric_limits<double>::infinity();

static const Term *getLoop(const Term *term) {
  return term->getControl(Kind::For);
}

/// Whether a reader can take `value` into its own sum or wiring for nothing: it
/// is one secret, scaled, shifted or offset. So is a table, which reads fewer
/// bits than it gives.
static bool isFreeToRepeat(const Term *value) {
  using enum Kind;
  while (value->secret && value->kind != Extract) {
    if (isCast(value->kind)) {
      value = value->operands[0];
      continue;
    }
    if (value->kind == Intrinsic)
      return mayBeTabulated(*value);
    if (!isBinary(value->kind))
      return !value->scope ||
             value->scope->resolve()->role != Scope::Role::Loop;
    const Term *lhs = value->operands[0];
    const Term *rhs = value->operands[1];
    bool isLinear = llvm::is_contained({Add, Sub, Mul}, value->kind) &&
                    lhs->secret != rhs->secret;
    bool isWiring =
        llvm::is_contained({And, Or, Xor, Shl, ShrU, ShrS}, value->kind) &&
        rhs->isConstant();
    if (!isLinear && !isWiring)
      return false;
    value = lhs->secret ? lhs : rhs;
  }
  const Term *array = value->secret ? value->operands[0] : nullptr;
  return !array || array->kind != Kind::Lookup ||
         array->scope->resolve()->role != Scope::Role::Loop;
}

namespace {

/// The loops that write an array, one inside another.
struct Nest {
  SmallVector<const Term *, 4> results;
  /// The elements written, in one run of the outermost.
  double numWrites = 0;
  SmallVector<const Term *, 1> writes;
  bool isFreeToRepeat = true;
};

/// How often each element of an array is read, on average. Reads by one loop
/// at one position share a single computation, and so count once.
class Reads {
public:
  using Site = std::pair<const Scope *, const Term *>;

  void add(Site site, double count) {
    double &known = counts[site];
    known = std::max(known, count);
  }
  void add(const Reads &other, double factor) {
    for (auto [site, count] : other.counts)
      add(site, count * factor);
  }
  void escape() { add(Site(), kEscapes); }
  double getTotal() const {
    double total = 0;
    for (auto [site, count] : counts)
      total += count;
    return total;
  }

private:
  llvm::MapVector<Site, double> counts;
};

class Planner {
public:
  Planner(const Liveness &survey, const Budgets &budgets)
      : survey(survey), budgets(budgets) {}

  FusionPlan run();

private:
  /// How often `scope` will run, with fused loops run as often as read.
  double countRuns(Scope *scope) const;
  void addToNest(const Term *result, double numRuns, Nest &nest) const;
  void countReads(const Term *term);
  void decide(const Term *loop);
  void findSiblings();

  const Liveness &survey;
  const Budgets &budgets;
  llvm::DenseMap<const Term *, SmallVector<const Term *, 1>> resultsOfLoop;
  llvm::DenseMap<const Scope *, double> numRounds;
  llvm::DenseMap<const Term *, Nest> nests;
  /// The elements of each array that loops have written.
  llvm::DenseMap<const Term *, double> numFilled;
  llvm::DenseMap<const Term *, Reads> reads;
  /// For the one write of a fused loop, by its scope and position: its array.
  llvm::DenseMap<Reads::Site, const Term *> fusedWrites;
  /// The bodies of fused loops, and how often each round will run.
  llvm::DenseMap<const Scope *, double> repeats;
  FusionPlan plan;
  llvm::DenseSet<mlir::Operation *> stored;
};

} // namespace

double Planner::countRuns(Scope *scope) const {
  if (!scope)
    return 1;
  return numRounds.lookup_or(scope, 1) * repeats.lookup_or(scope, 1) *
         countRuns(scope->parent);
}

void Planner::addToNest(const Term *result, double numRuns, Nest &nest) const {
  nest.results.push_back(result);
  const Scope *body = getLoop(result)->bodies[0];
  numRuns *= numRounds.at(body);
  for (const Term *array = body->yields[result->slot];
       array && array->isWithin(*body); array = array->getEarlierArray()) {
    if (getLoop(array)) {
      addToNest(array, numRuns, nest);
    } else if (array->kind == Kind::Insert) {
      nest.numWrites += numRuns;
      nest.writes.push_back(array);
      nest.isFreeToRepeat &= isFreeToRepeat(array->operands[2]);
    }
  }
}

void Planner::countReads(const Term *term) {
  if (term->kind == Kind::Extract) {
    const Term *array = term->operands[0];
    double size = numFilled.lookup(array) * countRuns(array->scope);
    if (size == 0)
      return;
    double count = countRuns(term->scope) / size;
    Reads::Site site{term->scope->resolve(), term->operands[1]};
    // An elementwise loop that is fused reads wherever its own readers do.
    Reads inherited = reads.lookup(fusedWrites.lookup(site));
    if (double total = inherited.getTotal())
      reads[array].add(inherited, count / total);
    else
      reads[array].add(site, count);
    return;
  }
  if (const Term *earlier =
          term->isArray() ? term->getEarlierArray() : nullptr) {
    // What a loop overwrites is no longer there to be read.
    if (!getLoop(term) || nests.at(term).numWrites < term->length) {
      Reads later = reads.lookup(term);
      reads[earlier].add(later, 1);
    }
    return;
  }
  if (term->kind == Kind::For)
    return;
  for (const Term *operand : term->operands) {
    // A secret index needs every element at once.
    bool isChoice = term->kind == Kind::Choose && operand != term->operands[0];
    if (isChoice && operand->kind == Kind::Extract)
      operand = operand->operands[0];
    if (operand->isArray())
      reads[operand].escape();
  }
}

void Planner::decide(const Term *loop) {
  const Scope *body = loop->bodies[0];
  // The outermost loop of a nest has decided for it.
  if (repeats.contains(body))
    return;
  SmallVector<const Term *, 1> results = resultsOfLoop.lookup(loop);
  auto isWorthFusing = [&](const Term *result) {
    double total = reads[result].getTotal();
    return result->length > budgets.smallArray &&
           (total <= kMostReads ||
            (total != kEscapes && nests.at(result).isFreeToRepeat));
  };
  if (results.empty() || !llvm::all_of(results, isWorthFusing)) {
    stored.insert(body->source);
    for (const Term *result : results)
      reads[result->getEarlierArray()].escape();
    return;
  }
  double most = 0;
  for (const Term *result : results) {
    most = std::max(most, reads[result].getTotal());
    if (ArrayRef<const Term *> writes = nests.at(result).writes;
        writes.size() == 1)
      fusedWrites[{writes[0]->scope->resolve(), writes[0]->operands[1]}] =
          result;
    for (const Term *each : nests.at(result).results) {
      const Scope *inner = getLoop(each)->bodies[0];
      plan.fused.insert(inner->source);
      repeats[inner] = 1;
    }
  }
  // With no reads, the counts inside would be nought over nought.
  repeats[body] = std::max(most, std::numeric_limits<double>::epsilon());
}

void Planner::findSiblings() {
  // The arrays that each loop reads, also through the fused ones that it reads.
  llvm::DenseMap<const Scope *, llvm::SetVector<const Term *>> inputs;
  llvm::MapVector<std::pair<const Scope *, const Term *>, Siblings> readers;
  for (const Term *term : survey.getTerms()) {
    if (term->kind == Kind::For &&
        !plan.fused.contains(term->bodies[0]->source))
      for (const Term *array : inputs.lookup(term->bodies[0]))
        readers[{term->scope->resolve(), array}].push_back(
            term->bodies[0]->source);
    if (term->kind != Kind::Extract || !term->secret ||
        term->operands[0]->length <= budgets.smallArray)
      continue;
    llvm::SetVector<const Term *> arrays;
    const Term *loop = getLoop(term->operands[0]);
    if (loop && plan.fused.contains(loop->bodies[0]->source))
      arrays = inputs.lookup(loop->bodies[0]);
    else
      arrays.insert(term->operands[0]);
    for (const Scope *scope = term->scope; scope; scope = scope->parent)
      inputs[scope].insert_range(arrays);
  }
  for (const auto &[key, loops] : readers)
    if (loops.size() > 1 && loops.size() <= kMostSiblings)
      plan.siblings.push_back(loops);
}

FusionPlan Planner::run() {
  for (const Term *term : survey.getTerms()) {
    if (term->kind == Kind::For || term->kind == Kind::While) {
      // Past any array's size, and far from overflowing in a product.
      constexpr uint64_t kManyRounds = uint64_t{1} << 32;
      uint64_t most =
          term->kind == Kind::While
              ? kManyRounds
              : term->operands.back()->range.getUnsignedMax().getLimitedValue(
                    kManyRounds);
      numRounds[term->bodies[0]] = static_cast<double>(most);
    }
    if (getLoop(term) && term->secret)
      resultsOfLoop[getLoop(term)].push_back(term);
    if (!term->isArray())
      continue;
    if (getLoop(term))
      addToNest(term, 1, nests[term]);
    double filled = numFilled.lookup(term->getEarlierArray()) +
                    (getLoop(term) ? nests.at(term).numWrites : 0);
    numFilled[term] = std::min<double>(filled, term->length);
  }

  auto escape = [&](const Scope *scope) {
    for (uint32_t slot : survey.getYieldSlots(scope))
      reads[scope->yields[slot]].escape();
  };
  llvm::for_each(survey.getFunctions(), escape);
  // Backward, so that an array comes after its readers.
  for (const Term *term : llvm::reverse(survey.getTerms())) {
    if (term->kind == Kind::For)
      decide(term);
    for (const Scope *body : term->bodies)
      if (body)
        escape(body);
    countReads(term);
  }
  for (mlir::Operation *op : stored)
    plan.fused.erase(op);
  findSiblings();
  return plan;
}

FusionPlan FusionPlan::fromSurvey(const Liveness &survey,
                                  const Budgets &budgets) {
  return Planner(survey, budgets).run();
}

bool FusionPlan::dropNeededLoops(const Liveness &program) {
  bool dropped = false;
  for (const Term *term : program.getTerms())
    if (const Term *loop = getLoop(term);
        loop && term->secret && loop->bodies[0]->isFused)
      dropped |= fused.erase(loop->bodies[0]->source);
  return dropped;
}
