#pragma once

#include <sys/syscall.h>

// RHEL 8's headers lack these, but what is built with them may run on a later kernel. All architectures share the
// numbers, and a kernel that lacks a call answers ENOSYS.
#ifndef SYS_pidfd_send_signal
#define SYS_pidfd_send_signal 424  // NOLINT(readability-identifier-naming)
#endif
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434  // NOLINT(readability-identifier-naming)
#endif
