#pragma once

#include <curl/curl.h>

#include <memory>
#include <string>

namespace tidemark {

/// A URL as curl parses it. `flags` are curl's.
class Url {
 public:
  bool set(CURLUPart which, const std::string& text, unsigned flags = 0) {
    return curl_url_set(handle_.get(), which, text.c_str(), flags) == CURLUE_OK;
  }

  /// Empty if it has none.
  [[nodiscard]] std::string part(CURLUPart which, unsigned flags = 0) const {
    char* text = nullptr;
    curl_url_get(handle_.get(), which, &text, flags);
    const std::unique_ptr<char, void (*)(void*)> owner(text, curl_free);
    return text == nullptr ? "" : text;
  }

  [[nodiscard]] CURLU* handle() const { return handle_.get(); }

 private:
  std::unique_ptr<CURLU, void (*)(CURLU*)> handle_{curl_url(), curl_url_cleanup};
};

}  // namespace tidemark
