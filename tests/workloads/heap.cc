// Every form of new, as a program or as a plugin.
#include <cstdint>
#include <cstdlib>
#include <new>

// NOLINTBEGIN: it leaks on purpose.

struct alignas (128) Wide {
  char bytes[256];
};

static void *volatile kept;
static volatile size_t too_much = SIZE_MAX / 2 - 4096;

template <typename T>
static T *
keep (T *block)
{
  kept = block;
  return block;
}

extern "C" __attribute__ ((noipa)) void
use_operators ()
{
  delete keep (new long);
  delete[] keep (new char[100]);
  delete keep (new (std::nothrow) int);
  delete[] keep (new (std::nothrow) char[1000]);
  delete keep (new Wide);
  delete[] keep (new (std::nothrow) Wide[2]);
  keep (new char[77]);
}

extern "C" __attribute__ ((noipa)) void
enter ()
{
  static bool was_handled;

  std::set_new_handler ([] {
    was_handled = true;
    std::set_new_handler (nullptr);
  });
  try {
    keep (new char[too_much]);
    abort ();
  } catch (const std::bad_alloc &) {
  }
  if (!was_handled || keep (new (std::nothrow) char[too_much]) != nullptr)
    abort ();
  use_operators ();
  kept = nullptr;
}

int
main ()
{
  enter ();
  return 0;
}

// NOLINTEND
