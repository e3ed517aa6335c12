#pragma once

#include "compiler/interface/layout.hpp"
#include "harness/workload/workload.hpp"

namespace cc {

/// A buffer or an image with its size worked out.
struct Resource {
  std::string name;
  Declaration declared;  ///< The defaults, if the file has no entry for it.
  Layout layout;         ///< As the first pass sees it; an image's texels.
  Layout final_layout;   ///< As the last pass to write it sees it.
  std::size_t size_bytes = 0;
  std::optional<ImageSpec> image;
  bool pinned = false;
  bool written = false;

  bool is_pageable() const { return declared.on_host && !pinned; }
};

struct Cell {
  std::size_t offset = 0;
  Scalar scalar;
};

/// Every scalar of a block of some size, without its padding.
struct Cells {
  std::vector<Cell> head;
  std::vector<Cell> element;  ///< Of the first element of the tail; offsets are in the block.
  std::size_t elements = 0;
  std::size_t stride = 0;
};

Cells cells_of(const Layout& layout, std::size_t size_bytes);

/// The type of a block that is one array of scalars, vectors or matrices with no padding.
std::optional<Scalar> sole_type(const Layout& layout);

}  // namespace cc
