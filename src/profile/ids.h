/* Indices into a profile's tables. Each is dense and starts at 0. */
#pragma once

#include <glib.h>

typedef guint32 EmberModuleId;
typedef guint32 EmberFrameId;
typedef guint32 EmberStackId;
typedef guint32 EmberFunctionId;
typedef guint32 EmberFileId;
typedef guint32 EmberProcessId; /* never a pid: pids are reused */
typedef guint32 EmberThreadId;  /* never a tid */
typedef guint32 EmberMetricId;
typedef guint32 EmberSeriesId;
typedef guint32 EmberTrackId;
typedef guint32 EmberMarkKindId;

/* The absent value of every index. */
#define EMBER_NONE G_MAXUINT32

/* About 146 years: sums and differences of times cannot overflow. */
#define EMBER_MAX_TIME_NS (G_MAXINT64 / 2)

/* CPUs go by the kernel's numbers, which can be sparse. */
typedef guint16 EmberCpu;
#define EMBER_NO_CPU G_MAXUINT16
