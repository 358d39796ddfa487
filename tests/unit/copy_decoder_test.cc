#include "postgres/copy_decoder.h"

#include <gtest/gtest.h>

#include <bit>
#include <limits>

#include "rows/cells.h"

namespace tidemark::postgres {
namespace {

template <typename... Integers>
std::string bytes(Integers... values) {
  std::string result;
  (result.append_range(std::bit_cast<std::array<char, sizeof values>>(std::byteswap(values))), ...);
  return result;
}

std::string copy_of(const std::string& field) {
  return std::string("PGCOPY\n\377\r\n\0", 11) + bytes(0, 0, std::int16_t{1}) +
         bytes(static_cast<std::int32_t>(field.size())) + field;
}

std::string decoded(const Type& type, const std::string& field) {
  CopyDecoder decoder({{.name = "c", .type = type}});
  decoder.decode(copy_of(field));
  return to_rows(decoder.take(), Zone{}).at(0).at(0).text;
}

std::string numeric(int weight, int sign, int scale, const std::vector<std::uint16_t>& groups) {
  std::string field =
      bytes(static_cast<std::uint16_t>(groups.size()), static_cast<std::int16_t>(weight),
            static_cast<std::uint16_t>(sign), static_cast<std::uint16_t>(scale));
  for (const std::uint16_t group : groups) field += bytes(group);
  return field;
}

std::string needed_type(const Type& type, const std::string& field) {
  try {
    return "fits: " + decoded(type, field);
  } catch (const Misfit& misfit) {
    return misfit.needed.name();
  }
}

TEST(CopyDecoder, KeepsDecimalsExact) {
  EXPECT_EQ(decoded(Type::decimal(10, 2), numeric(0, 0x4000, 2, {12, 3400})), "-12.34");
  EXPECT_EQ(decoded(Type::decimal(10, 2), numeric(1, 0, 2, {5})), "50000.00");
  EXPECT_EQ(decoded(Type::decimal(10, 2), numeric(0, 0, 2, {})), "0.00");
  EXPECT_EQ(decoded(Type::decimal(38, 9), numeric(-3, 0, 9, {7000})), "0.000000007");
  EXPECT_EQ(decoded(Type::decimal(38, 0), numeric(9, 0, 0, {99})), "99" + std::string(36, '0'));
}

TEST(CopyDecoder, AsksForTheTypeThatAValueNeeds) {
  EXPECT_EQ(needed_type(Type::decimal(38, 2), numeric(0, 0, 3, {1, 2340})), "DECIMAL(38,3)");
  EXPECT_EQ(needed_type(Type::decimal(38, 0), numeric(9, 0, 0, {100})), "VARCHAR");
  EXPECT_EQ(needed_type(Type::decimal(10, 2), numeric(0, 0xC000, 0, {})), "VARCHAR");
  EXPECT_EQ(needed_type({.kind = Kind::Integer, .list = true}, bytes(2, 0, 23, 1, 1, 1, 1, 4, 5)),
            "VARCHAR");
}

TEST(CopyDecoder, ShiftsTimesButNotInfinities) {
  const Type timestamp{.kind = Kind::Timestamp};
  EXPECT_EQ(decoded(timestamp, bytes(std::int64_t{-1})), "1999-12-31T23:59:59.999999");
  EXPECT_EQ(decoded(timestamp, bytes(std::numeric_limits<std::int64_t>::min())), "-infinity");
  EXPECT_EQ(decoded({.kind = Kind::Date}, bytes(std::numeric_limits<std::int32_t>::max())),
            "infinity");
}

TEST(CopyDecoder, ReadsNullsInsideArrays) {
  EXPECT_EQ(decoded({.kind = Kind::Integer, .list = true}, bytes(1, 1, 23, 2, 1, 4, 7, -1)),
            "[7, null]");
}

TEST(CopyDecoder, RefusesARowThatIsCutAnywhere) {
  constexpr std::size_t kHeaderSize = 19;
  const std::string whole = copy_of(numeric(0, 0, 2, {12, 3400}));
  for (std::size_t size = 0; size < whole.size(); ++size) {
    if (size == kHeaderSize) continue;
    CopyDecoder decoder({{.name = "c", .type = Type::decimal(10, 2)}});
    EXPECT_THROW(decoder.decode(whole.substr(0, size)), Error) << size;
  }
}

}  // namespace
}  // namespace tidemark::postgres
