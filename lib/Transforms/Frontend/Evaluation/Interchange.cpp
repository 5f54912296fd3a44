//===- Interchange.cpp - Loops that add to arrays -------------------------===//
//
// In `for k: for j: y[j] += x[k] * w[k][j]`, an element's next value depends on
// no other element. So the loops can trade places, and the one over `k` then
// carries a single total. The new nest is evaluated from the traced formula.
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Frontend/Evaluation/Interchange.h"

#include "lib/Transforms/Frontend/Evaluation/LinearLoops.h"
#include "lib/Transforms/Frontend/Evaluation/Rolling.h"
#include "lib/Transforms/Frontend/Symbolic/Limits.h"
#include "lib/Transforms/Frontend/Symbolic/Semantics.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// Where each round picks its elements, as in a total for each group, there
/// must be so many writes for each. Every element's sum goes through all the
/// rounds.
constexpr int64_t kLeastWritesPerElement = 4;

namespace {

/// What each round does to one array.
struct Update {
  uint32_t slot;
  /// Its formula starts from the array before the round, and from counters.
  FillPattern pattern;
  /// If the round writes a run of elements of its own choice: where that
  /// starts.
  std::optional<FillPattern> choice;
  /// Whether the round writes at all.
  FillPattern guard;
};

} // namespace

/// Whether `reader` takes only the element at `position` from `array`.
static bool readsOnly(const Graph &graph, const Term *reader, const Term *array,
                      const Affine &position) {
  auto isOwn = [&](Term *base, int64_t offset) {
    return !base->isArray() &&
           (Affine::of(base) + Affine{offset} - position).isWithin(1);
  };
  if (reader->kind == Kind::Extract)
    return isOwn(reader->operands[1], 0);
  if (reader->kind != Kind::WideSum)
    return false;
  return llvm::all_of(
      llvm::enumerate(graph.sumLayouts[reader->slot].parts), [&](auto each) {
        SumOperands operands = SumOperands::of(reader, each.index());
        return operands.values != array ||
               (each.value().countTerms() == 1 &&
                isOwn(operands.valueBase, each.value().valueOffsets.front()));
      });
}

/// Sets the formula of `pattern` to all that its value needs from a round.
static LogicalResult findFormula(const Graph &graph, const Scope &body,
                                 const Term *array, FillPattern &pattern) {
  Affine position = pattern.origin;
  SmallVector<const Term *> inputs{array, body.counter};
  for (auto [counter, count, stride] : pattern.dimensions) {
    position = position + Affine::of(counter) * stride;
    inputs.push_back(counter);
  }
  pattern.formula = collectTerms(body, pattern.value);
  llvm::erase_if(pattern.formula, [&](const Term *term) {
    return llvm::is_contained(inputs, term);
  });
  return success(llvm::all_of(pattern.formula, [&](const Term *term) {
    return !llvm::is_contained({Kind::Parameter, Kind::Counter, Kind::Result},
                               term->kind) &&
           (!llvm::is_contained(term->operands, array) ||
            readsOnly(graph, term, array, position));
  }));
}

static std::optional<Update> findUpdate(Evaluator &evaluator, RolledLoop &loop,
                                        uint32_t slot) {
  const Scope &body = loop.getBody();
  const Term *before = body.parameters[slot];
  const Term *after = body.yields[slot];
  Update update{slot};
  FillPattern &pattern = update.pattern;
  auto inside = evaluator.graph.enter(&loop.getBody());
  update.guard.value = evaluator.graph.constant(1, 1);
  if (after->kind == Kind::Select &&
      llvm::is_contained(after->operands, before)) {
    bool skips = after->operands[1] == before;
    update.guard.value =
        skips ? evaluator.math.invert(after->operands[0]) : after->operands[0];
    after = after->operands[skips ? 2 : 1];
  }
  const Term *written = nullptr;
  if (after->kind == Kind::Insert) {
    pattern = {{}, Affine::of(after->operands[1]), after->operands[2]};
    written = after->operands[0];
  } else if (evaluator.fills.isFused(after) &&
             evaluator.fills.getFill(after).size() == 1) {
    pattern = evaluator.fills.getFill(after).front();
    written = after->operands[0]->operands[after->slot];
  } else {
    return std::nullopt;
  }
  int64_t numWrites = 1;
  for (const FillPattern::Dimension &dimension : pattern.dimensions)
    numWrites *= dimension.count;
  // A new array for each round is the same, if it is written all over.
  if ((written != before && numWrites != before->length) ||
      failed(findFormula(evaluator.graph, body, before, pattern)) ||
      failed(findFormula(evaluator.graph, body, before, update.guard)))
    return std::nullopt;
  if (llvm::none_of(pattern.origin.parts, [&](Affine::Part part) {
        return part.term->isWithin(body);
      }))
    return update;

  APInt rounds = loop.getNumRounds()->range.getUnsignedMax();
  if (pattern.dimensions.size() > 1 ||
      (!pattern.dimensions.empty() && pattern.dimensions[0].stride != 1) ||
      rounds.ugt(limits::kSteps / before->length) ||
      rounds.getSExtValue() * numWrites <
          kLeastWritesPerElement * before->length)
    return std::nullopt;
  update.choice = FillPattern{
      .value = pattern.origin.build(evaluator.graph, evaluator.math)};
  if (failed(findFormula(evaluator.graph, body, before, *update.choice)))
    return std::nullopt;
  return update;
}

