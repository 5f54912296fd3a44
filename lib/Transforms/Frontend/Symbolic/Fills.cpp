//===- Fills.cpp - Arrays whose elements are computed where read ----------===//

#include "lib/Transforms/Frontend/Symbolic/Fills.h"

#include "lib/Transforms/Frontend/Symbolic/IntrinsicTerms.h"
#include "lib/Transforms/Frontend/Symbolic/Semantics.h"

#include "llvm/ADT/DenseSet.h"

using namespace scytale;
using namespace scytale::frontend;

/// The most writes to one array in a fill. Each read tries them all.
constexpr size_t kMostPatterns = 64;

//===----------------------------------------------------------------------===//
// Recognizing a fill
//===----------------------------------------------------------------------===//

/// Makes what one round writes into what all rounds do.
static bool addDimension(FillPattern &pattern, const Scope &body,
                         int64_t count) {
  pattern.dimensions.push_back(
      {body.counter, count, pattern.origin.take(body.counter)});
  llvm::sort(pattern.dimensions, [](const auto &lhs, const auto &rhs) {
    return std::abs(lhs.stride) > std::abs(rhs.stride);
  });
  int64_t reach = 0;
  for (const auto &dimension : llvm::reverse(pattern.dimensions)) {
    if (std::abs(dimension.stride) <= reach)
      return false;
    reach += std::abs(dimension.stride) * (dimension.count - 1);
  }
  if (llvm::any_of(pattern.origin.parts, [&](Affine::Part part) {
        return part.term->isWithin(body);
      }))
    return false;
  pattern.formula = collectTerms(body, pattern.value);
  llvm::erase_if(pattern.formula,
                 [](const Term *term) { return term->kind == Kind::Counter; });
  // A formula has no carried value, and no loop, branch or call.
  return llvm::none_of(pattern.formula, [](const Term *term) {
    return term->kind == Kind::Parameter || term->kind == Kind::Result;
  });
}

std::optional<Fill> Fills::describe(const Scope &body, uint32_t slot,
                                    int64_t count) const {
  Fill fill;
  for (const Term *array = body.yields[slot]; array != body.parameters[slot];) {
    auto inner = fused.find(array);
    if (array->kind == Kind::Insert) {
      fill.push_back({{}, Affine::of(array->operands[1]), array->operands[2]});
      array = array->operands[0];
    } else if (inner != fused.end()) {
      fill.append(inner->second);
      array = array->operands[0]->operands[array->slot];
    } else {
      return std::nullopt;
    }
    if (fill.size() > kMostPatterns)
      return std::nullopt;
  }
  for (FillPattern &pattern : fill)
    if (!addDimension(pattern, body, count))
      return std::nullopt;
  return fill;
}

