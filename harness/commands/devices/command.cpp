// `compare devices` lists the physical devices, their drivers and their theoretical peaks.

#include "harness/commands/commands.hpp"
#include "harness/report/text/console.hpp"
#include "harness/results/json.hpp"

namespace cc {
namespace {

class DevicesCommand final : public Subcommand {
public:
  DevicesCommand(CLI::App& root, OptionGroups& shared)
      : Subcommand(root, "devices", "List the physical devices, their drivers and their peaks") {
    shared.add_devices(app_);
    shared.add_json(app_);
  }

  int run(Context& context) override {
    const Options& options = context.options;
    const DeviceInventory inventory = context.inventory();
    Document document;
    Json json = {{"devices", Json::array()}, {"unavailable", Json::object()}};
    for (const PhysicalDevice* device :
         select_devices(inventory.devices, options.device.empty() ? "all" : options.device)) {
      add_device_details(document, *device);
      Json& entry = json["devices"].emplace_back(*device);
      for (const auto& [backend, hint] : missing_apis(inventory.devices, *device, options.backends))
        entry["missing"][backend->name()] = hint;
    }
    for (const Absence& absence : inventory.absent)
      json["unavailable"][absence.backend->name()] = absence.reason;
    options.format == "json" ? context.terminal.print(dump(json, 2) + "\n")
                             : context.terminal.print(document);
    return 0;
  }
};

}  // namespace

std::unique_ptr<Subcommand> devices_command(CLI::App& root, OptionGroups& shared) {
  return std::make_unique<DevicesCommand>(root, shared);
}

}  // namespace cc
