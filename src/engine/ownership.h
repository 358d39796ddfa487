// tidemark never touches a table that it did not create, nor drops captured history.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "model/work.h"

namespace tidemark {

/// Drops all that the step at work has in the warehouse: its tables, views and rejects.
void discard(Work& work);

/// Knows which tables the warehouse had when the run began. Several threads may use it at once.
class Ownership {
 public:
  /// Clears the way for the step at work, or fails. `held` is the state that its name had.
  /// A table that was dropped by hand is made again.
  void claim(Work& work, const State* held);

  /// After a rollback.
  void forget();

 private:
  /// From then on, it counts as being there.
  bool was_there(Warehouse& db, const std::string& schema, const std::string& table);

  std::mutex mutex_;
  std::map<std::string, Names> tables_;
};

}  // namespace tidemark
