#include <gtest/gtest.h>

#include "base/time.h"
#include "base/types.h"

namespace tidemark {
namespace {

Zone berlin() { return Zone::named("Europe/Berlin").value_or(Zone{}); }

std::string in_utc(std::string_view text) {
  const auto time = parse_time(text);
  return time ? format_time(time->instant(berlin()), Zone{}) : "no time";
}

TEST(Time, ReadsTheUsualSpellings) {
  for (const char* text : {"2025-03-01T09:05", "2025/3/1 9:05:00", " 2025-03-01 08:05:00.000Z",
                           "2025-03-01T03:05-0500", "2025-03-01 13:35:00 +05:30"}) {
    EXPECT_EQ(in_utc(text), "2025-03-01T08:05:00+00:00") << text;
  }
  for (const char* text : {"", "2025-02-30", "03/04/2025", "2025-03-01 25:00", "2025-03-01x"}) {
    EXPECT_EQ(in_utc(text), "no time") << text;
  }
}

TEST(Time, PlacesTimesThatClocksSkipOrRepeat) {
  EXPECT_EQ(in_utc("2025-03-30 02:30"), "2025-03-30T01:30:00+00:00");
  EXPECT_EQ(in_utc("2025-10-26 02:30"), "2025-10-26T01:30:00+00:00");
  const WallTime repeated = parse_time("2025-10-26 02:30").value_or(WrittenTime{}).time;
  EXPECT_EQ(format_time(berlin().earliest_after(repeated)), "2025-10-26T02:00:00");
}

TEST(Types, WidenWithoutLoss) {
  const auto both = [](const char* left, const char* right) {
    return wider(Type::parse(left), Type::parse(right)).name();
  };
  EXPECT_EQ(both("INTEGER", "BIGINT"), "BIGINT");
  EXPECT_EQ(both("INTEGER", "DECIMAL(4,2)"), "DECIMAL(12,2)");
  EXPECT_EQ(both("DATE", "TIMESTAMP"), "TIMESTAMP");
  EXPECT_EQ(both("SMALLINT[]", "INTEGER[]"), "INTEGER[]");
  EXPECT_EQ(both("DATE", "INTEGER"), "VARCHAR");
}

}  // namespace
}  // namespace tidemark
