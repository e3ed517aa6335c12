// Chooses the workgroups that the interpreter runs. It runs them all while they fit in a budget,
// and otherwise a sample: the corners of the grid, where faults gather, and others spread between.
#pragma once

#include "compiler/interpreter/machine/interpreter.hpp"

namespace cc {

/// Which workgroups of a job's dispatches are run, when not all can be. Work is counted rather than
/// timed, so the choice is the same on every machine.
class GroupSchedule {
public:
  /// Both are in additions. With no budget every workgroup is run.
  GroupSchedule(std::optional<std::size_t> budget, std::size_t group_limit)
      : budget_(budget), group_limit_(group_limit) {}

  struct Outlook {
    std::size_t position = 0;  ///< In the plan.
    Size3 groups = {};
    Size3 local_size = {};
    std::size_t later_groups = 0;      ///< That the same program has yet to run.
    std::size_t later_dispatches = 0;  ///< Of any program.
  };

  /// An element of an output, whose workgroup a sample should include.
  struct Aim {
    std::size_t element = 0;
    std::size_t elements = 1;
    std::optional<Size3> image_size;
  };

  void aim_at(const Aim& aim) { aim_ = aim; }

  /// Runs a dispatch that has been begun, and ends it. False if a workgroup had to be given up.
  bool run(interpreter::Interpreter& interpreter, const Outlook& dispatch);

  /// From now on it runs the workgroups that it ran before, whatever they cost.
  void repeat() { repeats_ = true; }

  bool has_sampled() const { return !samples_.empty(); }
  bool ran_every_group() const { return groups_run_ == groups_asked_; }
  std::size_t groups_run() const { return groups_run_; }
  std::size_t groups_asked() const { return groups_asked_; }

private:
  std::optional<std::size_t> run_in_order(interpreter::Interpreter& interpreter,
                                          const Outlook& dispatch);
  bool run_again(interpreter::Interpreter& interpreter, const Outlook& dispatch);
  bool run_sample(interpreter::Interpreter& interpreter, const Outlook& dispatch, std::size_t first,
                  std::size_t until);

  std::optional<std::size_t> budget_;
  std::size_t group_limit_;
  std::optional<Aim> aim_;
  bool repeats_ = false;
  std::optional<std::size_t> sampling_until_;  ///< Once all the workgroups are known not to fit.
  std::map<std::size_t, std::vector<std::size_t>> samples_;  ///< By position.
  std::size_t groups_run_ = 0;
  std::size_t groups_asked_ = 0;
};

inline std::size_t volume(const Size3& size) { return std::size_t{size[0]} * size[1] * size[2]; }

}  // namespace cc
