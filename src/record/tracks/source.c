#include "record/tracks/source.h"

const EmberTrackSource *const ember_track_sources[] = {
  &ember_cpu_use_source,     &ember_cpu_frequency_source,    &ember_cpu_online_source,
  &ember_core_type_source,   &ember_device_frequency_source, &ember_system_memory_source,
  &ember_disk_source,        &ember_network_source,          &ember_power_source,
  &ember_temperature_source, &ember_recorder_source,         NULL,
};
