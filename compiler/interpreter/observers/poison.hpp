#pragma once

// A value that is undefined carries a mark, as does all that is computed from it. The mark becomes
// a finding only where the value is used: stored in a resource, or deciding a branch or an address.

#include <set>

#include "compiler/interpreter/observers/happens_before.hpp"

namespace cc::check {

using Mark = std::uint32_t;  ///< 0 for a sound value.

/// It comes of work that was skipped, so nothing can be said of it.
inline constexpr Mark unknown_mark = 1;
/// It comes of a fault that has been reported.
inline constexpr Mark reported_mark = 2;

/// For a scalar of a variable, by its number, and for mere copies of it.
constexpr Mark unset_mark(std::uint32_t scalar) { return scalar | 1U << 31U; }

/// One occurrence at a site.
struct Event {
  std::uint32_t site = 0;
  Lane lane = 0;
  std::array<Word, 5> values = {};
  std::optional<Rival> rival;
  /// Of a race in shared memory: the line of the barrier before it, or 0.
  std::optional<Line> stretch;
  Line line = 0;
};

/// Where a value is used.
struct Use {
  enum class Way : std::uint8_t { itself, stored, address, branch };

  Way way = Way::itself;
  Line line = 0;
  std::string variable;
};

/// The findings of one run of a job.
struct Findings {
  std::vector<Finding> list;
  std::map<std::string, std::size_t> by_key;
  std::set<Place> overreads;              ///< Reads outside a buffer or shared memory, used or not.
  std::map<Place, std::string> cautions;  ///< The first of each line, whether it is used or not.
};

/// The marks of one group at a time.
class Faults {
public:
  Faults(const Program& program, Findings& findings);

  void begin_group(std::size_t dispatch, const Size3& groups, std::size_t group);

  Mark raise(Event event);
  /// The mark of what an operation on that line makes of a marked value.
  Mark use(Mark mark, Line line, Lane lane);
  Mark join(Mark first, Mark second);
  /// Null unless the mark is of one event.
  const Site* site_of(Mark mark) const;

  void report(Mark mark, Lane lane, const Use& use);
  void report(const Event& event) { report(raise(event), event.lane, {}); }

  void note_overread(Line line) {
    if (!is_muted) findings_->overreads.insert(program_->places[line]);
  }

  void note_caution(Line line, const std::function<std::string()>& describe) {
    if (const Place& place = program_->places[line];
        !is_muted && !findings_->cautions.contains(place))
      findings_->cautions[place] = describe();
  }

  /// The group has gone a way that it might not on real data, so nothing more is reported of it.
  bool is_muted = false;
  /// It has gone a way that a reported fault chose, so its barriers prove nothing.
  bool is_derailed = false;
  /// It passed a barrier without some of its invocations.
  bool has_diverged = false;

  Size3 invocation(std::size_t group, Lane lane) const;

private:
  /// An event, or else the two marks that it joins.
  struct Entry {
    Event event;
    std::array<Mark, 2> parts = {};
    std::uint64_t sites = 0;  ///< A bit for each, modulo 64.
  };

  Mark add(const Entry& entry);
  std::size_t finding_for(const Event& event, Lane lane, const Use& use);
  Finding tell(const Event& event, Lane lane, const Use& use) const;

  const Program* program_;
  Findings* findings_;
  std::size_t dispatch_ = 0;
  Size3 groups_ = {};
  std::size_t group_ = 0;
  std::vector<Entry> entries_;
  std::vector<Mark> latest_;  ///< By site.
  /// By site, and for a race by the other line.
  std::map<std::pair<std::uint32_t, Line>, std::size_t> finding_of_site_;
  std::map<std::size_t, std::vector<bool>> counted_;  ///< This group's lanes, by finding.
};

}  // namespace cc::check
