//===- Graph.cpp - The term graph of the residual program -----------------===//

#include "lib/Transforms/Frontend/Symbolic/Graph.h"

#include "lib/Transforms/Frontend/Symbolic/Limits.h"
#include "lib/Transforms/Frontend/Symbolic/Semantics.h"

#include "llvm/ADT/SetVector.h"

using namespace scytale::frontend;

Term *Term::getEarlierArray() const {
  if (const Term *loop = getControl(Kind::For))
    return loop->operands[slot];
  return kind == Kind::Insert ? operands[0] : nullptr;
}

bool Term::isWithin(const Scope &body) const {
  return scope && scope->resolve()->depth >= body.depth;
}

std::vector<Term *> scytale::frontend::collectTerms(
    const Scope &body, ArrayRef<Term *> roots,
    llvm::function_ref<SmallVector<Term *, 2>(const Term *)> follow) {
  llvm::SetVector<Term *, std::vector<Term *>> reached;
  auto reach = [&](ArrayRef<Term *> terms) {
    for (Term *term : terms)
      if (term->isWithin(body))
        reached.insert(term);
  };
  reach(roots);
  // Reaching appends to `reached`.
  size_t numVisited = 0;
  while (numVisited < reached.size()) {
    const Term *term = reached[numVisited++];
    follow ? reach(follow(term)) : reach(term->operands);
  }
  std::vector<Term *> terms = reached.takeVector();
  llvm::sort(terms, [](Term *lhs, Term *rhs) { return lhs->id < rhs->id; });
  return terms;
}

Term *Graph::add(Kind kind, TermType type, ArrayRef<Term *> operands,
                 uint32_t slot, ConstantRange range) {
  // Wide values and long operand lists take memory too.
  steps += type.width / 16 + operands.size();
  return &terms.emplace_back(Term{type, kind,
                                  /*undefined=*/false,
                                  static_cast<uint32_t>(terms.size()), slot,
                                  operands.copy(operandLists),
                                  /*scope=*/nullptr,
                                  /*bodies=*/{}, loc, std::move(range)});
}

Term *Graph::constant(const APInt &value) {
  Term *&term = constants[value];
  if (!term)
    term = add(Kind::Constant, {value.getBitWidth()}, {}, 0, value);
  return term;
}

Term *Graph::constant(unsigned width, uint64_t value) {
  return constant(APInt(64, value).zextOrTrunc(width));
}

Term *Graph::undefined(unsigned width) {
  Term *&term = undefinedByWidth[width];
  if (!term) {
    term = add(Kind::Constant, {width}, {}, 0, APInt::getZero(width));
    term->undefined = true;
  }
  return term;
}

bool Graph::isVisible(const Term *term) const {
  if (!term->scope)
    return true;
  const Scope *home = term->scope->resolve();
  const Scope *scope = current;
  while (scope->depth > home->depth)
    scope = scope->parent;
  return scope == home;
}

Scope *Graph::findHome(Kind kind, ArrayRef<Term *> operands) const {
  Scope *deepest = nullptr;
  for (Term *operand : operands)
    if (operand->scope &&
        (!deepest || operand->scope->resolve()->depth > deepest->depth))
      deepest = operand->scope->resolve();
  if (!deepest && (kind == Kind::Splat || kind == Kind::Elements))
    return nullptr;
  if (keepsReadsInLoops && kind == Kind::Extract && operands[0]->secret)
    return current;
  // Leaving a branch would do work that the branch exists to skip.
  Scope *home = current;
  while (home != deepest && home->role == Scope::Role::Loop)
    home = home->parent;
  return home;
}

Term *Graph::get(Kind kind, ArrayRef<Term *> operands, unsigned width,
                 uint32_t length, uint32_t slot) {
  Key key{kind, width, length, slot, operands};
  if (Term *known = numbered.lookup(key); known && isVisible(known))
    return known;

  ConstantRange range = inferRange(kind, operands, width);
  if (const APInt *only = range.getSingleElement(); only && length == 0)
    return constant(*only);

  // Fusion may show that the index of a lookup is public after all.
  bool secret = kind == Kind::Lookup ||
                llvm::any_of(operands, [](Term *term) { return term->secret; });
  Term *term =
      add(kind, {width, length, secret}, operands, slot, std::move(range));
  term->scope = findHome(kind, operands);
  std::get<ArrayRef<Term *>>(key) = term->operands;
  numbered[key] = term;

  // Most lists of elements are only read at constant positions, and vanish.
  if (kind != Kind::Elements)
    estimate.gates += estimateGates(*term);
  estimate.secretTerms += secret;
  estimate.costlyTerms += isCostly(*term);
  return term;
}

Scope *Graph::addScope(Scope::Role role) {
  if (role == Scope::Role::Function)
    return &scopes.emplace_back(Scope{role, nullptr, 0});
  return &scopes.emplace_back(Scope{role, current, current->depth + 1});
}

Term *Graph::addParameter(Scope *scope, TermType type,
                          std::optional<ConstantRange> range) {
  Term *term = add(Kind::Parameter, type, {}, scope->parameters.size(),
                   range.value_or(ConstantRange::getFull(type.width)));
  term->scope = scope;
  scope->parameters.push_back(term);
  return term;
}

Term *Graph::addCounter(Scope *scope, const APInt &mostRounds) {
  scope->counter =
      add(Kind::Counter, {kIndexWidth}, {}, 0,
          ConstantRange::getNonEmpty(APInt::getZero(kIndexWidth), mostRounds));
  scope->counter->scope = scope;
  return scope->counter;
}

Term *Graph::addControl(Kind kind, ArrayRef<Term *> operands,
                        std::array<Scope *, 2> bodies) {
  Term *term = add(kind, {1}, operands, 0, ConstantRange::getFull(1));
  term->scope = current;
  term->bodies = bodies;
  estimate.gates += estimateGates(*term);
  ++estimate.controls;
  ++estimate.costlyTerms;
  estimate.openLoops += kind == Kind::While || kind == Kind::Call ||
                        (kind == Kind::For && !operands.back()->isConstant());
  return term;
}

SmallVector<Term *> Graph::addResults(Term *control) {
  SmallVector<Term *> results;
  const auto [body, otherSide] = control->bodies;
  for (auto [slot, yielded] : llvm::enumerate(body->yields)) {
    // The result is what the body yields, or one other value.
    Term *other = yielded;
    if (control->kind == Kind::If)
      other = otherSide->yields[slot];
    else if (control->kind != Kind::Call)
      other = body->parameters[slot];
    TermType type = *yielded;
    type.secret |= other->secret;
    results.push_back(add(Kind::Result, type, control, slot,
                          body->role == Scope::Role::Loop
                              ? body->carried[slot].after
                              : yielded->range.unionWith(other->range)));
    results.back()->scope = control->scope;
    estimate.secretTerms += type.secret;
  }
  return results;
}

uint32_t Graph::numberCheck(Check check) {
  auto [entry, isNew] =
      checkNumbers.try_emplace(check.getDictionary(), checks.size());
  if (isNew)
    checks.push_back(check);
  return entry->second;
}

bool Graph::hasUsed(unsigned percent) const {
  return terms.size() * 100 > limits::kTerms * percent ||
         steps * 100 > limits::kSteps * percent;
}
