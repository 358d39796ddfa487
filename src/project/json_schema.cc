#include "project/json_schema.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <utility>

#include "project/grammar.h"

namespace tidemark {
namespace {

using Json = nlohmann::ordered_json;
using grammar::Part;
using grammar::Value;

Json typed(const Json& type) { return {{"type", type}}; }
Json matching(std::string_view pattern) { return {{"type", "string"}, {"pattern", pattern}}; }
Json any_of(const std::vector<Json>& forms) { return {{"anyOf", forms}}; }

/// `${NAME}` may stand for any single value.
Json or_variable(const Json& form) { return any_of({form, matching(R"(\$\{\w+\})")}); }

/// In {…}, YAML cuts `decimal(10,2)` at its comma, and leaves `2)` as a key. The reader mends that.
Json mapping_with(const Json& other_values) {
  return {{"type", Json::array({"object", "null"})},
          {"patternProperties", {{R"(\)$)", Json::object()}}},
          {"additionalProperties", other_values}};
}

class SchemaWriter {
 public:
  Json write() {
    Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}};
    schema.update(own_keys(grammar::mapping_of(Part::Project)));
    schema["definitions"] = definitions_;
    return schema;
  }

 private:
  Json outline(const Value& value) {
    using enum Value::Form;
    switch (value.form) {
      case Nothing: return typed("null");
      case Text: return typed(Json::array({"string", "number", "boolean"}));
      case Count: return any_of({{{"type", "integer"}, {"minimum", 0}}, matching(R"(^\d+$|\$\{)")});
      case Boolean: return typed("boolean");
      case Pattern: return or_variable(matching(value.pattern));
      case Choice: return or_variable({{"enum", value.words}});
      case Mapping: return reference(value.part);
      case Named: return mapping_with(outline(value.inner.front()));
      case Either: return any_of({outline(value.inner.front()), outline(value.inner.back())});
      case List: {
        const Json item = outline(value.inner.front());
        return any_of({item, {{"type", Json::array({"array", "null"})}, {"items", item}}});
      }
    }
    std::unreachable();
  }

  Json own_keys(const grammar::Mapping& mapping) {
    Json schema{{"title", mapping.title}};
    schema.update(mapping_with(false));
    for (const grammar::Key& key : mapping.keys) {
      Json form = outline(key.value);
      // Draft 7 ignores whatever stands beside a reference.
      if (form.contains("$ref")) form = {{"allOf", Json::array({form})}};
      Json& property = schema["properties"][key.name] = {{"description", key.meaning}};
      property.update(form);
      if (!key.is_required) continue;
      schema["type"] = "object";
      schema["required"].push_back(key.name);
    }
    return schema;
  }

  Json reference(Part part) {
    const grammar::Mapping mapping = grammar::mapping_of(part);
    std::string name(mapping.title);
    std::ranges::replace(name, ' ', '_');
    if (!definitions_.contains(name)) {
      definitions_[name] = nullptr;  // It keeps its place before the parts inside it.
      Json schema = own_keys(mapping);
      for (const grammar::Variant& variant : mapping.variants | std::views::reverse) {
        Json test{{"required", Json::array({variant.key})}};
        if (!variant.value.empty()) test["properties"][variant.key]["const"] = variant.value;
        schema = {{"if", test}, {"then", reference(variant.part)}, {"else", schema}};
      }
      definitions_[name] = schema;
    }
    return {{"$ref", "#/definitions/" + name}};
  }

  Json definitions_ = Json::object();
};

}  // namespace

std::string json_schema() { return SchemaWriter().write().dump(2) + "\n"; }

}  // namespace tidemark
