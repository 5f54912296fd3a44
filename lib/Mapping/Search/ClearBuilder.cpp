//===- ClearBuilder.cpp - Clear integers and their ranges -----------------===//

#include "lib/Mapping/Search/ClearBuilder.h"

#include "lib/Mapping/Operands.h"
#include "lib/Mapping/Support.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace scytale::mapping {
namespace {

/// The most values of all rounds that are kept, rather than computed again.
constexpr size_t maxCachedValues = size_t{1} << 24;

Interval rangeOfWidth(unsigned width, bool isSigned) {
  if (isSigned)
    return {llvm::minIntN(width), llvm::maxIntN(width)};
  return {0, static_cast<int64_t>(llvm::maxUIntN(width))};
}

Interval boundsOfAll(llvm::ArrayRef<int64_t> values) {
  auto [min, max] = std::ranges::minmax(values);
  return {min, max};
}

bool contains(Interval outer, Interval inner) {
  return outer.min <= inner.min && inner.max <= outer.max;
}

} // namespace

ClearBuilder::ClearBuilder(const Netlist &netlist, RoundFinder findRounds)
    : netlist(netlist), findRounds(findRounds) {
  constant(0);
}

const Netlist::Input *ClearBuilder::publicInputOf(WireId wire) const {
  auto input = llvm::partition_point(netlist.inputs, [&](const auto &input) {
    return input.firstWire + input.width <= wire;
  });
  bool isPublic = input != netlist.inputs.end() && input->firstWire <= wire &&
                  !input->isSecret;
  return isPublic ? &*input : nullptr;
}

const std::vector<uint64_t> &ClearBuilder::roundsOf(uint32_t input) {
  if (rounds)
    return (*rounds)[input];
  rounds.emplace(netlist.inputs.size());
  if (!findRounds)
    return (*rounds)[input];

  // Weights come from sums, and from selects that they absorb. Any other input
  // could only make the rounds more.
  llvm::SetVector<unsigned> wanted;
  for (const Netlist::Cell &cell : netlist.cells)
    if (std::holds_alternative<SumCell>(cell.function) ||
        std::holds_alternative<SelectCell>(cell.function))
      forEachOperand(cell, [&](Signal bit) {
        if (const Netlist::Input *port = publicInputOf(bit.wire()))
          wanted.insert(port - netlist.inputs.data());
      });
  Rounds found = findRounds(wanted.getArrayRef());
  for (auto [index, values] : llvm::zip_equal(wanted, found)) {
    numRounds = std::max(numRounds, values.size());
    (*rounds)[index] = std::move(values);
  }
  return (*rounds)[input];
}

bool ClearBuilder::canRead(llvm::ArrayRef<Signal> word) const {
  return llvm::all_of(word, [&](Signal bit) {
    return bit.isConstant() || publicInputOf(bit.wire()) != nullptr;
  });
}

Clear ClearBuilder::read(llvm::ArrayRef<Signal> word, bool isSigned) {
  llvm::SmallVector<Term> terms;
  int64_t offset = 0;
  for (unsigned low = 0, end = 1; low < word.size(); low = end++) {
    // Neighbouring bits of one input are one field.
    Signal first = word[low];
    const Netlist::Input *input = publicInputOf(first.wire());
    while (input != nullptr && end < word.size() &&
           word[end] == Signal(first.wire() + end - low, first.isInverted()) &&
           word[end].wire() < input->firstWire + input->width)
      ++end;
    bool hasSign = isSigned && end == word.size();
    int64_t factor = int64_t{1} << low;
    if (first.isInverted())
      offset += factor * (hasSign ? -1 : (int64_t{1} << (end - low)) - 1);
    if (input == nullptr)
      continue;
    Amounts::Field bits{/*isOfInput=*/true,
                        static_cast<uint32_t>(input - netlist.inputs.data()),
                        first.wire() - input->firstWire, end - low, hasSign};
    terms.push_back({add(bits), first.isInverted() ? -factor : factor});
  }
  return sum(terms, offset);
}

Clear ClearBuilder::sum(llvm::ArrayRef<Term> terms, int64_t constant) {
  std::map<Amounts::Operand, int64_t> factors;
  for (auto [value, factor] : terms) {
    if (Interval bounds = boundsOf(value); bounds.min == bounds.max)
      constant += factor * bounds.min;
    else
      factors[value.step] += factor;
  }
  std::erase_if(factors, [](const auto &term) { return term.second == 0; });
  if (constant == 0 && factors.size() == 1 && factors.begin()->second == 1)
    return {factors.begin()->first};
  return add(Amounts::Sum{{factors.begin(), factors.end()}, constant});
}

Clear ClearBuilder::field(Clear value, unsigned low, unsigned width,
                          bool isSigned) {
  Interval bounds = boundsOf(value);
  Amounts::Field field{/*isOfInput=*/false, value.step, low, width, isSigned};
  if (bounds.min >> low == bounds.max >> low)
    return constant(field.readFrom(bounds.min));
  // A field that cuts nothing off the top is a shift.
  if (contains(rangeOfWidth(width, isSigned),
               {bounds.min >> low, bounds.max >> low})) {
    if (low == 0)
      return value;
    field.width = 64 - low;
    field.isSigned = true;
  }
  return add(field);
}

Clear ClearBuilder::negativePart(Clear value) {
  Interval bounds = boundsOf(value);
  if (bounds.min >= 0)
    return {};
  return bounds.max <= 0 ? value : add(Amounts::NegativePart{value.step});
}

