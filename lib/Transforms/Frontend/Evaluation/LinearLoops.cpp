//===- LinearLoops.cpp - Loops that only add up ---------------------------===//
//
// What one round adds is a linear form, whose positions depend on the round's
// number. The loop becomes one more axis of each addend. Weights and positions
// that have no stride are computed into arrays, by what is left of the loop.
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Frontend/Evaluation/LinearLoops.h"

#include "lib/Transforms/Frontend/Evaluation/Rolling.h"
#include "lib/Transforms/Frontend/Symbolic/Limits.h"
#include "lib/Transforms/Frontend/Symbolic/Lookups.h"
#include "lib/Transforms/Frontend/Symbolic/Semantics.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

/// The most arrays of weights and positions that one loop computes.
constexpr size_t kMostComputedArrays = 64;

namespace {

class LinearLoop {
public:
  LinearLoop(Evaluator &evaluator, RolledLoop &loop)
      : evaluator(evaluator), graph(evaluator.graph), math(evaluator.math),
        arrays(evaluator.arrays), sums(*evaluator.sums), loop(loop),
        body(loop.getBody()), count(loop.getNumRounds()),
        mostRounds(static_cast<int64_t>(
            count->range.getUnsignedMax().getLimitedValue(INT64_MAX))),
        numSlots(body.parameters.size()) {}

  std::optional<Data> run(Operation *op);

private:
  using Stride = int64_t SumLayout::Axis::*;

  /// What the loop adds to a total. Until `run` has the loop's results, the
  /// parameters of the slots that it adds stand for those.
  std::optional<LinearForm> describe(uint32_t slot);
  /// Makes an addend of one round into that of all rounds.
  LogicalResult addAxis(Addend &addend);
  /// The same for an unbounded count, by adding up each value's weights.
  LogicalResult gatherWeights(Addend &addend);
  /// Takes the round's number out of a position, and returns its stride.
  std::optional<int64_t> takeStride(Factor &factor) const;
  /// An array that has `element` for each term of each round, and else zeros.
  /// The terms' offsets go by `stride`, which is then set to go through it.
  Term *tabulate(MutableArrayRef<SumLayout::Axis> axes, Stride stride,
                 const ConstantRange &range,
                 function_ref<Term *(const Affine &)> element);
  /// A public slot, which `advance` takes from one round to the next.
  Term *addSlot(Term *initial, const ConstantRange &range,
                function_ref<Term *(Term *)> advance);
  Term *readWeight(const Addend &addend, const Affine &offset);
  /// Counted from 1, as in `Factor::positions`.
  Term *readPosition(const Factor &value, const Affine &offset);
  /// That of the sum of up to `mostRounds` values in `range`.
  ConstantRange addUpRange(const ConstantRange &range) const {
    return range.multiply(
        {APInt::getZero(kFormWidth), APInt(kFormWidth, mostRounds) + 1});
  }

  Evaluator &evaluator;
  Graph &graph;
  Arithmetic &math;
  Arrays &arrays;
  WideSums &sums;
  RolledLoop &loop;
  Scope &body;
  Term *count;
  int64_t mostRounds;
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
            word->operands[0]->secret != word->operands[1]->secret))
        return false;
      word = word->operands[!word->operands[0]->secret];
    }
    return word != term && !isExtendedWord(term);
  };
  return array->kind == Kind::Elements && llvm::any_of(array->operands, isForm);
}

std::optional<int64_t> LinearLoop::takeStride(Factor &factor) const {
  Affine position = factor.position;
  int64_t stride = position.take(body.counter);
  if (factor.term->isWithin(body) ||
      (factor.positions && factor.positions->isWithin(body)) ||
      llvm::any_of(position.parts, [&](Affine::Part part) {
        return part.term->isWithin(body);
      }))
    return std::nullopt;
  factor.position = position;
  return stride;
}

