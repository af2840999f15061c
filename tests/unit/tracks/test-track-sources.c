/* Each source, on folders laid out as the kernel's Documentation/ABI describes. */
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "machine.h"

#define CPU "sys/devices/system/cpu/"
#define RAPL "sys/class/powercap/intel-rapl"
#define NET "sys/class/net/"
#define HWMON "sys/class/hwmon/hwmon"

static void
test_bare_machine (Machine *machine)
{
  for (const EmberTrackSource *const *source = ember_track_sources; *source != NULL; source++) {
    g_assert_false (machine_open (machine, *source));
    g_assert_true (g_str_has_suffix (machine->why_not, "."));
  }
}

static void
test_cpu_use (Machine *machine)
{
  machine_write (machine,
                 "proc/stat=cpu  9 9 9 9 9 9 9 9 9 9\ncpu0 10 0 10 100 0 0 0 0 0 0\n"
                 "cpu5 0 0 0 50 0 0 0 0 0 0\nintr 1 2",
                 NULL);
  g_assert_true (machine_open (machine, &ember_cpu_use_source));
  assert_poll (machine, 0, "");

  /* Waiting for a disk is idle; stolen time is neither; a guest's is in the user's already. */
  machine_write (machine,
                 "proc/stat=cpu  9 9 9 9 9 9 9 9 9 9\ncpu0 12 1 10 110 5 1 1 70 2 0\n"
                 "cpu5 2 0 0 50 0 0 0 0 0 0\nintr 1 2",
                 NULL);
  assert_poll (machine, 200, "cpu_use cpu0 @0=25");

  machine_write (machine, "proc/stat=cpu  9 9 9 9 9 9 9 9 9 9\ncpu5 40 0 0 50 0 0 0 0 0 0\nintr 1",
                 NULL);
  assert_poll (machine, 400, "cpu_use cpu5 @0=100, cpu_use cpu0 @200=nan");
}

static void
test_many_cpus (Machine *machine)
{
  for (guint round = 0; round < 2; round++) {
    g_autoptr (GString) stat = g_string_new ("proc/stat=cpu  0 0 0 0 0 0 0 0 0 0");

    for (guint cpu = 0; cpu < 1024; cpu++)
      g_string_append_printf (stat, "\ncpu%u %u 0 0 0 0 0 0 0 0 0", cpu,
                              cpu == 1023 ? 9 * round : 0);
    machine_write (machine, stat->str, NULL);
    g_assert_true (round > 0 || machine_open (machine, &ember_cpu_use_source));
    assert_poll (machine, round * 200, round > 0 ? "cpu_use cpu1023 @0=100" : "");
  }
}

static void
test_cpu_frequency (Machine *machine)
{
  machine_write (machine, CPU "present=0-1,8", CPU "cpu0/cpufreq/scaling_cur_freq=2401234",
                 CPU "cpu8/cpufreq/scaling_cur_freq=800000", NULL);
  g_assert_true (machine_open (machine, &ember_cpu_frequency_source));
  assert_poll (machine, 0, "cpu_frequency cpu0 @0=2400000000, cpu_frequency cpu8 @0=800000000");
  machine_write (machine, CPU "cpu0/cpufreq/scaling_cur_freq=<unknown>",
                 CPU "cpu8/cpufreq/scaling_cur_freq", NULL);
  assert_poll (machine, 200, "cpu_frequency cpu0 @200=nan, cpu_frequency cpu8 @200=nan");
}

static void
test_cpu_online (Machine *machine)
{
  machine_write (machine, CPU "online=0-2", NULL);
  g_assert_true (machine_open (machine, &ember_cpu_online_source));
  assert_poll (machine, 0, "");
  machine_write (machine, CPU "online=0,2,7", NULL);
  assert_poll (machine, 200,
               "cpu_online cpu1 @0=1, cpu_online cpu1 @200=0, "
               "cpu_online cpu7 @0=0, cpu_online cpu7 @200=1");
  machine_write (machine, CPU "online=0-2,7", NULL);
  assert_poll (machine, 400, "cpu_online cpu1 @400=1");
}

static void
test_core_types (Machine *machine)
{
  machine_write (machine, CPU "online=0-2", CPU "cpu0/cpu_capacity=1024",
                 CPU "cpu1/cpu_capacity=1005", CPU "cpu2/cpu_capacity=1024", NULL);
  g_assert_false (machine_open (machine, &ember_core_type_source));

  machine_write (machine, CPU "cpu0/cpu_capacity=256", CPU "cpu1/cpu_capacity=768", NULL);
  g_assert_true (machine_open (machine, &ember_core_type_source));
  assert_poll (machine, 5,
               "core_type efficiency cpu0 @0=0.25, core_type middle cpu1 @0=0.75, "
               "core_type performance cpu2 @0=1");
}

