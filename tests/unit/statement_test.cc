#include "warehouse/statement.h"

#include <gtest/gtest.h>

namespace tidemark {
namespace {

TEST(Tokens, SpellTheTextAgain) {
  for (const std::string sql : {"SELECT 'it''s', \"a\"\"b\" /* ' */ + 1.5e3 -- \"\n FROM 表",
                                "E'\\'' || $x$ ' $ $x$ || $1", "'never closed", "\"", "$"}) {
    EXPECT_EQ(sql::Tokens(sql).spelled(), sql);
  }
}

TEST(Tokens, AListIsSplitOutsideBracketsAndQuotes) {
  EXPECT_EQ(sql::items_of("f(a, b), ',', \"x,y\", ARRAY[1, 2], E'\\',', $$,$$"),
            (Names{"f(a, b)", "','", "\"x,y\"", "ARRAY[1, 2]", "E'\\','", "$$,$$"}));
}

TEST(Tokens, TellAColumnFromAWordOfSql) {
  const sql::Tokens tokens(
      "CASE WHEN extract(year FROM Sold) > upper(x::text) THEN DATE '2025-01-01' + "
      "INTERVAL '1' day ELSE CAST(\"End\" AS timestamp with time zone) END");
  for (const char* column : {"sold", "x", "end"}) EXPECT_TRUE(tokens.refers_to(column)) << column;
  for (const char* word : {"year", "upper", "text", "date", "day", "timestamp", "time", "zone"})
    EXPECT_FALSE(tokens.refers_to(word)) << word;
}

TEST(Statement, AnUpdate) {
  const Statement update(
      R"(UPDATE _tidemark."A:b" j SET "x y" = a IS DISTINCT FROM b, z = f(1, ' WHERE ')
         FROM (SELECT 1 FROM t WHERE c) d WHERE j.k = d.k)");
  EXPECT_EQ(update.target, (TableName{.schema = "_tidemark", .name = "A:b"}));
  EXPECT_EQ(update.alias, "j");
  EXPECT_EQ(update.columns, (Names{"x y", "z"}));
  EXPECT_EQ(update.values, (Names{"a IS DISTINCT FROM b", "f(1, ' WHERE ')"}));
  EXPECT_EQ(update.rows, "(SELECT 1 FROM t WHERE c) d");
  EXPECT_EQ(update.condition, "j.k = d.k");
}

TEST(Statement, AnInsertWithAndWithoutColumns) {
  EXPECT_EQ(Statement("INSERT INTO t (a, \"from\") VALUES (1, 2)").columns, (Names{"a", "from"}));
  EXPECT_EQ(Statement("INSERT INTO t (SELECT 1)").rows, "(SELECT 1)");
}

TEST(Statement, OtherFormsAreRefused) {
  EXPECT_THROW(Statement("ALTER TABLE t ADD c INTEGER"), std::logic_error);
}

}  // namespace
}  // namespace tidemark
