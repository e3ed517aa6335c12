#include "backends/sequence.hpp"

namespace cc {

Timing Sequence::run(const Batch& batch) {
  const auto* copy = std::get_if<Copy>(&plan_.commands.at(batch.first).work);
  if (copy == nullptr) return submit(batch);
  auto* source = dynamic_cast<PageableMemory*>(copy->from);
  auto* target = dynamic_cast<PageableMemory*>(copy->to);
  if (source == nullptr && target == nullptr) return submit(batch);
  const Stopwatch stopwatch;
  for (std::size_t repeat = 0; repeat < batch.repeats; ++repeat)
    source != nullptr ? copy->to->write(source->bytes()) : copy->from->read(target->bytes());
  return {.host_time = stopwatch.elapsed()};
}

}  // namespace cc
