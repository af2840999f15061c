/* Profiles spelt as text, so that a test reads like its claim. */
#pragma once

#include "profile/profile.h"

/* A frozen, named profile with the metric "cpu". Each line is one sample:
 *
 *   main;parse;lex 3
 *   main;libc.so.6`read;sys_read_[k] 2 time=40 cpu=1 thread=server/worker
 *
 * A frame is [MODULE`]FUNCTION[:LINE], in the module "app" unless it says otherwise or ends in
 * "_[k]". "outer>inner" is one frame with inner inlined. A function with a line is in the file
 * MODULE.c. One whose name has "+0x" counts as unnamed. "[truncated]" first marks a cut stack.
 * Unless given, the time is the line's index, the CPU is 0, and the thread is "app/app".
 *
 * A line with state=blocked, preempted or woken is a wait of that length, and brings the metrics
 * "wait" and "wall". It may add waker=PROCESS/THREAD and from=STACK, waker=interrupt, waker=none
 * (it has not ended) or waker=NAME (an outsider). "[already-waiting]" is a stack that is not known.
 *
 * A line with event=NAME is a sample of that count instead, which is a metric with its own series.
 */
EmberProfile *profile_from_text (const char *text);
/* Likewise, with what @add_more adds before it is frozen. */
EmberProfile *profile_from_text_and (const char *text, void (*add_more) (EmberProfile *profile));

/* The id of the one function called @name. */
EmberFunctionId profile_function (const EmberProfile *profile, const char *name);
