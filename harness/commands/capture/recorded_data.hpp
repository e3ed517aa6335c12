// Writes the data files of a capture: each resource's contents before the frame, and what the
// program got after it.
#pragma once

#include "harness/commands/capture/recorded_resources.hpp"
#include "harness/data/resource.hpp"
#include "support/file_names.hpp"

namespace cc {

/// Writes resources' contents as a workload's `init` and `expect`. Equal contents share a file.
class DataWriter {
public:
  explicit DataWriter(Path folder) : folder_(std::move(folder)) {}

  /// `resolved` gives the types. Without it, a buffer's files are of bytes.
  Declaration declare(const RecordedResource& recorded, const Resource* resolved);

  /// What the resource held after a pass. The bytes must outlive the writer.
  Data earlier_result(const RecordedResource& recorded, const Resource* resolved,
                      const EarlierResult& result);

private:
  Data buffer_data(const std::string& stem, const Bytes& bytes, const Layout* layout);
  Data image_data(const std::string& stem, const Bytes& bytes, const ImageSpec& image);
  Path file_for(const std::string& stem, const std::string& type,
                const std::vector<std::size_t>& shape, ByteView bytes);

  Path folder_;
  PortableFileNames names_;
  /// By type, shape and contents, which the resources hold.
  std::map<std::tuple<std::string, std::vector<std::size_t>, std::string_view>, Path> files_;
};

}  // namespace cc
