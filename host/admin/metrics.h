/* metrics.h: GET /metrics, in Prometheus's text format. */
#pragma once

#include "admin/call.h"

void metrics_show(const struct call *call);
