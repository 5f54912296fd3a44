//===- Slots.cpp - The parts of a value that pass through control ---------===//

#include "lib/Transforms/Frontend/Evaluation/Slots.h"

using namespace scytale;
using namespace scytale::frontend;

/// The largest array that a loop takes apart when each round lists it afresh.
constexpr uint32_t kLargestTakenApart = 1024;

bool frontend::isSecret(const Datum &datum) {
  if (const auto *array = std::get_if<Array>(&datum))
    return array->isSecret();
  const auto *scalar = std::get_if<Term *>(&datum);
  return scalar && (*scalar)->secret;
}

bool frontend::isSame(const Datum &lhs, const Datum &rhs) {
  if (const auto *array = std::get_if<Array>(&lhs))
    return array->isSameAs(std::get<Array>(rhs));
  if (const auto *scalar = std::get_if<Term *>(&lhs))
    return *scalar == std::get<Term *>(rhs);
  return std::get<Reference>(lhs) == std::get<Reference>(rhs);
}

bool Slots::coverWhole(const Datum &datum) {
  bool secret = wholeIsSecret || isSecret(datum) ||
                llvm::is_contained(llvm::make_second_range(elements), true);
  bool changed = !whole || secret != wholeIsSecret;
  whole = true;
  wholeIsSecret = secret;
  elements.clear();
  return changed;
}

void Slots::coverLike(const Slots &other, const Datum &datum) {
  if (std::holds_alternative<Reference>(datum))
    return;
  const auto *array = std::get_if<Array>(&datum);
  if (other.whole)
    coverWhole(datum);
  for (uint32_t position : llvm::make_first_range(other.elements))
    if (!whole && array && position < array->size())
      elements[position] = arrays->get(*array, position)->secret;
}

bool Slots::coverElement(uint32_t position, const Array &lhs,
                         const Array &rhs) {
  Term *left = arrays->get(lhs, position);
  Term *right = arrays->get(rhs, position);
  if (left == right)
    return false;
  bool secret = left->secret || right->secret;
  auto [slot, isNew] = elements.try_emplace(position, secret);
  return isNew || (secret && !std::exchange(slot->second, true));
}

bool Slots::cover(const Datum &lhs, const Datum &rhs) {
  if (isSame(lhs, rhs))
    return false;
  const auto *left = std::get_if<Array>(&lhs);
  const auto *right = std::get_if<Array>(&rhs);
  bool changed = false;
  if (whole || !left || left->base != right->base) {
    changed |= coverWhole(lhs);
    changed |= coverWhole(rhs);
    return changed;
  }
  for (uint32_t position : arrays->diffOverlays(*left, *right))
    changed |= coverElement(position, *left, *right);
  return changed;
}

bool Slots::coverRound(const Datum &current, const Datum &next) {
  const auto *listed = std::get_if<Array>(&next);
  if (whole || !listed || listed->size() > kLargestTakenApart ||
      listed->base == std::get<Array>(current).base ||
      (listed->base->kind != Kind::Elements &&
       listed->base->kind != Kind::Splat))
    return cover(current, next);
  bool changed = false;
  for (uint32_t position : llvm::seq(listed->size()))
    changed |= coverElement(position, std::get<Array>(current), *listed);
  return changed;
}

void Slots::gather(const Datum &datum, SmallVector<Term *> &terms) const {
  const auto *array = std::get_if<Array>(&datum);
  if (whole)
    terms.push_back(array ? arrays->materialize(*array)
                          : std::get<Term *>(datum));
  for (auto [position, secret] : elements)
    terms.push_back(arrays->get(*array, position));
}

Datum Slots::scatter(const Datum &datum, ArrayRef<Term *> &terms) const {
  if (isEmpty())
    return datum;
  const auto *model = std::get_if<Array>(&datum);
  if (!model)
    return terms.consume_front();
  Array array = whole ? Array{terms.consume_front()} : *model;
  for (auto [position, secret] : elements)
    array = arrays->set(array, position, terms.consume_front());
  array.shape = model->shape;
  return array;
}

Datum Slots::parameterize(const Datum &datum, Graph &graph,
                          Scope *scope) const {
  if (isEmpty())
    return datum;
  const auto *array = std::get_if<Array>(&datum);
  const Term *model = array ? array->base : std::get<Term *>(datum);
  SmallVector<Term *> parameters;
  if (whole)
    parameters.push_back(graph.addParameter(
        scope, {model->width, model->length, wholeIsSecret}));
  for (auto [position, secret] : elements)
    parameters.push_back(graph.addParameter(scope, {model->width, 0, secret}));
  ArrayRef<Term *> rest = parameters;
  return scatter(datum, rest);
}
