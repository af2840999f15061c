#include "../workloads/names.h"
#include "burn.h"

static volatile int sink;

static FRAME void
twin (int n)
{
  sink = n * 5 + 1;
}

FRAME void
call_other_twin (int n)
{
  twin (n);
  everywhere (n);
}
