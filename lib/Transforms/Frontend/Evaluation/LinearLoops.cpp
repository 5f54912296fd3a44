//===- LinearLoops.cpp - Loops that only add up ---------------------------===//
//
// What one round adds is a linear form, whose positions depend on the round's
// number. The loop becomes one more axis of each addend. Public work that has
// no such pattern stays in the loop, as further slots.
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Frontend/Evaluation/LinearLoops.h"

#include "lib/Transforms/Frontend/Symbolic/Limits.h"
#include "lib/Transforms/Frontend/Symbolic/Lookups.h"
#include "lib/Transforms/Frontend/Symbolic/Semantics.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// The most weights of a round that the loop computes into arrays.
constexpr size_t kMostComputedWeights = 64;

namespace {

class LinearLoop {
public:
  LinearLoop(Evaluator &evaluator, RolledLoop &loop, int64_t count)
      : graph(evaluator.graph), math(evaluator.math), arrays(evaluator.arrays),
        fills(evaluator.fills), sums(*evaluator.sums), loop(loop),
        body(loop.getBody()), count(count), numSlots(body.parameters.size()) {}

  std::optional<Data> run(Operation *op);

private:
  /// What a loop adds to one total.
  struct Total {
    uint32_t slot;
    LinearForm form;
    /// The slot that adds up the bias, if it differs between rounds.
    std::optional<uint32_t> biasSlot;
    /// Each addend whose weights the loop computes, with their slot.
    SmallVector<std::pair<size_t, uint32_t>> weightSlots;
  };

  std::optional<Total> describe(uint32_t slot);
  /// Takes the round's number out of a position, and returns its stride.
  std::optional<int64_t> takeStride(Factor &factor) const;
  /// A public slot, which `advance` takes from one round to the next.
  uint32_t addSlot(Term *initial, const ConstantRange &range,
                   function_ref<Term *(Term *)> advance);

  Graph &graph;
  Arithmetic &math;
  Arrays &arrays;
  const Fills &fills;
  WideSums &sums;
  RolledLoop &loop;
  Scope &body;
  int64_t count;
  size_t numSlots;
};

} // namespace

/// A weight as an element of an array, if it is only that, extended.
static Factor findElement(Factor weight) {
  Term *term = weight.term;
  Sign sign = weight.sign;
  while (term->kind == Kind::ExtendU ||
         (term->kind == Kind::ExtendS &&
          (sign == Sign::Signed || term->width == kFormWidth))) {
    sign = term->kind == Kind::ExtendS ? Sign::Signed : Sign::Unsigned;
    term = term->operands[0];
  }
  Factor element = Factor::of(term, sign);
  return element.term->isArray() && !term->isArray() ? element : weight;
}

/// Whether an array lists stored words that have only been scaled or offset. To
/// store those would take bootstraps, while an unrolled sum sees through them.
static bool listsLinearForms(const Term *array) {
  auto isForm = [](const Term *term) {
    const Term *word = term;
    while (word->secret && !isStoredWord(word)) {
      if (!isCast(word->kind) &&
          !(llvm::is_contained({Kind::Add, Kind::Sub, Kind::Mul}, word->kind) &&
            !word->operands[1]->secret))
        return false;
      word = word->operands[0];
    }
    return word != term;
  };
  return array->kind == Kind::Elements && llvm::any_of(array->operands, isForm);
}

std::optional<int64_t> LinearLoop::takeStride(Factor &factor) const {
  Affine position = factor.position;
  int64_t stride = position.take(body.counter);
  if (factor.term->isWithin(body) ||
      llvm::any_of(position.parts, [&](Affine::Part part) {
        return part.term->isWithin(body);
      }))
    return std::nullopt;
  factor.position = position;
  return stride;
}

uint32_t LinearLoop::addSlot(Term *initial, const ConstantRange &range,
                             function_ref<Term *(Term *)> advance) {
  Term *parameter = graph.addParameter(&body, *initial, range);
  loop.getInitialValues().push_back(initial);
  body.yields.push_back(advance(parameter));
  body.carried.push_back({range, range, range, range, /*mixesSlots=*/true});
  return parameter->slot;
}

