#include "capture/files/push_feed.h"

#include <fmt/format.h>

#include <ranges>
#include <set>
#include <span>

#include "base/probe.h"
#include "capture/files/file_rows.h"
#include "capture/files/inbox.h"
#include "capture/files/pushed_body.h"
#include "model/feed_shape.h"
#include "model/rejects.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

/// Their ids are kept in the state.
constexpr std::size_t kPushesPerCommit = 1000;

using Pushes = std::span<const Push>;

std::string id_of(const Push& push) { return std::to_string(micros(push.received)); }

/// Neighbouring pushes that have the same columns, read as one stream: a statement for each push
/// could not keep up with many small ones.
class Series {
 public:
  struct Leftover {
    std::string file;
    Rejects rejects;
    std::int64_t rows_before_next = 0;
  };

  /// It takes at least the first of `pushes`.
  Series(const Work& work, Pushes pushes, std::function<FileInput(const Push&)> input_of)
      : work_(work),
        pushes_(pushes),
        input_of_(std::move(input_of)),
        held_(work.state.visible_columns()),
        body_(open(pushes.front())),
        shape_(body_->shape),
        columns_(body_->rows->columns()) {}

  [[nodiscard]] const FileColumns& shape() const { return shape_; }

  /// PushedBody::rows, with `__n` and `__logged` as in replay.h. Call it once.
  Stream rows(Progress& progress) {
    Stream all = generated(columns_, [this] { return next(); });
    return observed(numbered(std::move(all), "__n", 1), [this, &progress](std::int64_t count) {
      count_ += count;
      progress.rows_read(count);
    });
  }

  // Once the rows have been read.
  std::size_t taken = 0;
  std::vector<Leftover> leftovers;

 private:
  [[nodiscard]] std::unique_ptr<PushedBody> open(const Push& push) const {
    auto body = std::make_unique<PushedBody>(work_.project, work_.step, held_, input_of_(push));
    // Each row comes a microsecond after the one before it.
    body->rows = numbered(std::move(body->rows), "__logged", micros(push.received));
    return body;
  }

  Batch next() {
    while (body_) {
      if (Batch batch = body_->rows->next()) return batch;
      if (body_->rejects.count > 0) {
        leftovers.push_back({.file = pushes_[taken].name(),
                             .rejects = std::move(body_->rejects),
                             .rows_before_next = count_});
      }
      body_ = ++taken < pushes_.size() ? open(pushes_[taken]) : nullptr;
      if (body_ && (body_->shape.columns != shape_.columns || body_->rows->columns() != columns_))
        body_.reset();
    }
    return nullptr;
  }

  const Work& work_;
  Pushes pushes_;
  std::function<FileInput(const Push&)> input_of_;
  Columns held_;
  std::unique_ptr<PushedBody> body_;
  FileColumns shape_;
  Columns columns_;
  std::int64_t count_ = 0;
};

class PushCapture {
 public:
  PushCapture(Work& work, const FileFeedSpec& spec)
      : work_(work), spec_(spec), inbox_(work.project, work.name()), store_(work, rules_of(spec)) {}

  void run(Progress& progress, const std::function<void()>& commit) {
    const std::set<std::string> loaded(std::from_range, work_.state.capture.pushes);
    std::vector<Push> waiting;
    std::vector<Push> left_over;
    for (const Push& push : inbox_.waiting())
      (loaded.contains(id_of(push)) ? left_over : waiting).push_back(push);
    remove(left_over);
    if (waiting.empty() && work_.edited()) conform_without_rows(work_.state, {});

    for (const Pushes chunk : waiting | std::views::chunk(kPushesPerCommit)) {
      for (Pushes rest = chunk; !rest.empty();) rest = rest.subspan(load_some(rest, progress));
      work_.state.capture.pushes.assign_range(chunk | std::views::transform(id_of));
      commit();
      remove(chunk);
    }
  }

