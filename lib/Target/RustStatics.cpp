//===- RustStatics.cpp - Tables and networks as Rust data -----------------===//

#include "RustStatics.h"

#include "RustSyntax.h"

#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::target;
using llvm::formatv;

std::string target::digitFormat(Type digit) {
  auto type = cast<cggi::DigitType>(digit);
  return formatv("{0}({1}, {2})", type.getFolded() ? "folded" : "binary",
                 type.getWidth(), type.getScale());
}

std::string target::weightedTerms(ArrayRef<int32_t> weights, ValueRange values,
                                  function_ref<std::string(Value)> print) {
  auto printTerm = [&](size_t term) {
    return formatv("({0}, {1})", weights[term], print(values[term])).str();
  };
  return "&[" + commaSeparated(llvm::seq(weights.size()), printTerm) + "]";
}

static std::string printNode(Operation &node, const NetworkLayout &layout) {
  auto position = [&](Value operand) {
    return std::to_string(layout.positionOf(operand));
  };
  std::string operands = commaSeparated(node.getOperands(), position);
  std::string arguments =
      TypeSwitch<Operation &, std::string>(node)
          .Case([](cggi::PolynomialOp polynomial) {
            return bytesLiteral(asBytes(polynomial.getCoefficients())) + ", " +
                   std::to_string(polynomial.getScale());
          })
          .Case<cggi::RotateOp, cggi::RotateIfOp>([&](auto rotate) {
            std::optional<int32_t> amount = rotate.getAmount();
            return amount ? operands + ", " + std::to_string(*amount)
                          : operands;
          })
          .Case([&](cggi::CombineOp combine) {
            return weightedTerms(combine.getWeights(), combine.getOperands(),
                                 position);
          })
          .Default(operands);
  return formatv("{0}({1})", getNodeName(node), arguments);
}

/// The same text as a program file would hold, which must be UTF-8.
static std::string printText(StringRef text) {
  return stringLiteral(llvm::json::isUTF8(text) ? text.str()
                                                : llvm::json::fixUTF8(text));
}

static std::string printCheck(const Check &check) {
  std::string arguments = formatv(
      "CheckKind::{0}, {1}",
      llvm::convertToCamelFromSnakeCase(check.kind, /*capitalizeFirst=*/true),
      printText(check.message));
  FileLineColLoc line = check.getLine();
  if (!line)
    return formatv("Check::new({0})", arguments);
  arguments +=
      formatv(", {0}, {1}", printText(line.getFilename()), line.getLine());
  if (check.getDetail().empty())
    return formatv("Check::at({0})", arguments);
  return formatv("Check::detailed({0}, {1})", arguments,
                 printText(check.detail));
}

std::string RustStatics::addCheck(const Check &check) {
  return add("Check", printCheck(check));
}

std::string RustStatics::addStatus(const Status &status) {
  std::string name = "SECRET_CHECKS";
  text += "\npub static " + name + ": &[Check] = &[\n";
  for (const Check &check : status.checks)
    text += "    " + printCheck(check) + ",\n";
  text += "];\n";
  return name;
}

std::string RustStatics::addTable(cggi::VerticalPackingOp packing) {
  return add("Table", formatv("Table {{\n    digit: {0},\n    rows: {1},\n}",
                              digitFormat(packing.getType()),
                              bytesLiteral(asBytes(packing.getTable())))
                          .str());
}

std::string RustStatics::addNetwork(cggi::NetworkOp network,
                                    const NetworkLayout &layout) {
  std::string fields = "Network {\n    nodes: &[\n";
  for (Operation &node : network.getBody()->without_terminator())
    fields += "        " + printNode(node, layout) + ",\n";
  fields += "    ],\n    outputs: &[\n";
  auto extract = cast<cggi::ExtractOp>(network.getBody()->getTerminator());
  for (auto [node, coefficient, type] :
       llvm::zip_equal(extract.getAccumulators(), extract.getCoefficients(),
                       network.getResultTypes()))
    fields += formatv("        output({0}, {1}, {2}),\n",
                      layout.positionOf(node), coefficient, digitFormat(type));
  return add("Network", fields + "    ],\n}");
}

static std::string printSlice(DenseI64ArrayAttr numbers) {
  return "&[" + commaSeparated(numbers.asArrayRef(), llvm::itostr) + "]";
}

/// Calls of `function`, on one number from each list.
static std::string printAxes(StringRef function, DenseI64ArrayAttr first,
                             DenseI64ArrayAttr second,
                             DenseI64ArrayAttr third) {
  return commaSeparated(llvm::seq(first.size()), [&](int64_t axis) {
    return formatv("{0}({1}, {2}, {3})", function, first[axis], second[axis],
                   third[axis])
        .str();
  });
}

std::string RustStatics::addPackedOp(Operation *op, bulk::RowsAttr rows) {
  JoinNoise noise = getJoinNoise(op).value_or(JoinNoise());
  auto rowLimit = op->getAttrOfType<FloatAttr>(bulk::kRowLimit);
  StringRef type = rowLimit ? "Store" : "Lookup";
  std::string fields = formatv(
      "{0} {{\n    axes: &[{1}],\n    offsets: {2},\n    variance: {3},\n"
      "    adds: {4},\n    limit: {5},\n",
      type,
      printAxes("axis", rows.getBits(), rows.getExtents(), rows.getStrides()),
      printSlice(rows.getOffsets()), floatLiteral(noise.growth.own),
      floatLiteral(noise.growth.added), optionLiteral(noise.limit));
  if (rowLimit)
    fields +=
        "    value_limit: " + floatLiteral(rowLimit.getValueAsDouble()) + ",\n";
  return add(type, fields + "}");
}

std::string RustStatics::addSum(bulk::WideSumOp sum) {
  std::string fields = "WideSum {\n    parts: &[\n";
  for (auto terms : sum.getParts().getAsRange<bulk::TermsAttr>())
    fields +=
        formatv("        Terms {{ axes: &[listed({0}, {1}), {2}], "
                "signed_values: {3}, signed_weights: {4} },\n",
                printSlice(terms.getValueOffsets()),
                printSlice(terms.getWeightOffsets()),
                printAxes("strided", terms.getCounts(), terms.getValueStrides(),
                          terms.getWeightStrides()),
                terms.getSignedValues(), terms.getSignedWeights());
  auto printPlan = [&](StringRef name) {
    return commaSeparated(
        sum->getAttrOfType<DenseF64ArrayAttr>(name).asArrayRef(), floatLiteral);
  };
  fields += formatv(
      "    ],\n    signed: {0},\n    fresh: &[{1}],\n    digits: &[{2}],\n}",
      sum.getType().getIsSigned(), printPlan(bulk::kFreshPlan),
      printPlan(bulk::kDigitPlan));
  return add("WideSum", fields);
}

std::string RustStatics::add(StringRef type, StringRef value) {
  auto [entry, isNew] = namesByValue.try_emplace(
      value, type.upper() + "_" + std::to_string(namesByValue.size()));
  if (isNew)
    text += formatv("\nstatic {0}: {1} = {2};\n", entry->second, type, value);
  return entry->second;
}