Term *LinearLoop::addSlot(Term *initial, const ConstantRange &range,
                          function_ref<Term *(Term *)> advance) {
  Term *parameter = graph.addParameter(&body, *initial, range);
  loop.getInitialValues().push_back(initial);
  body.yields.push_back(advance(parameter));
  body.carried.push_back({range, range, range, range, /*mixesSlots=*/true});
  return parameter;
}

Term *LinearLoop::readWeight(const Addend &addend, const Affine &offset) {
  Term *weight = addend.weight.term;
  if (weight->isArray())
    weight = arrays.extract(
        weight, (addend.weight.position + offset).build(graph, math));
  return math.mul(math.resize(addend.weight.sign, weight, kFormWidth),
                  addend.scale);
}

Term *LinearLoop::readPosition(const Factor &value, const Affine &offset) {
  Affine position = value.position + offset;
  return value.positions
             ? arrays.extract(value.positions, position.build(graph, math))
             : (position + Affine{1}).build(graph, math);
}

Term *LinearLoop::tabulate(MutableArrayRef<SumLayout::Axis> axes, Stride stride,
                           const ConstantRange &range,
                           function_ref<Term *(const Affine &)> element) {
  SmallVector<int64_t> counts, steps;
  int64_t size = 1;
  for (SumLayout::Axis &axis : axes) {
    counts.push_back(axis.count);
    steps.push_back(std::exchange(axis.*stride, size));
    size *= axis.count;
  }
  auto write = [&](const Data &state,
                   ArrayRef<Term *> rounds) -> FailureOr<Data> {
    Affine offset;
    Affine place = Affine::of(body.counter) * size;
    for (auto [round, step, axis] : llvm::zip_equal(rounds, steps, axes)) {
      offset = offset + Affine::of(round) * step;
      place = place + Affine::of(round) * axis.*stride;
    }
    return Data{Array{arrays.insert(std::get<Array>(state.front()).base,
                                    place.build(graph, math),
                                    refine(element(offset), range))}};
  };
  Term *zeros = arrays.splat(graph.index(0), mostRounds * size).base;
  return addSlot(zeros, range.unionWith(zeros->range), [&](Term *array) {
    // Only the limits can make this fail, and the next op reports those.
    FailureOr<Data> after =
        repeatNest(evaluator, counts, {Array{array}}, write);
    return succeeded(after)
               ? arrays.materialize(std::get<Array>(after->front()))
               : array;
  });
}

static ConstantRange getPositionRange(const Term *values) {
  return {APInt::getZero(kIndexWidth), APInt(kIndexWidth, values->length + 1)};
}

static ConstantRange getWeightRange(const Addend &addend) {
  const ConstantRange &range = addend.weight.term->range;
  return addend.scale->range.multiply(addend.weight.sign == Sign::Signed
                                          ? range.sextOrTrunc(kFormWidth)
                                          : range.zextOrTrunc(kFormWidth));
}

LogicalResult LinearLoop::gatherWeights(Addend &addend) {
  Term *values = addend.value.term;
  if (!addend.axes.empty() || !values->isArray())
    return failure();
  Term *zeros = arrays.splat(graph.index(0), values->length).base;
  ConstantRange range = addUpRange(getWeightRange(addend));
  Term *position = addend.value.position.build(graph, math);
  Term *positions = addSlot(zeros, getPositionRange(values), [&](Term *array) {
    return arrays.insert(array, position,
                         refine(readPosition(addend.value, {}), array->range));
  });
  Term *weights = addSlot(zeros, range, [&](Term *array) {
    return arrays.insert(array, position,
                         refine(math.add(arrays.extract(array, position),
                                         readWeight(addend, {})),
                                range));
  });
  addend = {{values, addend.value.sign, {}, positions},
            {weights, Sign::Signed},
            graph.index(1),
            {{values->length, 1, 1}}};
  return success();
}