void Fills::fuse(const Term *result, Fill fill) {
  // An array in several parts has a write that starts past position 0.
  for (const FillPattern &pattern : fill)
    hasParts |= pattern.origin.parts.empty() && pattern.origin.offset != 0;
  fused.try_emplace(result, std::move(fill));
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

/// Whether no two rounds read the same secret element.
static bool isElementwise(const FillPattern &pattern) {
  llvm::SmallDenseSet<const Term *> arraysRead;
  return llvm::all_of(pattern.formula, [&](const Term *term) {
    if (term->kind != Kind::Extract || !term->secret)
      return true;
    Affine position = Affine::of(term->operands[1]);
    return arraysRead.insert(term->operands[0]).second &&
           llvm::all_of(pattern.dimensions, [&](const auto &dimension) {
             return position.take(dimension.counter) != 0;
           });
  });
}

/// Whether storing the elements would cost no bootstrap.
static bool isCopy(const FillPattern &pattern) {
  return llvm::all_of(pattern.formula, [](const Term *term) {
    return !term->secret || term->kind == Kind::Extract || isCast(term->kind);
  });
}

void Fills::noteSeam(Affine position, int64_t size) {
  if (position.parts.empty() || !position.getBounds())
    return;
  auto [counter, weight] =
      *llvm::max_element(position.parts, [](auto lhs, auto rhs) {
        return std::abs(lhs.weight) < std::abs(rhs.weight);
      });
  if (counter->kind != Kind::Counter)
    return;
  if (weight < 0)
    position = Affine{size - 1} - position;
  int64_t step = position.take(counter);
  std::optional<Bounds> first = position.getBounds();
  if (!first)
    return;
  for (int64_t edge : {int64_t{0}, size})
    for (int64_t start : {first->least, first->most})
      if (start < edge) {
        int64_t round = llvm::divideCeilSigned(edge - start, step);
        int64_t &earliest = seams.try_emplace(counter, round).first->second;
        earliest = std::min(earliest, round);
      }
}

std::optional<uint64_t> Fills::findSeam(const Term *counter) const {
  auto found = seams.find(counter);
  return found == seams.end() ? std::nullopt
                              : std::optional<uint64_t>(found->second);
}

Fills::Match Fills::match(const FillPattern &pattern, const Affine &position) {
  using enum Match::Verdict;
  // Count from the lowest position, whichever way the loops run.
  Affine rest = position - pattern.origin;
  for (auto [counter, count, stride] : pattern.dimensions)
    rest.offset -= std::min<int64_t>(stride, 0) * (count - 1);

  Match found{Inside};
  for (auto [counter, count, stride] : pattern.dimensions) {
    int64_t length = std::abs(stride);
    if (rest.isOutside(count * length))
      return {Outside};
    if (!rest.isWithin(count * length)) {
      if (!isCopy(pattern))
        noteSeam(rest, count * length);
      return {Unknown};
    }
    std::optional<std::pair<Affine, Affine>> split = rest.divide(length);
    if (!split) {
      // Dividing at run time hides that neighbours read the same element, which
      // each would then bootstrap for itself.
      if (!isElementwise(pattern))
        return {Unknown};
      auto divide = [&](Kind kind) {
        return Affine::of(
            math.binary(kind, rest.build(graph, math), graph.index(length)));
      };
      split = {divide(Kind::DivU), divide(Kind::RemU)};
    }
    found.counters.push_back(stride > 0 ? split->first
                                        : Affine{count - 1} - split->first);
    rest = split->second;
  }
  if (rest.isWithin(1))
    return found;
  return {rest.isOutside(1) ? Outside : Unknown};
}

Term *Fills::rebuild(const Term *term, ArrayRef<Term *> operands) {
  if (isBinary(term->kind))
    return math.binary(term->kind, operands[0], operands[1]);
  if (isCast(term->kind))
    return math.resize(term->kind == Kind::ExtendS ? Sign::Signed
                                                   : Sign::Unsigned,
                       operands[0], term->width);
  switch (term->kind) {
  case Kind::Select:
    if (term->isArray())
      return arrays.materialize(
          arrays.select(operands[0], {operands[1]}, {operands[2]}));
    return math.select(operands[0], operands[1], operands[2]);
  case Kind::Intrinsic:
    return applyIntrinsic(graph, getFunction(*term), operands);
  case Kind::Bit:
    return math.bit(operands[0], term->slot);
  case Kind::Pack:
    return math.pack(operands);
  case Kind::Choose:
    return math.choose(operands[0], operands.drop_front());
  case Kind::Insert:
    return arrays.insert(operands[0], operands[1], operands[2]);
  case Kind::Extract: {
    Term *position = Affine::of(operands[1]).build(graph, math);
    return resolve(arrays.countRead(arrays.extract(operands[0], position)));
  }
  default:
    return graph.get(term->kind, operands, term->width, term->length,
                     term->slot);
  }
}

Term *Fills::substitute(const FillPattern &pattern,
                        llvm::DenseMap<Term *, Term *> copies) {
  auto getCopy = [&](Term *term) { return copies.lookup_or(term, term); };

  llvm::SaveAndRestore location(graph.loc);
  for (Term *term : pattern.formula) {
    ++graph.steps;
    graph.loc = term->loc;
    // What held in every round holds in this one.
    Term *copy =
        refine(rebuild(term, llvm::map_to_vector(term->operands, getCopy)),
               term->range);
    copies[term] = copy;
  }
  return getCopy(pattern.value);
}

Term *Fills::lookThrough(const Fill &fill, Term *array, Term *position) {
  const FillPattern *writer = nullptr;
  SmallVector<Affine, 2> counters;
  for (const FillPattern &pattern : fill) {
    Match found = match(pattern, Affine::of(position));
    if (found.verdict == Match::Verdict::Outside)
      continue;
    if (writer || found.verdict == Match::Verdict::Unknown)
      return nullptr;
    writer = &pattern;
    counters = std::move(found.counters);
  }
  if (writer) {
    llvm::DenseMap<Term *, Term *> copies;
    for (auto [dimension, counter] : llvm::zip(writer->dimensions, counters))
      copies[dimension.counter] = counter.build(graph, math);
    return substitute(*writer, std::move(copies));
  }
  return resolve(
      arrays.extract(array->operands[0]->operands[array->slot], position));
}

Term *Fills::resolve(Term *read) {
  if (read->kind != Kind::Extract || !fused.contains(read->operands[0]) ||
      graph.isExhausted())
    return read;
  if (Term *known = resolved.lookup(read); known && graph.isVisible(known))
    return known;
  Term *array = read->operands[0];
  Term *value = lookThrough(fused.at(array), array, read->operands[1]);
  if (!value)
    return read;
  return resolved[read] = value;
}
