#include "capture/files/inventory.h"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "base/interrupt.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

/// How long the file has yet to stay as it is; not positive for one that is old enough.
Duration time_to_settle(const FileStatus& status, Duration settle) {
  if (settle == Duration{0}) return settle;
  const Duration age = clock_now() - status.modified.value_or(clock_now());
  // A server tells its times in whole seconds.
  return settle + std::chrono::seconds{1} - std::max(age, Duration{0});
}

/// Not lexically_normal(): through a link, `in/../a.csv` is not `a.csv`.
std::string without_idle_parts(const std::string& path) {
  Names parts = split(path, '/');
  std::erase_if(parts, [](const std::string& part) { return part.empty() || part == "."; });
  return (path.starts_with('/') ? "/" : "") + join(parts, "/");
}

}  // namespace

std::map<std::string, FileStatus> matching_files(Place& place, const FileFeedSpec& spec,
                                                 const Inventory::Entries& loaded) {
  std::map<std::string, std::string> spellings;
  for (const auto& [name, entry] : loaded) spellings[without_idle_parts(name)] = name;
  std::map<std::string, FileStatus> files;
  for (const Word& pattern : spec.patterns) {
    for (const std::string& match : match_names(place, pattern.text)) {
      const std::string& name =
          spellings.try_emplace(without_idle_parts(match), match).first->second;
      if (const auto status = place.status(name)) files[name] = *status;
    }
  }
  return files;
}

Names drop_unsettled(Place& place, Duration settle, std::map<std::string, FileStatus>& files,
                     Progress& progress) {
  Names young;
  for (const auto& [name, status] : files) {
    if (time_to_settle(status, settle) > Duration{0}) young.push_back(name);
  }
  if (young.empty()) return young;
  progress.notice(fmt::format("waiting {} s, since {} may still be growing",
                              settle / std::chrono::seconds{1}, young.front()));
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, interruption(), settle, [] { return false; });
  throw_if_interrupted();

  std::erase_if(young, [&](const std::string& name) {
    const auto status = place.status(name);
    FileStatus& before = files[name];
    if (!status || status->size != before.size || status->modified != before.modified) return false;
    before = *status;
    return true;
  });
  for (const std::string& name : young) {
    files.erase(name);
    progress.notice(name + " is still being written, and is left for the next run");
  }
  return young;
}

Inventory::Inventory(Work& work) : work_(work), table_(private_table(work.name(), "files")) {
  work.db.execute(
      fmt::format("CREATE TABLE IF NOT EXISTS {} (id INTEGER, name VARCHAR, signature VARCHAR, "
                  "content VARCHAR)",
                  table_));
  entries_ = read(work.db, work.name());
}

Inventory::Entries Inventory::read(Warehouse& db, const std::string& feed) {
  Entries entries;
  const Stream rows =
      db.query("SELECT name, id, signature, content FROM " + private_table(feed, "files"));
  for (const Row& row : to_rows(*rows, Zone{}))
    entries[row[0].text] = {
        .id = row[1].integer(), .signature = row[2].text, .content = row[3].text};
  return entries;
}

const Inventory::Entry* Inventory::find(const std::string& name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : &found->second;
}

std::vector<std::int64_t> Inventory::after(const std::string& name) const {
  std::vector<std::int64_t> ids;
  for (auto later = entries_.upper_bound(name); later != entries_.end(); ++later)
    ids.push_back(later->second.id);
  return ids;
}

/// The table of the runs in which each file came or changed.
std::string Inventory::loads() const {
  std::string table = private_table(work_.name(), "loads");
  work_.db.execute(fmt::format(
      "CREATE TABLE IF NOT EXISTS {} (run INTEGER, id INTEGER, is_new BOOLEAN)", table));
  return table;
}

Inventory::Rewound Inventory::rewind(std::int64_t run) {
  const std::string undone = fmt::format("FROM {} WHERE run >= {}", loads(), run);
  Rewound rewound;
  for (const Row& row :
       work_.rows(fmt::format("SELECT id, bool_or(is_new) {} GROUP BY id", undone))) {
    for (const auto& [name, entry] : entries_) {
      if (entry.id == row[0].integer()) rewound.names.push_back(name);
    }
    if (row[1].truth()) rewound.dropped_ids.push_back(row[0].text);
  }
  work_.db.execute(
      fmt::format("DELETE FROM {} WHERE id IN (SELECT id {} AND is_new)", table_, undone));
  work_.db.execute(fmt::format(
      "UPDATE {} SET signature = '', content = '' WHERE id IN (SELECT id {})", table_, undone));
  work_.db.execute("DELETE " + undone);
  return rewound;
}

std::int64_t Inventory::record(const std::string& name, const std::string& signature,
                               const std::string& content) {
  Entry& entry = entries_[name];
  const bool is_new = entry.id == 0;
  if (is_new) {
    entry.id = std::ssize(entries_);
  } else {
    work_.db.execute(fmt::format("DELETE FROM {} WHERE id = {}", table_, entry.id));
  }
  if (entry.content != content) {
    work_.db.execute(fmt::format("INSERT INTO {} VALUES ({}, {}, {})", loads(), work_.orders.run,
                                 entry.id, is_new));
  }
  entry.signature = signature;
  entry.content = content;
  work_.db.execute(fmt::format("INSERT INTO {} VALUES ({}, {}, {}, {})", table_, entry.id,
                               sql::literal(name), sql::literal(signature), sql::literal(content)));
  return entry.id;
}

FileNews file_news(const FileFeedSpec& spec, const Inventory::Entries& loaded,
                   const std::string& seen_unsettled) {
  const auto place = open_place(spec.place);
  auto files = matching_files(*place, spec, loaded);
  std::erase_if(files, [&](const auto& file) {
    return loaded.contains(file.first) && loaded.at(file.first).vouches_for(file.second);
  });
  FileNews news;
  Names young;
  std::string listing;
  for (const auto& [name, status] : files) {
    const Duration left = time_to_settle(status, spec.settle);
    if (left <= Duration{0}) continue;
    young.push_back(name);
    listing += fmt::format("{} {} {}\n", name, status.size, micros(status.modified.value_or(kEnd)));
    news.settles_in = std::max(news.settles_in, left);
  }
  if (!young.empty() && fingerprint(listing) != seen_unsettled) {
    news.unsettled = fingerprint(listing);
    for (const std::string& name : young) files.erase(name);
  }
  news.has_new_content = std::ranges::any_of(files, [&](const auto& file) {
    return !loaded.contains(file.first) ||
           loaded.at(file.first).content != place->fetch(file.first).content();
  });
  return news;
}

}  // namespace tidemark
