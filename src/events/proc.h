/* Files of a process, through a descriptor for its folder in /proc. Such a descriptor stays with
 * the process that it was opened on, even when the pid is reused.
 * Each function returns a descriptor, or the negated errno. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

int ember_proc_open (pid_t pid);
int ember_proc_open_maps (int process);

/* Only a regular file that starts as ELF does, and is mapped executable at @address. */
int ember_proc_open_code (int process, uint64_t address);

/* When the task started, by CLOCK_MONOTONIC: up to a clock tick early, and earlier by as long as
 * the machine has since been suspended. Returns 0 or an errno. */
int ember_proc_read_start (int task, uint64_t *start_ns);

/* What to add to an event's time to get our CLOCK_MONOTONIC: events know of no time namespace. */
int64_t ember_proc_read_clock_lead_ns (void);

/* Whether our pids are not those that tracepoints give. */
bool ember_proc_is_in_pid_namespace (void);
