//===- Cones.cpp - Finds and tabulates cones with few input bits ----------===//

#include "lib/Transforms/Frontend/Reals/Cones.h"

#include "lib/Transforms/Frontend/Symbolic/Semantics.h"
#include "scytale/Dialect/Netlist/NetlistOps.h"
#include "scytale/Intrinsics/Intrinsics.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "llvm/ADT/TypeSwitch.h"

#include <map>

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;
using intrinsics::kTableBits;

// The search looks behind narrow values for fewer bits still. It stops after so
// many of those, or once they have so many bits together.
constexpr unsigned kMostNarrowSteps = 256;
constexpr unsigned kMostOpenBits = 4 * kTableBits;

static unsigned widthOf(Value value) {
  return ConstantIntRanges::getStorageBitwidth(value.getType());
}

static bool isConstant(Value value) {
  return value.getDefiningOp<arith::ConstantOp>() != nullptr;
}

static bool isReal(Operation *op) {
  auto intrinsic = dyn_cast<core::IntrinsicOp>(op);
  return intrinsic && intrinsic.getFunction() != core::Intrinsic::FloorDivSI;
}

/// Of a binary op or a cast.
static std::optional<Kind> getKind(Operation *op) {
  return isa<arith::IndexCastOp>(op) ? Kind::ExtendS
                                     : findKind(op->getName().getStringRef());
}

/// Null, unless `op` reads a constant array.
static DenseIntElementsAttr getArrayRead(Operation *op) {
  DenseIntElementsAttr array;
  if (auto read = dyn_cast<tensor::ExtractOp>(op))
    matchPattern(read.getTensor(), m_Constant(&array));
  return array;
}

bool ConeFinder::canEvaluate(Operation *op) {
  return (getKind(op) || getArrayRead(op) ||
          isa<arith::CmpIOp, arith::SelectOp, core::IntrinsicOp,
              netlist::PackOp, netlist::UnpackOp, netlist::SelectOp>(op)) &&
         op->getResult(0).getType().isIntOrIndex();
}

//===----------------------------------------------------------------------===//
// Evaluation
//===----------------------------------------------------------------------===//

/// Computes a value from those before it in the cone.
using Step = std::function<APInt(ArrayRef<APInt>)>;

static Step compileStep(Value value, SmallVector<unsigned> in) {
  Operation *op = value.getDefiningOp();
  using Values = ArrayRef<APInt>;
  if (std::optional<Kind> kind = getKind(op)) {
    if (isCast(*kind))
      return [=, width = widthOf(value)](Values at) {
        return foldCast(*kind, at[in[0]], width);
      };
    return [=](Values at) { return foldBinary(*kind, at[in[0]], at[in[1]]); };
  }
  return TypeSwitch<Operation *, Step>(op)
      .Case([&](core::IntrinsicOp intrinsic) {
        return [=, function = intrinsics::getFunction(intrinsic)](Values at) {
          return intrinsics::evaluate(
              function,
              llvm::map_to_vector<3>(in, [&](unsigned i) { return at[i]; }));
        };
      })
      .Case([&](arith::CmpIOp test) {
        return [=, predicate = test.getPredicate()](Values at) {
          return APInt(1, applyCmpPredicate(predicate, at[in[0]], at[in[1]]));
        };
      })
      .Case([&](arith::SelectOp) {
        return [=](Values at) { return at[in[at[in[0]].isOne() ? 1 : 2]]; };
      })
      .Case([&](netlist::SelectOp) {
        return [=](Values at) {
          return at[in[1 + at[in[0]].getLimitedValue(in.size() - 2)]];
        };
      })
      .Case([&](tensor::ExtractOp) {
        return [=, array = getArrayRead(op)](Values at) {
          return array
              .getValues<APInt>()[at[in[1]].getLimitedValue(array.size() - 1)];
        };
      })
      .Case([&](netlist::UnpackOp) {
        return [=, bit = cast<OpResult>(value).getResultNumber()](Values at) {
          return at[in[0]].extractBits(1, bit);
        };
      })
      .Case([&](netlist::PackOp) {
        return [=](Values at) {
          APInt word(in.size(), 0);
          for (auto [position, bit] : llvm::enumerate(in))
            word.setBitVal(position, at[bit].isOne());
          return word;
        };
      });
}

