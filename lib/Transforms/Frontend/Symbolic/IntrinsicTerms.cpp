//===- IntrinsicTerms.cpp - Intrinsics in the term graph ------------------===//

#include "lib/Transforms/Frontend/Symbolic/IntrinsicTerms.h"

#include "lib/Transforms/Frontend/Symbolic/Arithmetic.h"
#include "lib/Transforms/Frontend/Symbolic/Semantics.h"

#include "llvm/ADT/SetVector.h"

using namespace scytale;
using namespace scytale::frontend;
using core::Intrinsic;

/// A term's slot has the function's name below this bit, and the fraction
/// above.
constexpr unsigned kFractionShift = 8;

intrinsics::Function frontend::getFunction(const Term &term) {
  return {static_cast<Intrinsic>(term.slot % (1 << kFractionShift)), term.width,
          term.slot >> kFractionShift};
}

/// Of a constant float that is a power of two.
static std::optional<APInt> findExactInverse(const Term *term) {
  if (!term->isConstant())
    return std::nullopt;
  llvm::APFloat value(intrinsics::getFloatSemantics(term->width),
                      term->getValue());
  llvm::APFloat inverse = value;
  if (!value.getExactInverse(&inverse))
    return std::nullopt;
  return inverse.bitcastToAPInt();
}

Term *frontend::applyIntrinsic(Graph &graph, intrinsics::Function function,
                               ArrayRef<Term *> operands) {
  if (llvm::all_of(operands, [](Term *term) { return term->isConstant(); }))
    return graph.constant(intrinsics::evaluate(
        function, llvm::map_to_vector(
                      operands, [](Term *term) { return term->getValue(); })));

  // Later passes know less of ranges, so an integer is given at its true width.
  SmallVector<Term *, 3> inputs(operands);
  Arithmetic math(graph);
  Term *&first = inputs.front();
  bool converts =
      function.name == Intrinsic::SIToFP || function.name == Intrinsic::UIToFP;
  if (function.name == Intrinsic::SIToFP && first->range.isAllNonNegative())
    function.name = Intrinsic::UIToFP;
  if (converts)
    first = math.resize(Sign::Unsigned, first,
                        function.name == Intrinsic::SIToFP
                            ? first->range.getMinSignedBits()
                            : first->range.getActiveBits());
  if (BitField field = BitField::of(first->range);
      core::isFixedPoint(function.name))
    first = math.resize(field.sign, math.resize(field.sign, first, field.width),
                        first->width);
  if (function.name == Intrinsic::DivF)
    if (std::optional<APInt> inverse = findExactInverse(inputs[1])) {
      function.name = Intrinsic::MulF;
      inputs[1] = graph.constant(*inverse);
    }
  if (llvm::is_contained({Intrinsic::AddF, Intrinsic::MulF}, function.name) &&
      (first->isConstant() ||
       (!inputs[1]->isConstant() && first->id > inputs[1]->id)))
    std::swap(first, inputs[1]);
  return graph.get(Kind::Intrinsic, inputs, function.width, /*length=*/0,
                   llvm::to_underlying(function.name) | function.fraction
                                                            << kFractionShift);
}

mlir::Value frontend::emitIntrinsic(mlir::OpBuilder &builder, const Term &term,
                                    mlir::ValueRange operands) {
  auto [name, width, fraction] = getFunction(term);
  return core::IntrinsicOp::create(builder, term.loc,
                                   builder.getIntegerType(width), name,
                                   operands, fraction);
}

bool frontend::mayBeTabulated(const Term &root) {
  if (getFunction(root).name == Intrinsic::FloorDivSI)
    return false;
  constexpr size_t kMostVisited = 2048;
  llvm::SmallSetVector<const Term *, 16> reached;
  reached.insert_range(root.operands);
  unsigned total = 0;
  for (size_t visited = 0; visited < reached.size(); ++visited) {
    const Term *term = reached[visited];
    if (term->isConstant())
      continue;
    unsigned bits = BitField::of(term->range).width;
    bool isIntrinsic = term->kind == Kind::Intrinsic;
    bool isComputed = isIntrinsic || isCoreOp(term->kind);
    // A single bit is likely a test of a value that is counted anyway.
    if (isComputed &&
        (isIntrinsic || bits == 1 || bits > intrinsics::kTableBits))
      reached.insert_range(term->operands);
    else
      total += bits;
    if (total > intrinsics::kTableBits || reached.size() > kMostVisited)
      return false;
  }
  return true;
}

static uint64_t estimateCircuit(intrinsics::Function function, uint64_t width) {
  // Shifts and rounding take this much for each bit.
  constexpr uint64_t kPerBit = 40;
  switch (function.name) {
  case Intrinsic::FloorDivSI:
    return 16 * width;
  case Intrinsic::RemF:
    return 10 * width * width;
  case Intrinsic::Fma:
    return 3 * kPerBit * width;
  case Intrinsic::DivF:
  case Intrinsic::Sqrt:
    return (kPerBit + width) * width;
  default:
    return core::isFixedPoint(function.name) ? 4 * width * width
                                             : kPerBit * width;
  }
}

uint64_t frontend::estimateIntrinsic(const Term &term) {
  // A chain of intrinsics shares one table, and so do its copies. Higher
  // estimates would keep short loops rolled, which hides the source bits.
  constexpr uint64_t kFirstInTable = 128;
  constexpr uint64_t kLaterInTable = 8;
  intrinsics::Function function = getFunction(term);
  if (mayBeTabulated(term))
    return llvm::any_of(term.operands,
                        [](const Term *operand) {
                          return operand->kind == Kind::Intrinsic ||
                                 operand->kind == Kind::Select;
                        })
               ? kLaterInTable
               : kFirstInTable;
  if (intrinsics::needsTable(function))
    return kFirstInTable;
  return estimateCircuit(function,
                         std::max(term.width, term.operands[0]->width));
}
