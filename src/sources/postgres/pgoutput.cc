#include "sources/postgres/pgoutput.h"

#include <algorithm>

#include "rows/bytes.h"

namespace tidemark::postgres {
namespace {

void read_tuple(BigEndian& in, SpelledRow& values) {
  values.resize(in.read<std::uint16_t>());
  for (Spelled& value : values) {
    switch (in.read<char>()) {
      case 't': value = {.text = in.take(in.read<std::uint32_t>())}; break;
      case 'n': value = kNullValue; break;
      case 'u': value = kUnknownValue; break;
      default: throw_malformed();
    }
  }
}

void pack(const SpelledRow& values, Image& image) {
  image.clear();
  for (const Spelled& value : values) image.add(value);
}

}  // namespace

void PgOutputDecoder::decode(std::string_view message) {
  BigEndian in(message);
  switch (const char kind = in.read<char>()) {
    case 'B': return begin(in.rest());
    case 'R': return describe_table(in.rest());
    case 'I':
    case 'U':
    case 'D': return change_row(kind, in.rest());
    case 'T': return truncate(in.rest());
    case 'C':
    case 'O':
    case 'Y': return;
    default: throw_malformed();
  }
}

void PgOutputDecoder::begin(std::string_view body) {
  constexpr Instant kEpoch = std::chrono::sys_days{std::chrono::year{2000} / 1 / 1};
  BigEndian in(body);
  Transaction transaction{.commit_lsn = in.read<std::uint64_t>()};
  const Duration since_epoch{in.read<std::int64_t>()};
  transaction.xid = in.read<std::uint32_t>();
  commit_ = {.id = commit_.id + 1, .at = kEpoch + std::min(since_epoch, kEnd - kEpoch)};
  for (Listener& listener : listeners_) listener.listening = listener.wants(transaction);
}

void PgOutputDecoder::describe_table(std::string_view body) {
  BigEndian in(body);
  const auto table = in.read<std::uint32_t>();
  in.take_terminated();  // Its schema,
  in.take_terminated();  // name
  in.take(1);            // and replica identity.
  Names names(in.read<std::uint16_t>());
  for (std::string& name : names) {
    in.take(1);  // Flags.
    name = in.take_terminated();
    in.take(8);  // Its type.
  }
  for (const Listener& listener : listeners_) {
    if (listener.table == table && listener.recording != nullptr)
      listener.recording->name_columns(names);
  }
}

void PgOutputDecoder::change_row(char kind, std::string_view body) {
  BigEndian in(body);
  const auto table = in.read<std::uint32_t>();
  old_values_.clear();
  new_values_.clear();
  const bool is_whole = kind == 'I' || in.rest().starts_with('O');
  while (!in.rest().empty()) read_tuple(in, in.read<char>() == 'N' ? new_values_ : old_values_);
  // A large value that did not change is sent only with the old row.
  for (std::size_t i = 0; i < std::min(old_values_.size(), new_values_.size()); ++i) {
    if (new_values_[i].form == Spelled::Form::Unknown &&
        old_values_[i].form == Spelled::Form::Value) {
      new_values_[i] = old_values_[i];
    }
  }
  pack(old_values_, before_);
  pack(new_values_, after_);
  for (const Listener& listener : listeners_) {
    if (listener.table != table || !listener.listening) continue;
    if (!is_whole)
      listener.recording->note_gap("a change was logged without REPLICA IDENTITY FULL");
    listener.recording->add_change(commit_, before_, after_);
  }
}

void PgOutputDecoder::truncate(std::string_view body) {
  BigEndian in(body);
  in.take(5);  // The number of tables, and options.
  while (!in.rest().empty()) {
    const auto table = in.read<std::uint32_t>();
    for (const Listener& listener : listeners_) {
      if (listener.table == table && listener.listening)
        listener.recording->add_truncation(commit_);
    }
  }
}

}  // namespace tidemark::postgres
