#include "events/capabilities.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

EmberCapabilities
ember_capabilities_get (void)
{
  struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
  struct __user_cap_data_struct halves[2] = { 0 };

  syscall (SYS_capget, &header, halves);
  return (EmberCapabilities){ (uint64_t) halves[1].permitted << 32 | halves[0].permitted,
                              (uint64_t) halves[1].effective << 32 | halves[0].effective };
}

int
ember_capabilities_set (uint64_t permitted, uint64_t effective)
{
  struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
  struct __user_cap_data_struct halves[2] = {
    { .effective = (uint32_t) effective, .permitted = (uint32_t) permitted },
    { .effective = (uint32_t) (effective >> 32), .permitted = (uint32_t) (permitted >> 32) },
  };

  return syscall (SYS_capset, &header, halves) == 0 ? 0 : errno;
}
