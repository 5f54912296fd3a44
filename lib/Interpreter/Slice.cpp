//===- Slice.cpp - Keeps the code that an analysis depends on -------------===//

#include "scytale/Interpreter/Bytecode.h"

namespace scytale::bytecode {

void slice(Code &code, llvm::ArrayRef<std::pair<uint32_t, uint32_t>> reports,
           llvm::ArrayRef<Register> live) {
  using Place = std::pair<uint32_t, uint32_t>;
  std::vector<llvm::SmallVector<Place, 1>> writers(code.cells.size());
  std::vector<llvm::SmallVector<Place, 1>> runners(code.blocks.size());
  std::vector<std::vector<bool>> isKept;
  for (auto [number, block] : llvm::enumerate(code.blocks)) {
    isKept.emplace_back(block.size());
    for (auto [position, instruction] : llvm::enumerate(block)) {
      Place place(number, position);
      if (instruction.opcode != Opcode::ReleaseArray)
        writers[instruction.result].push_back(place);
      if (instruction.opcode < Opcode::Insert)
        continue;
      const Construct &construct = code.constructs[instruction.detail];
      for (uint32_t inner : construct.blocks)
        runners[inner].push_back(place);
      for (const Variable &output : construct.outputs)
        writers[output.place].push_back(place);
    }
  }

  std::vector<Place> pending = reports.vec();
  code.isLive.resize(code.cells.size());
  auto need = [&](Register place) {
    if (place == 0 || code.isLive[place])
      return;
    code.isLive[place] = true;
    llvm::append_range(pending, writers[place]);
  };
  llvm::for_each(live, need);
  while (!pending.empty()) {
    auto [block, position] = pending.back();
    pending.pop_back();
    if (isKept[block][position])
      continue;
    isKept[block][position] = true;
    llvm::append_range(pending, std::exchange(runners[block], {}));
    llvm::for_each(code.blocks[block][position].operands, need);
  }

  for (auto [block, kept] : llvm::zip_equal(code.blocks, isKept)) {
    std::vector<Instruction> left;
    for (auto [position, instruction] : llvm::enumerate(block))
      if (kept[position] || (instruction.opcode == Opcode::ReleaseArray &&
                             code.isLive[instruction.result]))
        left.push_back(instruction);
    block = std::move(left);
  }
  auto isDead = [&](const Variable &each) { return !code.isLive[each.place]; };
  for (Construct &construct : code.constructs) {
    llvm::erase_if(construct.outputs, isDead);
    llvm::erase_if(construct.arguments, isDead);
  }
}

} // namespace scytale::bytecode
