//===- Floats.cpp - Holds floats as their bits ----------------------------===//
//
// Memory, ranges and loops then need to know only integers. Each operation on
// floats becomes a marker, and at last an op of `arith` or `math`.
//
//===----------------------------------------------------------------------===//

#include "lib/Import/C/Steps.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

static bool isFloat(const Type *type) {
  return type->isHalfTy() || type->isFloatTy() || type->isDoubleTy();
}

/// The op for one of LLVM's instructions or intrinsics, or a function of
/// <math.h>; or nothing.
static std::string findOp(StringRef name) {
  if (is_contained({"sqrt",  "fma",   "copysign", "floor", "ceil", "trunc",
                    "round", "exp",   "exp2",     "expm1", "log",  "log2",
                    "log10", "log1p", "sin",      "cos",   "tan",  "asin",
                    "acos",  "atan",  "atan2",    "sinh",  "cosh", "tanh",
                    "asinh", "acosh", "atanh",    "erf",   "erfc", "cbrt"},
                   name))
    return ("math." + name).str();
  if (is_contained({"sitofp", "uitofp", "fptosi", "fptoui"}, name))
    return ("arith." + name).str();
  return StringSwitch<std::string>(name)
      .Case("fadd", "arith.addf")
      .Case("fsub", "arith.subf")
      .Case("fmul", "arith.mulf")
      .Case("fdiv", "arith.divf")
      .Cases("frem", "fmod", "arith.remf")
      .Case("fneg", "arith.negf")
      .Case("fcmp", "arith.cmpf")
      .Case("fpext", "arith.extf")
      .Case("fptrunc", "arith.truncf")
      .Cases("minnum", "fmin", "arith.minnumf")
      .Cases("maxnum", "fmax", "arith.maxnumf")
      .Case("minimum", "arith.minimumf")
      .Case("maximum", "arith.maximumf")
      .Case("fabs", "math.absf")
      .Cases("roundeven", "rint", "nearbyint", "math.roundeven")
      .Case("pow", "math.powf")
      .Case("powi", "math.fpowi")
      .Default("");
}

static std::string findOp(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (!call)
    return findOp(instruction.getOpcodeName());
  const Function *callee = call->getCalledFunction();
  if (!callee || !callee->isDeclaration() || !isFloat(call->getType()))
    return "";
  StringRef name = callee->getName();
  if (name.consume_front("llvm."))
    return findOp(name.split('.').first);
  if (call->getType()->isFloatTy())
    name.consume_back("f");
  return findOp(name);
}

static Type *getBitsType(Type *type) {
  return isFloat(type)
             ? IntegerType::get(type->getContext(), type->getScalarSizeInBits())
             : type;
}

static Value *toBits(Builder &builder, Value *value) {
  return builder.CreateBitCast(value, getBitsType(value->getType()));
}

/// The bits of an instruction's result, or null if it is not supported.
static Value *computeBits(Instruction &instruction, Program &program) {
  Builder builder(&instruction);
  Type *type = getBitsType(instruction.getType());
  auto operand = [&](unsigned number) {
    return toBits(builder, instruction.getOperand(number));
  };
  switch (instruction.getOpcode()) {
  case Instruction::Load:
    return builder.CreateLoad(type, instruction.getOperand(0));
  case Instruction::Store:
    return builder.CreateStore(operand(0), instruction.getOperand(1));
  case Instruction::Freeze:
    return operand(0);
  case Instruction::Select: {
    Value *ifTrue = operand(1);
    return builder.CreateSelect(instruction.getOperand(0), ifTrue, operand(2));
  }
  default:
    break;
  }

  FloatOp op{findOp(instruction), isFloat(instruction.getType())};
  if (op.name.empty())
    return nullptr;
  if (auto *test = dyn_cast<FCmpInst>(&instruction))
    op.predicate = CmpInst::getPredicateName(test->getPredicate());
  SmallVector<Value *> inputs{builder.getInt64(program.floatOps.size())};
  auto *call = dyn_cast<CallInst>(&instruction);
  for (Value *input : call ? call->args() : instruction.operands()) {
    op.takesFloat.push_back(isFloat(input->getType()));
    inputs.push_back(toBits(builder, input));
  }
  program.floatOps.push_back(std::move(op));
  return marker::create(builder, marker::kFloat, type, inputs);
}

static void convertPhi(PHINode *phi) {
  PHINode *bits = Builder(phi).CreatePHI(getBitsType(phi->getType()),
                                         phi->getNumIncomingValues());
  for (auto [value, from] : zip(phi->incoming_values(), phi->blocks())) {
    // The edges from one block must all bring the same value.
    int earlier = bits->getBasicBlockIndex(from);
    Builder builder(from->getTerminator());
    bits->addIncoming(earlier < 0 ? toBits(builder, value)
                                  : bits->getIncomingValue(earlier),
                      from);
  }
  replace(phi, Builder(&*phi->getParent()->getFirstNonPHIIt())
                   .CreateBitCast(bits, phi->getType()));
}

void c::holdFloatsAsBits(Function &function, Program &program) {
  size_t numConverted = 0;
  for (Instruction *instruction : collect<Instruction>(function)) {
    auto types = map_to_vector(instruction->operand_values(),
                               [](Value *value) { return value->getType(); });
    types.push_back(instruction->getType());
    auto isOther = [](Type *type) {
      return (type->isFloatingPointTy() && !isFloat(type)) ||
             type->isVectorTy();
    };
    if (none_of(types, isFloat) || any_of(types, isOther))
      continue;
    ++numConverted;
    if (auto *phi = dyn_cast<PHINode>(instruction))
      convertPhi(phi);
    else if (Value *bits = computeBits(*instruction, program))
      replace(instruction,
              Builder(instruction).CreateBitCast(bits, instruction->getType()));
  }
  // This cancels the casts to and fro.
  if (numConverted != 0)
    simplify(function);
}
