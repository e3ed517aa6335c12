// `compare doctor` runs the self-tests of harness/probes on each driver.

#include "harness/commands/commands.hpp"
#include "harness/commands/doctor/doctor.hpp"

namespace cc {
namespace {

class DoctorCommand final : public Subcommand {
public:
  DoctorCommand(CLI::App& root, OptionGroups& shared)
      : Subcommand(root, "doctor", "Test the drivers' timers, barriers and arithmetic") {
    shared.add_devices(app_);
    shared.add_json(app_);
  }

  int run(Context& context) override {
    const Options& options = context.options;
    const DeviceInventory inventory = context.inventory();
    std::vector<Examination> examinations;
    bool finished = true;
    for (const PhysicalDevice* device : select_devices(inventory.devices, options.device)) {
      for (const Case& which : cases_for(*device, options.backends, {})) {
        context.terminal.show_progress("examining " + which.backend->api.title + " on " +
                                       device->id);
        examinations.push_back(examine(context.isolation, *device, *which.backend, options.run));
        finished = finished && std::ranges::count(examinations.back().findings,
                                                  Finding::Status::failed, &Finding::status) == 0;
      }
    }
    options.format == "json" ? context.terminal.print(doctor_json(examinations))
                             : context.terminal.print(doctor_document(examinations));
    return finished ? 0 : 1;
  }
};

}  // namespace

std::unique_ptr<Subcommand> doctor_command(CLI::App& root, OptionGroups& shared) {
  return std::make_unique<DoctorCommand>(root, shared);
}

}  // namespace cc
