#include "harness/job/registered_inputs.hpp"

#include <mutex>

#include "support/error.hpp"

namespace cc {
namespace {

class RegisteredInput final : public InputData {
public:
  RegisteredInput(const Params& params, ByteSpan bytes) : params_(&params), bytes_(bytes) {}

  double param(const std::string& name) const override {
    const std::scoped_lock lock(mutex_);
    return asked_for_[name] = value_of(*params_, name);
  }

  const Params& asked_for() const { return asked_for_; }

protected:
  ByteSpan bytes() override { return bytes_; }

private:
  const Params* params_;
  ByteSpan bytes_;
  mutable std::mutex mutex_;  ///< The user's code may ask from several threads.
  mutable Params asked_for_;
};

}  // namespace

void add_registered_inputs(const Registration& registered, Job& job) {
  for (const auto& input : registered.inputs) {
    Resource* resource = job.resources.find(input.first);
    if (resource == nullptr)
      throw InputError("an input is registered for '{}', which {} does not have", input.first,
                       job.workload->file.generic_string());
    resource->declared.fill = Fill::zero;
    resource->make = [&fill = input.second, params = job.params](ByteSpan bytes) {
      RegisteredInput target(params, bytes);
      fill(target);
      return target.asked_for();
    };
    resource->make_params = job.params;
  }
}

}  // namespace cc
