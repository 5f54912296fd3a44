//===- RoundCount.cpp - How long a while loop can run ---------------------===//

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

static bool isInterpreted(Kind kind) {
  return isBinary(kind) || isCast(kind) || kind == Kind::Select;
}

Known ConstantInterpreter::evaluate(const Term *term) const {
  Known first = lookup(term->operands[0]);
  if (isCast(term->kind))
    return first ? Known(foldCast(term->kind, *first, term->width)) : Known();
  Known second = lookup(term->operands[1]);
  if (term->kind == Kind::Select) {
    Known third = lookup(term->operands[2]);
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
    if (term->scope && term->scope->resolve() == &body && !term->isArray() &&
        (term->kind == Kind::Parameter || isInterpreted(term->kind)))
      slice.insert(term);
  };
  visit(body.parameters[0]);
  // Visiting appends to `slice`.
  size_t numVisited = 0;
  while (numVisited < slice.size()) {
    Term *term = slice[numVisited++];
    if (term->kind == Kind::Parameter)
      visit(body.yields[term->slot]);
    llvm::for_each(term->operands, visit);
  }
  auto terms = llvm::to_vector(slice);
  llvm::sort(terms, [](Term *lhs, Term *rhs) { return lhs->id < rhs->id; });
  return terms;
}

std::optional<RoundCount> frontend::countRounds(Graph &graph, const Scope &body,
                                                ArrayRef<Term *> initial) {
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
