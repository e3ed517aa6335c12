#include "harness/verify/unordered.hpp"

#include <cstring>
#include <numeric>
#include <set>

namespace cc {
namespace {

constexpr std::size_t unmatched = SIZE_MAX;

double sort_key(ByteView contents, const Cells& cells, std::size_t element, const Cell& cell) {
  const double value = load_value(&contents[cell.offset + (element * cells.stride)], cell.scalar);
  return std::isnan(value) ? HUGE_VAL : value;
}

/// The element at each place comes from `order[place]`.
Bytes reordered(const Resource& resource, ByteView contents,
                const std::vector<std::size_t>& order) {
  const Layout& layout = resource.final_layout;
  Bytes moved(contents.begin(), contents.end());
  for (std::size_t i = 0; i < order.size(); ++i)
    std::memcpy(&moved[layout.size_bytes(i)], &contents[layout.size_bytes(order[i])],
                layout.tail.stride);
  return moved;
}

/// A largest matching of elements, each looked for among those that are near it in one column.
/// Elements go by their ranks in that column.
class Matcher {
public:
  Matcher(Cells cells, const Tolerances& tolerances, ByteView expected, ByteView found)
      : cells_(std::move(cells)),
        tolerances_(tolerances),
        expected_(expected),
        found_(found),
        key_(most_telling_cell()),
        wanted_(ranked(expected)),
        got_(ranked(found)),
        partner_(cells_.elements, unmatched),
        owner_(cells_.elements, unmatched),
        reached_from_(cells_.elements, unmatched),
        effort_left_((200 * std::ssize(wanted_)) + 1'000'000) {}

  /// For each expected element, the found one. The check allows `outliers` to have no match.
  std::vector<std::size_t> match(std::size_t outliers) {
    const std::size_t count = cells_.elements;
    for (std::size_t i = 0; i < count; ++i) {
      if (agree(i, i)) pair(i, i);
    }
    for (std::size_t i = 0, hopeless = 0; i < count && effort_left_ > 0; ++i) {
      if (partner_[i] == unmatched) take_nearest_free(i);
      if (partner_[i] == unmatched) displace_others(i);
      // The outputs now differ for certain. More matching only makes the count of errors truer.
      if (partner_[i] == unmatched && hopeless++ == outliers)
        effort_left_ = std::min(effort_left_, std::ssize(wanted_) + 1'000'000);
    }
    std::vector<std::size_t> order(count);
    for (std::size_t i = 0, free = 0; i < count; ++i) {
      while (partner_[i] == unmatched && owner_[free] != unmatched) ++free;
      if (partner_[i] == unmatched) pair(i, free);
      order[wanted_[i].second] = got_[partner_[i]].second;
    }
    return order;
  }

private:
  using Ranked = std::vector<std::pair<double, std::size_t>>;  ///< Each key, and its element.

  /// The one that best tells a spread of the elements apart.
  Cell most_telling_cell() const {
    return std::ranges::max(cells_.element, {}, [&](const Cell& cell) {
      std::set<double> keys;
      for (std::size_t i = 0; i < cells_.elements; i += 1 + (cells_.elements / 4096))
        keys.insert(sort_key(expected_, cells_, i, cell));
      std::size_t apart = 0;
      for (double last = -HUGE_VAL; const double key : keys) {
        if (key - last <= tolerances_.allowed(cell, key)) continue;
        last = key;
        ++apart;
      }
      return apart;
    });
  }

  Ranked ranked(ByteView contents) const {
    Ranked keys(cells_.elements);
    for (std::size_t i = 0; i < keys.size(); ++i)
      keys[i] = {sort_key(contents, cells_, i, key_), i};
    std::ranges::sort(keys);
    return keys;
  }

  bool agree(std::size_t i, std::size_t j) const {
    return std::ranges::none_of(cells_.element, [&](const Cell& cell) {
      return tolerances_
          .excess(cell, &expected_[cell.offset + (wanted_[i].second * cells_.stride)],
                  &found_[cell.offset + (got_[j].second * cells_.stride)])
          .has_value();
    });
  }

