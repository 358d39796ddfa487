#include "capture/files/key_watch.h"

#include <arrow/array/array_binary.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <bit>
#include <span>
#include <string_view>

namespace tidemark {
namespace {

constexpr std::size_t kPageHashes = 4096;
constexpr std::streamsize kPageBytes = kPageHashes * sizeof(std::uint64_t);

/// Whether equal values always have equal bytes, as 0.0 and -0.0 do not.
bool compares_by_bytes(const Type& type) {
  return type.is_integer() || type.is_time() || type.is(Kind::Decimal) || type.is(Kind::Text) ||
         type.is(Kind::Uuid);
}

void mix_in(const arrow::Array& values, std::span<std::uint64_t> hashes) {
  constexpr std::uint64_t kOdd = 0x9E37'79B9'7F4A'7C15;
  const auto* texts = dynamic_cast<const arrow::BinaryArray*>(&values);
  const std::int64_t width = values.type()->byte_width();
  const char* bytes = values.data()->GetValues<char>(1, 0);
  for (std::int64_t row = 0; std::uint64_t& hash : hashes) {
    const std::string_view value =
        texts != nullptr ? texts->GetView(row)
                         : std::string_view(bytes + ((values.offset() + row) * width), width);
    hash = (hash * kOdd) + std::hash<std::string_view>{}(value);
    ++row;
  }
}

/// A hash of zero counts as one, since that marks a free slot.
bool has_twins(std::span<const std::uint64_t> hashes) {
  std::vector<std::uint64_t> slots(std::bit_ceil(hashes.size() * 2));
  const std::size_t mask = slots.size() - 1;
  for (const std::uint64_t hash : hashes) {
    std::size_t at = hash & mask;
    while (slots[at] != 0 && slots[at] != hash) at = (at + 1) & mask;
    if (std::exchange(slots[at], hash) == hash) return true;
  }
  return false;
}

}  // namespace

KeyWatch::KeyWatch(const Columns& columns, const Names& key) {
  for (const std::string& name : key) {
    const Column* column = find_column(columns, name);
    key_.push_back(static_cast<int>(column - columns.data()));
    in_doubt_ |= !compares_by_bytes(column->type);
  }
}

void KeyWatch::see(const arrow::RecordBatch& batch) {
  in_doubt_ |= std::ranges::any_of(key_, [&](int i) { return batch.column(i)->null_count() > 0; });
  if (in_doubt_ || key_.empty()) return;
  Hashes hashes(batch.num_rows());
  for (const int index : key_) mix_in(*batch.column(index), hashes);
  for (const std::uint64_t hash : hashes) {
    Part& part = parts_[hash >> 56];
    part.recent.push_back(hash);
    if (part.recent.size() == kPageHashes) spill(part);
  }
}

void KeyWatch::spill(Part& part) {
  if (!file_.is_open())
    file_.open(LocalFile::temporary().path, std::ios::in | std::ios::out | std::ios::binary);
  part.pages.push_back(file_.tellp());
  file_.write(reinterpret_cast<const char*>(part.recent.data()), kPageBytes);
  part.recent.clear();
}

bool KeyWatch::proves_keys() {
  return !in_doubt_ && std::ranges::none_of(parts_, [&](const Part& part) {
    Hashes hashes = part.recent;
    for (const std::streamoff page : part.pages) {
      hashes.resize(hashes.size() + kPageHashes);
      file_.seekg(page).read(reinterpret_cast<char*>(&hashes[hashes.size() - kPageHashes]),
                             kPageBytes);
    }
    return !file_ || has_twins(hashes);  // A full disk only leaves the proof to the warehouse.
  });
}

}  // namespace tidemark
