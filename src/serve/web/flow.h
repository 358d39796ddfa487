// Lays a graph out from left to right, for the picture of the flow.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace tidemark::serve {

struct Flow {
  static constexpr int kBoxWidth = 176;
  static constexpr int kBoxHeight = 58;

  struct Corner {
    int x = 0;
    int y = 0;
  };

  struct Edge {
    std::size_t from = 0;
    std::size_t to = 0;
    std::string path;  ///< For SVG. It passes between the boxes, never behind one.
  };

  /// `inputs` lists, for each box, the boxes that lead to it. They form no circle.
  explicit Flow(const std::vector<std::vector<std::size_t>>& inputs);

  int width = 0;
  int height = 0;
  std::vector<Corner> boxes;
  std::vector<Edge> edges;
};

}  // namespace tidemark::serve
