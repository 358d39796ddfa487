#include "serve/home.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "base/error.h"
#include "serve/web/gate.h"

namespace tidemark::serve {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTokenVariable = "TIDEMARK_TOKEN";

void write_token(const fs::path& path) {
  const std::string line = random_secret() + "\n";
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
  const bool written =
      write(file, line.data(), line.size()) == std::ssize(line) && fsync(file) == 0;
  const std::error_code error(errno, std::generic_category());
  close(file);
  if (!written) throw fs::filesystem_error("cannot write", path, error);
}

}  // namespace

Home::Home(const fs::path& project_folder) : folder_(project_folder / ".tidemark") {
  if (fs::create_directory(folder_)) std::ofstream(folder_ / ".gitignore") << "*\n";
  lock_.reset(std::fopen((folder_ / "server.lock").c_str(), "we"));
  if (!lock_) {
    throw Error(Fault::Usage, fmt::format("cannot write in {}", folder_.string()),
                "Check its permissions.");
  }
  // Unlike flock(), this kind of lock does not pass to a child that is being started.
  if (lockf(fileno(lock_.get()), F_TLOCK, 0) != 0)
    throw Error(Fault::Warehouse, "another server is running for this project", "Stop it first.");
}

std::string Home::token_origin() const {
  return std::getenv(kTokenVariable) != nullptr ? fmt::format("${}", kTokenVariable)
                                                : (folder_ / "token").string();
}

std::string Home::token() const {
  std::string token;
  if (const char* given = std::getenv(kTokenVariable)) {
    token = trim(given);
  } else {
    const fs::path path = folder_ / "token";
    if (!fs::exists(path) || fs::is_empty(path)) write_token(path);
    std::ifstream(path) >> token;
  }
  if (!token.empty()) return token;
  throw Error(Fault::Usage, fmt::format("there is no token in {}", token_origin()),
              "Put a long random text there, or remove it to have one made.");
}

}  // namespace tidemark::serve
