//===- Reductions.cpp - Turns a loop's total into a tree ------------------===//

#include "lib/Transforms/Frontend/Evaluation/Reductions.h"

using namespace scytale;
using namespace scytale::frontend;

/// The most parts of one total. All of them are in memory at once.
constexpr uint64_t kMostParts = 4096;

/// For each term of the body, the one term that reads it; or null, if it has
/// several readers or is yielded.
using Readers = llvm::DenseMap<const Term *, Term *>;

static Readers findSoleReaders(const Scope &body) {
  auto getInputs = [](const Term *term) {
    SmallVector<Term *, 2> inputs(term->operands);
    for (const Scope *inner : term->bodies)
      if (inner && inner->role != Scope::Role::Function)
        inputs.append(inner->yields);
    return inputs;
  };
  Readers readers;
  for (Term *term : collectTerms(body, body.yields, getInputs))
    for (const Term *input : getInputs(term))
      if (!readers.try_emplace(input, term).second)
        readers[input] = nullptr;
  for (const Term *yield : body.yields)
    readers[yield] = nullptr;
  return readers;
}

/// The ops that lead from a parameter to its yield, if they are all one
/// associative op and nothing else reads them. Otherwise none.
static SmallVector<Term *> findChain(const Scope &body, uint32_t slot,
                                     const Readers &readers) {
  using enum Kind;
  auto getOp = [](const Term *link) {
    return link->kind == Sub ? Add : link->kind;
  };
  const Term *yield = body.yields[slot];
  if (!body.parameters[slot]->secret ||
      !llvm::is_contained({Add, And, Or, Xor}, getOp(yield)))
    return {};
  SmallVector<Term *> chain;
  for (const Term *last = body.parameters[slot]; last != yield;
       last = chain.back()) {
    Term *link = readers.lookup(last);
    if (!link || getOp(link) != getOp(yield) ||
        (link->kind == Sub && link->operands[0] != last))
      return {};
    chain.push_back(link);
  }
  return chain;
}

bool frontend::hasReduction(const Scope &body) {
  Readers readers = findSoleReaders(body);
  return llvm::any_of(body.parameters, [&](const Term *parameter) {
    return !findChain(body, parameter->slot, readers).empty();
  });
}

SmallVector<Reduction> frontend::splitReductions(Graph &graph, Arithmetic &math,
                                                 Arrays &arrays, Scope &body,
                                                 SmallVector<Term *> &initial,
                                                 uint64_t count) {
  if (count < 2 || count > kMostParts)
    return {};
  Readers readers = findSoleReaders(body);
  auto inside = graph.enter(&body);
  llvm::SaveAndRestore location(graph.loc);
  SmallVector<Reduction> reductions;
  for (uint32_t slot : llvm::seq<uint32_t>(body.parameters.size())) {
    const Term *last = body.parameters[slot];
    SmallVector<Term *> chain = findChain(body, slot, readers);
    if (chain.empty())
      continue;
    Kind kind =
        chain.back()->kind == Kind::Sub ? Kind::Add : chain.back()->kind;
    Term *part = graph.constant(last->width, 0);
    if (kind == Kind::And)
      part = math.invert(part);
    // The new chain takes the place of the old.
    WorkEstimate estimate = graph.estimate;
    for (const Term *link : chain) {
      graph.loc = link->loc;
      part = math.binary(link->kind, part,
                         link->operands[link->operands[0] == last]);
      last = link;
    }
    graph.estimate = estimate;
    // A part that is public, or the same in each round, is not worth storing.
    if (!part->secret || !part->isWithin(body))
      continue;

    initial.push_back(
        arrays
            .splat(graph.constant(part->width, 0), static_cast<int64_t>(count))
            .base);
    ConstantRange range = part->range.unionWith(initial.back()->range);
    Term *parts = graph.addParameter(
        &body, {part->width, static_cast<uint32_t>(count), true}, range);
    body.yields.push_back(
        arrays.insert(parts, body.counter, math.narrow(part)));
    body.carried.push_back(
        {range, range, range, APInt::getZero(part->width), false});
    reductions.push_back({kind, slot, parts->slot});
  }
  return reductions;
}
