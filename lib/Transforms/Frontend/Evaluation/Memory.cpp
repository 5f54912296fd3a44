//===- Memory.cpp - Buffers, and the memrefs that point at them -----------===//

#include "lib/Transforms/Frontend/Evaluation/Memory.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace scytale::frontend;

Layout Layout::rowMajor(ArrayRef<int64_t> shape) {
  return {{}, Shape(shape), mlir::computeSuffixProduct(shape)};
}

Address Layout::locate(ArrayRef<Term *> indices) const {
  Address address = origin;
  for (auto [index, extent, stride] : llvm::zip(indices, sizes, strides))
    address.advance(index, extent, stride);
  return address;
}

Layout Layout::getPart(Term *index) const {
  return {locate(index), Shape(llvm::drop_begin(sizes)),
          Shape(llvm::drop_begin(strides))};
}

std::pair<int64_t, int64_t> Layout::getReach() const {
  int64_t below = 0;
  int64_t above = 0;
  for (auto [size, stride] : llvm::zip(sizes, strides))
    if (size > 1)
      (stride < 0 ? below : above) += (size - 1) * std::abs(stride);
  return {below, above};
}

Memory::Transaction::Transaction(Memory &memory)
    : memory(memory), outer(memory.innermost),
      numOlderBuffers(memory.buffers.size()) {
  memory.innermost = this;
}

Memory::Changes Memory::Transaction::rollBack() {
  if (!std::exchange(isOpen, false))
    return {};
  memory.innermost = outer;
  for (auto &[id, contents] : originals)
    std::swap(contents, memory.buffers[id].contents);
  return std::move(originals);
}

void Memory::Transaction::commit() {
  for (auto &[id, contents] : rollBack())
    memory.update(id, contents);
}

BufferId Memory::allocate(Buffer buffer) {
  buffers.push_back(std::move(buffer));
  return buffers.size() - 1;
}

void Memory::update(BufferId id, Array contents) {
  if (innermost && id < innermost->numOlderBuffers)
    innermost->originals.try_emplace(id, buffers[id].contents);
  buffers[id].contents = std::move(contents);
}

void Memory::write(BufferId id, Array contents) {
  buffers[id].wasWritten = true;
  update(id, std::move(contents));
}

const Array &Memory::after(const Changes &changes, BufferId id) const {
  auto changed = changes.find(id);
  return changed == changes.end() ? buffers[id].contents : changed->second;
}
