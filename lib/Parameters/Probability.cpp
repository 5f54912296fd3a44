//===- Probability.cpp - Failure rates as users write them ----------------===//

#include "scytale/Parameters/Probability.h"

#include "scytale/Noise/NoiseModel.h"

#include <cmath>

using llvm::StringRef;

using namespace scytale::noise;

namespace scytale {

/// NaN for anything but a decimal number.
static double parseNumber(StringRef text) {
  double number = 0;
  if (text.starts_with("(") && text.ends_with(")"))
    text = text.drop_front().drop_back();
  return text.getAsDouble(number) ? NAN : number;
}

static double parseLog2(StringRef text) {
  for (StringRef power : {"^", "**"})
    if (auto [base, exponent] = text.split(power); base != text)
      return std::log2(parseNumber(base.trim())) * parseNumber(exponent.trim());
  double number = parseNumber(text);
  return number <= -1 ? number : std::log2(number);
}

llvm::Expected<double> parseLog2Probability(StringRef text) {
  double log2 = parseLog2(text.trim());
  if (log2 > log2FailureFloor && log2 < 0)
    return log2;
  return llvm::createStringError(
      "'" + text.trim() +
      "' is not a probability between 2^-1000 and 1, such as 2^-40 or 1e-12");
}

} // namespace scytale
