#include "import/perf-data/command.h"

#include <string.h>

/* The options of "perf record" whose value may be the next word. */
#define SHORT_WITH_VALUE "CcDeFGjkmoprtu"
static const char *const long_with_value[] = {
  "affinity",
  "branch-filter",
  "call-graph",
  "cgroup",
  "clang-opt",
  "clang-path",
  "clockid",
  "control",
  "count",
  "cpu",
  "delay",
  "event",
  "filter",
  "freq",
  "max-size",
  "mmap-flush",
  "mmap-pages",
  "num-thread-synthesize",
  "off-cpu-thresh",
  "output",
  "pfm-events",
  "pid",
  "proc-map-timeout",
  "realtime",
  "setup-filter",
  "switch-max-files",
  "switch-output-event",
  "synth",
  "tid",
  "uid",
  "vmlinux",
  NULL,
};

static void
note_option (EmberPerfCommand *command, char letter, const char *value)
{
  if (letter == 'p' || letter == 't')
    command->attached = value;
  command->all_cpus |= letter == 'a';
  command->some_cpus |= letter == 'C';
  command->some_tasks |= strchr ("ptuG", letter) != NULL;
}

/* These return how many words the option takes up. */
static guint
parse_long (EmberPerfCommand *command, char **words)
{
  static const struct {
    const char *name;
    char letter;
  } known[] = { { "all-cpus", 'a' }, { "cpu", 'C' }, { "pid", 'p' },
                { "tid", 't' },      { "uid", 'u' }, { "cgroup", 'G' } };
  g_auto (GStrv) parts = g_strsplit (words[0] + 2, "=", 2);
  gboolean takes_next =
      parts[1] == NULL && words[1] != NULL && g_strv_contains (long_with_value, parts[0]);
  const char *value = takes_next ? words[1] : parts[1] != NULL ? strchr (words[0], '=') + 1 : NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    if (g_str_equal (parts[0], known[i].name))
      note_option (command, known[i].letter, value);
  return takes_next ? 2 : 1;
}

static guint
parse_short (EmberPerfCommand *command, char **words)
{
  /* After one of these, the rest of the word is its optional value. */
  for (const char *letter = words[0] + 1; strchr ("ISz", *letter) == NULL; letter++) {
    if (strchr (SHORT_WITH_VALUE, *letter) != NULL) {
      gboolean takes_next = letter[1] == '\0' && words[1] != NULL;
      note_option (command, *letter, takes_next ? words[1] : letter + 1);
      return takes_next ? 2 : 1;
    }
    note_option (command, *letter, NULL);
  }
  return 1;
}

EmberPerfCommand
ember_perf_command_parse (char **words)
{
  EmberPerfCommand command = { 0 };

  /* It may be "perf sched record", or "perf inject", which does not say. */
  while (words != NULL && *words != NULL && !g_str_equal (*words, "record"))
    words++;
  if (words == NULL || *words++ == NULL)
    return command;

  while (*words != NULL && (*words)[0] == '-' && !g_str_equal (*words, "--"))
    words += (*words)[1] == '-' ? parse_long (&command, words) : parse_short (&command, words);
  if (*words != NULL && g_str_equal (*words, "--"))
    words++;
  command.workload = *words != NULL ? words : NULL;
  return command;
}