static void
test_intel_core_types (Machine *machine)
{
  machine_write (machine, CPU "online=0,4", "sys/bus/event_source/devices/cpu_core/cpus=0-3",
                 "sys/bus/event_source/devices/cpu_atom/cpus=4-7",
                 CPU "cpu0/cpufreq/cpuinfo_max_freq=5000000",
                 CPU "cpu4/cpufreq/cpuinfo_max_freq=3500000", NULL);
  g_assert_true (machine_open (machine, &ember_core_type_source));
  assert_poll (machine, 5, "core_type performance cpu0 @0=1, core_type efficiency cpu4 @0=0.7");
}

static void
test_device_frequency (Machine *machine)
{
  machine_write (machine, "sys/class/devfreq/17000000.gpu/cur_freq=306000000",
                 "sys/class/devfreq/17000000.gpu/device/power/runtime_status=suspended",
                 "sys/class/devfreq/devfreq1/cur_freq=1600000000",
                 "sys/class/devfreq/devfreq1/name=dmc", NULL);
  g_assert_true (machine_open (machine, &ember_device_frequency_source));
  assert_poll (machine, 0,
               "device_frequency 17000000.gpu @0=nan, device_frequency dmc @0=1600000000");
  machine_write (machine, "sys/class/devfreq/17000000.gpu/device/power/runtime_status=active",
                 NULL);
  assert_poll (machine, 9,
               "device_frequency 17000000.gpu @9=306000000, device_frequency dmc @9=1600000000");
}

static void
test_system_memory (Machine *machine)
{
  machine_write (
      machine, "proc/meminfo=MemTotal:   8192 kB\nMemFree:  100 kB\nMemAvailable:  5121 kB", NULL);
  g_assert_true (machine_open (machine, &ember_system_memory_source));
  assert_poll (machine, 0, "system_memory @0=3145728");
}

static void
write_disks (Machine *machine, const char *stat)
{
  static const char *const disks[] = { "nvme0n1", "nvme0n1/nvme0n1p1", "nvme0c0n1", "dm-0",
                                       "loop0" };

  for (guint i = 0; i < G_N_ELEMENTS (disks); i++) {
    g_autofree char *file = g_strdup_printf ("sys/block/%s/stat=%s", disks[i], stat);
    machine_write (machine, file, NULL);
  }
}

static void
test_disk (Machine *machine)
{
  machine_write (machine, "sys/block/nvme0n1/device/uevent", "sys/block/nvme0n1/hidden=0",
                 "sys/block/nvme0c0n1/device/uevent", "sys/block/nvme0c0n1/hidden=1", NULL);
  write_disks (machine, "   1   2   100   4   5   6   700   8   0   9   9");
  g_assert_true (machine_open (machine, &ember_disk_source));
  assert_poll (machine, 0, "");
  assert_poll (machine, 500, "");
  write_disks (machine, "   2   3   108   5   6   7   700   9   0   9   9");
  assert_poll (machine, 1000, "disk_read nvme0n1 @0=0, disk_read nvme0n1 @500=8192");
  write_disks (machine, "   2   3   108   5   6   7   702   9   0   9   9");
  assert_poll (machine, 1001, "");
  assert_poll (machine, 2000,
               "disk_read nvme0n1 @1000=0, disk_write nvme0n1 @0=0, disk_write nvme0n1 @1000=1024");
}

static void
write_interfaces (Machine *machine, guint bytes)
{
  static const char *const names[] = { "lo", "eth0", "br0", "eth0.5", "veth1", "wg0" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree char *in = g_strdup_printf (NET "%s/statistics/rx_bytes=%u", names[i], bytes);
    g_autofree char *out = g_strdup_printf (NET "%s/statistics/tx_bytes=5", names[i]);
    g_autofree char *index = g_strdup_printf (NET "%s/ifindex=%u", names[i], i + 1);
    g_autofree char *link =
        g_strdup_printf (NET "%s/iflink=%u", names[i], i == 3 || i == 4 ? 2 : i + 1);
    machine_write (machine, in, out, index, link, NULL);
  }
  machine_write (machine, NET "br0/lower_eth0/uevent", NET "eth0.5/lower_eth0/uevent", NULL);
}

static void
test_network (Machine *machine)
{
  machine_write (machine, NET "eth0/device/uevent", NULL);
  write_interfaces (machine, 1000);
  g_assert_true (machine_open (machine, &ember_network_source));
  assert_poll (machine, 0, "");
  write_interfaces (machine, 1500);
  assert_poll (machine, 250, "network_received eth0 @0=2000");

  /* A driver that starts again from 0. */
  write_interfaces (machine, 10);
  assert_poll (machine, 500, "network_received eth0 @250=nan");
}

