//===- Design.h - Netlists for tests ----------------------------*- C++ -*-===//

#ifndef SCYTALE_TESTS_MAPPING_DESIGN_H
#define SCYTALE_TESTS_MAPPING_DESIGN_H

#include "scytale/Mapping/Netlist.h"

#include <tuple>

namespace scytale::mapping {

inline Word constantWord(uint64_t value, unsigned width) {
  Word word;
  for (unsigned bit = 0; bit < width; ++bit)
    word.push_back(Signal::constant(bit < 64 && (value >> bit & 1) != 0));
  return word;
}

inline Word zeroExtended(Word word, size_t width) {
  word.resize(width);
  return word;
}

inline Word signExtended(Word word, size_t width) {
  word.resize(width, Signal(word.back()));
  return word;
}

inline Word slice(const Word &word, size_t start, size_t width) {
  return {word.begin() + start, word.begin() + start + width};
}

inline Word rotatedRight(const Word &word, size_t amount) {
  Word result;
  for (size_t bit = 0; bit < word.size(); ++bit)
    result.push_back(word[(bit + amount) % word.size()]);
  return result;
}

/// Adds cells as an elaborated program has them, each with its own source.
struct Design : Netlist {
  Word secret(unsigned width) { return addInput(width, true); }
  std::vector<Word> secrets(unsigned count, unsigned width) {
    std::vector<Word> words;
    while (words.size() < count)
      words.push_back(secret(width));
    return words;
  }
  Word clear(unsigned width) { return addInput(width, false); }

  template <typename Function>
  Word cell(Function function, size_t width) {
    return addCell(std::move(function), width, cells.size());
  }

  Signal andOf(Signal lhs, Signal rhs) { return cell(AndCell{lhs, rhs}, 1)[0]; }
  Signal orOf(Signal lhs, Signal rhs) { return !andOf(!lhs, !rhs); }
  Signal xorOf(Signal lhs, Signal rhs) { return cell(XorCell{lhs, rhs}, 1)[0]; }

  Word xorOf(const Word &lhs, const Word &rhs) {
    Word word;
    for (size_t bit = 0; bit < lhs.size(); ++bit)
      word.push_back(xorOf(lhs[bit], rhs[bit]));
    return word;
  }

  Word add(const Word &lhs, const Word &rhs, bool subtracts = false) {
    Word one = constantWord(1, 1);
    return cell(SumCell{{{lhs, one}, {rhs, one, subtracts}}}, lhs.size());
  }
  Word multiply(const Word &lhs, const Word &rhs) {
    return cell(SumCell{{{lhs, rhs}}}, lhs.size());
  }
  Signal less(const Word &lhs, const Word &rhs) {
    return cell(CompareCell{CompareCell::Kind::Less, lhs, rhs}, 1)[0];
  }
  Signal equal(const Word &lhs, const Word &rhs) {
    return cell(CompareCell{CompareCell::Kind::Equal, lhs, rhs}, 1)[0];
  }
  Word select(const Word &index, const std::vector<Word> &choices) {
    return cell(SelectCell{index, choices}, choices[0].size());
  }

  void compareAndSwap(Word &low, Word &high) {
    Signal swaps = less(high, low);
    std::tie(low, high) =
        std::tuple{select({swaps}, {low, high}), select({swaps}, {high, low})};
  }

  /// The highest bid, and the last bidder who made it.
  void addAuction(unsigned count, unsigned width) {
    std::vector<Word> bids = secrets(count, width);
    Word best = bids[0];
    Word winner = constantWord(0, width);
    for (unsigned bidder = 1; bidder < count; ++bidder) {
      Signal wins = !less(bids[bidder], best);
      best = select({wins}, {best, bids[bidder]});
      winner = select({wins}, {winner, constantWord(bidder, width)});
    }
    outputs = {best, winner};
  }

  void addMembership(unsigned count, unsigned width) {
    Word wanted = secret(width);
    Signal isFound;
    for (const Word &word : secrets(count, width))
      isFound = orOf(isFound, equal(word, wanted));
    outputs = {{isFound}};
  }

  /// A ripple-carry adder of gates.
  Word addWithGates(const Word &lhs, const Word &rhs) {
    Word sum;
    Signal carry;
    for (size_t bit = 0; bit < lhs.size(); ++bit) {
      Signal differ = xorOf(lhs[bit], rhs[bit]);
      Signal generated = andOf(lhs[bit], rhs[bit]);
      sum.push_back(xorOf(differ, carry));
      carry = orOf(generated, andOf(differ, carry));
    }
    return sum;
  }
};

} // namespace scytale::mapping

#endif // SCYTALE_TESTS_MAPPING_DESIGN_H
