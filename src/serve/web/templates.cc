#include "serve/web/templates.h"

#include <inja/inja.hpp>
#include <map>

#include "serve/web/assets.h"

namespace tidemark::serve {
namespace {

struct Templates {
  Templates() {
    environment.set_html_autoescape(true);
    environment.set_search_included_templates_in_files(false);
    for (const Asset& asset : assets()) {
      if (!asset.type.empty()) continue;
      const std::string name(asset.name);
      environment.include_template(name, by_name[name] = environment.parse(asset.content));
    }
  }

  inja::Environment environment;
  std::map<std::string, inja::Template> by_name;
};

}  // namespace

std::string render(const std::string& name, const Json& view) {
  static Templates templates;
  return templates.environment.render(templates.by_name.at(name), view);
}

}  // namespace tidemark::serve
