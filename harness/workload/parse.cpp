#include <algorithm>

#include "backends/api.hpp"
#include "harness/workload/parse_recorded.hpp"
#include "harness/workload/parse_resources.hpp"
#include "harness/workload/points.hpp"
#include "harness/workload/workload.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

using Kind = Toml::Kind;

std::string identifier(const std::string& name, const Toml& place) {
  if (!is_identifier(name))
    throw InputError("{}: '{}' must be made of letters, digits and '_', and not start with a digit",
                     place.where, name);
  return name;
}

NamePair name_pair(const Toml& value) {
  const auto names = value.items();
  if (names.size() != 2 || names[0].text() == names[1].text()) value.refuse("two different names");
  return {names[0].text(), names[1].text()};
}

void read_transfer(const Toml& table, Action action, Pass& pass) {
  std::vector<std::string> keys = {name_of(action),     "repeat",  "counter", "swap",    "barrier",
                                   "pipeline_barriers", "follows", "before",  "recorded"};
  if (action == Action::clear) keys.emplace_back("value");
  table.allow(keys);
  pass.action = action;
  const Toml& operands = table.at(name_of(action));
  if (action != Action::copy) {
    pass.operands = {read_selection(operands)};
  } else {
    std::ranges::transform(operands.items(), std::back_inserter(pass.operands), read_selection);
    if (pass.operands.size() != 2 || pass.operands[0] == pass.operands[1])
      operands.refuse("two different names");
  }
  if (action == Action::mipmaps && pass.operands[0] != Selection{.name = pass.operands[0].name})
    operands.refuse("the name of a whole image");
  if (const Toml* value = table.find("value")) pass.value = value->exprs();
}

std::map<std::string, Define> read_defines(const Toml& parent) {
  std::map<std::string, Define> defines;
  for (const Toml& entry : parent.entries("defines")) {
    const bool is_text = entry.kind == Kind::table;
    if (is_text) {
      entry.allow({"text"});
      if (entry.at("text").text().find_first_of("\r\n") != std::string::npos)
        entry.refuse("one line");
    }
    defines[is_macro_name(entry.key) ? entry.key : identifier(entry.key, entry)] = {
        .value = (is_text ? entry.at("text") : entry).expr(), .is_text = is_text};
  }
  return defines;
}

/// TOML reads `light.colour = 1` as a table, so nested tables give dotted names. A struct may have
/// a member named `address`, so a table is an address only if that key names a buffer.
void read_uniforms(const std::vector<Toml>& entries, const std::string& prefix,
                   const std::vector<Declaration>& resources, Pass& pass) {
  for (const Toml& entry : entries) {
    if (entry.kind != Kind::table) {
      pass.uniforms[prefix + entry.key] = entry.exprs();
    } else if (const Toml* buffer = entry.find("address");
               buffer != nullptr && buffer->kind == Kind::string &&
               std::ranges::count(resources, buffer->text(), &Declaration::name) != 0) {
      entry.allow({"address", "offset"});
      Selection& target = pass.addresses[prefix + entry.key] = {.name = buffer->text()};
      if (const Toml* offset = entry.find("offset")) target.extents.offset = offset->expr();
    } else {
      read_uniforms(entry.children, prefix + entry.key + ".", resources, pass);
    }
  }
}

std::vector<Param> read_params(const std::vector<Toml>& entries) {
  std::vector<Param> params;
  for (const Toml& entry : entries) {
    Param& param = params.emplace_back(
        Param{.name = identifier(entry.key, entry), .is_range = entry.kind == Kind::table});
    if (param.is_range) entry.allow({"from", "to", "factor"});
    param.values = param.is_range ? std::vector{entry.at("from").expr(), entry.at("to").expr(),
                                                entry.at("factor").expr()}
                                  : entry.exprs();
  }
  return params;
}

Cost read_cost(const Toml& table) {
  table.allow(
      {"flops", "bytes", "precision", "memory", "working_set", "units", "steps", "step", "items"});
  const auto optional = [&](const char* key) {
    return table.find(key) == nullptr ? std::nullopt : std::optional(table.at(key).expr());
  };
  Cost cost{.flops = optional("flops"),
            .bytes = optional("bytes"),
            .working_set = optional("working_set"),
            .units = optional("units"),
            .steps = optional("steps"),
            .items = optional("items")};
  if (const Toml* step = table.find("step")) cost.step = step->text();
  if (const Toml* precision = table.find("precision"))
    cost.precision = precision->choice<Precision>();
  if (const Toml* memory = table.find("memory")) cost.memory = memory->choice<MemoryKind>();
  return cost;
}

