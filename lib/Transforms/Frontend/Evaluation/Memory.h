//===- Memory.h - Buffers, and the memrefs that point at them ---*- C++ -*-===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_MEMORY_H
#define SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_MEMORY_H

#include "lib/Transforms/Frontend/Symbolic/Arrays.h"

#include <map>
#include <vector>

namespace scytale::frontend {

using BufferId = uint32_t;

using Shape = SmallVector<int64_t, 4>;

/// Where the elements of a shaped value lie in a flat array.
struct Layout {
  Address origin;
  Shape sizes, strides;

  static Layout rowMajor(ArrayRef<int64_t> shape);
  Address locate(ArrayRef<Term *> indices) const;
  /// The part at `index` of the first dimension.
  Layout getPart(Term *index) const;
  /// How far the elements lie below the origin, and above it.
  std::pair<int64_t, int64_t> getReach() const;
  bool operator==(const Layout &) const = default;
};

/// A window on a buffer, which a memref is when `guard` is true.
struct View {
  Term *guard;
  BufferId buffer;
  Layout layout;
  /// Of an element, which after `memref.view` may not be the buffer's.
  unsigned width;
  /// Whether the memref's type puts its elements elsewhere than `layout` does,
  /// so that the program cannot be told of addresses.
  bool isOpaque = false;
  bool operator==(const View &) const = default;
};

/// A memref. It has several views once a branch has chosen between memrefs;
/// exactly one guard is then true.
using Reference = std::vector<View>;

struct Buffer {
  Array contents;
  bool isConstant = false;
  bool wasWritten = false;
};

class Memory {
public:
  using Changes = std::map<BufferId, Array>;

  /// Records the writes to older buffers, and undoes them unless committed.
  /// Transactions nest, and end innermost first.
  class Transaction {
  public:
    explicit Transaction(Memory &memory);
    ~Transaction() { rollBack(); }
    Transaction(const Transaction &) = delete;
    Transaction &operator=(const Transaction &) = delete;

    /// Restores the buffers that were written, and returns what they held.
    Changes rollBack();
    void commit();

  private:
    friend Memory;
    Memory &memory;
    Transaction *outer;
    size_t numOlderBuffers;
    Changes originals;
    bool isOpen = true;
  };

  BufferId allocate(Buffer buffer);
  const Buffer &operator[](BufferId id) const { return buffers[id]; }
  /// Buffers are numbered in the order of their allocation.
  BufferId getNextId() const { return buffers.size(); }
  void update(BufferId id, Array contents);
  /// An update by the program itself.
  void write(BufferId id, Array contents);
  /// What a buffer holds after `changes`.
  const Array &after(const Changes &changes, BufferId id) const;

private:
  std::deque<Buffer> buffers;
  Transaction *innermost = nullptr;
};

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_EVALUATION_MEMORY_H
