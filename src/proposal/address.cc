#include "proposal/address.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <fstream>

#include "project/links.h"
#include "project/yaml.h"
#include "proposal/phrase.h"

namespace tidemark::proposal {
namespace {

namespace fs = std::filesystem;

bool is_local(const SourceSpec& source) {
  return source.system == SourceSpec::System::Sqlite || source.system == SourceSpec::System::Folder;
}

/// A file that cannot be read, or is empty, is left for SQLite to judge.
bool is_sqlite(const fs::path& path) {
  constexpr std::string_view kMark = "SQLite format 3";
  std::string start(kMark);
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kMark;
}

std::string as_url(const std::string& given, const fs::path& folder) {
  if (given.contains(':') || given.contains("${")) return given;
  std::error_code ignored;
  const fs::path path = fs::exists(folder / given, ignored) ? folder / given : fs::path(given);
  if (fs::is_directory(path, ignored)) return "file:" + given;
  if (!fs::exists(path, ignored)) {  // It is not repeated, since it may hold a password.
    throw Error(Fault::Usage, "that is neither a URL nor a file or folder that exists",
                "Check the path, or write postgresql://USER@HOST/DATABASE, "
                "mysql://USER@HOST/DATABASE or odbc:DSN=NAME.");
  }
  if (is_sqlite(path)) return "sqlite:" + given;
  throw Error(Fault::Usage, fmt::format("{} is no SQLite database", given),
              "For data files, name the folder that holds them.");
}

bool is_variable(std::string_view text) {
  return text.starts_with("${") && text.find('}') == text.size() - 1;
}

/// It errs towards yes, so that no spelling of a password gets past it.
bool may_hold_password(const std::string& url) {
  const std::size_t user = url.find("://");
  const std::size_t colon = user == std::string::npos ? user : url.find(':', user + 3);
  const std::size_t at = url.rfind('@');
  if (colon < at && at != std::string::npos && !is_variable(url.substr(colon + 1, at - colon - 1)))
    return true;
  for (auto equals = url.find('='); equals != std::string::npos;
       equals = url.find('=', equals + 1)) {
    const std::size_t start = url.find_last_of("?&;:", equals) + 1;
    const std::string key = url.substr(start, equals - start);
    const std::string value = url.substr(equals + 1, url.find_first_of("&;", equals) - equals - 1);
    if ((key.contains('%') || Phrase(key).holds("pass pwd secret token key auth")) &&
        !is_variable(value))
      return true;
  }
  return false;
}

/// The name of the database or folder, from a part of the URL that cannot be a password.
std::string last_name(const SourceSpec& source) {
  const std::string& url = source.location;
  if (is_local(source)) return fs::weakly_canonical(fs::absolute(url)).stem();
  if (source.system == SourceSpec::System::Odbc) {
    for (const std::string& setting : split(url.substr(url.find(':') + 1), ';')) {
      const std::size_t equals = setting.find('=');
      if (setting.contains('{') && !Phrase(setting).holds("driver")) break;
      if (equals != std::string::npos && contains({"DSN", "Database"}, setting.substr(0, equals)))
        return fs::path(setting.substr(equals + 1)).stem();
    }
    return {};
  }
  const std::string start = url.substr(0, url.find('?'));
  const std::string last = start.substr(start.rfind('/') + 1);
  const bool is_path = std::ranges::count(start, '/') > 2 && !last.contains('@') &&
                       !url.substr(start.size()).contains('@');
  return is_path ? last : "";
}

std::string name_of(const SourceSpec& source) {
  const std::string name = Phrase(last_name(source)).snake();
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const bool will_do = !name.empty() && name[0] > '9' && std::ranges::all_of(name, is_plain);
  return will_do ? name : "source";
}

/// The environment variable that has this value, if any. `_` is the shell's own.
std::string variable_holding(const std::string& value) {
  for (const char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const std::string_view name = setting.substr(0, setting.find('='));
    if (name != "_" && setting.substr(name.size()) == "=" + value) return std::string(name);
  }
  return {};
}

}  // namespace

Address::Address(const std::string& given, const fs::path& folder)
    : source{.name = {.text = "URL"}}, written(as_url(given, folder)) {
  const Word url = with_variables({.text = written});
  locate(source, url, folder);
  if (is_local(source) && !fs::exists(source.location) && url.text == written) {
    SourceSpec from_here = source;
    locate(from_here, url, fs::current_path());
    if (fs::exists(from_here.location)) {
      source = from_here;
      written = written.substr(0, written.find(':') + 1) +
                fs::proximate(source.location, folder).string();
    }
  }
  source.name.text = name_of(source);
  if (is_local(source) || !may_hold_password(written)) return;
  std::string variable = variable_holding(url.text);
  if (variable.empty()) {
    variable = source.name.text + "_URL";
    std::ranges::transform(variable, variable.begin(),
                           [](unsigned char c) { return std::toupper(c); });
    missing_variable = variable;
  }
  written = fmt::format("${{{}}}", variable);
}

}  // namespace tidemark::proposal