std::optional<LinearLoop::Total> LinearLoop::describe(uint32_t slot) {
  const Term *parameter = body.parameters[slot];
  if (parameter->isArray() || parameter->width > kFormWidth)
    return std::nullopt;
  auto inside = graph.enter(&body);
  Total total{slot, sums.forms.linearize(body.yields[slot], [&](Term *sum) {
                return sum->isWithin(body);
              })};
  std::vector<Addend> &addends = total.form.addends;
  auto carried = llvm::find_if(addends, [&](const Addend &addend) {
    return addend.value.term == parameter && addend.axes.empty() &&
           addend.weight.term->isOne();
  });
  if (carried == addends.end())
    return std::nullopt;
  addends.erase(carried);

  for (auto [number, addend] : llvm::enumerate(addends)) {
    std::optional<int64_t> valueStride = takeStride(addend.value);
    // A fused array is still to be resolved, once the loop is cut at a seam.
    if (!valueStride || listsLinearForms(addend.value.term) ||
        fills.isFused(addend.value.term))
      return std::nullopt;
    Factor weight = addend.weight;
    if (weight.term->isWithin(body))
      weight = findElement(weight);
    std::optional<int64_t> weightStride = takeStride(weight);
    if (weightStride) {
      addend.weight = weight;
    } else if (Term *each = addend.weight.term;
               !each->isArray() &&
               body.parameters.size() < numSlots + kMostComputedWeights &&
               count <= limits::kElements) {
      Term *zeros = arrays.splat(math.constantLike(each, 0), count).base;
      total.weightSlots.emplace_back(
          number, addSlot(zeros, each->range.unionWith(zeros->range),
                          [&](Term *weights) {
                            return arrays.insert(weights, body.counter, each);
                          }));
    } else {
      return std::nullopt;
    }
    addend.axes.push_back({count, *valueStride, weightStride.value_or(1)});
  }

  Term *&bias = total.form.bias;
  if (bias->isWithin(body)) {
    ConstantRange rounds(APInt::getZero(kFormWidth),
                         APInt(kFormWidth, count + 1));
    total.biasSlot =
        addSlot(math.constantLike(bias, 0), bias->range.multiply(rounds),
                [&](Term *sum) { return math.add(sum, bias); });
  } else {
    bias = math.mul(bias, math.constantLike(bias, count));
  }
  return total;
}

std::optional<Data> LinearLoop::run(Operation *op) {
  SmallVector<Total> totals;
  for (uint32_t slot : llvm::seq<uint32_t>(numSlots)) {
    if (!body.parameters[slot]->secret)
      continue;
    std::optional<Total> total = describe(slot);
    if (!total)
      return std::nullopt;
    totals.push_back(std::move(*total));
  }
  if (totals.empty())
    return std::nullopt;

  // A loop that is never emitted ends no circuit, and costs nothing.
  WorkEstimate estimate = graph.estimate;
  SmallVector<Term *> results = loop.addToGraph();
  graph.estimate = estimate;
  for (Total &total : totals) {
    uint32_t slot = total.slot;
    LinearForm &form = total.form;
    if (total.biasSlot)
      form.bias = results[*total.biasSlot];
    for (auto [number, weights] : total.weightSlots)
      form.addends[number].weight.term = results[weights];
    form.origins.insert(op);
    form.append(sums.forms.linearize(
                    loop.getInitialValues()[slot],
                    [&](Term *sum) { return !graph.isLoopInvariant(sum); }),
                math);
    Term *sum = sums.build(std::move(form), results[slot]->width);
    if (!sum)
      return std::nullopt;
    results[slot] = refine(sum, results[slot]->range);
  }
  return loop.getState(results);
}

std::optional<Data> frontend::finishAsWideSums(Evaluator &evaluator,
                                               Operation *op, RolledLoop &loop,
                                               int64_t count) {
  return LinearLoop(evaluator, loop, count).run(op);
}
