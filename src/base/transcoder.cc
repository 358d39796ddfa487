#include "base/transcoder.h"

#include <iconv.h>

#include <cerrno>

namespace tidemark {

Transcoder::Transcoder(const std::string& from, const std::string& to)
    : converter_(iconv_open(to.c_str(), from.c_str()), iconv_close) {}

bool Transcoder::convert(std::string_view& bytes, std::string& out) {
  int failure = 0;
  const std::size_t before = out.size();
  std::size_t room = (bytes.size() * 4) + 8;
  out.resize_and_overwrite(before + room, [&](char* buffer, std::size_t size) {
    char* from = const_cast<char*>(bytes.begin());  // iconv does not write there.
    char* to = buffer + before;
    std::size_t left = bytes.size();
    if (iconv(converter_.get(), &from, &left, &to, &room) == static_cast<std::size_t>(-1))
      failure = errno;
    bytes.remove_prefix(bytes.size() - left);
    return size - room;
  });
  return failure != EILSEQ;
}

}  // namespace tidemark
