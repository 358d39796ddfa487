#include "serve/outbox.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "files/places/place.h"
#include "serve/json.h"

namespace tidemark::serve {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Alert, event, job, headline, advice)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Posting, alert, at, address_print)

namespace {

namespace fs = std::filesystem;

std::string name_of(const Posting& posting) {
  return fmt::format("{}_{}.json", micros(posting.at), posting.address_print);
}

}  // namespace

Outbox::Outbox(const Project& project) : folder_(project.folder / ".tidemark" / "outbox") {}

std::vector<Posting> Outbox::waiting() const {
  std::vector<Posting> postings;
  std::error_code absent;
  for (const fs::path& path : fs::directory_iterator(folder_, absent)) {
    if (path.extension() != ".json") continue;
    const Json json = Json::parse(std::ifstream(path), nullptr, false);
    if (json.is_object()) postings.push_back(json.get<Posting>());
  }
  std::ranges::sort(postings, {}, &Posting::at);
  return postings;
}

void Outbox::add(const Posting& posting) const {
  open_folder({.location = folder_})
      ->publish({name_of(posting)}, [&](std::size_t /*only*/, const fs::path& draft) {
        if (!(std::ofstream(draft) << text_of(posting) << std::flush))
          throw fs::filesystem_error("cannot write", draft, {errno, std::generic_category()});
      });
}

void Outbox::remove(const Posting& posting) const {
  std::error_code ignored;
  fs::remove(folder_ / name_of(posting), ignored);
}

}  // namespace tidemark::serve
