#include "files/places/place.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <unistd.h>
#include <xxhash.h>

#include <cstdlib>
#include <fstream>
#include <system_error>

#include "base/interrupt.h"

namespace tidemark {

namespace fs = std::filesystem;

LocalFile LocalFile::temporary() {
  std::string name = fs::temp_directory_path() / "tidemark-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), name);
  unlink(name.c_str());
  return {.path = fmt::format("/proc/self/fd/{}", descriptor),
          .keeper = std::shared_ptr<void>(nullptr, [descriptor](void*) { close(descriptor); })};
}

std::string LocalFile::content() const {
  const std::unique_ptr<XXH3_state_t, XXH_errorcode (*)(XXH3_state_t*)> hash(XXH3_createState(),
                                                                             XXH3_freeState);
  XXH3_128bits_reset(hash.get());
  std::ifstream file(path, std::ios::binary);
  for (std::string block(std::size_t{1} << 18, '\0'); file;) {
    throw_if_interrupted();
    file.read(block.data(), std::ssize(block));
    XXH3_128bits_update(hash.get(), block.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (!file.eof()) {
    throw Error(Fault::Source, fmt::format("cannot read {}", path.string()),
                "Check its permissions.");
  }
  const XXH128_hash_t digest = XXH3_128bits_digest(hash.get());
  return fmt::format("{:016x}{:016x}", digest.high64, digest.low64);
}

std::unique_ptr<Place> open_place(const SourceSpec& spec) {
  if (spec.unset) throw Error(*spec.unset);
  if (spec.system == SourceSpec::System::Folder) return open_folder(spec);
  return spec.system == SourceSpec::System::S3 ? open_bucket(spec) : open_server(spec);
}

Names match_names(Place& place, const std::string& pattern) {
  Names paths{""};
  const Names parts = split(pattern, '/');
  for (const std::string& part : parts) {
    const bool is_last = &part == &parts.back();
    Names longer;
    for (const std::string& folder : paths) {
      if (!is_last && part.find_first_of("*?[") == std::string::npos) {
        longer.push_back(folder + part + "/");
        continue;
      }
      for (const std::string& name : place.list(folder)) {
        if (name == part || fnmatch(part.c_str(), name.c_str(), FNM_PERIOD) == 0) {
          longer.push_back(folder + name + (is_last ? "" : "/"));
        }
      }
    }
    paths = std::move(longer);
  }
  return paths;
}

std::string draft_name(const std::string& name) {
  const fs::path path(name);
  return path.parent_path() / ("." + path.filename().string() + ".part");
}

}  // namespace tidemark
