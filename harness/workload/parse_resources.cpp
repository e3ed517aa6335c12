#include "harness/workload/parse_resources.hpp"

#include <algorithm>
#include <charconv>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

OutputCheck read_check(const Toml& value) {
  if (value.kind != Toml::Kind::table) {
    const std::size_t mode = value.choice({"exact", "unordered", "none"});
    return {.enabled = mode != 2,
            .unordered = mode == 1,
            .tolerance = mode == 0 ? std::optional(Tolerance{}) : std::nullopt};
  }
  value.allow({"rel", "abs", "unordered", "outliers", "psnr"});
  if (const Toml* psnr = value.find("psnr")) {
    if (value.children.size() > 1) psnr->refuse("the only key of its check");
    if (psnr->number() <= 0) psnr->refuse("above zero, in decibels");
    return {.psnr = psnr->number()};
  }
  const auto bound = [&](const char* key) {
    const Toml* entry = value.find(key);
    if (entry != nullptr && entry->number() < 0) entry->refuse("zero or more");
    return entry == nullptr ? 0 : entry->number();
  };
  const Toml* unordered = value.find("unordered");
  OutputCheck check{.unordered = unordered != nullptr && unordered->flag(),
                    .tolerance = Tolerance{.relative = bound("rel"), .absolute = bound("abs")},
                    .outliers = bound("outliers")};
  if (const Toml* outliers = value.find("outliers")) {
    if (check.outliers >= 1) outliers->refuse("a share below 1, such as 0.001");
    if (value.find("rel") == nullptr && value.find("abs") == nullptr) check.tolerance.reset();
  }
  return check;
}

std::vector<std::string> with_sampler_keys(std::vector<std::string> keys) {
  keys.insert(keys.end(),
              {"filter", "mip_filter", "wrap", "border", "compare", "reduction", "min_filter",
               "lod_bias", "min_lod", "max_lod", "anisotropy", "seamless", "unnormalized"});
  return keys;
}

void read_lod_keys(const Toml& table, SamplerSpec& sampler) {
  const auto read = [&](const char* key, float& into, double least, double most) {
    const Toml* entry = table.find(key);
    if (entry == nullptr) return;
    if (entry->number() < least || entry->number() > most)
      entry->refuse(fmt::format("from {} to {}", least, most));
    into = static_cast<float>(entry->number());
  };
  read("lod_bias", sampler.lod_bias, -1000, 1000);
  read("min_lod", sampler.min_lod, -1000, 1000);
  read("max_lod", sampler.max_lod, std::max(sampler.min_lod, 0.0F), 1000);
  read("anisotropy", sampler.anisotropy, 1, 1000);
}

SamplerSpec read_sampler_keys(const Toml& table) {
  SamplerSpec sampler;
  read_lod_keys(table, sampler);
  if (const Toml* filter = table.find("min_filter")) sampler.min_filter = filter->choice<Filter>();
  if (const Toml* texels = table.find("unnormalized")) sampler.unnormalized = texels->flag();
  if (const Toml* seamless = table.find("seamless")) sampler.seamless = seamless->flag();
  if (const Toml* filter = table.find("filter")) sampler.filter = filter->choice<Filter>();
  if (const Toml* filter = table.find("mip_filter")) sampler.mip_filter = filter->choice<Filter>();
  if (const Toml* wrap = table.find("wrap")) {
    const std::vector<Toml> ways = wrap->items();
    if (ways.size() > sampler.wrap.size()) wrap->refuse("one wrap mode, or one for each axis");
    for (std::size_t axis = 0; axis < sampler.wrap.size(); ++axis)
      sampler.wrap.at(axis) = ways[std::min(axis, ways.size() - 1)].choice<Wrap>();
  }
  if (const Toml* compare = table.find("compare")) sampler.compare = compare->choice<Compare>();
  if (const Toml* reduction = table.find("reduction"))
    sampler.reduction = reduction->choice<Reduction>();
  if (const Toml* border = table.find("border")) {
    if (border->items().size() != 4) border->refuse("four numbers");
    std::ranges::transform(border->children, sampler.border.begin(),
                           [](const Toml& item) { return static_cast<float>(item.number()); });
  }
  return sampler;
}

