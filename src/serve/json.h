#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "base/time.h"

template <>
struct nlohmann::adl_serializer<tidemark::Instant> {
  static void to_json(json& out, tidemark::Instant time) { out = tidemark::micros(time); }
  static void from_json(const json& in, tidemark::Instant& time) {
    time = tidemark::instant_at(in);
  }
};

template <>
struct nlohmann::adl_serializer<tidemark::Duration> {
  static void to_json(json& out, tidemark::Duration length) { out = length.count(); }
  static void from_json(const json& in, tidemark::Duration& length) {
    length = tidemark::Duration{in.get<std::int64_t>()};
  }
};

template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& out, const std::optional<Value>& value) {
    if (value) out = *value;
  }
  static void from_json(const json& in, std::optional<Value>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<Value>());
  }
};

namespace tidemark::serve {

using Json = nlohmann::json;

/// On one line. Bytes that are not UTF-8 are replaced.
inline std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace tidemark::serve