  void pair(std::size_t i, std::size_t j) {
    partner_[i] = j;
    owner_[j] = i;
  }

  /// The found elements whose keys allow them to match.
  std::pair<std::size_t, std::size_t> window(std::size_t i) const {
    const double key = wanted_[i].first;
    const double reach = tolerances_.allowed(key_, key);
    const auto rank = [&](auto at) { return static_cast<std::size_t>(at - got_.begin()); };
    return {rank(std::ranges::lower_bound(got_, key - reach, {}, &Ranked::value_type::first)),
            rank(std::ranges::upper_bound(got_, key + reach, {}, &Ranked::value_type::first))};
  }

  /// Outputs that are far from equal would take time that grows with the square of their size.
  /// Giving up can only leave a difference, never hide one.
  bool spend() { return --effort_left_ > 0; }

  void take_nearest_free(std::size_t i) {
    const auto [low, high] = window(i);
    for (std::size_t up = std::clamp(i, low, high), down = up;
         (up < high || down > low) && spend();) {
      const std::size_t j = down == low || (up < high && up + down <= 2 * i) ? up++ : --down;
      if (owner_[j] != unmatched || !agree(i, j)) continue;
      pair(i, j);
      return;
    }
  }

  /// Looks for a chain of elements that can each take the next one's partner.
  void displace_others(std::size_t start) {
    std::vector<std::size_t> queue = {start};
    std::vector<std::size_t> reached;
    std::size_t free = unmatched;
    for (std::size_t next = 0; next < queue.size() && free == unmatched; ++next) {
      const auto [low, high] = window(queue[next]);
      for (std::size_t j = low; j < high && free == unmatched && spend(); ++j) {
        if (reached_from_[j] != unmatched || !agree(queue[next], j)) continue;
        reached_from_[reached.emplace_back(j)] = queue[next];
        if (owner_[j] == unmatched)
          free = j;
        else
          queue.push_back(owner_[j]);
      }
    }
    while (free != unmatched) {
      const std::size_t i = reached_from_[free];
      const std::size_t given_up = partner_[i];
      pair(i, free);
      free = given_up;
    }
    for (const std::size_t j : reached) reached_from_[j] = unmatched;
  }

  Cells cells_;
  const Tolerances& tolerances_;
  ByteView expected_;
  ByteView found_;
  Cell key_;
  Ranked wanted_;
  Ranked got_;
  std::vector<std::size_t> partner_;       ///< Of each expected element.
  std::vector<std::size_t> owner_;         ///< Of each found one.
  std::vector<std::size_t> reached_from_;  ///< Likewise, within displace_others.
  std::int64_t effort_left_;
};

}  // namespace

void put_in_order(const Resource& resource, Bytes& contents) {
  if (!resource.is_unordered()) return;
  const Cells cells = cells_of(resource.final_layout, contents.size());
  const std::size_t width = cells.element.size();
  // Any order of the bits will do, as long as equal elements end up side by side.
  std::vector<std::uint64_t> keys(cells.elements * width);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Cell& cell = cells.element[i % width];
    keys[i] = load_bits(&contents[cell.offset + (i / width * cells.stride)], cell.scalar);
  }
  std::vector<std::size_t> order(cells.elements);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
    return std::ranges::lexicographical_compare(std::span(keys).subspan(a * width, width),
                                                std::span(keys).subspan(b * width, width));
  });
  contents = reordered(resource, contents, order);
}

Bytes matched_to(const Resource& resource, const Tolerances& tolerances, ByteView expected,
                 ByteView found) {
  const Cells cells = cells_of(resource.final_layout, found.size());
  if (cells.element.empty()) return {found.begin(), found.end()};
  const auto outliers = static_cast<std::size_t>(resource.declared.check.outliers *
                                                 static_cast<double>(cells.elements));
  return reordered(resource, found, Matcher(cells, tolerances, expected, found).match(outliers));
}

}  // namespace cc
