// Whatever the file holds, it is a project or an error that gives a line.
#include <cstdlib>

#include "project/graph.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tidemark;
  try {
    const Project project = parse_project(std::string(data, data + size), ".");
    for (const Step& step : project.steps) needs_column(project, step.name.text, "id");
  } catch (const Error& error) {
    if (!std::string_view(error.what()).starts_with("tidemark.yml, line ")) std::abort();
  }
  return 0;
}
