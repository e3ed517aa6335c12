#include "harness/report/diff.hpp"

#include <fmt/format.h>

#include "harness/report/row_format.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// The device goes by its name and its place among its namesakes, since IDs follow the machine.
using Key = std::tuple<std::string, std::string, Requested, std::string, std::ptrdiff_t>;

Key key_of(const Results& results, const Row& row) {
  const PhysicalDevice& device = results.device_of(row);
  const auto place =
      std::count_if(results.devices.data(), &device,
                    [&](const PhysicalDevice& other) { return other.name == device.name; });
  return {row.workload, row.api, row.requested, device.name, place};
}

/// One run's samples cannot show how much a whole run differs from the next. A GPU's kernels repeat
/// closely; what shares the host with other programs, or is mostly launch overhead, does not.
double run_to_run_noise(const Row& row, const PhysicalDevice& device) {
  if (device.is_cpu) return 1.0;
  return row.timer == Clock::host || row.time() < 50e3 ? 0.25 : 0.02;
}

class Differ {
public:
  Differ(const Results& before, const Results& after, double threshold)
      : before_(&before), after_(&after), threshold_(threshold) {}

  Comparison run() {
    std::map<Key, const Row*> earlier;
    for (const Row& row : before_->rows) earlier[key_of(*before_, row)] = &row;
    if (before_->tool_version != after_->tool_version)
      notes_.push_back(fmt::format("The tool changed from {} to {}.", before_->tool_version,
                                   after_->tool_version));
    for (const Row& row : after_->rows) {
      if (const auto twin = earlier.extract(key_of(*after_, row))) {
        pair(*twin.mapped(), row);
      } else {
        table_.lines.push_back({row.name, "", summary_of(row), "", "only in the new"});
      }
    }
    for (const auto& [key, row] : earlier) lose(*row);
    Document& document = result_.document;
    document.heading(fmt::format("{} against {}", after_->file.string(), before_->file.string()));
    document.table(table_);
    for (const std::string& note : notes_) document.item(note);
    document.text(fmt::format(
        "{} cases paired; {} stopped being ok or slowed by more than {}% and the noise.",
        result_.paired, result_.regressions, format_number(100 * threshold_)));
    return result_;
  }

private:
  void lose(const Row& row) {
    table_.lines.push_back({row.name, summary_of(row), "", "", "only in the old"});
  }

  void note_changes(const Row& old, const Row& row) {
    const DeviceInfo* was = before_->device_of(old).info_for(old.api);
    const DeviceInfo* now = after_->device_of(row).info_for(row.api);
    if (was != nullptr && now != nullptr && was->driver != now->driver)
      add_once(notes_, fmt::format("The {} driver of {} changed from {} to {}.", api_title(row.api),
                                   row.device, was->driver, now->driver));
    if (old.workload_hash != row.workload_hash)
      add_once(notes_, fmt::format("The sources of {} changed.", row.workload));
    if (!old.ok() || !row.ok()) return;
    if (old.tuned != row.tuned)
      notes_.push_back(fmt::format("The tuning of {} changed from [{}] to [{}].", row.name,
                                   format_params(old.tuned), format_params(row.tuned)));
    if (old.route != row.route || old.axes != row.axes)
      notes_.push_back(fmt::format("The route or the default axes of {} changed.", row.name));
  }

  void pair(const Row& old, const Row& row) {
    ++result_.paired;
    note_changes(old, row);
    const auto figure = [](const Row& which) {
      return which.ok() ? headline(which).text() : name_of(which.status);
    };
    Line& line = table_.lines.emplace_back(Line{row.name, figure(old), figure(row), "", ""});
    if (!old.ok() || !row.ok()) {
      if (old.ok()) ++result_.regressions;
      if (old.ok() != row.ok()) line[4] = old.ok() ? "BROKEN" : "mended";
      if (old.ok()) notes_.push_back(row.name + ": " + row.reason);
      return;
    }
    if (old.timer != row.timer) {
      line[4] = "timers differ";
      return;
    }
    // Work is divided out only where both runs count the same kind.
    const auto kind = [](const Row& which) {
      return std::tuple(which.flops.has_value(), which.bytes.has_value(), which.steps.has_value());
    };
    const auto samples = [&](const Row& which) {
      return kind(old) == kind(row) ? samples_per_work(which) : which.samples;
    };
    const Estimate ratio = estimate_ratio(samples(row), samples(old));
    const double noise = run_to_run_noise(old, after_->device_of(row));
    line[3] = fmt::format("{:+.1f}% +- {:.1f}", 100 * (ratio.value - 1), 100 * ratio.half_width());
    if (!is_beyond_noise(samples(row), samples(old))) return;
    if (ratio.high < 1 / (1 + noise)) line[4] = "faster";
    if (ratio.low <= 1 + noise) return;
    const bool over = ratio.low > 1 + threshold_;
    line[4] = over ? "SLOWER" : "slower";
    if (over) ++result_.regressions;
  }

  const Results* before_;
  const Results* after_;
  double threshold_;
  Table table_{.header = {"case", "old", "new", "time", ""}, .alignment = "lrrr"};
  std::vector<std::string> notes_;
  Comparison result_;
};

}  // namespace

Comparison compare_results(const Results& before, const Results& after, double threshold_percent) {
  return Differ(before, after, threshold_percent / 100).run();
}

}  // namespace cc
