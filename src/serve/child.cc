#include "serve/child.h"

#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>
#include <vector>

#include "base/interrupt.h"

namespace tidemark::serve {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kTimeToUnwind = 1s;

/// A process whose standard input and output are one socket. It does not outlive this.
class Child {
 public:
  explicit Child(Names arguments) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail(errno);
    arguments.insert(arguments.begin(), "tidemark");
    std::vector<char*> words;
    for (std::string& argument : arguments) words.push_back(argument.data());
    words.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    // By this name it is the same release, even after an upgrade has replaced the file.
    const int error = posix_spawn(&id_, "/proc/self/exe", &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    socket_ = ends[0];
    if (error == 0) return;
    close(socket_);
    fail(error);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    close(socket_);
    if (id_ == 0) return;
    signal(SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  void signal(int number) const { kill(id_, number); }

  void give(std::string_view input) const {
    while (!input.empty()) {
      const ssize_t sent = send(socket_, input.data(), input.size(), MSG_NOSIGNAL);
      if (sent < 0) break;
      input.remove_prefix(sent);
    }
    shutdown(socket_, SHUT_WR);
  }

  /// Appends what it writes within a moment. False once it has ended.
  bool read_into(std::string& output) const {
    pollfd readable{.fd = socket_, .events = POLLIN};
    if (poll(&readable, 1, 100) <= 0) return true;
    std::array<char, 1 << 16> block{};
    const ssize_t size = read(socket_, block.data(), block.size());
    if (size > 0) output.append(block.data(), size);
    return size > 0;
  }

  std::string wait() {
    int status = 0;
    waitpid(std::exchange(id_, 0), &status, 0);
    return WIFSIGNALED(status) ? fmt::format("signal {}", WTERMSIG(status))
                               : fmt::format("exit status {}", WEXITSTATUS(status));
  }

 private:
  [[noreturn]] static void fail(int error) {
    throw std::system_error(error, std::generic_category(), "cannot start a process");
  }

  pid_t id_ = 0;
  int socket_ = -1;
};

}  // namespace

std::string run_child(Names arguments, std::string_view input, std::optional<Duration> patience,
                      const std::function<void(std::string_view)>& hear) {
  Child child(std::move(arguments));
  child.give(input);
  const auto began = Clock::now();
  std::optional<Clock::time_point> told_to_stop;
  std::string output;
  for (std::size_t searched = 0; child.read_into(output); searched = output.size()) {
    for (std::size_t end = 0; (end = output.find('\n', searched)) != std::string::npos;) {
      hear(std::string_view(output).substr(0, end));
      output.erase(0, end + 1);
      searched = 0;
    }
    const auto now = Clock::now();
    if (told_to_stop) {
      if (now > *told_to_stop + kTimeToUnwind) child.signal(SIGKILL);
    } else if (interruption().stop_requested() || (patience && now > began + *patience)) {
      child.signal(SIGTERM);
      told_to_stop = now;
    }
  }
  return child.wait();
}

void end_with_parent() {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  prctl(PR_SET_NAME, "tidemark");
}

}  // namespace tidemark::serve
