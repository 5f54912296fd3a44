//===- HeirRules.cpp - The ops of the secret and comb dialects ------------===//
//
// Secrecy is found from the arguments, so the types and regions that HEIR marks
// it with are looked through. The wiring of netlists is here too.
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Frontend/Evaluation/Access.h"

#include "scytale/Dialect/Comb/CombOps.h"
#include "scytale/Dialect/Netlist/NetlistOps.h"
#include "scytale/Dialect/Secret/SecretOps.h"

using namespace mlir;
using namespace scytale;
using namespace scytale::frontend;

static Datum regroupBits(Evaluator &evaluator, secret::CastOp op) {
  Type from = op.getInput().getType();
  Datum input = evaluator.get(op.getInput()).front();
  if (const auto *reference = std::get_if<Reference>(&input))
    input = load(evaluator, *reference, getShape(from), getWidth(from));
  else if (const auto *scalar = std::get_if<Term *>(&input))
    input = evaluator.arrays.splat(*scalar, 1);

  unsigned fromWidth = getWidth(from);
  unsigned toWidth = getWidth(op.getType());
  SmallVector<Term *> words;
  SmallVector<Term *> bits;
  for (int64_t position : llvm::seq(getNumElements(getShape(from)))) {
    if (evaluator.graph.isExhausted())
      break;
    Term *word = evaluator.arrays.get(std::get<Array>(input), position);
    for (unsigned place : llvm::seq(fromWidth)) {
      ++evaluator.graph.steps;
      bits.push_back(evaluator.math.bit(word, place));
      if (bits.size() == toWidth)
        words.push_back(evaluator.math.pack(std::exchange(bits, {})));
    }
  }
  words.resize(std::max<int64_t>(getNumElements(getShape(op.getType())), 1),
               evaluator.graph.constant(toWidth, 0));

  Type to = op.getType().getValueType();
  if (!isa<ShapedType>(to))
    return words.front();
  Array array = evaluator.arrays.list(words);
  return isa<MemRefType>(to) ? Datum(evaluator.allocate(getShape(to), {array}))
                             : array;
}

/// Expands a table into selects on its inputs, so that constant inputs fold and
/// the mapper sees plain gates.
static Term *lookUp(Evaluator &evaluator, const APInt &table,
                    ArrayRef<Term *> inputs) {
  if (table.isZero() || table.isAllOnes())
    return evaluator.graph.constant(1, table[0]);
  unsigned half = table.getBitWidth() / 2;
  APInt lower = table.trunc(half);
  APInt upper = table.extractBits(half, half);
  Term *ifFalse = lookUp(evaluator, lower, inputs.drop_front());
  if (upper == ~lower)
    return evaluator.math.binary(Kind::Xor, inputs.front(), ifFalse);
  return evaluator.math.select(
      inputs.front(), lookUp(evaluator, upper, inputs.drop_front()), ifFalse);
}

template <typename PlainOp, typename... InvertedOp>
static void addGates(Evaluator &evaluator, Kind kind) {
  evaluator.addRules<PlainOp, InvertedOp...>([&evaluator, kind](Operation *op) {
    Term *result = evaluator.getScalar(op->getOperand(0));
    for (Term *input : evaluator.getScalars(op->getOperands().drop_front()))
      result = evaluator.math.binary(kind, result, input);
    return isa<PlainOp>(op) ? result : evaluator.math.invert(result);
  });
}

void frontend::addHeirRules(Evaluator &evaluator) {
  evaluator.addRule([&](secret::GenericOp op) {
    return evaluator.run(op.getRegion(), evaluator.get(op.getInputs()));
  });
  evaluator.addRules<secret::ConcealOp, secret::RevealOp>(
      [&](Operation *op) { return evaluator.get(op->getOperands()); });
  evaluator.addRule([](secret::SeparatorOp) {});
  evaluator.addRule(
      [&](secret::CastOp op) { return regroupBits(evaluator, op); });

  evaluator.addRule([&](netlist::PackOp op) {
    return evaluator.math.pack(evaluator.getScalars(op.getBits()));
  });
  evaluator.addRule([&](netlist::UnpackOp op) {
    Term *word = evaluator.getScalar(op.getWord());
    Data bits;
    for (unsigned position : llvm::seq(word->width))
      bits.push_back(evaluator.math.bit(word, position));
    return bits;
  });

  evaluator.addRule([&](comb::TruthTableOp op) {
    return lookUp(evaluator, op.getLookupTable().getValue(),
                  evaluator.getScalars(op.getInputs()));
  });
  evaluator.addRule([&](comb::InvOp op) {
    return evaluator.math.invert(evaluator.getScalar(op.getInput()));
  });
  addGates<comb::AddOp>(evaluator, Kind::Add);
  addGates<comb::MulOp>(evaluator, Kind::Mul);
  addGates<comb::AndOp, comb::NandOp>(evaluator, Kind::And);
  addGates<comb::OrOp, comb::NorOp>(evaluator, Kind::Or);
  addGates<comb::XorOp, comb::XnorOp>(evaluator, Kind::Xor);
}
