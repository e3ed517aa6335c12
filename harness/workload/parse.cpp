#include <algorithm>

#include "harness/workload/toml.hpp"
#include "harness/workload/workload.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

using Kind = Toml::Kind;

/// Names become folders and files under --dump, and parts of a case's name.
std::string checked_name(const std::string& name, const std::string& where) {
  if (name.empty() || name == "." || name == ".." ||
      name.find_first_of("/\n") != std::string::npos || printable(name) != name) {
    throw InputError(
        "{}: '{}' cannot be a name: it must suit a file, with no '/' or control character", where,
        name);
  }
  return name;
}

std::string identifier(const std::string& name, const Toml& place) {
  if (!is_identifier(name))
    throw InputError("{}: '{}' must be made of letters, digits and '_', and not start with a digit",
                     place.where, name);
  return name;
}

std::vector<Expr> up_to_three(const Toml& value) {
  if (value.items().size() > 3) value.refuse("one to three numbers");
  return value.exprs();
}

NamePair name_pair(const Toml& value) {
  const auto names = value.items();
  if (names.size() != 2 || names[0].text() == names[1].text()) value.refuse("two different names");
  return {names[0].text(), names[1].text()};
}

Check read_check(const Toml& value) {
  if (value.kind != Kind::table) {
    const std::size_t mode = value.choice({"exact", "unordered", "none"});
    return {.enabled = mode != 2,
            .unordered = mode == 1,
            .tolerance = mode == 0 ? std::optional(Tolerance{}) : std::nullopt};
  }
  value.allow({"rel", "abs", "unordered"});
  const auto bound = [&](const char* key) {
    const Toml* entry = value.find(key);
    if (entry != nullptr && entry->number() < 0) entry->refuse("zero or more");
    return entry == nullptr ? 0 : entry->number();
  };
  const Toml* unordered = value.find("unordered");
  return {.unordered = unordered != nullptr && unordered->flag(),
          .tolerance = Tolerance{.relative = bound("rel"), .absolute = bound("abs")}};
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
    defines[identifier(entry.key, entry)] = {.value = (is_text ? entry.at("text") : entry).expr(),
                                             .is_text = is_text};
  }
  return defines;
}