const ImageFormat* read_format(const Toml& value) {
  if (const ImageFormat* format = find_image_format(value.text())) return format;
  std::vector<std::string> names;
  for (const ImageFormat& known : image_formats()) names.emplace_back(known.name);
  return &image_formats()[value.choice(names)];
}

/// GLSL's own spelling does too: "2DArray".
Shape read_shape(const Toml& value) {
  const auto letters = [](std::string name) {
    std::erase_if(name, [](char letter) { return letter == '_' || letter == '-'; });
    return lower_case(name);
  };
  static const std::map<std::string, std::string> short_forms = {
      {"2drect", "rectangle"}, {"2dms", "multisample"}, {"2dmsarray", "multisamplearray"}};
  std::string wanted = letters(value.text());
  if (short_forms.contains(wanted)) wanted = short_forms.at(wanted);
  std::vector<std::string> names;
  for (const Shape& shape : shapes()) {
    if (letters(names.emplace_back(name_of(shape))) == wanted) return shape;
  }
  return shapes()[value.choice(names)];
}

void read_image_keys(const Toml& table, Declaration& image) {
  table.allow(with_sampler_keys({"size", "format", "shape", "levels", "samples", "init", "below",
                                 "formula", "expect", "check", "reset", "alias_of"}));
  if (const Toml* size = table.find("size")) image.size = up_to_three(*size);
  if (const Toml* format = table.find("format")) image.format = read_format(*format);
  if (const Toml* shape = table.find("shape")) image.shape = read_shape(*shape);
  if (const Toml* levels = table.find("levels")) image.levels = levels->expr();
  if (const Toml* samples = table.find("samples")) image.samples = samples->expr();
  image.sampler = read_sampler_keys(table);
}

/// TOML's integers are signed, so an address with its top bit set has to be a string.
std::uint64_t read_address(const Toml& value) {
  const bool is_hex = value.value.starts_with("0x");
  const std::string_view digits = std::string_view(value.value).substr(is_hex ? 2 : 0);
  std::uint64_t address = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), address, is_hex ? 16 : 10);
  if (error != std::errc{} || end != digits.data() + digits.size() || address == 0 ||
      address % 16 != 0)
    value.refuse("a multiple of 16 above zero, such as 0x10000000000");
  return address;
}

void read_buffer_keys(const Toml& table, Declaration& buffer) {
  table.allow({"count", "bytes", "init", "below", "formula", "expect", "check", "reset", "host",
               "pinned", "alias_of", "address", "block"});
  if (const Toml* address = table.find("address")) buffer.address = read_address(*address);
  if (const Toml* block = table.find("block")) buffer.block = block->text();
  if (const Toml* count = table.find("count")) buffer.count = count->expr();
  if (const Toml* bytes = table.find("bytes")) {
    if (buffer.count) bytes->refuse("left out where there is a count");
    buffer.bytes = bytes->expr();
  }
  if (const Toml* host = table.find("host")) buffer.on_host = host->flag();
  if (const Toml* pinned = table.find("pinned")) buffer.pinned = pinned->expr();
}

/// In a list, "0.npy" is a file and "0.5 * n" is not.
bool names_a_file(const Toml& item) {
  const std::string extension = Path(item.value).extension().string();
  return item.kind == Toml::Kind::string && extension.size() > 1 &&
         is_identifier(extension.substr(1));
}

/// TOML reads `joints.parent = 1` as a table within a table.
void read_formula(const Toml& value, const std::string& member, Declaration& declared) {
  if (value.kind != Toml::Kind::table) {
    declared.formula[member] = value.exprs();
    return;
  }
  for (const Toml& entry : value.entries())
    read_formula(entry, member.empty() ? entry.key : member + "." + entry.key, declared);
}

}  // namespace

