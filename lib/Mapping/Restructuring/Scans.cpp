//===- Scans.cpp - Running maxima and minima as tournaments ---------------===//
//
// A scan compares each candidate's key with the best so far, and selects by the
// result. Whatever it selects ends up as that of the first, or the last, of the
// best candidates. So does a tournament among neighbours that breaks ties the
// same way.
//
// A prefix splits at a power of two, so that those which are read share their
// matches, as in Sklansky's adder.
//
//===----------------------------------------------------------------------===//

#include "lib/Mapping/Restructuring/Restructuring.h"
#include "lib/Mapping/Restructuring/Rewriter.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <map>

namespace scytale::mapping {
namespace {

/// Fewer candidates make the same tree as their chain.
constexpr size_t minCandidates = 4;
/// If every prefix is read, the work is quadratic in this.
constexpr size_t maxCandidates = 512;

struct Rule {
  bool isMaximum;
  /// Whether the later of two equal keys wins.
  bool takesTies;

  /// Whether the best so far is on the left of the `<`.
  bool hasBestOnLeft() const { return isMaximum != takesTies; }
  bool operator==(const Rule &) const = default;
};

/// One comparison, as a rule reads it.
struct Step {
  Signal takes; ///< Whether the candidate wins.
  Word best, candidate;
  Signal isEligible = Signal::constant(true);
};

struct Scan {
  Rule rule;
  std::vector<Step> steps;
};

bool haveOneValue(llvm::ArrayRef<Signal> lhs, llvm::ArrayRef<Signal> rhs) {
  return llvm::all_of(llvm::zip_longest(lhs, rhs), [](const auto &bits) {
    return std::get<0>(bits).value_or(Signal()) ==
           std::get<1>(bits).value_or(Signal());
  });
}

/// Builds the matches, each once.
class Tournament {
public:
  struct Entrant {
    Word key, payload;
  };

  Entrant winnerOf(llvm::ArrayRef<Entrant> entrants, Rule rule, SourceId source,
                   Netlist &netlist) {
    if (entrants.size() == 1)
      return entrants.front();
    size_t half = std::bit_floor(entrants.size() - 1);
    Entrant early = winnerOf(entrants.take_front(half), rule, source, netlist);
    Entrant late = winnerOf(entrants.drop_front(half), rule, source, netlist);
    Signal takes =
        (rule.hasBestOnLeft() ? less(early.key, late.key, source, netlist)
                              : less(late.key, early.key, source, netlist)) ^
        rule.takesTies;
    return {choose(takes, early.key, late.key, source, netlist),
            choose(takes, early.payload, late.payload, source, netlist)};
  }

private:
  Signal less(const Word &lhs, const Word &rhs, SourceId source,
              Netlist &netlist) {
    auto [entry, isNew] = comparisons.try_emplace({lhs, rhs});
    if (isNew)
      entry->second = netlist.addCell(
          CompareCell{CompareCell::Kind::Less, lhs, rhs}, 1, source)[0];
    return entry->second;
  }

  Word choose(Signal condition, Word ifFalse, Word ifTrue, SourceId source,
              Netlist &netlist) {
    if (ifFalse == ifTrue)
      return ifFalse;
    // A signed key has its top bit inverted, and still is the payload's select.
    std::vector<bool> inversions;
    for (auto [low, high] : llvm::zip_equal(ifFalse, ifTrue)) {
      inversions.push_back(low.isInverted() && !low.isConstant());
      low = low ^ inversions.back();
      high = high ^ inversions.back();
    }
    auto [entry, isNew] = selects.try_emplace({condition, ifFalse, ifTrue});
    if (isNew)
      entry->second = netlist.addCell(
          SelectCell{{condition}, {ifFalse, ifTrue}}, ifFalse.size(), source);
    Word result = entry->second;
    for (auto [position, bit] : llvm::enumerate(result))
      bit = bit ^ inversions[position];
    return result;
  }

  std::map<std::pair<Word, Word>, Signal> comparisons;
  std::map<std::tuple<Signal, Word, Word>, Word> selects;
};

class ScanBalancer {
public:
  explicit ScanBalancer(const Netlist &netlist) : drivers(netlist) {
    for (const Netlist::Cell &cell : netlist.cells)
      if (std::optional<Signal> condition = conditionOf(cell))
        if (places.try_emplace(condition->wire()).second)
          place(Signal(condition->wire()));
  }

  std::optional<Replacement> replace(const Netlist::Cell &cell) {
    Word outputs;
    for (WireId wire : cell.wires())
      outputs.emplace_back(wire);
    // A select of one bit, with a constant choice, is an AND.
    Word conditions;
    if (std::optional<Signal> condition = conditionOf(cell))
      conditions = {*condition};
    else if (const auto *gate = std::get_if<AndCell>(&cell.function))
      conditions = {gate->lhs, gate->rhs};
    for (Signal condition : conditions)
      if (auto replacement = replaceWord(
              outputs, places.lookup(condition.wire()), cell.source))
        return replacement;
    return std::nullopt;
  }

private:
  /// The last of a scan's first few steps.
  struct Place {
    Scan *scan = nullptr;
    size_t numSteps = 0;
  };