LogicalResult LinearLoop::addAxis(Addend &addend) {
  Term *values = addend.value.term;
  // A fused array is still to be resolved, once the loop is cut at a seam.
  if (values->isWithin(body) || listsLinearForms(values) ||
      evaluator.fills.isFused(values))
    return failure();
  Factor value = addend.value;
  Factor weight = addend.weight.term->isWithin(body)
                      ? findElement(addend.weight)
                      : addend.weight;
  std::optional<int64_t> valueStride = takeStride(value);
  std::optional<int64_t> weightStride = takeStride(weight);
  // The rounds that do not run must have no term.
  if (!count->isConstant() || addend.scale->isWithin(body))
    weightStride.reset();
  if (!count->isConstant() && values->isArray())
    valueStride.reset();

  auto size = static_cast<int64_t>(addend.countTerms());
  if (!valueStride || !weightStride) {
    if (body.parameters.size() >= numSlots + kMostComputedArrays)
      return failure();
    if (!count->isConstant() && mostRounds > values->length &&
        succeeded(gatherWeights(addend)))
      return success();
    if (mostRounds > limits::kElements / size)
      return failure();
  }
  if (!valueStride) {
    value = {values,
             value.sign,
             {},
             tabulate(addend.axes, &SumLayout::Axis::valueStride,
                      getPositionRange(values), [&](const Affine &offset) {
                        return readPosition(addend.value, offset);
                      })};
  }
  if (!weightStride) {
    weight = {tabulate(addend.axes, &SumLayout::Axis::weightStride,
                       getWeightRange(addend),
                       [&](const Affine &offset) {
                         return readWeight(addend, offset);
                       }),
              Sign::Signed};
    addend.scale = graph.index(1);
  }
  addend.value = value;
  addend.weight = weight;
  addend.axes.push_back(
      {mostRounds, valueStride.value_or(size), weightStride.value_or(size)});
  return success();
}

std::optional<LinearForm> LinearLoop::describe(uint32_t slot) {
  const Term *parameter = body.parameters[slot];
  if (parameter->isArray() || parameter->width > kFormWidth)
    return std::nullopt;
  auto inside = graph.enter(&body);
  LinearForm form = sums.forms.linearize(
      body.yields[slot], [&](Term *sum) { return sum->isWithin(body); });
  auto carried = llvm::find_if(form.addends, [&](const Addend &addend) {
    return addend.value.term == parameter && addend.axes.empty() &&
           addend.weight.term->isOne() && addend.scale->isOne();
  });
  if (carried == form.addends.end())
    return std::nullopt;
  form.addends.erase(carried);
  for (Addend &addend : form.addends)
    if (failed(addAxis(addend)))
      return std::nullopt;

  Term *bias = form.bias;
  form.bias = bias->isWithin(body)
                  ? addSlot(graph.index(0), addUpRange(bias->range),
                            [&](Term *sum) { return math.add(sum, bias); })
                  : math.mul(bias, count);
  return form;
}

std::optional<Data> LinearLoop::run(Operation *op) {
  SmallVector<std::pair<uint32_t, LinearForm>> totals;
  for (uint32_t slot : llvm::seq<uint32_t>(numSlots)) {
    if (!body.parameters[slot]->secret)
      continue;
    std::optional<LinearForm> form = describe(slot);
    if (!form)
      return std::nullopt;
    totals.emplace_back(slot, std::move(*form));
  }
  if (totals.empty())
    return std::nullopt;

  SmallVector<Term *> results = loop.addPublicWorkToGraph();
  auto takeResult = [&](Term *&term) {
    if (term && term->isWithin(body))
      term = results[term->slot];
  };
  for (auto &[slot, form] : totals) {
    takeResult(form.bias);
    for (Addend &addend : form.addends) {
      takeResult(addend.weight.term);
      takeResult(addend.value.positions);
    }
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
                                               Operation *op,
                                               RolledLoop &loop) {
  return LinearLoop(evaluator, loop).run(op);
}
