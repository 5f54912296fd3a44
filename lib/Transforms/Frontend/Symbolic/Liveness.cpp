//===- Liveness.cpp - Dead code elimination on the term graph -------------===//

#include "lib/Transforms/Frontend/Symbolic/Liveness.h"

#include "lib/Transforms/Frontend/Symbolic/Failures.h"
#include "lib/Transforms/Frontend/Symbolic/Semantics.h"

using namespace scytale::frontend;

Liveness::Liveness(Scope *entry, Term *assertions, size_t numTerms)
    : live(numTerms) {
  functions.insert(entry);
  for (Term *parameter : entry->parameters)
    mark(parameter);
  for (uint32_t slot : llvm::seq(entry->yields.size()))
    markYield(entry, slot);
  markAssertions(assertions);
  // Visiting appends to `reached`.
  size_t numVisited = 0;
  while (numVisited < reached.size())
    visit(reached[numVisited++]);

  llvm::sort(reached, [](Term *lhs, Term *rhs) { return lhs->id < rhs->id; });
  for (Term *term : reached)
    if (term->scope)
      schedule[term->scope->resolve()].push_back(term);
}

void Liveness::mark(Term *term) {
  if (live[term->id])
    return;
  live.set(term->id);
  reached.push_back(term);
}

void Liveness::markYield(Scope *scope, uint32_t slot) {
  yieldSlots[scope].insert(slot);
  mark(scope->yields[slot]);
}

/// Marks the assertions and the controls around them. The values that link them
/// stay dead, so that no loop carries one.
void Liveness::markAssertions(Term *last) {
  llvm::SetVector<Term *> links;
  links.insert(last);
  // Visiting appends to `links`.
  size_t numVisited = 0;
  while (numVisited < links.size()) {
    Term *link = links[numVisited++];
    if (link->kind == Kind::Assert) {
      mark(link);
      links.insert(link->operands[0]);
    } else if (link->kind == Kind::Result) {
      Term *control = link->operands[0];
      mark(control);
      for (Scope *body : control->bodies)
        if (body)
          links.insert(body->yields[link->slot]);
      if (control->bodies[0]->role == Scope::Role::Loop)
        links.insert(control->operands[link->slot]);
    } else {
      links.insert_range(link->operands.drop_front(link->kind == Kind::Select));
    }
  }
}

void Liveness::visit(Term *term) {
  if (term->kind == Kind::Assert) {
    mark(term->operands[1]);
    return;
  }

  if (term->kind == Kind::First) {
    for (Term *status : listStatuses(term)) {
      bool isFailure = status->kind == Kind::Failure;
      mark(isFailure ? status->operands[0] : status);
      if (isFailure)
        secretChecks.insert(status->slot);
    }
    return;
  }

  if (term->kind == Kind::Parameter) {
    for (Term *owner : owners.lookup(term->scope))
      mark(owner->operands[term->slot]);
    if (term->scope->role == Scope::Role::Loop)
      markYield(term->scope, term->slot);
    return;
  }

  if (term->kind == Kind::Result) {
    Term *control = term->operands[0];
    mark(control);
    for (Scope *body : control->bodies) {
      if (body && body->role == Scope::Role::Loop)
        mark(body->parameters[term->slot]);
      else if (body)
        markYield(body, term->slot);
    }
    return;
  }

  if (!isControl(term->kind) || term->kind == Kind::If) {
    for (Term *operand : term->operands)
      mark(operand);
    return;
  }

  Scope *body = term->bodies[0];
  owners[body].push_back(term);
  if (term->kind == Kind::Call)
    functions.insert(body);
  else
    mark(term->kind == Kind::For ? term->operands.back() : body->parameters[0]);
  for (Term *parameter : body->parameters)
    if (isLive(parameter))
      mark(term->operands[parameter->slot]);
}

ArrayRef<Term *> Liveness::getTerms(const Scope *scope) const {
  auto found = schedule.find(scope);
  if (found == schedule.end())
    return {};
  return found->second;
}

SmallVector<uint32_t> Liveness::getYieldSlots(const Scope *scope) const {
  return llvm::to_vector(yieldSlots.lookup(scope));
}