/// Reads the parts of a workload file that name other files.
class Reader {
public:
  Reader(Path folder, const Workload& workload) : folder_(std::move(folder)), workload_(workload) {}

  Path path(const Toml& value) const { return (folder_ / value.text()).lexically_normal(); }

  std::vector<Pass> passes(const Toml& list, const std::string& prefix) const {
    std::vector<Pass> result;
    for (const Toml& table : list.items())
      result.push_back(pass(table, prefix + std::to_string(result.size() + 1)));
    return result;
  }

private:
  Path file(const Toml& value) const { return existing_file(value, folder_); }

  std::vector<Path> files(const Toml& value) const {
    std::vector<Path> list;
    for (const Toml& item : value.items()) list.push_back(file(item));
    return list;
  }

  Port native_port(const Toml& value) const {
    if (value.kind != Kind::table) return {.files = files(value), .is_native = true};
    value.allow({"file", "kernel", "defines", "local_size", "local_bytes"});
    Port port{.files = files(value.at("file")), .is_native = true, .defines = read_defines(value)};
    if (const Toml* kernel = value.find("kernel")) port.kernel = kernel->text();
    if (const Toml* size = value.find("local_size")) port.local_size = up_to_three(*size);
    for (const Toml& entry : value.entries("local_bytes"))
      port.local_bytes[entry.key] = entry.expr();
    return port;
  }

  void dispatch(const Toml& table, Pass& pass) const {
    table.allow(
        {"shader",  "vulkan",    "opencl",        "threads", "groups",   "indirect",
         "defines", "constants", "uniforms",      "bind",    "repeat",   "counter",
         "swap",    "entry",     "local_size",    "copy",    "clear",    "mipmaps",
         "barrier", "follows",   "buffer_layout", "before",  "recorded", "pipeline_barriers"});
    if (const Toml* layout = table.find("buffer_layout"))
      pass.buffer_layout = layout->choice<BufferLayout>();
    pass.shader = files(table.at("shader"));
    if (const Toml* entry = table.find("entry")) pass.entry = entry->text();
    if (const Toml* size = table.find("local_size")) pass.local_size = up_to_three(*size);
    if (const Toml* port = table.find("vulkan")) pass.ports[port->key] = {.files = files(*port)};
    if (const Toml* port = table.find("opencl")) pass.ports[port->key] = native_port(*port);
    const auto is_extent = [](const Toml& entry) {
      return entry.key == "threads" || entry.key == "groups" || entry.key == "indirect";
    };
    if (std::ranges::count_if(table.children, is_extent) != 1)
      throw InputError("{}: {} needs exactly one of threads, groups and indirect", pass.where,
                       pass.label);
    const Toml& extent = *std::ranges::find_if(table.children, is_extent);
    if (extent.key == "indirect") {
      pass.indirect = read_selection(extent);
    } else {
      pass.extent = up_to_three(extent);
      pass.extent_in_groups = extent.key == "groups";
    }
    pass.defines = read_defines(table);
    read_uniforms(table.entries("uniforms"), "", workload_.resources, pass);
    for (const Toml& entry : table.entries("constants")) pass.constants[entry.key] = entry.expr();
    for (const Toml& entry : table.entries("bind")) pass.bind[entry.key] = read_selection(entry);
  }

  Pass pass(const Toml& table, const std::string& label) const {
    Pass pass{.label = label, .where = table.where};
    const auto action = std::ranges::find_if(table.entries(), [](const Toml& entry) {
      return value_named<Action>(entry.key).has_value();
    });
    if (const Toml* inner = table.find("pass")) {
      table.allow({"pass", "repeat", "counter", "swap", "recorded"});
      pass.passes = passes(*inner, label + ".");
    } else if (action != table.children.end()) {
      read_transfer(table, value_named<Action>(action->key).value_or(Action{}), pass);
    } else {
      dispatch(table, pass);
    }
    read_recorded_keys(table, folder_, pass);
    if (const Toml* repeat = table.find("repeat")) pass.repeat = repeat->expr();
    if (const Toml* counter = table.find("counter"))
      pass.counter = identifier(counter->text(), *counter);
    if (const Toml* swap = table.find("swap")) {
      const bool several = swap->items().front().kind == Kind::array;
      for (const Toml& pair : several ? swap->children : std::vector{*swap})
        pass.swaps.push_back(name_pair(pair));
    }
    return pass;
  }

  Path folder_;
  const Workload& workload_;
};

