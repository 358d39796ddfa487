#include "engine/format.h"

#include <fmt/format.h>

#include "model/work.h"

namespace tidemark {
namespace {

constexpr std::string_view kLayout = R"(
  CREATE SCHEMA _tidemark;
  CREATE SCHEMA IF NOT EXISTS tidemark;
  CREATE SCHEMA IF NOT EXISTS staging;
  CREATE SCHEMA IF NOT EXISTS changes;

  CREATE TABLE _tidemark.format (version INTEGER);

  CREATE TABLE _tidemark.tasks (
    name VARCHAR, kind VARCHAR, paused BOOLEAN, status VARCHAR, last_run INTEGER,
    run_at TIMESTAMP WITH TIME ZONE, position VARCHAR, "rows" BIGINT, rejects BIGINT,
    error VARCHAR, state VARCHAR);

  CREATE TABLE _tidemark.runs (
    run INTEGER, command VARCHAR, run_at TIMESTAMP WITH TIME ZONE,
    started_at TIMESTAMP WITH TIME ZONE, finished_at TIMESTAMP WITH TIME ZONE, status VARCHAR,
    added BIGINT, changed BIGINT, deleted BIGINT, error VARCHAR);

  CREATE TABLE _tidemark.steps (
    run INTEGER, name VARCHAR, kind VARCHAR, status VARCHAR, added BIGINT, changed BIGINT,
    deleted BIGINT, rejected BIGINT, seconds DOUBLE PRECISION, error VARCHAR, state VARCHAR);

  CREATE TABLE _tidemark.rejects (
    name VARCHAR, key VARCHAR, reason VARCHAR, "row" VARCHAR, file VARCHAR, line BIGINT,
    opening VARCHAR, closing VARCHAR, failed BOOLEAN);

  CREATE VIEW tidemark.tasks AS
  SELECT name, kind, CASE WHEN paused THEN 'paused' ELSE status END AS status, last_run, run_at,
         position, "rows", rejects, error
  FROM _tidemark.tasks;

  CREATE VIEW tidemark.runs AS SELECT * FROM _tidemark.runs;

  CREATE VIEW tidemark.steps AS
  SELECT run, name, kind, status, added, changed, deleted, rejected, seconds, error
  FROM _tidemark.steps;

  CREATE VIEW tidemark.rejects AS
  SELECT name, reason, "row", file, line FROM _tidemark.rejects
  WHERE failed OR name NOT IN (SELECT name FROM _tidemark.rejects WHERE failed))";

}  // namespace

bool is_set_up(Warehouse& db) {
  try {
    require_known_format(
        to_rows(*db.query("SELECT max(version) FROM _tidemark.format"), Zone{})[0][0].integer());
    return true;
  } catch (const InvalidSql&) {
    return false;
  }
}

void require_known_format(std::int64_t version) {
  if (version <= kFormatVersion) return;
  throw Error(
      Fault::Warehouse,
      fmt::format("the warehouse has format version {}, which is newer than this tidemark's ({})",
                  version, kFormatVersion),
      "Upgrade tidemark.");
}

void set_up(Warehouse& db) {
  for (const std::string& statement : split(kLayout, ';')) db.execute(statement);
  db.execute(fmt::format("INSERT INTO _tidemark.format VALUES ({})", kFormatVersion));
}

}  // namespace tidemark
