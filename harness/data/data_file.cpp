#include "harness/data/data_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <regex>

#include "harness/pictures/picture.hpp"
#include "support/error.hpp"
#include "support/os/zeroed_bytes.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

std::string npy_header(const std::string& type, const std::vector<std::size_t>& shape) {
  std::string header = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({},), }}",
                                   type, fmt::join(shape, ", "));
  header.resize(round_up(header.size() + 11, 64) - 11, ' ');
  header += '\n';
  return std::string(npy_magic) +
         std::string{1, 0, static_cast<char>(header.size() % 256),
                     static_cast<char>(header.size() / 256)} +
         header;
}

/// Such a file would be read without complaint, as numbers that its author never meant.
void refuse_unless_raw(const Path& file, std::string_view bytes) {
  const std::string extension = lower_case(file.extension().string());
  const auto is_named = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, extension) != 0;
  };
  const auto refuse = [&](const char* kind, const char* way) {
    throw InputError(
        "{}: this is {}, which is not read as raw bytes; convert it to .npy, as with {}",
        file.generic_string(), kind, way);
  };
  if (is_named({".npz", ".zip", ".gz", ".xz", ".bz2", ".zst", ".7z", ".tar", ".h5", ".hdf5", ".mat",
                ".pt", ".pkl", ".xlsx", ".parquet", ".safetensors"}) ||
      bytes.starts_with("PK\3\4") || bytes.starts_with("\x1F\x8B\x08"))
    refuse("an archive", "numpy.save(NEW, numpy.load(OLD)[NAME]) for one array of a .npz");
  if (is_named({".bmp", ".tga", ".gif", ".tif", ".tiff", ".webp", ".ppm", ".pgm", ".pfm", ".ktx"}))
    refuse("a picture", "numpy.save(NEW, imageio.imread(OLD))");
  const bool lists_numbers =
      bytes.find_first_not_of("0123456789+-.eE,; \t\r\n[]") == std::string_view::npos &&
      bytes.find_first_of("0123456789") != std::string_view::npos &&
      bytes.find_first_of(",; \t\n") != std::string_view::npos;
  const bool has_lines = extension != ".bin" && bytes.find('\n') != std::string_view::npos &&
                         std::ranges::all_of(bytes, [](unsigned char byte) {
                           return std::isprint(byte) != 0 || std::isspace(byte) != 0;
                         });
  if (is_named(
          {".csv", ".tsv", ".txt", ".json", ".toml", ".yaml", ".yml", ".xml", ".obj", ".ply"}) ||
      lists_numbers || has_lines)
    refuse("text", "numpy.save(NEW, numpy.loadtxt(OLD, numpy.float32, delimiter=','))");
}

/// Whether the values that would fall into the elements' padding look like data.
bool seems_packed(const Array& array, const Layout& layout) {
  const bool typed = !array.type.empty() && array.type != "u1";
  if (typed && array.shape.size() > 1) {
    std::size_t row_bytes = std::stoul(array.type.substr(1));
    for (auto side = array.shape.rbegin();
         side + 1 != array.shape.rend() && row_bytes < layout.tail.stride; ++side)
      row_bytes *= *side;
    return row_bytes != layout.tail.stride;
  }
  const ByteView tail = ByteView(array.bytes).subspan(layout.head_bytes);
  if (tail.size() % packed_element_bytes(layout) != 0) return false;
  const Cells cells = cells_of(layout, array.bytes.size());
  std::vector<bool> is_padding(cells.stride, true);
  for (const Cell& cell : cells.element)
    std::fill_n(is_padding.begin() + static_cast<std::ptrdiff_t>(cell.offset - layout.head_bytes),
                cell.scalar.size_bytes(), false);
  // Real padding is the same in every element.
  bool all_alike = true;
  for (std::size_t at = 0; at < tail.size(); ++at) {
    if (is_padding[at % cells.stride] && tail[at] != tail[at % cells.stride]) return true;
    all_alike = all_alike && tail[at] == tail[at % 4];
  }
  return typed && all_alike;
}

std::string stride_note(const Layout& layout) {
  return fmt::format("its array has a stride of {} bytes, so each element must be padded to that",
                     layout.tail.stride);
}

}  // namespace

std::string type_code(Scalar scalar) {
  if (scalar.is_packed()) return "u4";
  if (scalar.is_bfloat) return "u2";  // NumPy has no bfloat16, so a file holds its bits.
  return fmt::format("{}{}", std::string_view("uifui").at(static_cast<std::size_t>(scalar.kind)),
                     scalar.size_bytes());
}

std::string type_words(const std::string& code) {
  static const std::map<char, std::string> kinds = {
      {'f', "float"}, {'i', "int"}, {'u', "uint"}, {'c', "complex"}};
  if (code == "b1") return "bool";
  return kinds.contains(code.front())
             ? kinds.at(code.front()) + std::to_string(8 * std::stoul(code.substr(1)))
             : code;
}

