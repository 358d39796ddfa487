// The part of DuckDB's stable C interface that tidemark uses. conda-forge ships the library
// without its header.
#pragma once

#include <cstdint>

struct ArrowArray;
struct ArrowArrayStream;
struct ArrowSchema;

namespace tidemark::duckdb {

struct Database;
struct Connection;
struct Config;
struct Result;
struct Statements;

enum class State : unsigned { Success, Failure };  // NOLINT(performance-enum-size): the ABI's.

extern "C" {
State duckdb_create_config(Config** config);
State duckdb_set_config(Config* config, const char* name, const char* value);
void duckdb_destroy_config(Config** config);

State duckdb_open_ext(const char* path, Database** database, Config* config, char** error);
void duckdb_close(Database** database);
State duckdb_connect(Database* database, Connection** connection);
void duckdb_disconnect(Connection** connection);
void duckdb_interrupt(Connection* connection);

std::uint64_t duckdb_extract_statements(Connection* connection, const char* sql, Statements** out);
void duckdb_destroy_extracted(Statements** statements);

State duckdb_query_arrow(Connection* connection, const char* sql, Result** result);
const char* duckdb_query_arrow_error(Result* result);
State duckdb_query_arrow_schema(Result* result, ArrowSchema** schema);
State duckdb_query_arrow_array(Result* result, ArrowArray** array);
void duckdb_destroy_arrow(Result** result);

State duckdb_arrow_scan(Connection* connection, const char* view, ArrowArrayStream* stream);
}

}  // namespace tidemark::duckdb
