#include "capture/import.h"

#include <fmt/format.h>

#include <algorithm>

#include "capture/selection.h"
#include "model/dimension/imported.h"

namespace tidemark {

void import_history(Work& work, const DimensionSpec& spec, const States* real, Progress& progress) {
  const State* state = real == nullptr ? &work.state : real->find(work.name());
  if (!spec.import || (state != nullptr && !state->dimension.imported.empty())) return;
  const FeedSpec& table = spec.import->table;
  const Step old{.name = {.text = "the import of " + work.name(), .line = table.source.line},
                 .spec = table};
  const auto source = connect(work.project.sources.at(table.source.text));
  Selection selection(work.project, old, *source, source->describe(table), nullptr);
  const std::string query =
      fmt::format("SELECT * FROM {} r", selection.rows(real == nullptr ? kEveryRow : "1 = 0"));
  while (true) {
    try {
      const Temp rows = work.temp(*read_ahead(source->read(query, selection.columns())));
      return adopt_versions(work, spec, *spec.import, rows, selection.columns(), progress);
    } catch (const Misfit& misfit) {
      selection.widen(misfit);
    }
  }
}

}  // namespace tidemark