std::string checked_name(const std::string& name, const SourceLocation& where) {
  if (name.empty() || name == "." || name == ".." ||
      name.find_first_of("/\n") != std::string::npos || printable(name) != name) {
    throw InputError(
        "{}: '{}' cannot be a name: it is used in file names, so it must have no '/' or control "
        "character",
        where, name);
  }
  return name;
}

std::vector<Expr> up_to_three(const Toml& value) {
  if (value.items().size() > 3) value.refuse("one to three numbers");
  return value.exprs();
}

Path existing_file(const Toml& value, const Path& folder) {
  Path path = (folder / value.text()).lexically_normal();
  if (!is_file(path))
    throw InputError("{}: there is no file {}", value.where, path.generic_string());
  return path;
}

Data read_data(const Toml& value, bool is_image, const Path& folder) {
  if (value.kind != Toml::Kind::array) return {.files = {existing_file(value, folder)}};
  Data data;
  for (const Toml& item : value.items()) {
    if (names_a_file(item)) {
      data.files.push_back(existing_file(item, folder));
    } else {
      data.values.push_back(item.expr());
    }
  }
  if (!data.files.empty() && !data.values.empty()) value.refuse("files or numbers, not both");
  if (data.files.size() > 1 && !is_image) value.refuse("one file, since a buffer has no levels");
  return data;
}

Declaration read_declaration(const Toml& table, bool is_image, const Path& folder) {
  Declaration declared{
      .name = checked_name(table.key, table.where), .where = table.where, .is_image = is_image};
  (is_image ? read_image_keys : read_buffer_keys)(table, declared);
  if (const Toml* init = table.find("init")) {
    if (init->kind == Toml::Kind::array || Path(init->text()).has_extension()) {
      declared.init = read_data(*init, is_image, folder);
    } else {
      declared.fill = init->choice<Fill>();
    }
  }
  if (const Toml* below = table.find("below")) {
    if (declared.fill != Fill::random) below->refuse("used with init = \"random\"");
    declared.below = below->expr();
  }
  if (const Toml* formula = table.find("formula")) {
    if (!declared.init.empty() || declared.fill > Fill::random)
      formula->refuse(R"(used with init = "zero", "iota" or "random")");
    read_formula(*formula, "", declared);
  }
  if (const Toml* expect = table.find("expect"))
    declared.expect = read_data(*expect, is_image, folder);
  if (const Toml* check = table.find("check")) declared.check = read_check(*check);
  if (const Toml* other = table.find("alias_of")) declared.alias_of = other->text();
  if (const Toml* reset = table.find("reset")) declared.reset = reset->flag();
  return declared;
}

NamedSampler read_sampler(const Toml& table) {
  table.allow(with_sampler_keys({}));
  return {.name = checked_name(table.key, table.where),
          .where = table.where,
          .spec = read_sampler_keys(table)};
}

Selection read_selection(const Toml& value) {
  if (value.kind != Toml::Kind::table) return {.name = checked_name(value.text(), value.where)};
  value.allow({"image", "buffer", "sampler", "level", "levels", "layer", "offset", "size"});
  const Toml* image = value.find("image");
  const Toml* buffer = value.find("buffer");
  const Toml* sampler = value.find("sampler");
  if (sampler != nullptr && value.children.size() == 1) return read_selection(*sampler);
  if ((image == nullptr) == (buffer == nullptr)) value.refuse("a table with `image` or `buffer`");
  Selection selection = {
      .name = checked_name((image != nullptr ? image : buffer)->text(), value.where)};
  if (sampler != nullptr) selection.sampler = checked_name(sampler->text(), sampler->where);
  for (const auto& [key, member] : extent_keys<Expr>) {
    if (const Toml* entry = value.find(key)) selection.extents.*member = entry->expr();
  }
  return selection;
}

}  // namespace cc
