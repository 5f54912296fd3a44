//===- ValueGraph.cpp - Ciphertexts before they are scheduled -------------===//

#include "lib/Mapping/Lowering/ValueGraph.h"

#include "lib/Mapping/Support.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>

using scytale::noise::TrackedNoise;

namespace scytale::mapping {

/// Tracked noise takes about a kilobyte a node, and can be computed again.
constexpr size_t maxTrackedNodes = 1 << 17;

ValueGraph::ValueGraph(const noise::NoiseModel &model) : model(model) {
  add(Zero{}, 0);
}

Value ValueGraph::addChoice(SelectorId selector, Value ifFalse, Value ifTrue) {
  if (ifFalse == ifTrue)
    return ifFalse;
  auto [entry, isNew] = choices.try_emplace(
      {selector, ifFalse.key(), ifTrue.key()}, nodes.size());
  if (!isNew)
    return {entry->second};
  return add(Choice{selector, ifFalse, ifTrue},
             std::max({levelOf(selector), nodes[ifFalse.node].level,
                       nodes[ifTrue.node].level}));
}

Value ValueGraph::addParity(llvm::ArrayRef<Value> values) {
  // Each value is its own negative, so none need stay negated, and a node that
  // comes twice leaves a constant.
  std::vector<Value> terms;
  for (Value value : values)
    terms.push_back(value.negated ? -value : value);
  llvm::sort(terms, [](Value lhs, Value rhs) { return lhs.key() < rhs.key(); });

  Sum sum;
  Phase offset = 0;
  unsigned level = 0;
  for (Value term : terms) {
    bool cancels = !sum.terms.empty() && sum.terms.back() == term.node;
    offset += cancels ? -term.offset : term.offset;
    if (cancels)
      sum.terms.pop_back();
    else if (!term.isConstant())
      sum.terms.push_back(term.node);
    level = std::max(level, nodes[term.node].level);
  }
  if (sum.terms.empty())
    return Value::constant(offset);
  if (sum.terms.size() == 1)
    return Value{sum.terms.front()} + offset;
  return add(std::move(sum), level) + offset;
}

Value ValueGraph::addLookup(Lookup lookup) {
  if (llvm::all_equal(lookup.rows))
    return Value::constant(lookup.rows.front());
  unsigned level = 0;
  for (SelectorId selector : lookup.selectors)
    level = std::max(level, levelOf(selector));
  return add(std::move(lookup), level);
}

uint32_t ValueGraph::addWalk(Walk walk) {
  std::vector<TrackedNoise> noise(walk.nodes.size());
  for (auto [result, node] : llvm::zip_equal(noise, walk.nodes)) {
    if (const auto *cmux = std::get_if<CmuxNode>(&node)) {
      result = TrackedNoise::cmux(noiseUnder(cmux->selector),
                                  noise[cmux->ifFalse], noise[cmux->ifTrue]);
      walk.level = std::max(walk.level, levelOf(cmux->selector));
    } else if (const auto *rotation = std::get_if<RotateIfNode>(&node)) {
      result = noise[rotation->accumulator];
      result.rotateIf(noiseUnder(rotation->selector));
      walk.level = std::max(walk.level, levelOf(rotation->selector));
    } else if (const auto *fixed = std::get_if<RotateNode>(&node)) {
      result = noise[fixed->accumulator];
    }
  }
  walk.noise = std::move(noise.back());
  walks.push_back(std::move(walk));
  return walks.size() - 1;
}

Value ValueGraph::addReading(Reading reading) {
  if (llvm::all_equal(reading.rows))
    return Value::constant(reading.rows.front());
  unsigned level = walks[reading.walk].level;
  return add(std::move(reading), level);
}

SelectorId ValueGraph::addPublicSelector(unsigned input, unsigned bit) {
  selectors.push_back({/*isPublic=*/true, input, bit});
  return selectors.size() - 1;
}

SelectorId ValueGraph::addBootstrap(Digit digit, SourceId source) {
  SelectorId first = selectors.size();
  auto [entry, isNew] =
      firstSelectors.try_emplace({digit.value.key(), digit.width}, first);
  if (!isNew)
    return entry->second;
  for (unsigned bit = 0; bit < digit.width; ++bit)
    selectors.push_back(
        {/*isPublic=*/false, static_cast<uint32_t>(bootstraps.size()), bit});
  bootstraps.push_back({digit, first, source});
  return first;
}

unsigned ValueGraph::levelOf(SelectorId id) const {
  const Selector &selector = selectors[id];
  if (selector.isPublic)
    return 0;
  return nodes[bootstraps[selector.origin].digit.value.node].level + 1;
}

noise::SelectorNoise ValueGraph::noiseUnder(SelectorId id) const {
  const Selector &selector = selectors[id];
  if (selector.isPublic)
    return {};
  unsigned width = bootstraps[selector.origin].digit.width;
  return {selector.origin, model.cmuxVariance(width, selector.bit)};
}

llvm::SmallVector<uint32_t, 2> ValueGraph::operandsOf(uint32_t node) const {
  if (const auto *choice = std::get_if<Choice>(&nodes[node].kind))
    return {choice->ifFalse.node, choice->ifTrue.node};
  if (const auto *sum = std::get_if<Sum>(&nodes[node].kind))
    return llvm::to_vector<2>(sum->terms);
  return {};
}

TrackedNoise ValueGraph::track(const Node &node) const {
  return match(
      node.kind, [](Zero) { return TrackedNoise(); },
      [&](const InputDigit &digit) {
        return TrackedNoise::input(model.assumed(digit.noiseClass));
      },
      [&](const Choice &choice) {
        return TrackedNoise::cmux(noiseUnder(choice.selector),
                                  trackedNoise.at(choice.ifFalse.node),
                                  trackedNoise.at(choice.ifTrue.node));
      },
      [&](const Sum &sum) {
        TrackedNoise noise;
        for (uint32_t term : sum.terms)
          noise.add(1, trackedNoise.at(term));
        return noise;
      },
      [&](const Lookup &lookup) {
        TrackedNoise noise;
        for (SelectorId selector : lookup.selectors)
          noise.rotateIf(noiseUnder(selector));
        return noise;
      },
      [&](const Reading &reading) { return walks[reading.walk].noise; });
}

const TrackedNoise &ValueGraph::trackedNoiseOf(Value value) {
  if (trackedNoise.size() > maxTrackedNodes)
    trackedNoise.clear();
  std::vector<uint32_t> pending{value.node};
  while (!pending.empty()) {
    uint32_t node = pending.back();
    if (trackedNoise.contains(node)) {
      pending.pop_back();
      continue;
    }
    for (uint32_t operand : operandsOf(node))
      if (!trackedNoise.contains(operand))
        pending.push_back(operand);
    if (pending.back() == node)
      trackedNoise.try_emplace(node, track(nodes[node]));
  }
  return trackedNoise.at(value.node);
}

} // namespace scytale::mapping
