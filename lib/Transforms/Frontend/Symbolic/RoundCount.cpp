//===- RoundCount.cpp - The trip count of a while loop --------------------===//

#include "lib/Transforms/Frontend/Symbolic/RoundCount.h"

#include "lib/Transforms/Frontend/Symbolic/Semantics.h"

#include "llvm/ADT/SetVector.h"

using namespace scytale;
using namespace scytale::frontend;

/// Terms to evaluate before giving up.
constexpr uint64_t kPatience = 8'000'000;

namespace {

/// A value, where the constants decide it.
using Known = std::optional<APInt>;

class ConstantInterpreter {
public:
  Known lookup(const Term *term) const {
    return term->isConstant() ? term->getValue() : values.lookup(term);
  }
  void assign(const Term *term, Known value) {
    values[term] = std::move(value);
  }
  Known evaluate(const Term *term) const;

private:
  llvm::DenseMap<const Term *, Known> values;
};

} // namespace

/// The operands of a term that can be interpreted; the result of a branch has
/// those of a select. Any other term has none.
static SmallVector<Term *, 3> getInputs(const Term *term) {
  if (isCoreOp(term->kind))
    return {term->operands.begin(), term->operands.end()};
  const Term *branch = term->getControl(Kind::If);
  if (!branch)
    return {};
  return {branch->operands[0], branch->bodies[0]->yields[term->slot],
          branch->bodies[1]->yields[term->slot]};
}

Known ConstantInterpreter::evaluate(const Term *term) const {
  SmallVector<Term *, 3> inputs = getInputs(term);
  Known first = lookup(inputs[0]);
  if (isCast(term->kind))
    return first ? Known(foldCast(term->kind, *first, term->width)) : Known();
  Known second = lookup(inputs[1]);
  if (!isBinary(term->kind)) {
    Known third = lookup(inputs[2]);
    if (inputs[1]->undefined || inputs[2]->undefined)
      return inputs[1]->undefined ? third : second;
    if (first)
      return first->isZero() ? third : second;
    return second == third ? second : Known();
  }
  if (first && second)
    return foldBinary(term->kind, *first, *second);
  const Known &either = first ? first : second;
  if (either && ((term->kind == Kind::And && either->isZero()) ||
                 (term->kind == Kind::Or && either->isAllOnes())))
    return either;
  return std::nullopt;
}

/// The terms of `body` that its condition depends on, operands first.
static SmallVector<Term *> sliceCondition(const Scope &body) {
  llvm::SetVector<Term *> slice;
  auto visit = [&](Term *term) {
    // The body's terms are those made since its first parameter, apart from
    // some that were hoisted, which it does no harm to interpret.
    if (term->id >= body.parameters[0]->id && !term->isArray() &&
        (term->kind == Kind::Parameter || !getInputs(term).empty()))
      slice.insert(term);
  };
  visit(body.parameters[0]);
  // Visiting appends to `slice`.
  size_t numVisited = 0;
  while (numVisited < slice.size()) {
    Term *term = slice[numVisited++];
    if (term->kind == Kind::Parameter)
      visit(body.yields[term->slot]);
    llvm::for_each(getInputs(term), visit);
  }
  auto terms = llvm::to_vector(slice);
  llvm::sort(terms, [](Term *lhs, Term *rhs) { return lhs->id < rhs->id; });
  return terms;
}

std::optional<RoundCount> frontend::countRounds(Graph &graph, const Scope &body,
                                                ArrayRef<Term *> initial,
                                                std::optional<uint64_t> bound) {
  SmallVector<Term *> slice = sliceCondition(body);
  ArrayRef<Term *> carried = ArrayRef(slice).take_while(
      [](Term *term) { return term->kind == Kind::Parameter; });

  ConstantInterpreter interpreter;
  auto gather = [&](ArrayRef<Term *> sources) {
    SmallVector<Known> state;
    for (Term *parameter : carried)
      state.push_back(interpreter.lookup(sources[parameter->slot]));
    return state;
  };

  RoundCount count{0, true};
  SmallVector<Known> state = gather(initial);
  for (; count.most * slice.size() < kPatience; ++count.most) {
    const Known &condition = state.front();
    if (condition && condition->isZero())
      return count;
    count.isExact &= condition.has_value();
    // Only a secret exit needs a limit, and only the tightest.
    if (!count.isExact &&
        (!body.parameters.front()->secret || (bound && count.most >= *bound)))
      break;
    graph.steps += slice.size() / 4;

    for (auto [parameter, value] : llvm::zip(carried, state))
      interpreter.assign(parameter, value);
    for (Term *term : llvm::drop_begin(slice, carried.size()))
      interpreter.assign(term, interpreter.evaluate(term));
    SmallVector<Known> next = gather(body.yields);
    if (next == state)
      break;
    state = std::move(next);
  }
  return std::nullopt;
}
