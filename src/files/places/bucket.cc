// S3, through Arrow.
#include "files/places/bucket.h"

#include <arrow/buffer.h>
#include <arrow/filesystem/s3fs.h>
#include <arrow/io/file.h>
#include <fmt/format.h>

#include <cstdlib>

#include "base/authorities.h"
#include "base/interrupt.h"
#include "files/places/place.h"

namespace tidemark {
namespace {

arrow::Status copy(arrow::io::InputStream& from, arrow::io::OutputStream& to) {
  constexpr std::int64_t kBlockSize = 16 << 20;
  while (true) {
    throw_if_interrupted();
    ARROW_ASSIGN_OR_RAISE(const auto block, from.Read(kBlockSize));
    if (block->size() == 0) return to.Close();
    ARROW_RETURN_NOT_OK(to.Write(block));
  }
}

class Bucket final : public Place {
 public:
  explicit Bucket(const SourceSpec& spec) : name_(spec.name.text) {
    static const arrow::Status started =
        arrow::fs::InitializeS3({.log_level = arrow::fs::S3LogLevel::Off});
    check(started, "start");
    std::string url = spec.location;
    // Otherwise Arrow asks Amazon for the bucket's region, wherever the bucket is.
    const char* region = std::getenv("AWS_REGION");
    if (region == nullptr && std::getenv("AWS_ENDPOINT_URL") != nullptr) region = "us-east-1";
    if (region != nullptr && !url.contains("region=")) {
      url += fmt::format("{}region={}", url.contains('?') ? '&' : '?', region);
    }
    auto options = arrow::fs::S3Options::FromUri(url, &root_);
    if (!options.ok()) {  // Arrow's message may repeat the URL, secret and all.
      throw Error(Fault::Source, fmt::format("cannot use the URL of {}", name_),
                  "Write s3://BUCKET/PREFIX, and set AWS_REGION.");
    }
    options->retry_strategy = arrow::fs::S3RetryStrategy::GetAwsStandardRetryStrategy(3);
    options->background_writes = false;
    options->tls_ca_file_path = authorities(spec.ca_file);
    files_ = checked(arrow::fs::S3FileSystem::Make(*options), "connect");
    root_ += '/';
  }

  Names list(const std::string& folder) override {
    arrow::fs::FileSelector selector;
    selector.base_dir = root_ + folder;
    selector.allow_not_found = true;
    Names names;
    for (const auto& info : checked(files_->GetFileInfo(selector), "list " + selector.base_dir)) {
      names.push_back(info.base_name());
    }
    // A prefix that nothing has is empty, but a bucket that does not exist is a mistake.
    const std::string bucket = root_.substr(0, root_.find('/'));
    if (names.empty() && !checked(files_->GetFileInfo(bucket), "find " + bucket).IsDirectory()) {
      check(arrow::Status::IOError("no such bucket"), "find " + bucket);
    }
    return names;
  }

  std::optional<FileStatus> status(const std::string& name) override {
    const auto info = checked(files_->GetFileInfo(root_ + name), "look at " + name);
    if (!info.IsFile()) return std::nullopt;
    const auto modified = std::chrono::floor<Duration>(info.mtime());
    return FileStatus{.signature = fmt::format("{}:{}", info.size(), micros(modified)),
                      .size = info.size(),
                      .modified = modified};
  }

  LocalFile fetch(const std::string& name) override {
    const std::string action = "download " + name;
    LocalFile local = LocalFile::temporary();
    const auto from = checked(files_->OpenInputFile(root_ + name), action);
    check(copy(*from, *checked(arrow::io::FileOutputStream::Open(local.path), action)), action);
    if (std::cmp_not_equal(std::filesystem::file_size(local.path),
                           checked(from->GetSize(), action))) {
      check(arrow::Status::IOError("the transfer was cut short"), action);
    }
    return local;
  }

  void publish(const Names& names, const FileWriter& write) override {
    std::vector<LocalFile> drafts;
    for (std::size_t i = 0; i < names.size(); ++i)
      write(i, drafts.emplace_back(LocalFile::temporary()).path);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string action = "upload " + names[i];
      const auto to = checked(files_->OpenOutputStream(root_ + names[i]), action);
      try {
        check(copy(*checked(arrow::io::ReadableFile::Open(drafts[i].path), action), *to), action);
      } catch (...) {
        std::ignore = to->Abort();  // Closing would publish what there is.
        throw;
      }
    }
  }

  void remove(const std::string& name) override {
    if (status(name)) check(files_->DeleteFile(root_ + name), "remove " + name);
  }

 private:
  void check(const arrow::Status& status, const std::string& action) const {
    if (status.ok()) return;
    throw Error(Fault::Source, fmt::format("cannot {} at {}: {}", action, name_, status.message()),
                "Check the bucket, the endpoint and the AWS_ keys, and run again.");
  }

  template <typename Value>
  [[nodiscard]] Value checked(arrow::Result<Value> result, const std::string& action) const {
    check(result.status(), action);
    return std::move(result).ValueUnsafe();
  }

  std::string name_;
  std::string root_;
  std::shared_ptr<arrow::fs::S3FileSystem> files_;
};

}  // namespace

void finish_with_buckets() {
  if (arrow::fs::IsS3Initialized()) std::ignore = arrow::fs::FinalizeS3();
}

std::unique_ptr<Place> open_bucket(const SourceSpec& spec) {
  return std::make_unique<Bucket>(spec);
}

}  // namespace tidemark