/// Numbers the leaves, and then the steps.
static DenseMap<Value, unsigned> numberValues(const Cone &cone) {
  DenseMap<Value, unsigned> numbers;
  for (const Cone::Leaf &leaf : cone.leaves)
    numbers.try_emplace(leaf.value, numbers.size());
  for (Value step : cone.steps)
    numbers.try_emplace(step, numbers.size());
  return numbers;
}

unsigned Cone::countBits() const {
  unsigned count = 0;
  for (const Leaf &leaf : leaves)
    count += leaf.field.width;
  return count;
}

std::vector<uintptr_t> Cone::getKey() const {
  DenseMap<Value, unsigned> numbers = numberValues(*this);
  std::vector<uintptr_t> key{leaves.size()};
  for (auto [value, field] : leaves)
    llvm::append_values(key, widthOf(value), field.width,
                        field.sign == Sign::Signed);
  for (Value step : steps) {
    Operation *op = step.getDefiningOp();
    for (const void *unique :
         {op->getName().getIdentifier().getAsOpaquePointer(),
          op->getAttrDictionary().getAsOpaquePointer(),
          step.getType().getAsOpaquePointer()})
      key.push_back(reinterpret_cast<uintptr_t>(unique));
    llvm::append_values(key, cast<OpResult>(step).getResultNumber(),
                        op->getNumOperands());
    for (Value operand : op->getOperands())
      key.push_back(numbers.at(operand));
  }
  return key;
}

SmallVector<APInt, 0> Cone::tabulate() const {
  DenseMap<Value, unsigned> numbers = numberValues(*this);
  SmallVector<APInt, 0> values(numbers.size());
  SmallVector<std::pair<unsigned, Step>, 0> program;
  for (Value step : steps) {
    if (isConstant(step))
      matchPattern(step, m_ConstantInt(&values[numbers.at(step)]));
    else
      program.emplace_back(
          numbers.at(step),
          compileStep(step, llvm::map_to_vector(
                                step.getDefiningOp()->getOperands(),
                                [&](Value in) { return numbers.at(in); })));
  }

  SmallVector<APInt, 0> rows;
  for (uint64_t row : llvm::seq(uint64_t{1} << countBits())) {
    APInt rest(64, row);
    for (auto [leaf, value] : llvm::zip(leaves, values)) {
      value = foldCast(leaf.field.sign == Sign::Signed ? Kind::ExtendS
                                                       : Kind::ExtendU,
                       rest.trunc(leaf.field.width), widthOf(leaf.value));
      rest.lshrInPlace(leaf.field.width);
    }
    for (const auto &[number, step] : program)
      values[number] = step(values);
    rows.push_back(values.back());
  }
  return rows;
}

//===----------------------------------------------------------------------===//
// The search
//===----------------------------------------------------------------------===//

ConeFinder::ConeFinder(Operation *root) {
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    for (Value result : op->getResults())
      add(result);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (Value argument : block.getArguments())
          add(argument);
  });
}

ConstantRange ConeFinder::inferRange(Value value) const {
  unsigned width = widthOf(value);
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return constant;
  auto rangeOf = [&](Value other) { return facts.at(other).range; };
  if (scf::ForOp loop = scf::getForInductionVarOwner(value))
    return ConstantRange::getNonEmpty(
        APInt::getZero(width), rangeOf(loop.getUpperBound()).getUnsignedMax());
  Operation *op = value.getDefiningOp();
  if (auto select = dyn_cast_or_null<arith::SelectOp>(op))
    return rangeOf(select.getTrueValue())
        .unionWith(rangeOf(select.getFalseValue()));
  std::optional<Kind> kind = op ? getKind(op) : std::nullopt;
  if (!kind)
    return ConstantRange::getFull(width);
  ConstantRange first = rangeOf(op->getOperand(0));
  return isCast(*kind)
             ? inferCastRange(*kind, first, width)
             : inferBinaryRange(*kind, first, rangeOf(op->getOperand(1)));
}

