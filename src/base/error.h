#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace tidemark {

/// Whose fault an error is. It decides the exit status.
enum class Fault : std::uint8_t {
  Usage,        ///< The command line or the project file.
  Source,       ///< A source cannot be read.
  Outage,       ///< A server cannot be reached, or is busy. Trying again may help.
  Data,         ///< The rows break a rule.
  Warehouse,    ///< The warehouse cannot be opened, or refuses a statement.
  Interrupted,  ///< The user asked to stop.
};

/// Every expected failure. `problem` says what and where; `remedy` says what to do next.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& problem, const std::string& remedy = {})
      : std::runtime_error(remedy.empty() ? problem : problem + "\n" + remedy), fault_(fault) {}

  [[nodiscard]] Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

}  // namespace tidemark
