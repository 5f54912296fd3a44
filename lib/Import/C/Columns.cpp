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

/// Calls `visit` on each run of footprints that overlap, with the run's end.
static void forEachRun(std::vector<Footprint> footprints,
                       function_ref<void(ArrayRef<Footprint>, int64_t)> visit) {
  stable_sort(footprints, [](const Footprint &lhs, const Footprint &rhs) {
    return lhs.offset < rhs.offset;
  });
  for (ArrayRef<Footprint> rest = footprints; !rest.empty();) {
    int64_t end = rest.front().getEnd();
    size_t count = 1;
    for (; count < rest.size() && rest[count].offset < end; ++count)
      end = std::max(end, rest[count].getEnd());
    visit(rest.take_front(count), end);
    rest = rest.drop_front(count);
  }
}

Columns::Columns(ArrayRef<Footprint> accesses, ArrayRef<uint8_t> initial,
                 std::vector<Column> &columns) {
  forEachRun(accesses, [&](ArrayRef<Footprint> run, int64_t end) {
    addSegment(run, end, initial, columns);
  });
}

/// What an access touches of one row. Rows are `period` long from `begin`.
static Footprint getInRow(Footprint access, int64_t begin, int64_t period) {
  access.offset = (access.offset - begin) % period;
  erase_if(access.axes, [&](Axis axis) { return axis.stride % period == 0; });
  return access;
}

/// An access as it is with only `size` bytes of each row, from `place` on.
static Footprint getInField(Footprint access, int64_t begin, int64_t period,
                            int64_t place, int64_t size) {
  int64_t offset = access.offset - begin;
  access.offset = offset / period * size + offset % period - place;
  for (Axis &axis : access.axes)
    if (axis.stride % period == 0)
      axis.stride = axis.stride / period * size;
  return access;
}

bool Columns::addFields(ArrayRef<Footprint> accesses, int64_t period,
                        ArrayRef<uint8_t> initial,
                        std::vector<Column> &columns) {
  int64_t begin = accesses.front().offset;
  std::vector<Footprint> inRow;
  for (const Footprint &access : accesses)
    inRow.push_back(getInRow(access, begin, period));
  std::map<int64_t, Field> fields;
  forEachRun(inRow, [&](ArrayRef<Footprint> run, int64_t end) {
    fields[run.front().offset].size = end - run.front().offset;
  });
  if (fields.size() < 2 ||
      fields.rbegin()->first + fields.rbegin()->second.size > period)
    return false;

  for (auto &[place, field] : fields) {
    std::vector<Footprint> own;
    int64_t end = 0;
    for (auto [access, part] : zip_equal(accesses, inRow))
      if (part.offset >= place && part.offset < place + field.size)
        end = std::max(end, own.emplace_back(getInField(access, begin, period,
                                                        place, field.size))
                                .getEnd());
    std::vector<uint8_t> bytes;
    for (int64_t at = begin + place;
         at < std::ssize(initial) && std::ssize(bytes) < end; at += period)
      append_range(bytes, initial.drop_front(at).take_front(field.size));
    field.columns = std::make_unique<Columns>(own, bytes, columns);
  }
  segments[begin] = {period, {}, std::move(fields)};
  return true;
}

void Columns::addSegment(ArrayRef<Footprint> accesses, int64_t end,
                         ArrayRef<uint8_t> initial,
                         std::vector<Column> &columns) {
  int64_t begin = accesses.front().offset;
  int64_t period = 0;
  std::set<int64_t, std::greater<>> strides;
  for (const Footprint &access : accesses)
    for (auto [extent, stride] : access.axes)
      if (extent > 1) {
        period = std::gcd(period, stride);
        strides.insert(stride);
      }
  for (int64_t stride : strides)
    if (stride > period && addFields(accesses, stride, initial, columns))
      return;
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
  if (!segment.fields.empty()) {
    const auto &[place, field] = *std::prev(
        segment.fields.upper_bound((access.offset - begin) % segment.period));
    return field.columns->cut(
        getInField(access, begin, segment.period, place, field.size));
  }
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
