// The names in this file are part of the warehouse's format.
#include "model/state.h"

#include <nlohmann/json.hpp>

namespace tidemark {

// NOLINTBEGIN(misc-use-anonymous-namespace): they are found by argument-dependent lookup.
static void to_json(nlohmann::json& json, const Type& type) { json = type.name(); }
static void from_json(const nlohmann::json& json, Type& type) {
  type = Type::parse(json.get<std::string>());
}

// NOLINTEND(misc-use-anonymous-namespace)

NLOHMANN_JSON_SERIALIZE_ENUM(Storage, {{Storage::Captured, "captured"},
                                       {Storage::Derived, "derived"},
                                       {Storage::Dimension, "dimension"},
                                       {Storage::Calendar, "calendar"},
                                       {Storage::Fact, "fact"},
                                       {Storage::Rollup, "rollup"},
                                       {Storage::Export, "export"}})

// A field that an older release did not write keeps its default.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Column, name, type, zone)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(JournalState, base, superseded, changed_at,
                                                distinct, retired, unfilled, forgotten,
                                                forgotten_by)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Numbering, run, input, head, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(DimensionState, surrogate_key, valid_from, valid_to,
                                                versioned, one_version_each, numbering, last_key,
                                                imported, due)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FactState, time, dimensions, complete)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(WatermarkState, stamp, floor, through, version,
                                                claim, claim_writers, reconciled_at)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RecordState, subscriber, origin, position, layout,
                                                reconciled_at)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CaptureState, identity, progress, started,
                                                compared_version, watermark, record, has_holdings,
                                                pushes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ExportState, name, files, sequence)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(State, storage, definition, columns, key, rows,
                                                rejects, run_at, head, floor, positions, journal,
                                                capture, dimension, fact, exported,
                                                published_before)

Columns State::visible_columns() const {
  return pick(columns, without(names_of(columns), {std::string(kRowNumber)}));
}

std::string State::to_json() const { return nlohmann::json(*this).dump(); }
State State::from_json(std::string_view text) { return nlohmann::json::parse(text).get<State>(); }

}  // namespace tidemark