/// What `array` was before the latest writes that lie outside `reach`.
static Term *skipOtherWrites(Term *array, const ConstantRange &reach) {
  while (true) {
    const Term *loop =
        array->kind == Kind::Result ? array->operands[0] : nullptr;
    if (array->kind == Kind::Insert &&
        array->operands[1]->range.intersectWith(reach).isEmptySet())
      array = array->operands[0];
    else if (loop && loop->kind == Kind::For &&
             skipOtherWrites(loop->bodies[0]->yields[array->slot], reach) ==
                 loop->bodies[0]->parameters[array->slot])
      array = loop->operands[array->slot];
    else
      return array;
  }
}

/// An element before the first round. It is often a zero beside earlier sums,
/// which a plain read would take for one of them.
static Term *readStart(Evaluator &evaluator, Term *array, Term *position) {
  array = skipOtherWrites(array, position->range);
  uint64_t least = position->range.getUnsignedMin().getZExtValue();
  uint64_t most = position->range.getUnsignedMax().getZExtValue();
  if (array->kind == Kind::Elements && most < array->length &&
      llvm::all_equal(array->operands.slice(least, most - least + 1)))
    return array->operands[least];
  return evaluator.fills.resolve(evaluator.arrays.extract(array, position));
}

/// The array after all the rounds.
static FailureOr<Data> runInterchanged(Evaluator &evaluator, Operation *op,
                                       RolledLoop &loop, const Update &update) {
  Graph &graph = evaluator.graph;
  Arithmetic &math = evaluator.math;
  Arrays &arrays = evaluator.arrays;
  const Scope &body = loop.getBody();
  Term *array = body.parameters[update.slot];
  Term *initial = loop.getInitialValues()[update.slot];
  SmallVector<FillPattern::Dimension> dimensions(
      llvm::reverse(update.pattern.dimensions));
  if (update.choice)
    dimensions = {{nullptr, array->length, 1}};

  auto addUpElement = [&](const Data &state,
                          ArrayRef<Term *> numbers) -> FailureOr<Data> {
    llvm::DenseMap<Term *, Term *> copies;
    Affine sum = update.choice ? Affine() : update.pattern.origin;
    for (auto [dimension, number] : llvm::zip_equal(dimensions, numbers)) {
      copies[dimension.counter] = number;
      sum = sum + Affine::of(number) * dimension.stride;
    }
    Term *position = sum.build(graph, math);
    auto round = [&](const Data &totals, Term *number) -> FailureOr<Data> {
      Term *total = std::get<Term *>(totals.front());
      copies[body.counter] = number;
      copies[array] = arrays.splat(total, array->length).base;
      auto evaluate = [&](const FillPattern &pattern) {
        return evaluator.fills.substitute(pattern, copies);
      };
      Term *isWritten = evaluate(update.guard);
      if (update.choice) {
        const auto &run = update.pattern.dimensions;
        int64_t length = run.empty() ? 1 : run[0].count;
        Term *place = math.sub(position, evaluate(*update.choice));
        isWritten = math.both(
            isWritten, math.less(Sign::Unsigned, place, graph.index(length)));
        if (!run.empty())
          copies[run[0].counter] =
              math.min(Sign::Unsigned, place, graph.index(length - 1));
      }
      return Data{math.select(isWritten, evaluate(update.pattern), total)};
    };
    Term *start = readStart(evaluator, initial, position);
    FailureOr<RolledLoop> inner = RolledLoop::trace(
        evaluator, evaluator.module, {start}, loop.getNumRounds(), round);
    std::optional<Data> total = succeeded(inner)
                                    ? finishAsWideSums(evaluator, op, *inner)
                                    : std::nullopt;
    if (!total)
      return failure();
    Address address;
    address.advance(position, array->length, 1);
    return Data{arrays.write(std::get<Array>(state.front()), address,
                             refine(std::get<Term *>(total->front()),
                                    body.carried[update.slot].after))};
  };
  return repeatNest(
      evaluator,
      llvm::map_to_vector(dimensions, [](auto each) { return each.count; }),
      {Array{initial}}, addUpElement);
}

std::optional<Data> frontend::finishInterchanged(Evaluator &evaluator,
                                                 Operation *op,
                                                 RolledLoop &loop) {
  std::vector<Update> updates;
  for (const Term *parameter : loop.getBody().parameters) {
    if (!parameter->secret)
      continue;
    std::optional<Update> update = findUpdate(evaluator, loop, parameter->slot);
    if (!update)
      return std::nullopt;
    updates.push_back(std::move(*update));
  }
  if (updates.empty())
    return std::nullopt;
  SmallVector<Term *> results = loop.addPublicWorkToGraph();
  for (const Update &update : updates) {
    FailureOr<Data> after = runInterchanged(evaluator, op, loop, update);
    if (failed(after))
      return std::nullopt;
    results[update.slot] =
        evaluator.arrays.materialize(std::get<Array>(after->front()));
  }
  evaluator.graph.interchanged.insert(op);
  return loop.getState(results);
}
