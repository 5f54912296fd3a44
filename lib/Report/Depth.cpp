//===- Depth.cpp - Blind rotations on the longest path --------------------===//

#include "Depth.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>

using llvm::ArrayRef;
using llvm::SmallVector;

namespace scytale {

/// Squaring a loop's matrix takes the cube of this.
constexpr size_t mostUnknowns = 64;

std::vector<Depth> Depth::unknowns(Unknown first, size_t count) {
  std::vector<Depth> depths(count);
  for (auto [index, depth] : llvm::enumerate(depths))
    depth.terms.emplace_back(first + std::min(index, mostUnknowns - 1), 0);
  return depths;
}

std::vector<Depth> Depth::substitute(ArrayRef<Depth> forms, Unknown first,
                                     ArrayRef<Depth> values) {
  std::vector<Depth> replacements = values.take_front(mostUnknowns).vec();
  for (const Depth &value : values.drop_front(replacements.size()))
    replacements.back().raiseTo(value);
  auto isReplaced = [&](const Term &term) {
    return term.first >= first && term.first - first < replacements.size();
  };
  std::vector<Depth> results = forms.vec();
  for (auto [result, form] : llvm::zip_equal(results, forms)) {
    llvm::erase_if(result.terms, isReplaced);
    for (const Term &term : llvm::make_filter_range(form.terms, isReplaced))
      result.raiseTo(replacements[term.first - first], term.second);
  }
  return results;
}

std::vector<Depth> Depth::repeat(std::vector<Depth> round, Unknown first,
                                 uint64_t times, std::vector<Depth> initial) {
  // Squaring costs as much as one application for each unknown.
  for (; times > 2 * std::min(round.size(), mostUnknowns); times /= 2) {
    if (times % 2 != 0)
      initial = substitute(round, first, initial);
    round = substitute(round, first, round);
  }
  for (; times > 0; --times)
    initial = substitute(round, first, initial);
  return initial;
}

void Depth::raiseTo(const Depth &other, uint64_t offset) {
  base = std::max(base, llvm::SaturatingAdd(other.base, offset));
  if (other.terms.empty())
    return;
  SmallVector<Term, 0> merged;
  merged.reserve(terms.size() + other.terms.size());
  auto *own = terms.begin();
  for (auto [unknown, otherOffset] : other.terms) {
    while (own != terms.end() && own->first < unknown)
      merged.push_back(*own++);
    uint64_t greater = llvm::SaturatingAdd(otherOffset, offset);
    if (own != terms.end() && own->first == unknown)
      greater = std::max(greater, (own++)->second);
    merged.emplace_back(unknown, greater);
  }
  merged.append(own, terms.end());
  terms = std::move(merged);
}

uint64_t Depth::least() const {
  uint64_t depth = base;
  for (const Term &term : terms)
    depth = std::max(depth, term.second);
  return depth;
}

} // namespace scytale