unsigned ConeFinder::countBits(Value value) const {
  return BitField::of(facts.at(value).range).width;
}

void ConeFinder::add(Value value) {
  if (!value.getType().isIntOrIndex())
    return;
  Facts added{static_cast<unsigned>(facts.size()), inferRange(value)};
  if (Operation *op = value.getDefiningOp(); op && canEvaluate(op)) {
    added.isOpen = true;
    added.isReal = isReal(op);
    for (Value operand : op->getOperands()) {
      if (isConstant(operand))
        continue;
      const Facts &known = facts.at(operand);
      added.isOpen &= known.isOpen || countBits(operand) <= kTableBits;
      added.isReal |= known.isOpen && known.isReal;
    }
  }
  facts.try_emplace(value, std::move(added));
}

/// Moves a frontier back from the root, the latest value first. A wide value
/// must be passed, and each frontier of narrow ones is a candidate.
std::optional<Cone> ConeFinder::find(Value root) const {
  if (auto known = facts.find(root);
      known == facts.end() || !known->second.isOpen || !known->second.isReal)
    return std::nullopt;

  // By whether it is wide and by position, so that the last is next.
  std::map<std::pair<bool, unsigned>, Value> open;
  SmallVector<Value> closed;
  DenseSet<Value> seen;
  unsigned narrowBits = 0;
  bool holdsIntrinsic = false;
  auto pass = [&](Value value) {
    holdsIntrinsic |= isReal(value.getDefiningOp());
    for (Value operand : value.getDefiningOp()->getOperands()) {
      if (isConstant(operand) || !seen.insert(operand).second)
        continue;
      bool isWide =
          countBits(operand) > kTableBits || operand.getType().isIndex();
      narrowBits += isWide ? 0 : countBits(operand);
      if (const Facts &known = facts.at(operand); known.isOpen)
        open[{isWide, known.position}] = operand;
      else
        closed.push_back(operand);
    }
  };

  SmallVector<Value> leaves;
  unsigned fewestBits = kTableBits;
  pass(root);
  for (unsigned numNarrow = 0;
       numNarrow < kMostNarrowSteps && narrowBits <= kMostOpenBits;) {
    bool isCandidate = open.empty() || !open.rbegin()->first.first;
    if (isCandidate && holdsIntrinsic && narrowBits <= fewestBits) {
      fewestBits = narrowBits;
      leaves = closed;
      llvm::append_range(leaves, llvm::make_second_range(open));
    }
    if (open.empty())
      break;
    Value next = open.extract(std::prev(open.end())).mapped();
    narrowBits -= isCandidate ? countBits(next) : 0;
    numNarrow += isCandidate;
    pass(next);
  }
  if (leaves.empty())
    return std::nullopt;

  // The order must follow from the structure alone, so that keys match.
  Cone cone;
  DenseSet<Value> isLeaf(llvm::from_range, leaves);
  DenseSet<Value> listed;
  SmallVector<std::pair<Value, unsigned>> path{{root, 0}};
  while (!path.empty()) {
    auto &[value, next] = path.back();
    if (isLeaf.contains(value)) {
      cone.leaves.push_back({value, BitField::of(facts.at(value).range)});
      path.pop_back();
    } else if (Operation *op = value.getDefiningOp();
               next == op->getNumOperands()) {
      cone.steps.push_back(path.pop_back_val().first);
    } else if (Value operand = op->getOperand(next++);
               listed.insert(operand).second) {
      path.emplace_back(operand, 0);
    }
  }
  return cone;
}