Array parse_npy(std::string_view file, const std::string& name) {
  if (file.size() < 12 || !file.starts_with(npy_magic))
    throw InputError("{}: this is not a .npy file", name);
  const Scalar length{.kind = Scalar::Kind::uint,
                      .bits = static_cast<std::uint8_t>(file[6] == 1 ? 16 : 32)};
  const std::size_t start = 8 + length.size_bytes();
  const std::size_t header_bytes =
      load_bits(std::as_bytes(std::span(file)).subspan(8).data(), length);
  const std::string header(file.substr(start, std::min<std::size_t>(header_bytes, 10'000)));
  std::smatch sides;
  std::smatch type;
  if (header.size() != header_bytes ||
      !std::regex_search(header, sides, std::regex(R"('shape': *\(((?:\d{1,15}\b,? *){0,32})\))")))
    throw InputError("{}: its .npy header is cut short or damaged", name);
  Array array{.bytes = std::as_bytes(std::span(file.substr(start + header_bytes)))};
  double count = 1;
  for (const std::string& side : split(sides[1].str(), ',')) {
    if (side.find_first_not_of(' ') != std::string::npos)
      count *= static_cast<double>(array.shape.emplace_back(std::stoull(side)));
  }
  if (std::regex_search(header, std::regex("'descr': .*'>[a-zA-Z]")))
    throw InputError("{}: it is big-endian; save it little-endian", name);
  if (header.find("'fortran_order': True") != std::string::npos)
    throw InputError("{}: it is in Fortran order; save numpy.ascontiguousarray of it", name);
  if (header.find("'descr': [") != std::string::npos ||
      header.find("'descr': '|V") != std::string::npos)
    return array;  // Records are raw bytes.
  if (!std::regex_search(header, type, std::regex(R"('descr': *'[<|=]([biufc]\d{1,2})')")))
    throw InputError("{}: it holds objects, text or dates, not numbers", name);
  array.type = type[1];
  if (const double promised = count * std::stod(array.type.substr(1));
      promised != static_cast<double>(array.bytes.size())) {
    throw InputError("{}: its header promises {} bytes of data, and it holds {}", name,
                     format_number(promised), array.bytes.size());
  }
  return array;
}

Bytes Array::copy() const {
  Bytes all = zeroed_bytes(bytes.size());
  parallel_copy(bytes, all.data());
  return all;
}

Array read_array(const Path& file) {
  const auto mapped = std::make_shared<const MappedFile>(file);
  const std::string_view bytes = mapped->bytes();
  if (is_picture(file))
    throw InputError("{}: this is a picture, and a buffer needs a .npy or .bin file",
                     file.generic_string());
  Array array{.bytes = std::as_bytes(std::span(bytes))};
  if (lower_case(file.extension().string()) == ".npy" || bytes.starts_with(npy_magic)) {
    array = parse_npy(bytes, file.generic_string());
  } else {
    refuse_unless_raw(file, bytes);
  }
  array.file = mapped;
  return array;
}

std::size_t count_elements(const Path& file, const Resource& resource) {
  const Layout& layout = resource.layout;
  const Array array = read_array(file);
  const std::size_t bytes = array.bytes.size();
  const bool padded = has_padded_elements(layout);
  if (bytes <= layout.head_bytes || (bytes - layout.head_bytes) % layout.tail.stride != 0) {
    throw InputError(
        "{}: {} holds {} bytes, but '{}' takes {} and then a whole number of {}-byte elements{}",
        resource.declared.where, file.generic_string(), bytes, resource.name, layout.head_bytes,
        layout.tail.stride, padded ? ": " + stride_note(layout) : "");
  }
  if (padded && seems_packed(array, layout)) {
    throw InputError(
        "{}: the values in {} seem to be packed, but '{}' is not: {}. If they are padded already, "
        "give its count",
        resource.declared.where, file.generic_string(), resource.name, stride_note(layout));
  }
  return (bytes - layout.head_bytes) / layout.tail.stride;
}

Array read_contents(const Path& file, const Resource& resource, const Layout& layout) {
  const auto refuse = [&](const std::string& has, const std::string& needs) {
    return InputError("{}: {} holds {}, but '{}' needs {}", resource.declared.where,
                      file.generic_string(), has, resource.name, needs);
  };
  if (is_picture(file)) throw refuse("a picture", "a .npy or .bin file");
  Array array = read_array(file);

  // Bytes may stand for any block, but a block of one type must come in its type.
  const bool as_bytes =
      array.type.empty() ||
      (array.type == "u1" && (!sole_type(layout) || array.bytes.size() == resource.size_bytes));
  if (!as_bytes && std::ranges::none_of(layout.fields, [&](const Field& field) {
        return type_code(field.scalar) == array.type;
      })) {
    throw refuse(type_words(array.type), type_words(type_code(layout.fields.front().scalar)));
  }
  // A host's struct, and the driver's size of a block, go on to the next 16 bytes.
  if (!layout.is_unsized() && array.bytes.size() > resource.size_bytes &&
      array.bytes.size() <= round_up(resource.size_bytes, 16) && (as_bytes || !sole_type(layout)))
    array.bytes = array.bytes.first(resource.size_bytes);
  if (array.bytes.size() != resource.size_bytes) {
    throw refuse(fmt::format("{} bytes", array.bytes.size()),
                 fmt::format("{}{}", resource.size_bytes,
                             has_padded_elements(layout) ? ": " + stride_note(layout) : ""));
  }
  return array;
}

void write_npy(const Path& file, const std::string& type, const std::vector<std::size_t>& shape,
               ByteView contents) {
  write_file(file, npy_header(type, shape)
                       .append(reinterpret_cast<const char*>(contents.data()), contents.size()));
}

}  // namespace cc
