// A file becomes typed rows, and rejects.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "files/places/place.h"
#include "project/file_specs.h"
#include "rows/row_stream.h"

namespace tidemark {

// Stated limits, far above real use.
inline constexpr std::size_t kLongestRecord = std::size_t{16} << 20;
inline constexpr std::size_t kMostFields = 5000;
inline constexpr int kDeepestNesting = 64;
inline constexpr std::int64_t kMostRejects = 1'000'000;

/// A file, and how to read it.
struct FileInput {
  std::string name;
  LocalFile file;
  const FileLayout* layout = nullptr;
  Zone zone;
  /// Names that are known to be fields: they help to find the header, and survive sampling.
  Names expected;

  /// For a fault of the whole file. Line 0 is none.
  [[nodiscard]] Error error(std::int64_t line, const std::string& problem,
                            const std::string& remedy) const;
};

/// Thrown by a stream that meets a field which the beginning of the file did not have. Add it to
/// `expected`, and open the file again.
struct NewField : Error {
  explicit NewField(const std::string& field)
      : Error(Fault::Data, "new field " + field), name(field) {}
  std::string name;
};

/// What reading left behind. It is complete once the stream has ended.
struct Rejects {
  /// The key's columns, NULL where they cannot be told, and then `__line`, `__reason` and `__row`.
  Columns columns;
  std::vector<Batch> batches;
  std::int64_t count = 0;
  /// What must stand before and after their raw text, for it to be a file like this one.
  std::string opening;
  std::string closing;
};

class FileReader {
 public:
  virtual ~FileReader() = default;

  /// The file's fields. Declared ones have their declared spelling and type.
  [[nodiscard]] virtual const Columns& fields() const = 0;
  /// The key that the file itself declares.
  [[nodiscard]] virtual Names key() const { return {}; }

  /// Streams a column for each of `wanted`, which are named as fields; NULLs for one that the
  /// file lacks. A type may arrive as another that converts to it. Call it once.
  virtual Stream read(const Columns& wanted, const Names& key, Rejects& rejects) = 0;
};

std::unique_ptr<FileReader> open_reader(const FileInput& input);

/// Whether two names of a field differ only in letter case, or in spaces, `_` and `-`.
bool same_field(std::string_view left, std::string_view right);

}  // namespace tidemark
