#include "base/interrupt.h"

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "base/error.h"

namespace tidemark {
namespace {

std::stop_source& stop_source() {
  static std::stop_source source;
  return source;
}

}  // namespace

void watch_for_interrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals, source = stop_source()] {
    int received = 0;
    sigwait(&signals, &received);
    // On a thread of its own, since a callback may wait on a dead network.
    std::thread([stopper = source] mutable { stopper.request_stop(); }).detach();
    std::this_thread::sleep_for(std::chrono::seconds{2});
    std::_Exit(kInterruptedStatus);
  }).detach();
}

std::stop_token interruption() { return stop_source().get_token(); }

void throw_if_interrupted() {
  if (stop_source().stop_requested()) throw Error(Fault::Interrupted, "interrupted");
}

}  // namespace tidemark
