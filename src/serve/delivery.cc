// SMTP and webhooks, through libcurl.
#include "serve/delivery.h"

#include <curl/curl.h>
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <memory>

#include "base/authorities.h"
#include "files/url.h"
#include "serve/json.h"
#include "serve/web/addresses.h"

namespace tidemark::serve {
namespace {

using List = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

List list_of(const Names& lines) {
  curl_slist* list = nullptr;
  for (const std::string& line : lines) list = curl_slist_append(list, line.c_str());
  return {list, curl_slist_free_all};
}

std::string part_of(const std::string& url, CURLUPart which) {
  Url parsed;
  parsed.set(CURLUPART_URL, url);
  return parsed.part(which);
}

/// A mail header may hold only ASCII; anything else goes as the encoded words of RFC 2047.
std::string header_text(std::string_view text) {
  const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~'; };
  if (text.size() < 900 && std::ranges::all_of(text, is_plain)) return std::string(text);
  Names words(1);
  for (const unsigned char byte : text) {
    const bool continues_a_character = (byte & 0xC0) == 0x80;
    if (words.back().size() >= 45 && !continues_a_character) words.emplace_back();
    words.back() += fmt::format("={:02X}", byte < ' ' ? ' ' : byte);
  }
  return "=?UTF-8?Q?" + join(words, "?=\r\n =?UTF-8?Q?") + "?=";
}

class Transfer {
 public:
  Transfer(const std::string& url, std::stop_token stop) : stop_(std::move(stop)) {
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_NOSIGNAL, 1L);
    if (const std::string file = authorities(); !file.empty()) set(CURLOPT_CAINFO, file.c_str());
    set(CURLOPT_TIMEOUT, 30L);
    set(
        CURLOPT_WRITEFUNCTION, +[](char* /*data*/, std::size_t /*one*/, std::size_t size,
                                   void* /*none*/) { return size; });
    set(CURLOPT_NOPROGRESS, 0L);
    set(CURLOPT_XFERINFODATA, &stop_);
    set(
        CURLOPT_XFERINFOFUNCTION, +[](void* token, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
          return static_cast<std::stop_token*>(token)->stop_requested() ? 1 : 0;
        });
  }

  [[nodiscard]] CURL* handle() const { return handle_.get(); }
  void set(CURLoption option, auto value) { curl_easy_setopt(handle(), option, value); }

  void perform() const {
    const CURLcode code = curl_easy_perform(handle());
    long status = 0;
    curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
    // In both protocols, 2xx means done.
    if (code == CURLE_OK && status / 100 == 2) return;
    if (code == CURLE_OK)
      throw Error(Fault::Source, fmt::format("it answered with status {}", status));
    throw Error(Fault::Source, fmt::format("{}{}", curl_easy_strerror(code),
                                           status >= 400 ? fmt::format(" ({})", status) : ""));
  }

 private:
  std::stop_token stop_;
  std::unique_ptr<CURL, void (*)(CURL*)> handle_{curl_easy_init(), curl_easy_cleanup};
};

std::string subject_of(const Letter& letter) {
  return fmt::format("tidemark, {}: {}", letter.project, letter.alert.headline);
}

void send_mail(const Letter& letter, const std::stop_token& stop) {
  const MailSpec& mail = letter.mail;
  const std::string to = letter.addressee();
  const List recipients = list_of({"<" + to + ">"});
  const List headers = list_of(
      {"From: " + mail.from, "To: " + to, "Subject: " + header_text(subject_of(letter)),
       fmt::format("Date: {:%a, %d %b %Y %T} +0000", floor<std::chrono::seconds>(letter.at)),
       fmt::format("Message-ID: <{}.{}.{}>", micros(letter.at),
                   fingerprint(to + subject_of(letter)), mail.from),
       "Auto-Submitted: auto-generated"});
  const std::string text =
      join(split(letter.alert.headline + ".\n\n" + letter.alert.advice + "\n", '\n'), "\r\n");

  Transfer transfer(mail.url, stop);
  const std::unique_ptr<curl_mime, void (*)(curl_mime*)> body(curl_mime_init(transfer.handle()),
                                                              curl_mime_free);
  curl_mimepart* part = curl_mime_addpart(body.get());
  curl_mime_data(part, text.data(), text.size());
  curl_mime_type(part, "text/plain; charset=utf-8");
  curl_mime_encoder(part, "quoted-printable");
  // A password never crosses a network in the clear.
  const bool needs_tls =
      !part_of(mail.url, CURLUPART_USER).empty() && !is_loopback(part_of(mail.url, CURLUPART_HOST));
  transfer.set(CURLOPT_USE_SSL, needs_tls ? CURLUSESSL_ALL : CURLUSESSL_TRY);
  if (!mail.ca_file.empty()) transfer.set(CURLOPT_CAINFO, mail.ca_file.c_str());
  transfer.set(CURLOPT_MAIL_FROM, ("<" + mail.from + ">").c_str());
  transfer.set(CURLOPT_MAIL_RCPT, recipients.get());
  transfer.set(CURLOPT_HTTPHEADER, headers.get());
  transfer.set(CURLOPT_MIMEPOST, body.get());
  transfer.perform();
}

void call_webhook(const Letter& letter, const std::stop_token& stop) {
  const std::string body = text_of({{"event", letter.alert.event},
                                    {"project", letter.project},
                                    {"job", letter.alert.job},
                                    {"at", format_time(letter.at, Zone{})},
                                    {"text", subject_of(letter) + "\n\n" + letter.alert.advice}});
  const List headers = list_of({"Content-Type: application/json"});
  Transfer transfer(letter.address, stop);
  transfer.set(CURLOPT_HTTPHEADER, headers.get());
  transfer.set(CURLOPT_POSTFIELDS, body.c_str());
  transfer.perform();
}

}  // namespace

std::string Letter::addressee() const {
  if (address.starts_with(kMailto)) return address.substr(kMailto.size());
  return "the webhook at " + part_of(address, CURLUPART_HOST);
}

void deliver(const Letter& letter, const std::stop_token& stop) {
  (letter.address.starts_with(kMailto) ? send_mail : call_webhook)(letter, stop);
}

}  // namespace tidemark::serve