Clear ClearBuilder::add(Amounts::Step step) {
  if (auto known = numbers.find(step); known != numbers.end())
    return known->second;
  Clear value{static_cast<Amounts::Operand>(nodes.size())};
  auto entry = numbers.emplace(std::move(step), value).first;
  nodes.push_back({&entry->first, {}, isKnown(entry->first)});
  Interval bounds = nodes.back().isKnown ? boundsOfAll(*valuesOf(value))
                                         : boundUnknown(entry->first);
  nodes.back().bounds = bounds;

  // No step is kept for a value that is the same in all rounds.
  const auto *sum = std::get_if<Amounts::Sum>(&entry->first);
  if (bounds.min == bounds.max && (sum == nullptr || !sum->terms.empty()))
    entry->second = constant(bounds.min);
  return entry->second;
}

bool ClearBuilder::isKnown(const Amounts::Step &step) {
  return match(
      step,
      [&](const Amounts::Field &field) {
        return field.isOfInput ? !roundsOf(field.operand).empty()
                               : nodes[field.operand].isKnown;
      },
      [&](const Amounts::Sum &sum) {
        return !sum.terms.empty() && llvm::all_of(sum.terms, [&](auto term) {
          return nodes[term.first].isKnown;
        });
      },
      [&](Amounts::NegativePart part) { return nodes[part.operand].isKnown; });
}

Interval ClearBuilder::boundUnknown(const Amounts::Step &step) {
  return match(
      step,
      [&](const Amounts::Field &field) {
        if (field.isOfInput || field.low + field.width < 64)
          return rangeOfWidth(field.width, field.isSigned);
        auto [min, max] = nodes[field.operand].bounds;
        return Interval{min >> field.low, max >> field.low};
      },
      [&](const Amounts::Sum &sum) {
        Interval total{sum.constant, sum.constant};
        for (auto [operand, factor] : sum.terms) {
          auto [min, max] = nodes[operand].bounds;
          total.min += factor * (factor < 0 ? max : min);
          total.max += factor * (factor < 0 ? min : max);
        }
        return total;
      },
      [&](Amounts::NegativePart part) {
        return Interval{nodes[part.operand].bounds.min, 0};
      });
}

ClearBuilder::Values ClearBuilder::valuesOf(Clear value) {
  if (!nodes[value.step].isKnown)
    return nullptr;
  steps += numRounds;
  if (Values cached = cache.lookup(value.step))
    return cached;
  auto values = std::make_shared<const std::vector<int64_t>>(
      evaluate(*nodes[value.step].step));
  if (cache.size() * numRounds > maxCachedValues)
    cache.clear();
  return cache[value.step] = values;
}

std::vector<int64_t> ClearBuilder::evaluate(const Amounts::Step &step) {
  std::vector<int64_t> result(numRounds);
  match(
      step,
      [&](const Amounts::Field &field) {
        auto read = [&](uint64_t bits) { return field.readFrom(bits); };
        if (field.isOfInput)
          llvm::transform(roundsOf(field.operand), result.begin(), read);
        else
          llvm::transform(*valuesOf({field.operand}), result.begin(), read);
      },
      [&](const Amounts::Sum &sum) {
        std::ranges::fill(result, sum.constant);
        for (auto [operand, factor] : sum.terms) {
          Values values = valuesOf({operand});
          for (size_t round = 0; round < result.size(); ++round)
            result[round] += factor * (*values)[round];
        }
      },
      [&](Amounts::NegativePart part) {
        llvm::transform(*valuesOf({part.operand}), result.begin(),
                        [](int64_t value) { return std::min(value, {}); });
      });
  return result;
}

Amounts ClearBuilder::extract(llvm::ArrayRef<Clear> results) const {
  Amounts amounts;
  llvm::DenseMap<Amounts::Operand, Amounts::Operand> copies;
  auto copy = [&](auto &self, Amounts::Operand operand) -> Amounts::Operand {
    if (!copies.contains(operand)) {
      Amounts::Step step = *nodes[operand].step;
      match(
          step,
          [&](Amounts::Sum &sum) {
            for (auto &[read, factor] : sum.terms)
              read = self(self, read);
          },
          [&](Amounts::Field &field) {
            if (!field.isOfInput)
              field.operand = self(self, field.operand);
          },
          [&](Amounts::NegativePart &part) {
            part.operand = self(self, part.operand);
          });
      copies[operand] = amounts.steps.size();
      amounts.steps.push_back(std::move(step));
    }
    return copies.at(operand);
  };
  for (Clear result : results)
    amounts.results.push_back(copy(copy, result.step));
  return amounts;
}

void SubsetSums::add(Clear amount, int64_t factor, bool isOptional) {
  ClearBuilder::Values values = clear->valuesOf(amount);
  if (!values) {
    Interval bounds = clear->boundsOf(amount);
    others.min += factor * (isOptional ? std::min(bounds.min, {}) : bounds.min);
    others.max += factor * (isOptional ? std::max(bounds.max, {}) : bounds.max);
    othersSpan += isOptional ? factor * bounds.magnitude() : 0;
    return;
  }
  least.resize(values->size());
  greatest.resize(values->size());
  for (size_t round = 0; round < values->size(); ++round) {
    int64_t value = factor * (*values)[round];
    least[round] += isOptional ? std::min(value, {}) : value;
    greatest[round] += isOptional ? std::max(value, {}) : value;
  }
}

Interval SubsetSums::bounds() const {
  if (least.empty())
    return others;
  return {others.min + std::ranges::min(least),
          others.max + std::ranges::max(greatest)};
}

int64_t SubsetSums::span() const {
  int64_t widest = 0;
  for (size_t round = 0; round < least.size(); ++round)
    widest = std::max(widest, greatest[round] - least[round]);
  return widest + othersSpan;
}

} // namespace scytale::mapping