  /// To the columns that the feed had, that it declares, and that `pushes` have.
  void conform_without_rows(const State& past, Pushes pushes) {
    Columns columns = past.visible_columns();
    for (const Push& push : pushes)
      columns = PushedBody(work_.project, work_.step, columns, input_of(push)).shape.columns;
    if (columns.empty() && declared_fields(spec_).empty()) {
      throw Error(Fault::Data, "nothing has been pushed that could give the feed its columns",
                  "Push some rows, or declare the `fields` so that it can start empty.");
    }
    conform({work_.project,
             work_.step,
             columns,
             input_for(spec_, work_.name(), {}, columns),
             declared_fields(spec_),
             {}});
  }

  [[nodiscard]] const Inbox& inbox() const { return inbox_; }

 private:
  void remove(Pushes loaded) {
    if (!work_.orders.rehearsal) inbox_.remove(loaded);
    work_.state.capture.pushes.clear();
  }

  [[nodiscard]] FileInput input_of(const Push& push) const {
    const LocalFile file = inbox_.file(push);
    FileInput input = input_for(spec_, file.path, file, work_.state.visible_columns());
    input.expected.append_range(late_fields_);
    return input;
  }

  Columns conform(const FileColumns& shape) {
    Columns columns = fit_to_history(work_, shape.columns);
    store_.conform(columns, shape.key);
    work_.state.journal.unfilled.clear();  // There is no source to ask for a new column's past.
    is_absent(columns);
    return columns;
  }

  /// A row that `where` turns down takes its key out of the feed, as it would in a source's.
  std::string is_absent(const Columns& columns) {
    std::string gone = is_gone(work_, spec_, columns);
    if (!spec_.where) return gone;
    return fmt::format("{} OR NOT coalesce({}, FALSE)", gone,
                       bind_condition(work_, *spec_.where, columns, work_.name()));
  }

  /// Returns how many it has loaded, which is none if it has only learned of another field.
  std::size_t load_some(Pushes pushes, Progress& progress) {
    try {
      Series series(work_, pushes, [this](const Push& push) { return input_of(push); });
      const Temp read = work_.temp(*series.rows(progress));
      const Temp events = work_.temp(events_from(read, conform(series.shape())));
      store_.replay(events, false);
      note_rejects(series.leftovers, events);
      probe("capture.pushes", static_cast<std::int64_t>(series.taken));
      return series.taken;
    } catch (const NewField& field) {
      late_fields_.push_back(field.name);
      return 0;
    }
  }

  /// Each row is a transaction of its own.
  std::string events_from(const Temp& read, const Columns& columns) {
    const Names values = casts(work_, columns);
    return fmt::format(
        R"(SELECT {}, __n, __n AS __txn, __logged, 0 AS __era, CASE WHEN {} THEN -1 ELSE 1 END AS __sign,
                  0 AS __print, CAST(NULL AS BIGINT) AS __replaced
           FROM (SELECT {}, {}, __n, __logged FROM {} r) AS {})",
        sql::list(names_of(columns)), is_absent(columns), join(values), kChangeField, read.name,
        sql::quote(work_.name()));
  }

  /// A reject leaves the list when a later push brings its key.
  void note_rejects(std::vector<Series::Leftover>& leftovers, const Temp& events) {
    const auto comes_after = [&](std::int64_t row) -> std::string {
      if (work_.state.is_bag()) return "FALSE";
      return fmt::format("key IN (SELECT {} FROM {} e WHERE __n > {})",
                         work_.dialect.json_object(pick(work_.state.columns, work_.state.key)),
                         events.name, row);
    };
    drop_rejects(work_, comes_after(0));
    for (auto& [file, rejects, rows] : leftovers) {
      list_rejects(work_, rejects, file);
      drop_rejects(work_, fmt::format("file = {} AND {}", sql::literal(file), comes_after(rows)));
    }
  }

  Work& work_;
  const FileFeedSpec& spec_;
  Inbox inbox_;
  FeedStore store_;
  Names late_fields_;
};

}  // namespace

void capture_pushes(Work& work, const FileFeedSpec& spec, Progress& progress,
                    const std::function<void()>& commit) {
  PushCapture(work, spec).run(progress, commit);
}

void capture_push_shape(Work& work, const FileFeedSpec& spec, const State* past) {
  PushCapture capture(work, spec);
  capture.conform_without_rows(past == nullptr ? State{} : *past, capture.inbox().waiting());
}

}  // namespace tidemark
