#include "harness/measure/supervisor.hpp"

#include "harness/measure/worker.hpp"
#include "harness/results/json.hpp"
#include "support/error.hpp"
#include "support/platform.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

using Place = std::pair<std::size_t, std::size_t>;  ///< A trial, and a case in it.

class Supervisor {
public:
  Supervisor(const std::vector<Trial>& trials, const RunOptions& options, const Listener& listener)
      : trials_(&trials), options_(&options), listener_(&listener) {}

  std::vector<Row> run() {
    while (next_ < trials_->size() && interrupting_signal() == 0) watch_worker();
    std::vector<Row> rows;
    rows.reserve(rows_.size());
    for (auto& [place, row] : rows_) rows.push_back(std::move(row));
    return rows;
  }

private:
  std::vector<std::size_t> unfinished(std::size_t trial) const {
    std::vector<std::size_t> cases;
    for (std::size_t i = 0; i < (*trials_)[trial].cases.size(); ++i) {
      if (!rows_.contains({trial, i})) cases.push_back(i);
    }
    return cases;
  }

  /// The child's side.
  void work(const SendLine& send) const {
    Worker worker(*options_);
    try {
      for (std::size_t trial = next_; trial < trials_->size(); ++trial) {
        worker.run((*trials_)[trial], unfinished(trial),
                   {.announce =
                        [&](std::size_t index, const std::string& step) {
                          send(dump({{"place", Place{trial, index}}, {"step", step}}));
                        },
                    .deliver =
                        [&](std::size_t index, const Row& row) {
                          send(dump({{"place", Place{trial, index}}, {"row", row}}));
                        }});
      }
    } catch (const DeviceLost&) {
      return;
    }
  }

  Row blank(Place place) const {
    return blank_row((*trials_)[place.first], (*trials_)[place.first].cases[place.second]);
  }

  void record(Place place, Row row) {
    rows_[place] = std::move(row);
    for (; next_ < trials_->size() && unfinished(next_).empty(); ++next_) {
      std::vector<Row> rows;
      for (auto entry = rows_.lower_bound({next_, 0}); entry != rows_.lower_bound({next_ + 1, 0});
           ++entry)
        rows.push_back(entry->second);
      listener_->finished((*trials_)[next_], rows);
    }
  }

  void fail(Place place, const std::string& reason) {
    if (rows_.contains(place)) return;
    Row row = blank(place);
    row.status = Status::failed;
    row.reason = reason;
    record(place, row);
  }

  /// Follows one worker until it ends, overruns or has done everything.
  void watch_worker() {
    ChildProcess child([&](const SendLine& send) { work(send); });
    Place in_flight = {next_, unfinished(next_).front()};
    std::string step = "starting";
    std::map<Place, Seconds> spent;
    while (next_ < trials_->size() && interrupting_signal() == 0) {
      const Stopwatch waiting;
      const auto line = child.read_line(std::chrono::milliseconds(100));
      spent[in_flight] += waiting.elapsed();
      if (line) {
        const Json message = Json::parse(*line);
        if (message.contains("row")) {
          record(message.at("place"), message.at("row"));
        } else {
          in_flight = message.at("place");
          step = message.at("step");
          listener_->progress(blank(in_flight).name, step);
        }
      } else if (child.ended()) {
        if (interrupting_signal() == 0)
          fail(in_flight, fmt::format("the worker {} while {}", child.finish(), step));
        return;
      }
      if (spent[in_flight] > options_->timeout) {
        fail(in_flight, fmt::format("it was stopped while {}, after the {} s that --timeout allows",
                                    step, format_number(options_->timeout.count())));
        return;
      }
    }
  }

  const std::vector<Trial>* trials_;
  const RunOptions* options_;
  const Listener* listener_;
  std::map<Place, Row> rows_;
  std::size_t next_ = 0;  ///< The first trial that lacks a row.
};

}  // namespace

std::vector<Row> run_trials(const std::vector<Trial>& trials, const RunOptions& options,
                            const Listener& listener) {
  return Supervisor(trials, options, listener).run();
}

}  // namespace cc
