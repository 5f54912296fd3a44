//===- SourceTable.h - Locations by number ----------------------*- C++ -*-===//

#ifndef SCYTALE_CONVERSION_SOURCETABLE_H
#define SCYTALE_CONVERSION_SOURCETABLE_H

#include "mlir/IR/Location.h"
#include "llvm/ADT/DenseMap.h"

#include <vector>

namespace scytale {

/// Numbers locations for Yosys and the mapper, which know no MLIR.
class SourceTable {
public:
  uint32_t intern(mlir::Location loc) {
    auto [entry, isNew] = numbers.try_emplace(loc, locations.size());
    if (isNew)
      locations.push_back(loc);
    return entry->second;
  }

  mlir::Location lookup(uint32_t number) const { return locations[number]; }
  size_t size() const { return locations.size(); }

private:
  std::vector<mlir::Location> locations;
  llvm::DenseMap<mlir::Location, uint32_t> numbers;
};

} // namespace scytale

#endif // SCYTALE_CONVERSION_SOURCETABLE_H
