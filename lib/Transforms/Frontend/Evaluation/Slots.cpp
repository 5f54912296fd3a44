//===- Slots.cpp - What loops, branches and calls pass along --------------===//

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
  bool secret = wholeIsSecret || cursorIsSecret || isSecret(datum) ||
                llvm::is_contained(llvm::make_second_range(elements), true);
  bool changed = !whole || secret != wholeIsSecret;
  whole = true;
  wholeIsSecret = secret;
  elements.clear();
  cursor = nullptr;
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
  if (whole || cursor || !left || left->base != right->base) {
    changed |= coverWhole(lhs);
    changed |= coverWhole(rhs);
    return changed;
  }
  for (uint32_t position : arrays->diffOverlays(*left, *right))
    changed |= coverElement(position, *left, *right);
  return changed;
}

std::optional<bool> Slots::coverCursor(const Array &current, const Array &next,
                                       const Scope &body) {
  Term *after = next.base;
  if (whole || !elements.empty() || after->kind != Kind::Insert ||
      !next.overlay.isEmpty() || current.isSameAs(next))
    return std::nullopt;
  Term *position = after->operands[1];
  Term *before = arrays->materialize(current);
  bool secret =
      after->operands[2]->secret || arrays->extract(before, position)->secret;
  if (before->kind == Kind::Insert && before->operands[1] == position)
    before = before->operands[0];
  if (position->isConstant() || position->isWithin(body) ||
      after->operands[0] != before || (cursor && cursor != position))
    return std::nullopt;
  bool changed = !cursor || (secret && !cursorIsSecret);
  cursor = position;
  cursorIsSecret |= secret;
  return changed;
}

bool Slots::coverRound(const Datum &current, const Datum &next,
                       const Scope &body) {
  const auto *listed = std::get_if<Array>(&next);
  if (listed)
    if (auto changed = coverCursor(std::get<Array>(current), *listed, body))
      return *changed;
  if (whole || cursor || !listed || listed->size() > kLargestTakenApart ||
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
  if (cursor)
    terms.push_back(arrays->extract(arrays->materialize(*array), cursor));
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
  if (cursor)
    array = {arrays->insert(arrays->materialize(array), cursor,
                            terms.consume_front())};
  array.shape = model->shape;
  return array;
}

Datum Slots::parameterize(const Datum &datum, Graph &graph, Scope *scope,
                          ArrayRef<ConstantRange> ranges) const {
  if (isEmpty())
    return datum;
  const auto *array = std::get_if<Array>(&datum);
  const Term *model = array ? array->base : std::get<Term *>(datum);
  SmallVector<Term *> parameters;
  auto add = [&](uint32_t length, bool secret) {
    parameters.push_back(graph.addParameter(scope,
                                            {model->width, length, secret},
                                            ranges[scope->parameters.size()]));
  };
  if (whole)
    add(model->length, wholeIsSecret);
  for (auto [position, secret] : elements)
    add(0, secret);
  if (cursor)
    add(0, cursorIsSecret);
  ArrayRef<Term *> rest = parameters;
  return scatter(datum, rest);
}