/// TOML reads `light.colour = 1` as a table, so nested tables give dotted names.
void read_uniforms(const std::vector<Toml>& entries, const std::string& prefix, Pass& pass) {
  for (const Toml& entry : entries) {
    if (entry.kind == Kind::table) {
      read_uniforms(entry.children, prefix + entry.key + ".", pass);
    } else {
      pass.uniforms[prefix + entry.key] = entry.exprs();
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
  table.allow({"flops", "bytes", "precision", "memory", "working_set", "units", "steps", "step"});
  const auto optional = [&](const char* key) {
    return table.find(key) == nullptr ? std::nullopt : std::optional(table.at(key).expr());
  };
  Cost cost{.flops = optional("flops"),
            .bytes = optional("bytes"),
            .working_set = optional("working_set"),
            .units = optional("units"),
            .steps = optional("steps")};
  if (const Toml* step = table.find("step")) cost.step = step->text();
  if (const Toml* precision = table.find("precision"))
    cost.precision = precision->choice<Precision>();
  if (const Toml* memory = table.find("memory")) cost.memory = memory->choice<MemoryKind>();
  return cost;
}

void read_image_keys(const Toml& table, Declaration& image) {
  table.allow(
      {"size", "format", "init", "below", "expect", "check", "reset", "filter", "wrap", "border"});
  if (const Toml* size = table.find("size")) image.size = up_to_three(*size);
  if (const Toml* format = table.find("format")) {
    std::vector<std::string> names;
    for (const ImageFormat& known : image_formats()) names.emplace_back(known.name);
    image.format = &image_formats()[format->choice(names)];
  }
  if (const Toml* filter = table.find("filter")) image.sampler.filter = filter->choice<Filter>();
  if (const Toml* wrap = table.find("wrap")) image.sampler.wrap = wrap->choice<Wrap>();
  if (const Toml* border = table.find("border")) {
    if (border->items().size() != 4) border->refuse("four numbers");
    std::ranges::transform(border->children, image.sampler.border.begin(),
                           [](const Toml& item) { return static_cast<float>(item.number()); });
  }
}

void read_buffer_keys(const Toml& table, Declaration& buffer) {
  table.allow({"count", "init", "below", "expect", "check", "reset", "host", "pinned"});
  if (const Toml* count = table.find("count")) buffer.count = count->expr();
  if (const Toml* host = table.find("host")) buffer.on_host = host->flag();
  if (const Toml* pinned = table.find("pinned")) buffer.pinned = pinned->expr();
}

/// Reads the parts of a workload file that name other files.
class Reader {
public:
  explicit Reader(Path folder) : folder_(std::move(folder)) {}

  Path path(const Toml& value) const { return (folder_ / value.text()).lexically_normal(); }

  Declaration resource(const Toml& table, bool is_image) const {
    Declaration declared{
        .name = checked_name(table.key, table.where), .where = table.where, .is_image = is_image};
    (is_image ? read_image_keys : read_buffer_keys)(table, declared);
    if (const Toml* init = table.find("init")) {
      if (Path(init->text()).has_extension()) {
        declared.init = file(*init);
      } else {
        declared.fill = init->choice<Fill>();
      }
    }
    if (const Toml* below = table.find("below")) {
      if (declared.fill != Fill::random) below->refuse("used with init = \"random\"");
      declared.below = below->expr();
    }
    if (const Toml* expect = table.find("expect")) declared.expect = file(*expect);
    if (const Toml* check = table.find("check")) declared.check = read_check(*check);
    if (const Toml* reset = table.find("reset")) declared.reset = reset->flag();
    return declared;
  }

  std::vector<Pass> passes(const Toml& list, const std::string& prefix) const {
    std::vector<Pass> result;
    for (const Toml& table : list.items())
      result.push_back(pass(table, prefix + std::to_string(result.size() + 1)));
    return result;
  }

private:
  Path file(const Toml& value) const {
    if (!is_file(path(value)))
      throw InputError("{}: there is no file {}", value.where, path(value).string());
    return path(value);
  }

  std::vector<Path> files(const Toml& value) const {
    std::vector<Path> list;
    for (const Toml& item : value.items()) list.push_back(file(item));
    return list;
  }

  Port native_port(const Toml& value) const {
    if (value.kind != Kind::table) return {.files = {file(value)}, .is_native = true};
    value.allow({"file", "kernel", "defines", "local_size", "local_bytes"});
    Port port{.files = {file(value.at("file"))}, .is_native = true, .defines = read_defines(value)};
    if (const Toml* kernel = value.find("kernel")) port.kernel = kernel->text();
    if (const Toml* size = value.find("local_size")) port.local_size = up_to_three(*size);
    for (const Toml& entry : value.entries("local_bytes"))
      port.local_bytes[entry.key] = entry.expr();
    return port;
  }

  void dispatch(const Toml& table, Pass& pass) const {
    table.allow({"shader", "vulkan", "opencl", "threads", "groups", "indirect", "defines",
                 "constants", "uniforms", "bind", "repeat", "counter", "swap"});
    pass.shader = files(table.at("shader"));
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
      pass.indirect = checked_name(extent.text(), extent.where);
    } else {
      pass.extent = up_to_three(extent);
      pass.extent_in_groups = extent.key == "groups";
    }
    pass.defines = read_defines(table);
    read_uniforms(table.entries("uniforms"), "", pass);
    for (const Toml& entry : table.entries("constants")) pass.constants[entry.key] = entry.expr();
    for (const Toml& entry : table.entries("bind"))
      pass.bind[entry.key] = checked_name(entry.text(), entry.where);
  }

  Pass pass(const Toml& table, const std::string& label) const {
    Pass pass{.label = label, .where = table.where};
    if (const Toml* inner = table.find("pass")) {
      table.allow({"pass", "repeat", "counter", "swap"});
      pass.passes = passes(*inner, label + ".");
    } else if (const Toml* copy = table.find("copy")) {
      table.allow({"copy", "repeat"});
      pass.copy = name_pair(*copy);
    } else {
      dispatch(table, pass);
    }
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
      tunable.is_real = tunable.is_real || is_real(item.expr(), {});
    }
  }
}

}  // namespace

Workload parse_workload(const std::string& text, const Path& file) {
  const Toml root = parse_toml(text, file.string());
  root.allow({"name", "about", "include_dirs", "robust", "wait_each", "params", "quick", "tune",
              "tune_seconds", "buffers", "images", "pass", "cost"});
  const Reader reader(file.parent_path());
  const Toml* name = root.find("name");
  Workload workload{.name = name == nullptr ? checked_name(file.stem().string(), root.where)
                                            : checked_name(name->text(), name->where),
                    .file = file,
                    .text = text};
  if (const Toml* about = root.find("about")) workload.about = about->text();
  if (const Toml* robust = root.find("robust")) workload.robust = robust->flag();
  if (const Toml* wait_each = root.find("wait_each")) workload.wait_each = wait_each->expr();
  if (const Toml* folders = root.find("include_dirs")) {
    for (const Toml& folder : folders->kind == Kind::array ? folders->children : folders->items())
      workload.include_dirs.push_back(reader.path(folder));
  }
  read_parameters(root, workload);
  for (const Toml& table : root.entries("buffers"))
    workload.resources.push_back(reader.resource(table, false));
  for (const Toml& table : root.entries("images")) {
    if (std::ranges::count(workload.resources, table.key, &Declaration::name) != 0)
      throw InputError("{}: '{}' is both a buffer and an image", table.where, table.key);
    workload.resources.push_back(reader.resource(table, true));
  }
  if (root.find("pass") == nullptr) throw InputError("{}: there is no [[pass]]", root.where);
  workload.passes = reader.passes(root.at("pass"), "pass ");
  if (const Toml* cost = root.find("cost")) workload.cost = read_cost(*cost);
  return workload;
}

}  // namespace cc