static void
test_network_of_container (Machine *machine)
{
  write_interfaces (machine, 0);
  g_assert_true (machine_open (machine, &ember_network_source));
  assert_poll (machine, 0, "");
  write_interfaces (machine, 7);
  assert_poll (machine, 1000, "network_received veth1 @0=7");
}

static void
test_power (Machine *machine)
{
  machine_write (machine, RAPL "/enabled=1", RAPL ":0/name=package-0",
                 RAPL ":0/max_energy_range_uj=262143328850", RAPL ":0/energy_uj=262140328850",
                 RAPL ":0:0/name=core", RAPL ":0:0/energy_uj=0", RAPL "-mmio:0/name=package-0",
                 RAPL "-mmio:0/max_energy_range_uj=262143328850",
                 RAPL "-mmio:0/energy_uj=262140328850", NULL);
  g_assert_true (machine_open (machine, &ember_power_source));
  assert_poll (machine, 0, "");
  machine_write (machine, RAPL ":0/energy_uj=2000000", RAPL "-mmio:0/energy_uj=2000000",
                 RAPL ":0:0/energy_uj=1234567", NULL);
  assert_poll (machine, 200, "power package-0 @0=25, power package-0/core @0=6.17");
}

static void
test_power_is_roots (Machine *machine)
{
  static const char *const folders[] = { "", "sys", "sys/class", "sys/class/powercap",
                                         "sys/class/powercap/intel-rapl:0" };
  g_autofree char *energy = g_build_filename (machine->folder, RAPL ":0/energy_uj", NULL);

  machine_write (machine, RAPL ":0/name=package-0", RAPL ":0/energy_uj=1", NULL);
  for (guint i = 0; i < G_N_ELEMENTS (folders); i++) {
    g_autofree char *path = g_build_filename (machine->folder, folders[i], NULL);
    g_assert_no_errno (chmod (path, 0755));
  }
  g_assert_no_errno (chmod (energy, 0));

  setfsuid (65534);
  gboolean opened = machine_open (machine, &ember_power_source);
  setfsuid (geteuid ());
  g_assert_false (opened);
  g_assert_true (g_str_has_prefix (machine->why_not, "Only root"));
}

static void
test_temperature (Machine *machine)
{
  machine_write (machine, "sys/class/thermal/cooling_device0/type=Fan",
                 "sys/class/thermal/thermal_zone2/type=cpu-thermal",
                 "sys/class/thermal/thermal_zone2/temp=54321",
                 "sys/class/thermal/thermal_zone10/type=cpu-thermal",
                 "sys/class/thermal/thermal_zone10/temp=-5000", HWMON "0/name=cpu_thermal",
                 HWMON "0/temp1_input=54321", HWMON "1/name=coretemp", HWMON "1/temp1_input=61000",
                 HWMON "1/temp1_label=Package id 0", HWMON "1/temp2_input=60000",
                 HWMON "1/temp2_label=Core 0", HWMON "2/name=drivetemp",
                 HWMON "2/temp1_input=30000", HWMON "3/name=amdgpu", HWMON "3/temp1_input=40000",
                 HWMON "3/device/power/runtime_status=suspended", NULL);
  g_assert_true (machine_open (machine, &ember_temperature_source));
  assert_poll (machine, 0,
               "temperature cpu-thermal @0=54.5, temperature cpu-thermal #2 @0=-5, "
               "temperature coretemp Package id 0 @0=61, temperature amdgpu @0=nan");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  machine_add_test ("/sources/bare-machine", test_bare_machine);
  machine_add_test ("/sources/cpu-use", test_cpu_use);
  machine_add_test ("/sources/many-cpus", test_many_cpus);
  machine_add_test ("/sources/cpu-frequency", test_cpu_frequency);
  machine_add_test ("/sources/cpu-online", test_cpu_online);
  machine_add_test ("/sources/core-types", test_core_types);
  machine_add_test ("/sources/intel-core-types", test_intel_core_types);
  machine_add_test ("/sources/device-frequency", test_device_frequency);
  machine_add_test ("/sources/system-memory", test_system_memory);
  machine_add_test ("/sources/disk", test_disk);
  machine_add_test ("/sources/network", test_network);
  machine_add_test ("/sources/network-of-container", test_network_of_container);
  machine_add_test ("/sources/power", test_power);
  machine_add_test ("/sources/power-is-roots", test_power_is_roots);
  machine_add_test ("/sources/temperature", test_temperature);
  return g_test_run ();
}
