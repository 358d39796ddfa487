#include "capture/files/history.h"

#include <fmt/format.h>

#include "capture/files/holdings.h"
#include "model/forgotten.h"
#include "model/journal.h"
#include "model/rejects.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

/// The keys of files that never came go back to the latest of the files that they hid.
void return_keys(Work& work, const Inventory& inventory, const std::string& ids) {
  const Names& key = work.state.key;
  const std::string owners = private_table(work.name(), "owners");
  const std::string hidden = private_table(work.name(), "hidden");
  work.db.execute(fmt::format("DELETE FROM {} WHERE __file IN ({})", hidden, ids));
  const Scope orphans =
      scope_of(work, fmt::format("(SELECT * FROM {} WHERE __file IN ({}))", owners, ids), key);
  const Temp heirs = take_heirs(work, orphans, inventory);
  work.db.execute(fmt::format("DELETE FROM {} WHERE __file IN ({})", owners, ids));
  work.db.execute(
      fmt::format("INSERT INTO {} SELECT {}, __file FROM {}", owners, sql::list(key), heirs.name));
}

}  // namespace

void rewind_files(Work& work, std::int64_t run) {
  Inventory inventory(work);
  const Inventory::Rewound rewound = inventory.rewind(run);
  // An older release did not note the runs that loaded files.
  if (rewound.names.empty() && work.counts.deleted > 0) work.start_over();
  for (const std::string& name : rewound.names) drop_rejects(work, "file = " + sql::literal(name));
  if (!rewound.dropped_ids.empty() && work.state.capture.has_holdings) {
    return_keys(work, inventory, join(rewound.dropped_ids));
  }
}

void forget_hidden_rows(Work& work) {
  if (work.state.capture.has_holdings) erase_forgotten(work, private_table(work.name(), "hidden"));
}

}  // namespace tidemark
