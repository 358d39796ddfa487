#include "model/dimension/asks.h"

#include <algorithm>

#include "project/graph.h"

namespace tidemark {

std::string ask_label(const FactSpec& fact, const Role& role) {
  Names columns;
  for (const Word& column : role.columns) columns.push_back(column.text);
  return fact.from.text + "(" + join(columns) + ")";
}

std::vector<Ask> follow_asks(Work& work, std::size_t key_size) {
  std::vector<Ask> asks;
  for (const auto& [fact, role] : uses_of(work.project, work.name())) {
    const std::string& input = fact->from.text;
    const State* state = work.find_state(input);
    const std::string label = ask_label(*fact, *role);
    if (state == nullptr || !state->has_journal() ||
        std::ranges::contains(asks, label, &Ask::label)) {
      continue;
    }
    Columns columns;
    for (const Word& name : role->columns) {
      if (const Column* column = find_column(state->columns, name.text)) columns.push_back(*column);
    }
    if (columns.size() != key_size || role->columns.size() != key_size) continue;
    work.follow(input, label);
    asks.push_back({.label = label,
                    .input = input,
                    .journal = Journal(input, *state),
                    .columns = columns,
                    .role = role});
  }
  return asks;
}

std::string unseen_rows(const Work& work, const Ask& ask, bool all) {
  return all || work.lost_track_of(ask.label) ? ask.journal.live()
                                              : ask.journal.live_since(work.position(ask.label));
}

}  // namespace tidemark
