//===- Columns.cpp - Cuts a variable into arrays of integers --------------===//

#include "lib/Import/C/Columns.h"

#include <numeric>
#include <set>

using namespace llvm;
using namespace scytale;
using namespace scytale::c;

int64_t Footprint::getEnd() const {
  int64_t end = offset + size;
  for (auto [extent, stride] : axes)
    end += (extent - 1) * stride;
  return end;
}

static APInt readBytes(ArrayRef<uint8_t> bytes, int64_t begin, int64_t size) {
  APInt value(8 * size, 0);
  for (int64_t i = 0; i < size && begin + i < std::ssize(bytes); ++i)
    value.insertBits(bytes[begin + i], 8 * i, 8);
  return value;
}

Columns::Columns(ArrayRef<Footprint> accesses, ArrayRef<uint8_t> initial,
                 std::vector<Column> &columns) {
  std::vector<Footprint> sorted = accesses;
  stable_sort(sorted, [](const Footprint &lhs, const Footprint &rhs) {
    return lhs.offset < rhs.offset;
  });
  for (ArrayRef<Footprint> rest = sorted; !rest.empty();) {
    int64_t end = rest.front().getEnd();
    size_t count = 1;
    for (; count < rest.size() && rest[count].offset < end; ++count)
      end = std::max(end, rest[count].getEnd());
    addSegment(rest.take_front(count), end, initial, columns);
    rest = rest.drop_front(count);
  }
}

void Columns::addSegment(ArrayRef<Footprint> accesses, int64_t end,
                         ArrayRef<uint8_t> initial,
                         std::vector<Column> &columns) {
  int64_t begin = accesses.front().offset;
  int64_t period = 0;
  for (const Footprint &access : accesses)
    for (auto [extent, stride] : access.axes)
      period = std::gcd(period, extent > 1 ? stride : 0);
  if (period == 0)
    period = end - begin;

  std::set<int64_t> cuts = {0, period};
  for (const Footprint &access : accesses)
    for (int64_t edge : {access.offset, access.offset + access.size})
      cuts.insert((edge - begin) % period);

  Segment &segment = segments[begin];
  segment.period = period;
  for (const Footprint &access : accesses) {
    for (int64_t position = 0; position < access.size;) {
      int64_t place = (access.offset + position - begin) % period;
      int64_t size = *cuts.upper_bound(place) - place;
      position += size;
      Cell cell{size, static_cast<unsigned>(columns.size())};
      if (!segment.cells.try_emplace(place, cell).second)
        continue;
      int64_t numRows = (end - begin - place - size) / period + 1;
      Column column{static_cast<unsigned>(8 * size), {numRows}};
      if (begin < std::ssize(initial))
        for (int64_t row : seq(numRows))
          column.initial.push_back(
              readBytes(initial, begin + place + row * period, size));
      columns.push_back(std::move(column));
    }
  }
}

SmallVector<Piece> Columns::cut(const Footprint &access) const {
  const auto &[begin, segment] =
      *std::prev(segments.upper_bound(access.offset));
  Axes axes = access.axes;
  for (Axis &axis : axes)
    axis.stride = std::max<int64_t>(axis.stride / segment.period, 1);

  SmallVector<Piece> pieces;
  for (int64_t position = 0; position < access.size;) {
    int64_t offset = access.offset + position - begin;
    const Cell &cell = segment.cells.at(offset % segment.period);
    pieces.push_back({{cell.column, offset / segment.period, axes}, position});
    position += cell.size;
  }
  return pieces;
}
