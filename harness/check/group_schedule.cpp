#include "harness/check/group_schedule.hpp"

#include <numeric>

namespace cc {
namespace {

/// The far corners, where bounds are passed, and the first workgroup's neighbours, which it may
/// race.
std::vector<std::size_t> telling_groups(const Size3& groups) {
  const std::size_t row = groups[0];
  const std::size_t plane = row * groups[1];
  const std::size_t all = volume(groups);
  return {all - 1, 0, 1, row, plane, row - 1, plane - row, all - plane, all - 2, row + 1};
}

/// The workgroups that write the element under the usual ways of indexing: by texel, by invocation,
/// or in proportion.
std::vector<std::size_t> likely_writers(const GroupSchedule::Aim& aim,
                                        const GroupSchedule::Outlook& dispatch) {
  const Size3& groups = dispatch.groups;
  const Size3& local = dispatch.local_size;
  const Size3 grid = {groups[0] * local[0], groups[1] * local[1], groups[2] * local[2]};
  if (volume(grid) == 0) return {};
  const double share = static_cast<double>(aim.element) / static_cast<double>(aim.elements);
  std::vector<std::size_t> writers;
  for (const Size3& at :
       {interpreter::unflatten(aim.element, aim.image_size.value_or(grid)),
        interpreter::unflatten(static_cast<std::size_t>(share * static_cast<double>(volume(grid))),
                               grid)})
    writers.push_back(
        (at[0] / local[0]) +
        (groups[0] * ((at[1] / local[1]) + (std::size_t{groups[1]} * (at[2] / local[2])))));
  return writers;
}

/// A step that visits every one of `count` places, and spreads any few of them evenly.
std::size_t even_step(std::size_t count) {
  auto step = static_cast<std::size_t>(0.618 * static_cast<double>(count));
  while (std::gcd(step, count) != 1) ++step;
  return step;
}

}  // namespace

/// How many it ran. Nothing if one was given up.
std::optional<std::size_t> GroupSchedule::run_in_order(interpreter::Interpreter& interpreter,
                                                       const Outlook& dispatch) {
  const std::size_t total = volume(dispatch.groups);
  const std::size_t start = interpreter.cost();
  for (std::size_t done = 0; done < total;) {
    if (sampling_until_ && interpreter.cost() > *sampling_until_) return done;
    if (!interpreter.run_group(done++, group_limit_, false)) return std::nullopt;
    if (!budget_ || repeats_) continue;
    const double each = static_cast<double>(interpreter.cost() - start) / static_cast<double>(done);
    const double rest = each * static_cast<double>(total - done);
    const auto spent = static_cast<double>(interpreter.cost());
    if (!sampling_until_ && spent + rest + (each * static_cast<double>(dispatch.later_groups)) >
                                static_cast<double>(*budget_))
      sampling_until_ = std::max(*budget_ / 2, interpreter.cost() + (*budget_ / 4));
    if (sampling_until_ && rest * static_cast<double>(1 + dispatch.later_dispatches) >
                               static_cast<double>(*sampling_until_) - spent)
      return done;
  }
  return total;
}

bool GroupSchedule::run_sample(interpreter::Interpreter& interpreter, const Outlook& dispatch,
                               std::size_t first, std::size_t until) {
  const std::size_t total = volume(dispatch.groups);
  std::vector<std::size_t>& sample = samples_[dispatch.position];
  sample.resize(first);
  std::iota(sample.begin(), sample.end(), 0);
  std::vector<std::size_t> telling = telling_groups(dispatch.groups);
  if (aim_) {
    const std::vector<std::size_t> writers = likely_writers(*aim_, dispatch);
    telling.insert(telling.begin(), writers.begin(), writers.end());
  }
  const std::size_t step = even_step(total);
  std::unordered_set<std::size_t> taken;
  for (std::size_t i = 0, spread = 0; sample.size() < total; ++i) {
    // The last workgroup is worth more than its share.
    if (interpreter.cost() > (i == 0 ? sampling_until_.value_or(0) : until)) break;
    const std::size_t group = i < telling.size() ? telling[i] : spread = (spread + step) % total;
    if (group < first || group >= total || !taken.insert(group).second) continue;
    sample.push_back(group);
    if (!interpreter.run_group(group, group_limit_, true)) return false;
  }
  return true;
}

bool GroupSchedule::run_again(interpreter::Interpreter& interpreter, const Outlook& dispatch) {
  const std::size_t total = volume(dispatch.groups);
  const auto sample = samples_.find(dispatch.position);
  const bool is_sample = sample != samples_.end();
  const std::size_t count = is_sample ? sample->second.size() : total;
  const interpreter::Interleaving interleaving = interpreter.variation().interleaving;
  const std::size_t step = even_step(std::max<std::size_t>(count, 1));
  for (std::size_t i = 0; i < count; ++i) {
    std::size_t place = i;
    if (interleaving == interpreter::Interleaving::descending) place = count - 1 - i;
    if (interleaving == interpreter::Interleaving::scattered) place = (i + 1) * step % count;
    const std::size_t group = is_sample ? sample->second[place] : place;
    if (group < total && !interpreter.run_group(group, group_limit_, group != i)) return false;
  }
  interpreter.end_dispatch(count == total);
  return true;
}

bool GroupSchedule::run(interpreter::Interpreter& interpreter, const Outlook& dispatch) {
  if (repeats_) return run_again(interpreter, dispatch);
  const std::size_t total = volume(dispatch.groups);
  groups_asked_ += total;
  const std::size_t start = interpreter.cost();
  std::optional<std::size_t> done = run_in_order(interpreter, dispatch);
  if (!done) return false;
  if (*done < total) {
    const std::size_t left = std::max(sampling_until_.value_or(0), start) - start;
    if (!run_sample(interpreter, dispatch, *done, start + (left / (1 + dispatch.later_dispatches))))
      return false;
    done = samples_.at(dispatch.position).size();
  }
  groups_run_ += *done;
  interpreter.end_dispatch(*done == total);
  return true;
}

}  // namespace cc
