#include "capture/files/inbox.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/probe.h"

namespace tidemark {
namespace {

namespace fs = std::filesystem;

/// A feed's name may hold anything, and its letter case may change.
std::string folder_for(const std::string& feed) {
  const std::string name = fold_case(feed);
  const bool is_plain =
      name.size() < 100 &&
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
  return is_plain ? name : "feed." + fingerprint(name);
}

Names names_in(const fs::path& folder) {
  Names names;
  if (!fs::exists(folder)) return names;
  for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  return names;
}

std::vector<Push> pushes_in(const fs::path& folder) {
  std::vector<Push> pushes;
  for (const std::string& name : names_in(folder)) {
    if (auto push = Push::named(name)) pushes.push_back(*std::move(push));
  }
  std::ranges::sort(pushes, {}, &Push::received);
  return pushes;
}

void create_durably(const fs::path& folder) {
  if (fs::exists(folder)) return;
  create_durably(folder.parent_path());
  fs::create_directory(folder);
  make_durable(folder.parent_path());
}

}  // namespace

std::string Push::name() const {
  return fmt::format("{}_{}_{}{}", micros(received), key, content, extension);
}

std::optional<Push> Push::named(const std::string& name) {
  const fs::path path(name);
  const Names parts = split(path.stem().string(), '_');
  const auto time = parts.size() == 3 ? parse_number(parts[0]) : std::nullopt;
  if (!time) return std::nullopt;
  return Push{.received = instant_at(*time),
              .key = parts[1],
              .content = parts[2],
              .extension = path.extension()};
}

Inbox::Inbox(const Project& project, const std::string& feed)
    : folder_(fs::absolute(project.folder) / ".tidemark" / "inbox" / folder_for(feed)),
      receipts_(fs::absolute(project.folder) / ".tidemark" / "receipts" / folder_for(feed)) {}

std::vector<Push> Inbox::waiting() const {
  // A listing may show a file that came while it was made, and miss one that came just before.
  const std::vector<Push> glimpse = pushes_in(folder_);
  if (glimpse.empty()) return {};
  std::vector<Push> pushes = pushes_in(folder_);
  std::erase_if(pushes, [&](const Push& push) { return push.received > glimpse.back().received; });
  return pushes;
}

std::optional<Push> Inbox::receipt(const std::string& key) const {
  std::error_code none;
  return Push::named(fs::read_symlink(receipts_ / key, none));
}

void Inbox::issue_receipt(const Push& push) const {
  if (push.key.empty()) return;
  create_durably(receipts_);
  std::error_code error;
  fs::create_symlink(push.name(), receipts_ / push.key, error);
  if (error && error != std::errc::file_exists)
    throw fs::filesystem_error("cannot write", receipts_, error);
}

void Inbox::add(const Push& push, const LocalFile& body) const {
  create_durably(folder_);
  open_folder({.location = folder_})
      ->publish({push.name()}, [&](std::size_t /*only*/, const fs::path& draft) {
        fs::copy_file(body.path, draft);
        probe("write.push_drafted");
      });
  probe("write.push_stored");
  issue_receipt(push);
}

void Inbox::remove(std::span<const Push> loaded) const {
  if (loaded.empty()) return;
  for (const Push& push : loaded) issue_receipt(push);
  if (fs::exists(receipts_)) make_durable(receipts_);
  for (const Push& push : loaded) fs::remove(folder_ / push.name());
  make_durable(folder_);
}

void Inbox::tidy() const {
  for (const std::string& name : names_in(folder_)) {
    if (name.ends_with(".part")) fs::remove(folder_ / name);
  }
  for (const std::string& key : names_in(receipts_)) {
    const auto push = receipt(key);
    if (push && push->received < clock_now() - kReceiptsLast) fs::remove(receipts_ / key);
  }
  for (const Push& push : pushes_in(folder_)) issue_receipt(push);
}

}  // namespace tidemark
