#include "engine/visitors.h"

namespace tidemark {

Visitors::Pass::Pass(Visitors& visitors, bool alone) : visitors_(visitors) {
  std::unique_lock lock(visitors.mutex_);
  visitors.changed_.wait(lock, [&] {
    return visitors.is_abandoned_ || (alone ? visitors.present_ == 0 : !visitors.is_reserved_);
  });
  visitors.is_reserved_ = alone;
  ++visitors.present_;
  left_before_ = visitors.left_;
}

Visitors::Pass::~Pass() {
  const std::scoped_lock lock(visitors_.mutex_);
  visitors_.is_reserved_ = false;
  --visitors_.present_;
  ++visitors_.left_;
  visitors_.changed_.notify_all();
}

bool Visitors::Pass::had_company() const {
  const std::scoped_lock lock(visitors_.mutex_);
  return visitors_.present_ > 1 || visitors_.left_ > left_before_;
}

void Visitors::abandon() {
  const std::scoped_lock lock(mutex_);
  is_abandoned_ = true;
  changed_.notify_all();
}

}  // namespace tidemark
