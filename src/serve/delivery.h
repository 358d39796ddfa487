#pragma once

#include <stop_token>
#include <string>

#include "project/automation.h"
#include "serve/alerts.h"

namespace tidemark::serve {

/// One alert on its way to one address.
struct Letter {
  Alert alert;
  std::string project;  ///< The name of its folder.
  Instant at;
  std::string address;  ///< `mailto:…`, or a webhook's URL.
  MailSpec mail;

  /// The address without its secrets.
  [[nodiscard]] std::string addressee() const;
};

/// Returns once the other side has accepted it. Errors show no secret.
void deliver(const Letter& letter, const std::stop_token& stop);

}  // namespace tidemark::serve
