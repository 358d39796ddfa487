#pragma once

namespace tidemark {

/// The AWS library must be shut down before main() returns, and cannot be started again.
void finish_with_buckets();

}  // namespace tidemark
