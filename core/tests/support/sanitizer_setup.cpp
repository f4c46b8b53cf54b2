#include <cstdlib>

namespace {

/// The driver is not built for the sanitizers, so the tests that need a GPU are skipped.
[[maybe_unused]] const int kHideGpus = setenv("CUDA_VISIBLE_DEVICES", "", 1);

/// Some tests run out of memory on purpose.
constexpr const char* kOptions = "allocator_may_return_null=1";

}  // namespace

// NOLINTBEGIN(*-reserved-identifier, *-identifier-naming)
extern "C" const char* __asan_default_options() { return kOptions; }
extern "C" const char* __tsan_default_options() { return kOptions; }
// NOLINTEND(*-reserved-identifier, *-identifier-naming)
