//===- DryRun.cpp - Follows a call without its ciphertexts ----------------===//

#include "DryRun.h"

#include "PublicValue.h"

#include "scytale/Analysis/WordFlow.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace scytale::bytecode {

// What takes longer than a plain instruction, in steps.
constexpr uint64_t stepsPerEvent = 10;
constexpr uint64_t cellsCopiedPerStep = 8;
/// A loop that cannot finish is followed for this part of the steps left, which
/// shows what it rereads and leaves time for later loops.
constexpr uint64_t hopelessLoopDivisor = 16;
/// A shorter loop is not searched for a period.
constexpr uint64_t fewestRoundsToSkip = 256;

struct DryRun::Snapshot {
  uint64_t round = 0;
  std::vector<Cell> cells;
  std::vector<Array> arrays;
  std::vector<uint64_t> counts;
};

DryRun::DryRun(func::FuncOp entry, Observer &observer,
               ArrayRef<unsigned> results)
    : observer(observer), code(translate(entry, observer, results)),
      cells(code.cells), arrays(cells.size()) {
  for (auto [place, table] : code.tables) {
    if (!code.isLive[place])
      continue;
    arrays[place] = std::make_shared<std::vector<Cell>>();
    for (const APInt &element : table)
      arrays[place]->push_back(element.getZExtValue());
  }
}

bool DryRun::call() {
  steps = 0;
  isComplete = true;
  for (auto [index, argument] : llvm::enumerate(code.arguments))
    if (code.isLive[argument.place])
      fill(argument, [&](uint64_t position) {
        return observer.argument(index, position);
      });
  run(/*block=*/1);
  return isComplete;
}

ArrayRef<Cell> DryRun::getResult(unsigned index) const {
  const Variable &result = code.results[index];
  if (isa<TensorType>(result.type))
    return *arrays[result.place];
  return cells[result.place];
}

void DryRun::run(uint32_t block) {
  steps += 1 + code.blocks[block].size();
  for (const Instruction &instruction : code.blocks[block]) {
    auto [first, second, third] = instruction.operands;
    Cell &result = cells[instruction.result];
    switch (instruction.opcode) {
    case Opcode::Copy:
      result = cells[first];
      break;
    case Opcode::Add:
    case Opcode::Multiply:
    case Opcode::Binary:
    case Opcode::Compare:
    case Opcode::SignExtend:
      result = compute(instruction);
      break;
    case Opcode::Max:
      result = std::max(cells[first], cells[second]);
      break;
    case Opcode::MaxOfArray:
      result =
          arrays[first] ? *llvm::max_element(*arrays[first]) : unknownWord();
      steps += arrays[first] ? arrays[first]->size() / cellsCopiedPerStep : 0;
      break;
    case Opcode::SelectInt:
    case Opcode::SelectWord:
      if (cells[first] != unknownInt)
        result = cells[cells[first] == 0 ? second : third];
      else
        result = instruction.opcode == Opcode::SelectInt ? unknownInt
                                                         : unknownWord();
      break;
    case Opcode::ExtractInt:
    case Opcode::ExtractWord:
      result = extract(instruction);
      break;
    case Opcode::Event:
      result = observer.handle(instruction.detail, cells[first], cells[second]);
      steps += stepsPerEvent + std::exchange(observer.extraSteps, 0);
      break;
    case Opcode::CopyArray:
      arrays[instruction.result] =
          instruction.consumes ? std::move(arrays[first]) : arrays[first];
      break;
    case Opcode::ReleaseArray:
      arrays[instruction.result].reset();
      break;
    case Opcode::Splat:
      steps += instruction.detail / cellsCopiedPerStep;
      arrays[instruction.result] =
          std::make_shared<std::vector<Cell>>(instruction.detail, cells[first]);
      break;
    case Opcode::EventOnEach:
      for (Cell &word : *arrays[instruction.result])
        word = observer.handle(instruction.detail, word, 0);
      steps += stepsPerEvent * arrays[instruction.result]->size();
      break;
    case Opcode::Insert:
      insert(instruction);
      break;
    case Opcode::If:
      if (cells[first] == unknownInt)
        skip(instruction);
      else
        run(code.constructs[instruction.detail].blocks[cells[first]]);
      break;
    case Opcode::For:
      runFor(instruction);
      break;
    case Opcode::While:
      runWhile(instruction);
      break;
    case Opcode::Call:
      if (steps > stepBudget)
        skip(instruction);
      else
        run(code.constructs[instruction.detail].blocks[0]);
      break;
    }
  }
}

Cell DryRun::compute(const Instruction &instruction) const {
  Cell lhs = cells[instruction.operands[0]];
  Cell rhs = cells[instruction.operands[1]];
  if (lhs == unknownInt || rhs == unknownInt)
    return unknownInt;
  Cell mask = llvm::maskTrailingOnes<Cell>(instruction.width);
  unsigned width = instruction.operandWidth;
  switch (instruction.opcode) {
  case Opcode::Add:
    return (lhs + rhs) & mask;
  case Opcode::Multiply:
    return lhs * rhs & mask;
  case Opcode::SignExtend:
    return llvm::SignExtend64(lhs, width) & mask;
  case Opcode::Compare:
    return static_cast<Cell>(arith::applyCmpPredicate(
        static_cast<arith::CmpIPredicate>(instruction.detail),
        APInt(width, lhs), APInt(width, rhs)));
  default:
    return code
        .functions[instruction.detail](APInt(width, lhs), APInt(width, rhs))
        .getZExtValue();
  }
}

