// Triggers and logs spell rows as text. A Recording holds one table's changes in that form, from
// the moment that the source's one reader meets them until their feed's turn.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "base/time.h"

namespace tidemark {

/// A value as its source spells it.
struct Spelled {
  enum class Form : std::uint8_t { Value, Null, Unknown };

  Form form = Form::Value;
  std::string_view text;
};
using SpelledRow = std::vector<Spelled>;

inline constexpr Spelled kNullValue{.form = Spelled::Form::Null};
inline constexpr Spelled kUnknownValue{.form = Spelled::Form::Unknown};

/// A row's values, packed. One without values stands for no row.
class Image {
 public:
  void clear() { bytes_.clear(); }
  void add(Spelled value);
  void add(std::string_view text) { add(Spelled{.text = text}); }

  /// Replaces `values` with these, which are valid until the image changes.
  void unpack(SpelledRow& values) const;

 private:
  friend class Recording;
  std::string bytes_;
};

/// The transaction in which a change was made.
struct Commit {
  std::int64_t id = 0;  ///< Only compared with others of the same recording.
  Instant at = kEnd;    ///< kEnd if the source does not say.
};

/// Lives in a nameless temporary file, so that it may be of any size.
class Recording {
 public:
  struct Entry {
    enum class Kind : std::uint8_t { Heading, Change, Truncation };

    Kind kind = Kind::Change;
    Commit commit;
    Image before;
    Image after;  ///< For Kind::Heading, the names of the values in the images that follow.
  };

  void name_columns(const Names& names);
  /// The changes of one key must come in the order of their transactions.
  void add_change(const Commit& commit, const Image& before, const Image& after);
  void add_truncation(const Commit& commit);

  /// Says why changes may be missing, as in "the log holds a write as a statement".
  void note_gap(const std::string& reason) { gap_ = gap_.value_or(reason); }
  [[nodiscard]] const std::optional<std::string>& gap() const { return gap_; }

  [[nodiscard]] std::int64_t size() const { return size_; }
  /// Takes back what was added since it had that size().
  void retract(std::int64_t size);

  /// Once all is added: rewind(), then next() until it is false. That may be repeated.
  void rewind();
  bool next(Entry& entry);

 private:
  void add(Entry::Kind kind, const Commit& commit, const Image& before, const Image& after);
  void seek(std::int64_t offset);

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::int64_t size_ = 0;
  std::int64_t read_ = 0;
  std::optional<std::string> gap_;
};

}  // namespace tidemark
