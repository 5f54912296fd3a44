//===- Polyhedron.cpp - Linear constraints on integers --------------------===//

#include "lib/Import/C/Polyhedron.h"

using namespace llvm;
using namespace scytale::c;

namespace scytale::c {

Linear operator+(Linear lhs, const Linear &rhs) {
  lhs.constant += rhs.constant;
  lhs.factors.resize(std::max(lhs.factors.size(), rhs.factors.size()));
  for (auto [sum, factor] : zip(lhs.factors, rhs.factors))
    sum += factor;
  return lhs;
}

Linear operator*(Linear lhs, const Integer &factor) {
  lhs.constant *= factor;
  for (Integer &each : lhs.factors)
    each *= factor;
  return lhs;
}

} // namespace scytale::c

SmallVector<Integer> Polyhedron::getRow(const Linear &value) {
  work += ranges.size() * simplex.getNumConstraints() + 1;
  SmallVector<Integer> row(value.factors.begin(), value.factors.end());
  row.resize(ranges.size());
  row.push_back(value.constant);
  return row;
}

Linear Polyhedron::addVariable(const Interval &range) {
  if (range.least == range.most || isEmpty())
    return range.least;
  ranges.push_back(range);
  simplex.appendVariable();
  Linear variable;
  variable.factors.resize(ranges.size());
  variable.factors.back() = 1;
  simplex.addInequality(getRow(variable - range.least));
  simplex.addInequality(getRow(Linear(range.most) - variable));
  return variable;
}

void Polyhedron::requireAtMost(const Linear &lhs, const Linear &rhs) {
  Linear slack = rhs - lhs;
  Interval estimate = estimateBounds(slack);
  if (isEmpty() || estimate.least >= 0)
    return;
  if (estimate.most < 0)
    return simplex.markEmpty();
  // Among integers, 2x >= 1 means x >= 1.
  Integer common(0);
  for (const Integer &factor : slack.factors)
    common = gcd(common, abs(factor));
  SmallVector<Integer> row = getRow(slack);
  for (Integer &each : row)
    each = floorDiv(each, common);
  simplex.addInequality(row);
}

void Polyhedron::requireWithin(const Linear &value, const Interval &range) {
  requireAtMost(range.least, value);
  requireAtMost(value, range.most);
}

Linear Polyhedron::divide(const Linear &dividend, const Integer &divisor) {
  if (divisor == 1)
    return dividend;
  auto [least, most] = getBounds(dividend);
  Linear quotient =
      addVariable({floorDiv(least, divisor), floorDiv(most, divisor)});
  requireWithin(dividend - quotient * divisor, {Integer(0), divisor - 1});
  return quotient;
}

Interval Polyhedron::estimateBounds(const Linear &value) const {
  Interval bounds{value.constant, value.constant};
  for (auto [factor, range] : zip(value.factors, ranges)) {
    bounds.least += factor * (factor < 0 ? range.most : range.least);
    bounds.most += factor * (factor < 0 ? range.least : range.most);
  }
  return bounds;
}

Interval Polyhedron::getBounds(const Linear &value) {
  Interval estimate = estimateBounds(value);
  if (isEmpty() || estimate.least == estimate.most)
    return estimate;
  auto [least, most] = simplex.computeIntegerBounds(getRow(value));
  if (*least <= *most)
    return {*least, *most};
  simplex.markEmpty();
  return estimate;
}