Cell DryRun::extract(const Instruction &instruction) {
  const Array &array = arrays[instruction.operands[0]];
  Cell index = cells[instruction.operands[1]];
  if (array && index < array->size())
    return (*array)[index];
  return instruction.opcode == Opcode::ExtractInt ? unknownInt : unknownWord();
}

void DryRun::insert(const Instruction &instruction) {
  auto [into, index, element] = instruction.operands;
  Array array = instruction.consumes ? std::move(arrays[into]) : arrays[into];
  if (!array || cells[index] >= array->size())
    return skip(instruction);
  if (array.use_count() > 1) {
    steps += array->size() / cellsCopiedPerStep;
    array = std::make_shared<std::vector<Cell>>(*array);
  }
  (*array)[cells[index]] = cells[element];
  arrays[instruction.result] = std::move(array);
}

void DryRun::runFor(const Instruction &loop) {
  auto [lower, upper, step] = loop.operands;
  if (llvm::is_contained({cells[lower], cells[upper], cells[step]}, unknownInt))
    return skip(loop);
  auto bits = [&](Register place) { return APInt(loop.width, cells[place]); };
  std::optional<uint64_t> rounds =
      countRounds(bits(lower), bits(upper), bits(step));
  if (!rounds)
    return skip(loop);

  const Construct &construct = code.constructs[loop.detail];
  bool mayRepeat = *rounds >= fewestRoundsToSkip && !code.isLive[loop.result] &&
                   observer.onlyCounts();
  Snapshot snapshot;
  uint64_t start = steps;
  uint64_t allowed = stepBudget - std::min(start, stepBudget);
  Cell mask = llvm::maskTrailingOnes<Cell>(loop.width);
  for (uint64_t round = 0; round < *rounds; ++round) {
    if (mayRepeat)
      round += skipPeriods(snapshot, construct, round, *rounds);
    if (round == *rounds)
      break;
    uint64_t spent = steps - start;
    if (steps > stepBudget ||
        (spent > allowed / hopelessLoopDivisor &&
         static_cast<double>(spent) * static_cast<double>(*rounds) >
             static_cast<double>(allowed) * static_cast<double>(round)))
      return skip(loop);
    cells[loop.result] = (cells[lower] + round * cells[step]) & mask;
    run(construct.blocks[0]);
  }
}

/// Brent's search for a cycle. Once the loop carries what it did before, this
/// counts all the whole periods that are left, and returns their rounds.
uint64_t DryRun::skipPeriods(Snapshot &snapshot, const Construct &loop,
                             uint64_t round, uint64_t rounds) {
  auto isAsBefore = [&](size_t index) {
    Register place = loop.outputs[index].place;
    const Array &now = arrays[place];
    const Array &before = snapshot.arrays[index];
    if (!now || !before || now == before)
      return now == before && cells[place] == snapshot.cells[index];
    auto differing = llvm::mismatch(*now, *before).first;
    steps += (differing - now->begin()) / cellsCopiedPerStep;
    return differing == now->end();
  };
  if (snapshot.round != 0 &&
      llvm::all_of(llvm::seq(loop.outputs.size()), isAsBefore)) {
    uint64_t period = round - snapshot.round;
    uint64_t periods = (rounds - round) / period;
    for (auto [count, before] :
         llvm::zip_equal(observer.counts, snapshot.counts))
      count = llvm::SaturatingMultiplyAdd(count - before, periods, count);
    snapshot = {};
    return periods * period;
  }

  if (llvm::isPowerOf2_64(round)) {
    snapshot = {.round = round, .counts = observer.counts};
    steps += observer.counts.size() / cellsCopiedPerStep;
    for (const Variable &carried : loop.outputs) {
      snapshot.cells.push_back(cells[carried.place]);
      snapshot.arrays.push_back(arrays[carried.place]);
    }
  }
  return 0;
}

void DryRun::runWhile(const Instruction &loop) {
  auto [test, body] = code.constructs[loop.detail].blocks;
  uint64_t limit = (steps + stepBudget) / 2;
  for (run(test); cells[loop.operands[0]] != 0; run(test)) {
    if (cells[loop.operands[0]] == unknownInt || steps > limit)
      return skip(loop);
    run(body);
  }
}

void DryRun::skip(const Instruction &instruction) {
  const Construct &construct = code.constructs[instruction.detail];
  if (instruction.opcode != Opcode::Insert) {
    isComplete = false;
    observer.noteGap();
  }
  for (const Variable &output : construct.outputs)
    fill(output, [&](uint64_t) { return unknownWord(); });
}

Cell DryRun::unknownWord() {
  isComplete = false;
  return observer.unknownWord();
}

/// Clear integers become unknown.
void DryRun::fill(const Variable &variable,
                  function_ref<Cell(uint64_t position)> wordAt) {
  cells[variable.place] = unknownInt;
  arrays[variable.place].reset();
  if (!isEncrypted(variable.type))
    return;
  auto type = dyn_cast<TensorType>(variable.type);
  if (!type) {
    cells[variable.place] = wordAt(0);
    return;
  }
  auto array = std::make_shared<std::vector<Cell>>(type.getNumElements());
  for (auto [position, word] : llvm::enumerate(*array))
    word = wordAt(position);
  steps += array->size();
  arrays[variable.place] = std::move(array);
}

} // namespace scytale::bytecode
