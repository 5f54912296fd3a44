//===- PublicExit.cpp - A public bound on a secret loop exit --------------===//

#include "lib/Transforms/Frontend/Symbolic/PublicExit.h"

#include "lib/Transforms/Frontend/Symbolic/Semantics.h"

#include "llvm/ADT/SetVector.h"

using namespace scytale;
using namespace scytale::frontend;

/// How many ops deep a condition is taken apart.
constexpr unsigned kDeepest = 12;

namespace {
struct Weakener {
  /// A public bit that is true whenever the lowest bit of `term` is `wanted`.
  Term *mayBe(Term *term, bool wanted, unsigned depth);
  Term *mayBeChosen(Term *term, bool wanted, unsigned depth);

  Graph &graph;
  Arithmetic &math;
};
} // namespace

Term *Weakener::mayBeChosen(Term *term, bool wanted, unsigned depth) {
  if (term->kind == Kind::Select) {
    Term *condition = term->operands[0];
    auto side = [&](bool taken, Term *value) {
      return math.both(mayBe(condition, taken, depth),
                       mayBe(value, wanted, depth));
    };
    Term *whenTrue = side(true, term->operands[1]);
    return math.either(whenTrue, side(false, term->operands[2]));
  }
  // What a side computes is out of reach here, so only constants count.
  const Term *branch = term->operands[0];
  auto side = [&](const Scope *body) {
    Term *value = body->yields[term->slot];
    return graph.constant(1, !value->isConstant() ||
                                 value->getValue()[0] == wanted);
  };
  Term *whenTrue = side(branch->bodies[0]);
  return math.select(branch->operands[0], whenTrue, side(branch->bodies[1]));
}

Term *Weakener::mayBe(Term *term, bool wanted, unsigned depth) {
  ++graph.steps;
  if (!term->secret) {
    Term *bit = math.bit(term, 0);
    return wanted ? bit : math.invert(bit);
  }
  if (depth++ == kDeepest)
    return graph.constant(1, 1);
  if (isCast(term->kind))
    return mayBe(term->operands[0], wanted, depth);
  if (term->kind == Kind::Xor && term->operands[1]->isAllOnes())
    return mayBe(term->operands[0], !wanted, depth);
  if (term->kind == Kind::Select || term->getControl(Kind::If))
    return mayBeChosen(term, wanted, depth);
  if (term->kind != Kind::And && term->kind != Kind::Or)
    return graph.constant(1, 1);
  Term *lhs = mayBe(term->operands[0], wanted, depth);
  Term *rhs = mayBe(term->operands[1], wanted, depth);
  return (term->kind == Kind::And) == wanted ? math.both(lhs, rhs)
                                             : math.either(lhs, rhs);
}

Term *frontend::mayHold(Graph &graph, Arithmetic &math, Term *condition) {
  return Weakener{graph, math}.mayBe(condition, true, 0);
}

/// Looks through a branch whose other side leaves the loop, and gives poison.
static Term *skipPoison(Term *term) {
  while (const Term *branch = term->getControl(Kind::If)) {
    auto [whenTrue, whenFalse] = branch->bodies;
    Term *lhs = whenTrue->yields[term->slot];
    Term *rhs = whenFalse->yields[term->slot];
    if (!lhs->undefined && !rhs->undefined)
      break;
    term = lhs->undefined ? rhs : lhs;
  }
  return term;
}

static bool isCounter(const Scope &body, const Term *parameter) {
  const Term *next = skipPoison(body.yields[parameter->slot]);
  return next->kind == Kind::Add && next->operands[0] == parameter &&
         next->operands[1]->isConstant();
}

bool frontend::endsByCounting(const Scope &body) {
  llvm::SetVector<Term *> slice;
  slice.insert(body.yields.front());
  bool hasCounter = false;
  // Visiting appends to `slice`.
  size_t numVisited = 0;
  while (numVisited < slice.size()) {
    Term *term = skipPoison(slice[numVisited++]);
    if (!term->isWithin(body))
      continue;
    if (term->kind == Kind::Parameter && isCounter(body, term))
      hasCounter = true;
    else if (isCoreOp(term->kind))
      slice.insert_range(term->operands);
    else
      return false;
  }
  return hasCounter;
}
