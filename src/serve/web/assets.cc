// ccache:disable, since it does not notice when an embedded file changes.
#include "serve/web/assets.h"

#include <algorithm>
#include <array>

#ifdef __clang__
#pragma clang diagnostic ignored "-Wc23-extensions"
#endif

namespace tidemark::serve {
namespace {

// NOLINTBEGIN(modernize-avoid-c-arrays)
constexpr unsigned char kStyle[] = {
#embed "assets/style.css"
};
constexpr unsigned char kScript[] = {
#embed "assets/live.js"
};
constexpr unsigned char kIcon[] = {
#embed "assets/icon.svg"
};
constexpr unsigned char kFrame[] = {
#embed "assets/frame.html"
};
constexpr unsigned char kRuns[] = {
#embed "assets/runs.html"
};
constexpr unsigned char kOverview[] = {
#embed "assets/overview.html"
};
constexpr unsigned char kStep[] = {
#embed "assets/step.html"
};
constexpr unsigned char kSignIn[] = {
#embed "assets/sign-in.html"
};
constexpr unsigned char kRefusal[] = {
#embed "assets/refusal.html"
};
// NOLINTEND(modernize-avoid-c-arrays)

std::string_view text(std::span<const unsigned char> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

std::span<const Asset> assets() {
  // A template comes after those that it uses.
  static const auto all = std::to_array<Asset>({
      {.name = "/style.css", .type = "text/css", .content = text(kStyle)},
      {.name = "/live.js", .type = "text/javascript", .content = text(kScript)},
      {.name = "/icon.svg", .type = "image/svg+xml", .content = text(kIcon)},
      {.name = "frame", .content = text(kFrame)},
      {.name = "runs", .content = text(kRuns)},
      {.name = "overview", .content = text(kOverview)},
      {.name = "step", .content = text(kStep)},
      {.name = "sign-in", .content = text(kSignIn)},
      {.name = "refusal", .content = text(kRefusal)},
  });
  return all;
}

const Asset* find_asset(std::string_view path) {
  const auto found = std::ranges::find(assets(), path, &Asset::name);
  return found == assets().end() || found->type.empty() ? nullptr : &*found;
}

}  // namespace tidemark::serve
