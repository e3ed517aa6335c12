#include "harness/data/literals.hpp"

#include <algorithm>
#include <cmath>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

bool can_hold(Scalar scalar, double value) {
  if (scalar.is_normalised()) return std::abs(value) <= 1 && value >= lowest_code(scalar);
  if (!scalar.is_integer()) return std::isfinite(decode(encode(value, scalar), scalar));
  return value == std::floor(value) && value >= lowest_code(scalar) &&
         value <= highest_code(scalar) && std::abs(value) < 0x1p53;
}

}  // namespace

Bytes literal_bytes(const Layout& layout, std::size_t size_bytes, const Range& range,
                    const std::vector<double>& values, const std::string& subject) {
  Cells cells = cells_of(layout, size_bytes);
  std::ranges::stable_sort(cells.head, {}, &Cell::offset);
  std::ranges::stable_sort(cells.element, {}, &Cell::offset);
  Bytes bytes(range.count);
  std::size_t count = 0;
  const auto set = [&](std::size_t offset, Scalar scalar) {
    if (offset < range.first || offset + scalar.size_bytes() > range.end()) return;
    const double value = values[count++ % values.size()];
    if (!can_hold(scalar, value))
      throw InputError("{} has {}, which a {} cannot hold", subject, format_number(value),
                       name_of(scalar));
    store_value(&bytes[offset - range.first], scalar, value);
  };
  for (const Cell& cell : cells.head) set(cell.offset, cell.scalar);
  const bool repeats = count == 0 && values.size() == cells.element.size();
  for (std::size_t element = 0; element < cells.elements; ++element) {
    for (const Cell& cell : cells.element) set(cell.offset + (element * cells.stride), cell.scalar);
  }
  if (values.size() != count && values.size() != 1 && !repeats)
    throw InputError("{} has {} values, and {} are needed, or one for all", subject, values.size(),
                     count);
  return bytes;
}

std::vector<double> numbers_of(const Data& data) {
  std::vector<double> numbers;
  numbers.reserve(data.values.size());
  for (const Expr& value : data.values) numbers.push_back(evaluate(value, {}));
  return numbers;
}

}  // namespace cc
