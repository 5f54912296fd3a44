//===- Interpreter.cpp - Runs a program's public control flow -------------===//

#include "scytale/Interpreter/Interpreter.h"

#include "scytale/Analysis/WordFlow.h"

using namespace mlir;

namespace scytale::bytecode {

// What takes longer than a plain instruction, in steps.
constexpr uint64_t stepsPerEvent = 10;
constexpr uint64_t stepsPerWideInt = 100;
constexpr uint64_t cellsCopiedPerStep = 8;
/// A loop that cannot finish is followed for this part of the steps left, which
/// shows what it rereads and leaves time for later loops.
constexpr uint64_t hopelessLoopDivisor = 16;
/// A shorter loop is not searched for a period.
constexpr uint64_t fewestRoundsToSkip = 256;

struct Interpreter::Snapshot {
  uint64_t round = 0;
  Contents carried;
  std::vector<uint64_t> counts;
};

/// What is computed from integers of which at least one is not known.
static Cell leastKnown(std::initializer_list<Cell> operands) {
  return llvm::is_contained(operands, unknownInt) ? unknownInt : varyingInt;
}

void Interpreter::load(func::FuncOp entry, ArrayRef<unsigned> results) {
  code = translate(
      entry, [&](Operation *op, Builder &builder) { addEvents(op, builder); },
      results);
  cells = code.cells;
  arrays.resize(cells.size());
  for (auto [place, table] : code.tables) {
    if (!code.isLive[place])
      continue;
    arrays[place] = std::make_shared<std::vector<Cell>>();
    for (const APInt &element : table)
      arrays[place]->push_back(code.toCell(element));
  }
}

bool Interpreter::call(ArrayRef<APInt> known) {
  steps = 0;
  isComplete = true;
  for (auto [index, argument] : llvm::enumerate(code.arguments)) {
    if (index < known.size())
      cells[argument.place] = code.toCell(known[index]);
    else if (code.isLive[argument.place])
      fill(argument,
           [&](uint64_t position) { return argumentWord(index, position); });
  }
  run(/*block=*/1);
  return isComplete;
}

ArrayRef<Cell> Interpreter::getResult(unsigned index) const {
  const Variable &result = code.results[index];
  if (isa<TensorType>(result.type))
    return *arrays[result.place];
  return cells[result.place];
}

void Interpreter::run(uint32_t block) {
  steps += 1 + code.blocks[block].size();
  for (const Instruction &instruction : code.blocks[block]) {
    auto [first, second, third] = instruction.operands;
    Cell &result = cells[instruction.result];
    switch (instruction.opcode) {
    case Opcode::Copy:
      result = cells[first];
      break;
    case Opcode::Compute:
    case Opcode::Add:
    case Opcode::Multiply:
    case Opcode::SignExtend:
      result = compute(instruction);
      break;
    case Opcode::Max:
      result = std::max(cells[first], cells[second]);
      break;
    case Opcode::MaxOfArray:
      result = arrays[first] ? *llvm::max_element(*arrays[first]) : loseWord();
      steps += arrays[first] ? arrays[first]->size() / cellsCopiedPerStep : 0;
      break;
    case Opcode::SelectInt:
    case Opcode::SelectWord:
      if (isKnown(cells[first]))
        result = cells[cells[first] == 0 ? second : third];
      else if (instruction.opcode == Opcode::SelectInt)
        result = leastKnown({cells[first], cells[second], cells[third]});
      else
        result = loseWord();
      break;
    case Opcode::ExtractInt:
    case Opcode::ExtractWord:
    case Opcode::ReadTable:
      result = extract(instruction);
      break;
    case Opcode::Event:
      result = code.events[instruction.detail](cells[first], cells[second]);
      steps += stepsPerEvent;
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
        word = code.events[instruction.detail](word, 0);
      steps += stepsPerEvent * arrays[instruction.result]->size();
      break;
    case Opcode::Insert:
      insert(instruction);
      break;
    case Opcode::Control: {
      const Construct &construct = code.constructs[instruction.detail];
      if (construct.kind == Construct::While)
        run(construct.blocks[0]);
      visit(construct);
      break;
    }
    }
  }
}

Cell Interpreter::compute(const Instruction &instruction) {
  Cell lhs = cells[instruction.operands[0]];
  Cell rhs = cells[instruction.operands[1]];
  if (!isKnown(lhs) || !isKnown(rhs))
    return leastKnown({lhs, rhs});
  auto mask = [&] { return llvm::maskTrailingOnes<Cell>(instruction.width); };
  unsigned width = instruction.operandWidth;
  switch (instruction.opcode) {
  case Opcode::Add:
    return (lhs + rhs) & mask();
  case Opcode::Multiply:
    return lhs * rhs & mask();
  case Opcode::SignExtend:
    return llvm::SignExtend64(lhs, width) & mask();
  default:
    steps += std::max(width, instruction.width) > 64 ? stepsPerWideInt : 0;
    return code.toCell(code.arithmetic[instruction.detail](
        code.toBits(lhs, width), code.toBits(rhs, width)));
  }
}

Cell Interpreter::extract(const Instruction &instruction) {
  const Array &array = arrays[instruction.operands[0]];
  Cell index = cells[instruction.operands[1]];
  if (instruction.opcode == Opcode::ReadTable) {
    DenseIntElementsAttr table = code.tables[instruction.detail].second;
    if (std::cmp_less(index, table.size()))
      return code.toCell(*(table.begin() + static_cast<int64_t>(index)));
    return index == varyingInt ? varyingInt : unknownInt;
  }
  if (array && index < array->size())
    return (*array)[index];
  if (instruction.opcode == Opcode::ExtractWord)
    return loseWord();
  return array && index == varyingInt ? varyingInt : unknownInt;
}

void Interpreter::insert(const Instruction &instruction) {
  auto [into, index, element] = instruction.operands;
  Array array = instruction.consumes ? std::move(arrays[into]) : arrays[into];
  if (!array || cells[index] >= array->size())
    return forget(code.constructs[instruction.detail].outputs);
  if (array.use_count() > 1) {
    steps += array->size() / cellsCopiedPerStep;
    array = std::make_shared<std::vector<Cell>>(*array);
  }
  (*array)[cells[index]] = cells[element];
  arrays[instruction.result] = std::move(array);
}

Cell Interpreter::getControl(const Construct &construct) const {
  auto [first, upper, step] = construct.controls;
  if (construct.kind != Construct::For ||
      (isKnown(cells[upper]) && isKnown(cells[step])))
    return cells[first];
  return leastKnown({cells[first], cells[upper], cells[step]});
}

void Interpreter::follow(const Construct &construct) {
  if (tryFollow(construct))
    return;
  isComplete = false;
  noteGap();
  forget(construct.outputs);
}

bool Interpreter::tryFollow(const Construct &construct) {
  if (construct.kind == Construct::For)
    return followFor(construct);
  if (construct.kind == Construct::While)
    return followWhile(construct);
  bool isCall = construct.kind == Construct::Call;
  Cell side = isCall ? 0 : getControl(construct);
  if (isCall ? construct.blocks[0] == 0 || steps > stepBudget : !isKnown(side))
    return false;
  run(construct.blocks[side]);
  return true;
}

std::optional<uint64_t> Interpreter::countRounds(const Construct &loop) const {
  if (!isKnown(getControl(loop)))
    return std::nullopt;
  auto bits = [&](size_t index) {
    return code.toBits(cells[loop.controls[index]], loop.counterWidth);
  };
  APInt lower = bits(0), upper = bits(1), step = bits(2);
  if (lower.sge(upper))
    return 0;
  if (!step.isStrictlyPositive())
    return std::nullopt;
  // The distance is positive, so it fits when read as unsigned.
  return llvm::APIntOps::RoundingUDiv(upper - lower, step, APInt::Rounding::UP)
      .getLimitedValue();
}

void Interpreter::runRound(const Construct &loop, uint64_t round) {
  auto [lower, upper, step] = loop.controls;
  unsigned width = loop.counterWidth;
  cells[loop.counter] =
      width <= 64 ? (cells[lower] + round * cells[step]) &
                        llvm::maskTrailingOnes<Cell>(width)
                  : code.toCell(code.toBits(cells[lower], width) +
                                code.toBits(cells[step], width) * round);
  run(loop.blocks[0]);
}

void Interpreter::runAnyRound(const Construct &loop, Cell anyInt) {
  for (const Variable &carried : loop.outputs) {
    cells[carried.place] = leastKnown({cells[carried.place], anyInt});
    arrays[carried.place].reset();
  }
  if (loop.kind == Construct::For)
    cells[loop.counter] = anyInt;
  else
    run(loop.blocks[1]);
  run(loop.blocks[0]);
}

bool Interpreter::followFor(const Construct &loop) {
  std::optional<uint64_t> rounds = countRounds(loop);
  if (!rounds)
    return false;

  bool mayRepeat = *rounds >= fewestRoundsToSkip &&
                   !code.isLive[loop.counter] && onlyCounts();
  Snapshot snapshot;
  uint64_t start = steps;
  uint64_t allowed = stepBudget - std::min(start, stepBudget);
  for (uint64_t round = 0; round < *rounds; ++round) {
    if (mayRepeat)
      round += skipPeriods(snapshot, loop, round, *rounds);
    if (round == *rounds)
      break;
    uint64_t spent = steps - start;
    if (steps > stepBudget ||
        (spent > allowed / hopelessLoopDivisor &&
         static_cast<double>(spent) * static_cast<double>(*rounds) >
             static_cast<double>(allowed) * static_cast<double>(round)))
      return false;
    runRound(loop, round);
  }
  return true;
}

/// Brent's search for a cycle. Once the loop carries what it did before, this
/// counts all the whole periods that are left, and returns their rounds.
uint64_t Interpreter::skipPeriods(Snapshot &snapshot, const Construct &loop,
                                  uint64_t round, uint64_t rounds) {
  auto isAsBefore = [&](size_t index) {
    Register place = loop.outputs[index].place;
    const Array &now = arrays[place];
    const auto &[cell, before] = snapshot.carried[index];
    if (!now || !before || now == before)
      return now == before && cells[place] == cell;
    auto differing = llvm::mismatch(*now, *before).first;
    steps += (differing - now->begin()) / cellsCopiedPerStep;
    return differing == now->end();
  };
  if (snapshot.round != 0 &&
      llvm::all_of(llvm::seq(loop.outputs.size()), isAsBefore)) {
    uint64_t period = round - snapshot.round;
    uint64_t periods = (rounds - round) / period;
    for (auto [count, before] : llvm::zip_equal(counts, snapshot.counts))
      count = llvm::SaturatingMultiplyAdd(count - before, periods, count);
    snapshot = {};
    return periods * period;
  }

  if (llvm::isPowerOf2_64(round)) {
    snapshot = {round, save(loop.outputs), counts};
    steps += counts.size() / cellsCopiedPerStep;
  }
  return 0;
}

bool Interpreter::followWhile(const Construct &loop) {
  auto [test, body] = loop.blocks;
  uint64_t limit = (steps + stepBudget) / 2;
  for (; getControl(loop) != 0; run(test)) {
    if (!isKnown(getControl(loop)) || steps > limit)
      return false;
    run(body);
  }
  return true;
}

Interpreter::Contents Interpreter::save(ArrayRef<Variable> variables) const {
  Contents contents;
  for (const Variable &variable : variables)
    contents.emplace_back(cells[variable.place], arrays[variable.place]);
  return contents;
}

void Interpreter::restore(ArrayRef<Variable> variables,
                          const Contents &contents) {
  for (auto [variable, content] : llvm::zip_equal(variables, contents))
    std::tie(cells[variable.place], arrays[variable.place]) = content;
}

void Interpreter::forget(ArrayRef<Variable> variables) {
  for (const Variable &variable : variables)
    fill(variable, [&](uint64_t) { return loseWord(); });
}

Cell Interpreter::loseWord() {
  isComplete = false;
  return unknownWord();
}

/// Clear integers become unknown.
void Interpreter::fill(const Variable &variable,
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
