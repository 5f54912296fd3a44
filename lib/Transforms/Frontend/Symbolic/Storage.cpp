//===- Storage.cpp - Narrows stored values to the bits that vary ----------===//

#include "lib/Transforms/Frontend/Symbolic/Storage.h"

#include "lib/Transforms/Frontend/Symbolic/Semantics.h"

using namespace scytale;
using namespace scytale::frontend;

/// A splat is made anew for each reader, so that a common one, such as zeros,
/// does not tie unrelated arrays together.
static bool isStored(const Term *term) {
  return term->kind == Kind::Parameter || term->kind == Kind::Result ||
         (term->isArray() && term->kind != Kind::Splat);
}

void Storage::connect(const Term *term) {
  if (isStored(term))
    webs.insert(term);
  auto flow = [&](const Term *from, const Term *to) {
    sources[to].push_back(from);
    if (from->isArray() && isStored(from))
      webs.unionSets(from, to);
  };

  if (term->kind == Kind::Result) {
    const Term *control = term->operands[0];
    for (const Scope *body : control->bodies) {
      if (!body)
        continue;
      webs.unionSets(
          term, results.try_emplace({body, term->slot}, term).first->second);
      if (body->role == Scope::Role::Loop) {
        webs.unionSets(term, body->parameters[term->slot]);
        flow(body->parameters[term->slot], term);
      } else {
        flow(body->yields[term->slot], term);
      }
    }
  } else if (isControl(term->kind) && term->kind != Kind::If) {
    const Scope *body = term->bodies[0];
    for (const Term *parameter : body->parameters) {
      // A dead parameter was never added.
      if (!webs.contains(parameter))
        continue;
      flow(term->operands[parameter->slot], parameter);
      if (body->role == Scope::Role::Loop)
        flow(body->yields[parameter->slot], parameter);
    }
  } else if (term->kind == Kind::Lookup) {
    flow(term->operands[0], term);
  } else if (term->kind == Kind::Store) {
    flow(term->operands[0], term);
    flow(term->operands[2], term);
  } else if (term->kind == Kind::WideSum) {
    unshifted.insert_range(term->operands);
  } else if (term->isArray()) {
    for (auto [number, operand] : llvm::enumerate(term->operands))
      if (!(term->kind == Kind::Select && number == 0) &&
          !(term->kind == Kind::Insert && number == 1))
        flow(operand, term);
  }
}

//===----------------------------------------------------------------------===//
// Low bits that are always zero
//===----------------------------------------------------------------------===//

unsigned Storage::countZeros(const Term *term) const {
  return term->isConstant() ? term->getValue().countr_zero()
                            : zeros.lookup_or(term, term->width);
}

unsigned Storage::inferZeros(const Term *term) const {
  auto fewest = [&](auto &&terms) {
    unsigned count = term->width;
    for (const Term *each : terms)
      count = std::min(count, countZeros(each));
    return count;
  };
  if (auto found = sources.find(term); found != sources.end())
    return fewest(found->second);
  ArrayRef<Term *> operands = term->operands;
  switch (term->kind) {
  case Kind::Add:
  case Kind::Sub:
  case Kind::Or:
  case Kind::Xor:
  case Kind::ExtendU:
  case Kind::ExtendS:
  case Kind::Truncate:
    return fewest(operands);
  case Kind::Select:
  case Kind::Choose:
    return fewest(operands.drop_front());
  case Kind::Extract:
    return countZeros(operands[0]);
  case Kind::And:
    return std::max(countZeros(operands[0]), countZeros(operands[1]));
  case Kind::Mul:
    return std::min(term->width,
                    countZeros(operands[0]) + countZeros(operands[1]));
  case Kind::Shl:
    return std::min<uint64_t>(
        term->width,
        countZeros(operands[0]) +
            operands[1]->range.getUnsignedMin().getLimitedValue(term->width));
  default:
    return 0;
  }
}

/// Starts from all bits zero, and lowers that until it holds around each loop.
void Storage::findZeros(ArrayRef<Term *> terms) {
  for (bool changed = true; std::exchange(changed, false);)
    for (const Term *term : terms)
      if (unsigned count = inferZeros(term);
          !term->isConstant() && count < countZeros(term)) {
        zeros[term] = count;
        changed = true;
      }
}

//===----------------------------------------------------------------------===//
// Choosing the bits
//===----------------------------------------------------------------------===//

BitField Storage::fit(const Term *leader) const {
  ConstantRange range = ConstantRange::getEmpty(leader->width);
  unsigned fewestZeros = leader->width;
  bool isSecret = false;
  bool isPort = false;
  for (const Term *term : webs.members(leader)) {
    range = range.unionWith(term->range);
    fewestZeros =
        unshifted.contains(term) ? 0 : std::min(fewestZeros, countZeros(term));
    isSecret |= term->secret;
    isPort |= term->kind == Kind::Parameter
                  ? term->scope == entry
                  : term->isArray() && llvm::is_contained(entry->yields, term);
    // What the last round yields is stored too, even if nothing reads it.
    if (term->kind == Kind::Parameter && term->scope->role == Scope::Role::Loop)
      range = range.unionWith(term->scope->carried[term->slot].after);
  }
  if (isPort || (!isSecret && !leader->isArray()))
    return {leader->width};
  return isSecret ? BitField::inDigits(range, fewestZeros)
                  : BitField::of(range);
}

Storage::Storage(const Liveness &liveness)
    : entry(liveness.getFunctions().front()) {
  for (const Term *term : liveness.getTerms())
    connect(term);
  findZeros(liveness.getTerms());
  for (const Term *term : liveness.getTerms())
    if (isStored(term) && webs.getLeaderValue(term) == term)
      fields[term] = fit(term);
}

BitField Storage::get(const Term *term) const {
  return fields.at(getWeb(term));
}

BitField Storage::getYield(const Scope *scope, uint32_t slot) const {
  if (scope == entry)
    return {scope->yields[slot]->width};
  return get(scope->role == Scope::Role::Loop ? scope->parameters[slot]
                                              : results.at({scope, slot}));
}
