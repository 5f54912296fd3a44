//===- Columns.h - Cuts a variable into arrays of integers ------*- C++ -*-===//
//
// C's memory is bytes, but circuits want each integer whole, and secrecy is
// tracked for an array as a whole. So a variable is cut by how it is accessed.
// Stretches that no access joins become segments. A segment is rows, as long as
// the strides in it allow, and each row is cut wherever an access begins or
// ends. An array of structs thus gets a column for each field, and words that
// are also seen as bytes get one column of bytes. Where a struct holds arrays,
// each field is cut as if it were a variable, with all its rows end to end.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_IMPORT_C_COLUMNS_H
#define SCYTALE_IMPORT_C_COLUMNS_H

#include "lib/Import/C/Program.h"

#include <map>
#include <memory>

namespace scytale::c {

/// The bytes of a variable that a load or a store can touch.
struct Footprint {
  int64_t offset, size;
  Axes axes;

  int64_t getEnd() const;
};

/// The part of an access that lies in one column.
struct Piece {
  View view;
  /// Its first byte, counted from that of the access.
  int64_t position;
};

class Columns {
public:
  /// Appends to `columns` those that these accesses need.
  Columns(llvm::ArrayRef<Footprint> accesses, llvm::ArrayRef<uint8_t> initial,
          std::vector<Column> &columns);

  llvm::SmallVector<Piece> cut(const Footprint &access) const;

private:
  struct Cell {
    int64_t size;
    unsigned column;
  };
  struct Field {
    int64_t size;
    std::unique_ptr<Columns> columns;
  };
  struct Segment {
    int64_t period;
    /// By their place in a row. A segment has cells or fields.
    std::map<int64_t, Cell> cells;
    std::map<int64_t, Field> fields;
  };

  void addSegment(llvm::ArrayRef<Footprint> accesses, int64_t end,
                  llvm::ArrayRef<uint8_t> initial,
                  std::vector<Column> &columns);

  /// Fails unless the accesses keep to fields of rows that are `period` long.
  bool addFields(llvm::ArrayRef<Footprint> accesses, int64_t period,
                 llvm::ArrayRef<uint8_t> initial, std::vector<Column> &columns);

  /// By their first byte.
  std::map<int64_t, Segment> segments;
};

} // namespace scytale::c

#endif // SCYTALE_IMPORT_C_COLUMNS_H