  /// The condition is a comparison, or that and a test of the candidate.
  std::optional<Step> readStep(Signal condition, Rule rule) const {
    auto compares = [&](Signal signal) -> std::optional<Step> {
      const auto *compare = drivers.get<CompareCell>(signal);
      if (compare == nullptr || compare->kind != CompareCell::Kind::Less)
        return std::nullopt;
      Signal takes(signal.wire(), rule.takesTies);
      return rule.hasBestOnLeft() ? Step{takes, compare->lhs, compare->rhs}
                                  : Step{takes, compare->rhs, compare->lhs};
    };
    const auto *gate = drivers.get<AndCell>(condition);
    if (gate == nullptr)
      return compares(condition);

    // Of two comparisons, the scan's own has the latest operand.
    std::optional<Step> found;
    for (auto [test, guard] :
         {std::pair(gate->lhs, gate->rhs), std::pair(gate->rhs, gate->lhs)}) {
      std::optional<Step> step = compares(test);
      if (!step || step->takes != test ||
          (found &&
           std::ranges::max(found->best) > std::ranges::max(step->best)))
        continue;
      found = {Signal(condition.wire()), step->best, step->candidate, guard};
    }
    return found;
  }

  /// The step whose winner `step` compares with.
  std::optional<Step> stepBefore(const Step &step, Rule rule) const {
    std::optional<Signal> condition = drivers.conditionBehind(step.best);
    std::optional<Step> before =
        condition ? readStep(*condition, rule) : std::nullopt;
    if (!before)
      return std::nullopt;
    auto [kept, taken] = drivers.cofactorsOf(step.best, before->takes);
    return haveOneValue(kept, before->best) &&
                   haveOneValue(taken, before->candidate)
               ? before
               : std::nullopt;
  }

  /// Adds the condition to the longest scan that it can continue.
  void place(Signal condition) {
    Place longest;
    std::optional<Step> last;
    for (Rule rule :
         {Rule{true, true}, {true, false}, {false, true}, {false, false}}) {
      std::optional<Step> step = readStep(condition, rule);
      std::optional<Step> before =
          step ? stepBefore(*step, rule) : std::nullopt;
      if (!before)
        continue;
      Place end = places.lookup(before->takes.wire());
      if (end.scan == nullptr || end.scan->rule != rule ||
          end.numSteps != end.scan->steps.size() ||
          end.numSteps + 1 == maxCandidates)
        end = {&scans.emplace_back(Scan{rule, {*before}}), 1};
      if (end.numSteps > longest.numSteps) {
        longest = end;
        last = std::move(step);
      }
    }
    if (!last)
      return;
    longest.scan->steps.push_back(std::move(*last));
    places[condition.wire()] = {longest.scan, longest.numSteps + 1};
  }

  /// Keys of one width. A further top bit makes the ineligible lose.
  static std::vector<Word> keysOf(const Scan &scan, size_t numSteps) {
    size_t width = 0;
    bool hasGuards = false;
    for (const Step &step : scan.steps) {
      width = std::max(width, step.candidate.size());
      hasGuards |= step.isEligible != Signal::constant(true);
    }
    std::vector<Word> keys;
    auto add = [&](const Word &key, Signal isEligible) {
      keys.emplace_back(key).resize(width);
      if (hasGuards)
        keys.back().push_back(isEligible ^ !scan.rule.isMaximum);
    };
    add(scan.steps.front().best, Signal::constant(true));
    for (const Step &step : llvm::ArrayRef(scan.steps).take_front(numSteps))
      add(step.candidate, step.isEligible);
    return keys;
  }

  std::optional<Replacement> replaceWord(Word word, Place place,
                                         SourceId source) {
    if (place.numSteps + 1 < minCandidates)
      return std::nullopt;
    std::vector<Word> payloads(place.numSteps + 1);
    for (size_t step = place.numSteps; step > 0; --step) {
      auto [kept, taken] =
          drivers.cofactorsOf(word, place.scan->steps[step - 1].takes);
      // The loser of one step, say, is not carried along.
      if (step + 1 == place.numSteps && kept == taken)
        return std::nullopt;
      payloads[step] = std::move(taken);
      word = std::move(kept);
    }
    payloads.front() = std::move(word);

    std::vector<Word> operands = keysOf(*place.scan, place.numSteps);
    llvm::append_range(operands, payloads);
    auto build = [this, rule = place.scan->rule,
                  source](std::vector<Word> words, Netlist &into) {
      std::vector<Tournament::Entrant> entrants;
      for (size_t key = 0, count = words.size() / 2; key < count; ++key)
        entrants.push_back(
            {std::move(words[key]), std::move(words[count + key])});
      return tournament.winnerOf(entrants, rule, source, into).payload;
    };
    return Replacement{std::move(operands), build};
  }

  Drivers drivers;
  std::deque<Scan> scans;
  llvm::DenseMap<WireId, Place> places; ///< By condition.
  Tournament tournament;
};

} // namespace

std::optional<Netlist> balanceScans(const Netlist &netlist) {
  ScanBalancer balancer(netlist);
  return rewrite(netlist, [&](const Netlist::Cell &cell) {
    return balancer.replace(cell);
  });
}

} // namespace scytale::mapping
