#pragma once

#include <semaphore>

#include "serve/intake.h"
#include "serve/json.h"
#include "serve/scheduler.h"
#include "serve/web/gate.h"

namespace tidemark::serve {

/// Every address that the server answers.
class Site {
 public:
  Site(Scheduler& scheduler, Gate gate, Log log);

  HttpResponse answer(const HttpRequest& request);

 private:
  HttpResponse route(const HttpRequest& request);
  HttpResponse get(const HttpRequest& request);
  HttpResponse post(const HttpRequest& request);
  HttpResponse sign_in(const HttpRequest& request);
  HttpResponse step_page(const HttpRequest& request);
  HttpResponse rejects_file(const HttpRequest& request);
  HttpResponse refusal(const HttpRequest& request, int status, const std::string& message);
  [[nodiscard]] HttpResponse page(const HttpRequest& request, const std::string& name,
                                  Json view) const;
  Findings inspect(Errand errand, const Edition& edition, Duration patience);

  Scheduler& scheduler_;
  Gate gate_;
  Log log_;
  Intake intake_{scheduler_};
  std::counting_semaphore<> inspections_{2};
};

}  // namespace tidemark::serve
