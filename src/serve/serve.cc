#include "serve/serve.h"

#include <fmt/format.h>

#include "serve/home.h"
#include "serve/scheduler.h"
#include "serve/web/site.h"

namespace tidemark::serve {

void serve(const std::filesystem::path& folder, const Options& options, const Log& log) {
  const Endpoint endpoint = Endpoint::parse(options.listen);
  const auto edition = read_edition(read_project_file(folder), std::filesystem::canonical(folder));
  const Home home(edition->project.folder);
  Scheduler scheduler(edition, log);
  Site site(scheduler, Gate(home.token(), endpoint.host, options.hosts), log);
  const HttpServer server(endpoint,
                          [&](const HttpRequest& request) { return site.answer(request); });
  log({.kind = "listening",
       .message = fmt::format("listening on http://{}/ with the token in {}",
                              server.endpoint().text(), home.token_origin())});
  try {
    scheduler.run();
  } catch (const Error& error) {
    if (error.fault() != Fault::Interrupted) throw;
  }
  log({.kind = "stopped", .message = "stopped"});
}

}  // namespace tidemark::serve