void read_parameters(const Toml& root, Workload& workload) {
  workload.params = read_params(root.entries("params"));
  workload.quick = read_params(root.entries("quick"));
  std::vector<std::string> names;
  std::ranges::transform(workload.params, std::back_inserter(names), &Param::name);
  if (const Toml* quick = root.find("quick")) quick->allow(names);
  if (const Toml* seconds = root.find("tune_seconds")) {
    workload.tune_seconds = seconds->number();
    if (workload.tune_seconds <= 0) seconds->refuse("above zero");
  }
  for (const Toml& entry : root.entries("tune")) {
    if (std::ranges::count(names, entry.key) != 0)
      throw InputError("{}: '{}' is in both [params] and [tune]", entry.where, entry.key);
    Tunable& tunable = workload.tune.emplace_back(Tunable{.name = identifier(entry.key, entry)});
    for (const Toml& item : entry.items()) {
      tunable.candidates.push_back(item.number());
      tunable.is_float = tunable.is_float || is_float(item.expr(), {});
    }
  }
}

std::vector<std::string> api_names() {
  std::vector<std::string> names;
  std::ranges::transform(known_apis(), std::back_inserter(names), &Api::name);
  return names;
}

std::map<std::string, Params> read_tune_first(const Toml& table, const std::vector<Tunable>& tune) {
  table.allow(api_names());
  std::map<std::string, Params> by_api;
  for (const Toml& api : table.entries()) {
    for (const Toml& entry : api.entries()) {
      const auto tunable = std::ranges::find(tune, entry.key, &Tunable::name);
      if (tunable == tune.end())
        throw InputError("{}: '{}' is not in [tune]", entry.where, entry.key);
      if (std::ranges::count(tunable->candidates, entry.number()) == 0)
        entry.refuse("one of its candidates in [tune]");
      by_api[api.key][entry.key] = entry.number();
    }
  }
  return by_api;
}

OwnKernel read_own_kernel(const Toml& table, const Workload& workload) {
  table.allow({"api", "architecture", "params"});
  const std::vector<std::string> apis = api_names();
  OwnKernel own{.api = apis.at(table.at("api").choice(apis))};
  if (const Toml* architecture = table.find("architecture"))
    own.architecture = architecture->text();
  for (const Toml& entry : table.at("params").entries()) {
    if (!has_parameter(workload, entry.key))
      throw InputError("{}: '{}' is in neither [params] nor [tune]", entry.where, entry.key);
    own.params[entry.key] = entry.number();
  }
  return own;
}

}  // namespace

bool is_workload_file(const Path& file) { return lower_case(file.extension().string()) == ".toml"; }

Workload parse_workload(const std::string& text, const Path& file) {
  const Toml root = parse_toml(text, file.generic_string());
  root.allow({"name", "about", "include_dirs", "robust", "wait_each", "params", "quick", "tune",
              "tune_first", "tune_seconds", "buffers", "images", "samplers", "pass", "cost",
              "own_kernel", "recorded", "afterwards"});
  const Toml* name = root.find("name");
  Workload workload{.name = name == nullptr ? checked_name(file.stem().string(), root.where)
                                            : checked_name(name->text(), name->where),
                    .file = file,
                    .text = text};
  const Reader reader(file.parent_path(), workload);
  if (const Toml* about = root.find("about")) workload.about = about->text();
  if (const Toml* robust = root.find("robust")) workload.robust = robust->flag();
  if (const Toml* wait_each = root.find("wait_each")) workload.wait_each = wait_each->expr();
  if (const Toml* folders = root.find("include_dirs")) {
    for (const Toml& folder : folders->kind == Kind::array ? folders->children : folders->items())
      workload.include_dirs.push_back(reader.path(folder));
  }
  read_parameters(root, workload);
  if (const Toml* first = root.find("tune_first"))
    workload.tune_first = read_tune_first(*first, workload.tune);
  if (const Toml* own = root.find("own_kernel"))
    workload.own_kernel = read_own_kernel(*own, workload);
  for (const Toml& table : root.entries("buffers"))
    workload.resources.push_back(read_declaration(table, false, file.parent_path()));
  for (const Toml& table : root.entries("images")) {
    if (std::ranges::count(workload.resources, table.key, &Declaration::name) != 0)
      throw InputError("{}: '{}' is both a buffer and an image", table.where, table.key);
    workload.resources.push_back(read_declaration(table, true, file.parent_path()));
  }
  std::ranges::transform(root.entries("samplers"), std::back_inserter(workload.samplers),
                         read_sampler);
  if (root.find("pass") == nullptr) throw InputError("{}: there is no [[pass]]", root.where);
  workload.passes = reader.passes(root.at("pass"), "pass ");
  read_recorded_tables(root, workload);
  if (const Toml* cost = root.find("cost")) workload.cost = read_cost(*cost);
  return workload;
}

}  // namespace cc
