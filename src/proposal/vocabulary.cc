#include "proposal/vocabulary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "proposal/phrase.h"

namespace tidemark::proposal {
namespace {

constexpr WordList kIdentifiers = "id key fk uuid guid code number num no nr";
constexpr WordList kAroundTimes = "date time timestamp ts dt at on when utc gmt";
constexpr WordList kTotals = "amount amt total subtotal revenue sales value net gross";
constexpr WordList kSums =
    "cost fee tax vat freight charge profit tip weight volume duration seconds minutes hours "
    "distance bytes count points clicks views cents";
constexpr WordList kQuantities = "quantity qty units";

std::string singular(std::string word) {
  const Phrase phrase(word);
  if (word.size() < 4 || !word.ends_with('s') || phrase.has_ending("ss us is series species news"))
    return word;
  if (word.ends_with("ies") && !phrase.has_ending("movies cookies"))
    return word.replace(word.size() - 3, 3, "y");
  word.resize(word.size() - (phrase.has_ending("sses ches shes xes tuses") ? 2 : 1));
  return word;
}

bool is_secret(const Phrase& name, const Type& type) {
  if (name.ends_in("pin cvv cvc")) return true;
  if (type.is_number() || type.is_time() || type.is(Kind::Boolean) ||
      name.ends_in("id type name symbol")) {
    return false;
  }
  return name.has("pwd pw secret secrets token tokens otp totp jwt") || name.ends_in("pass salt") ||
         name.has_ending("secret token") ||
         name.holds(
             "password passwd passphrase passcode passhash pwhash pinhash credential apikey "
             "privatekey accesskey secretkey authkey signingkey encryptionkey sessionkey "
             "activationkey recoverycode backupcode securitystamp cardnumber");
}

/// Whether it dates one of `verbs` done to the whole row: `updated_at`, but not `price_updated_at`.
bool dates_the_row(const Phrase& name, WordList verbs, std::string_view noun) {
  return name.holds(verbs) && name.is_made_of(fmt::format("{} {} last row record sys {}", verbs,
                                                          kAroundTimes, Phrase(noun).letters()));
}

Meaning meaning_of_time(const TableColumn& column, std::string_view noun) {
  const Phrase name(column.name);
  if (column.stamped ||
      dates_the_row(
          name, "update updated modify modified modification changed edited write written", noun)) {
    return Meaning::LastWrite;
  }
  if (dates_the_row(name, "create created creation insert inserted entry entered added", noun))
    return Meaning::Creation;
  const bool describes =
      name.has("dob born due last next since until valid hire hired joined deleted changed") ||
      name.holds("birth hiredate expir effective updated modified founded release regist signup");
  return describes ? Meaning::Detail : Meaning::Moment;
}

Meaning meaning_of_number(const Phrase& name, const Type& type) {
  if (name.ends_in(kIdentifiers) || name.ends_in(kAroundTimes) ||
      name.has("rate ratio percent percentage pct avg average min max balance limit")) {
    return Meaning::Detail;
  }
  if (name.has(kQuantities) || name.holds("quantity") || name.has_ending("qty"))
    return Meaning::Quantity;
  if (name.holds("price") || (name.has("unit") && name.has("cost amount")))
    return name.holds("total extended") ? Meaning::Amount : Meaning::Price;
  if (name.has(kTotals) || name.has(kSums) || name.has_ending("amount total"))
    return Meaning::Amount;
  // An integer of unknown purpose is more often a code than a count.
  const bool is_level = name.has("discount score rating level lat lon lng") ||
                        name.holds("latitude longitude temperature");
  return type.is_integer() || is_level ? Meaning::Detail : Meaning::Amount;
}

}  // namespace

std::string noun_of(std::string_view table) {
  Names words = Phrase(table).words();
  if (words.empty()) return "table";
  if (words.size() > 1 && Phrase(words.front()).has("tbl t dim fact fct"))
    words.erase(words.begin());
  words.back() = singular(words.back());
  return join(words, "_");
}

bool names_event(std::string_view noun) {
  return Phrase(noun).ends_in(
      "order invoice payment sale purchase transaction transfer shipment delivery return refund "
      "booking reservation rental loan visit trip ride call click event log entry posting receipt "
      "charge claim reading measurement movement header");
}

bool names_line(std::string_view noun) {
  const Phrase name(noun);
  return name.has_ending("line item detail position") && !name.has("airline pipeline") &&
         !contains({"line", "item", "detail", "position"}, noun);
}

bool names_party(std::string_view noun) {
  return Phrase(noun).ends_in(
      "customer client user member person people contact employee staff agent driver patient "
      "student supplier vendor company organization organisation store shop branch warehouse");
}

bool names_thing(std::string_view noun) {
  return names_party(noun) ||
         Phrase(noun).ends_in(
             "product variant article account address location device vehicle campaign");
}

bool names_plumbing(std::string_view noun) {
  const Phrase name(noun);
  return name.has("tidemark flyway alembic databasechangelog databasechangeloglock sysdiagram") ||
         name.ends_in("migration");
}

Meaning meaning_of(const TableColumn& column, std::string_view noun) {
  const Phrase name(column.name);
  if (is_secret(name, column.type)) return Meaning::Secret;
  if (column.type.is(Kind::Blob)) return Meaning::Bulk;
  if (column.type.is_time()) return meaning_of_time(column, noun);
  if (column.type.is_number()) return meaning_of_number(name, column.type);
  const std::string own = Phrase(noun).letters();
  const bool is_label =
      name.letters() == own ||
      (name.has_ending("name title label") &&
       name.is_made_of("name title label first last given family sur full display company " + own));
  return is_label && column.type.is(Kind::Text) ? Meaning::Label : Meaning::Detail;
}

Reference::Reference(std::string_view column) {
  const Phrase name(column);
  stem = name.snake();
  if (name.ends_in(kIdentifiers)) {
    ending = name.words().back();
  } else if (name.has_ending("id key")) {
    ending = name.has_ending("id") ? "id" : "key";
  }
  stem = Phrase(stem.substr(0, stem.size() - ending.size())).snake();
}

bool Reference::suits(std::string_view key) const {
  return Phrase(ending).has("id key fk") || (!ending.empty() && ending == Reference(key).ending);
}

bool Reference::means_own_table() const { return stem == "parent"; }

bool names_own_key(std::string_view column, std::string_view noun) {
  const Reference reference(column);
  return Phrase(column).is_made_of("sku") ||
         (!reference.ending.empty() &&
          (reference.stem.empty() || Phrase(noun).ends_in(Phrase(reference.stem))));
}

bool names_time(std::string_view column) {
  const Phrase name(column);
  return name.ends_in(kAroundTimes) || name.holds("date time") ||
         name.has("day created updated modified");
}

bool names_code(std::string_view column) {
  return Phrase(column).holds("zip postal postcode phone mobile isbn barcode");
}

bool names_plain_label(std::string_view column) {
  return Phrase(column).is_made_of("name title label");
}

bool names_passing_detail(std::string_view column) {
  const Phrase name(column);
  return name.has("name fax url note notes comment comments bio") ||
         name.holds("email phone mobile description username website photo image fulltext");
}

bool names_deletion(std::string_view column) {
  const Phrase name(column);
  return name.holds("deleted") && name.is_made_of(fmt::format("is deleted {}", kAroundTimes));
}

bool names_currency(std::string_view column) { return Phrase(column).holds("currency"); }
bool names_discount(std::string_view column) { return Phrase(column).holds("discount"); }

bool names_total(std::string_view column) {
  const Phrase name(column);
  return name.is_made_of(fmt::format("{} line item row extended price cents", kTotals));
}

bool is_bare_in_sql(std::string_view column) {
  const Phrase name(column);
  const auto is_plain = [](unsigned char c) { return std::isalpha(c) != 0 || c == '_'; };
  return std::ranges::all_of(column, is_plain) &&
         (name.has(kTotals) || name.has(kSums) || name.has(kQuantities) || name.holds("price"));
}

int rank_as_event_time(const TableColumn& column, std::string_view noun) {
  constexpr std::size_t kStemLength = 4;  // As in `shipment` and `shipped_at`.
  const Phrase name(column.name);
  const Phrase table(noun);
  if (column.meaning == Meaning::Creation) return 2;
  if (name.is_made_of(kAroundTimes) || name.holds(table.words().back().substr(0, kStemLength)))
    return 0;
  const bool comes_later =
      name.has("end ended paid") ||
      name.holds("ship deliver return cancel complet close finish refund approv requir confirm");
  return comes_later ? 3 : 1;
}

std::optional<std::size_t> rank_as_group(std::string_view column) {
  const Phrase name(column);
  const Names best_first =
      split("category genre segment region country channel department brand status type", ' ');
  const auto found = std::ranges::find_if(best_first, [&](const std::string& word) {
    return name.ends_in(word) || name.has_ending(word + "name");
  });
  if (found == best_first.end()) return std::nullopt;
  // `country` before `manager_country`.
  return (found - best_first.begin()) +
         (name.words().front().starts_with(*found) ? 0 : best_first.size());
}

}  // namespace tidemark::proposal
