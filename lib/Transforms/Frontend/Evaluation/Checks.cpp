//===- Checks.cpp - Records assertions during evaluation ------------------===//

#include "lib/Transforms/Frontend/Evaluation/Checks.h"

#include "lib/Transforms/Frontend/Symbolic/Failures.h"

using namespace scytale;
using namespace scytale::frontend;

/// Any width but 1 would do: a select of single bits may drop an operand.
constexpr unsigned kAssertionWidth = 8;
/// How many of the latest branches, and of the latest checks of each kind, may
/// help to prove a check.
constexpr size_t kMostFacts = 16;

Checks::Checks(Graph &graph, Arithmetic &math, Arrays &arrays, Memory &memory,
               std::optional<unsigned> statusWidth)
    : graph(graph), math(math), arrays(arrays), memory(memory),
      isEnabled(statusWidth), none{graph.constant(kAssertionWidth, 0),
                                   graph.constant(statusWidth.value_or(1), 0)},
      assertions(memory.allocate({arrays.splat(none.assertions, 1)})),
      status(memory.allocate({arrays.splat(none.status, 1)})) {}

void Checks::write(BufferId id, Term *term) {
  if (term != read(id))
    memory.update(id, arrays.set(memory[id].contents, 0, term));
}

Checks::State Checks::getState() { return {read(assertions), read(status)}; }

bool Checks::isOnSecretPath() const {
  return path.hasSecretCaller || llvm::any_of(path.branches, [](Fact branch) {
           return branch.term->secret;
         });
}

/// Earlier checks count as having passed, since only the first failure matters.
bool Checks::isKnownToHold(Term *condition, bool isSecret) {
  SmallVector<Fact> facts(ArrayRef(path.branches).take_back(kMostFacts));
  Term *earlier = read(assertions);
  for (size_t n = 0; n < kMostFacts && earlier->kind == Kind::Assert; ++n) {
    facts.push_back({earlier->operands[1], 1});
    earlier = earlier->operands[0];
  }
  // A secret check stops nothing, so it cannot stand in for a public one.
  earlier = isSecret ? read(status) : none.status;
  for (size_t n = 0; n < kMostFacts && earlier->kind == Kind::First; ++n) {
    if (const Term *last = earlier->operands[1]; last->kind == Kind::Failure)
      facts.push_back({last->operands[0], 0});
    earlier = earlier->operands[0];
  }
  return implies(facts, {condition, 1});
}

void Checks::require(Term *condition, Check check) {
  if (!isEnabled || condition->isOne())
    return;
  bool isSecret = condition->secret || isOnSecretPath();
  if (isKnownToHold(condition, isSecret))
    return;
  llvm::SaveAndRestore location(graph.loc, check.loc);
  // A helper's check is one check, wherever the helper is inlined.
  mlir::LocationAttr line = check.getLine();
  check.loc = line ? line : mlir::UnknownLoc::get(check.loc.getContext());
  uint32_t number = graph.numberCheck(check);
  if (isSecret) {
    write(status,
          appendFailure(graph, read(status), math.invert(condition), number));
    return;
  }
  // Clear work this cheap must not decide whether a loop unrolls.
  llvm::SaveAndRestore estimate(graph.estimate);
  // A small public branch may yet be dissolved, and then runs either way.
  for (auto [branch, taken] : path.branches)
    condition = math.either(taken ? math.invert(branch) : branch, condition);
  write(assertions, graph.get(Kind::Assert, {read(assertions), condition},
                              kAssertionWidth, 0, number));
}

llvm::SaveAndRestore<Checks::Path> Checks::enterFunction() {
  memory.update(assertions, arrays.splat(none.assertions, 1));
  memory.update(status, arrays.splat(none.status, 1));
  return {path, Path{{}, isOnSecretPath()}};
}

void Checks::append(State later) {
  write(assertions, math.either(read(assertions), later.assertions));
  write(status, appendStatus(graph, read(status), later.status));
}

const Term *frontend::findCertainFailure(const Scope *entry,
                                         ArrayRef<Term *> live) {
  // For each scope that every call runs: the counters of the loops around it,
  // at their first values and at their last. Controls come after their bodies.
  using Rounds = std::array<SmallVector<Fact>, 2>;
  llvm::DenseMap<const Scope *, Rounds> certain{{entry, {}}};
  const Term *failure = nullptr;
  for (const Term *term : llvm::reverse(live)) {
    auto found = certain.find(term->scope ? term->scope->resolve() : nullptr);
    if (found == certain.end())
      continue;
    Rounds rounds = found->second;
    if (term->kind == Kind::Call) {
      certain.try_emplace(term->bodies[0]);
    } else if (term->kind == Kind::For && term->operands.back()->isConstant() &&
               !term->operands.back()->isZero()) {
      Term *counter = term->bodies[0]->counter;
      rounds[0].push_back({counter, 0});
      rounds[1].push_back(
          {counter, term->operands.back()->getValue().getZExtValue() - 1});
      certain[term->bodies[0]] = rounds;
    } else if (term->kind == Kind::Assert &&
               llvm::any_of(rounds, [&](ArrayRef<Fact> counters) {
                 return implies(counters, {term->operands[1], 0});
               })) {
      failure = term;
    }
  }
  return failure;
}
