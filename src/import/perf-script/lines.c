/* A thread's name may hold anything, so a header is read outwards from its time or its event. Where
 * words alone leave doubt, the widths that perf pads its columns to decide. */
#include "import/perf-script/lines.h"

#include <string.h>

#include "import/text.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"
#define BLANKS " \t"
#define PERIOD_WIDTH 10
#define MAX_WORDS 32 /* up to the event; a thread's name has at most 8 */
#define INLINED " (inlined)"

typedef struct {
  char *text;
  gsize length;
  gsize width; /* with the blanks before it */
} Word;

static Word
take_word (char **cursor)
{
  char *start = *cursor, *text = start;

  while (ember_is_blank (*text))
    text++;
  for (*cursor = text; **cursor != '\0' && !ember_is_blank (**cursor);)
    ++*cursor;
  return (Word){ text, (gsize) (*cursor - text), (gsize) (*cursor - start) };
}

static gboolean
is_number (Word word)
{
  return word.length > 0 && strspn (word.text, DIGITS) == word.length;
}

static gboolean
is_hex (Word word)
{
  return word.length > 0 && word.length <= 16 && strspn (word.text, HEX_DIGITS) == word.length;
}

static gboolean
is_address (Word word)
{
  return word.width >= EMBER_SCRIPT_ADDRESS_WIDTH && is_hex (word);
}

static gboolean
is_time (Word word)
{
  gsize whole = strspn (word.text, DIGITS);

  return whole > 0 && word.text[whole] == '.' && word.length > whole + 2 &&
         whole + strspn (word.text + whole + 1, DIGITS) + 2 == word.length &&
         word.text[word.length - 1] == ':';
}

static gboolean
is_event (Word word)
{
  return word.length > 1 && word.text[word.length - 1] == ':' && g_ascii_isalnum (*word.text);
}

static gboolean
is_record (Word word)
{
  return *word.text == 'P' && g_str_has_prefix (word.text, "PERF_RECORD_");
}

static gboolean
is_cpu (Word word)
{
  return word.length > 2 && *word.text == '[' && word.text[word.length - 1] == ']' &&
         strspn (word.text + 1, DIGITS "-") == word.length - 2;
}

/* "12", "12/34" or "-1/-1". */
static gboolean
parse_ids (Word word, gint32 *pid, gint32 *tid)
{
  char *end;
  gint64 first = EMBER_NO_PID, second;

  if (word.length == 0 || strspn (word.text, DIGITS "-/") != word.length)
    return FALSE;
  second = g_ascii_strtoll (word.text, &end, 10);
  if (*end == '/' && end != word.text) {
    first = second;
    second = g_ascii_strtoll (end + 1, &end, 10);
  }
  if (end != word.text + word.length || !g_ascii_isdigit (end[-1]) || MIN (first, second) < -1 ||
      MAX (first, second) > G_MAXINT32)
    return FALSE;
  *pid = (gint32) first;
  *tid = (gint32) second;
  return TRUE;
}

static gboolean
is_place (Word word)
{
  gint32 pid, tid;

  return is_cpu (word) || is_number (word) || parse_ids (word, &pid, &tid);
}

static gint64
parse_time (const char *text)
{
  char *end;
  guint64 seconds = g_ascii_strtoull (text, &end, 10);
  gint64 time_ns = 0;

  if (seconds >= EMBER_MAX_TIME_NS / 1000000000)
    return -1;
  end++;
  for (gint64 unit = 100000000; unit > 0 && g_ascii_isdigit (*end); unit /= 10)
    time_ns += (*end++ - '0') * unit;
  return time_ns + (gint64) seconds * 1000000000;
}

static void
set_period (EmberScriptHeader *header, Word word)
{
  header->has_period = TRUE;
  header->period = g_ascii_strtoull (word.text, NULL, 10);
}

/* The first @n words: the thread's name, its ids, the CPU, and what -F misc and tod add. */
static void
parse_thread (const Word *words, guint n, gboolean may_have_tid, EmberScriptHeader *header)
{
  if (n >= 2 && words[n - 2].length == 10 && strspn (words[n - 2].text, DIGITS "-") == 10 &&
      words[n - 2].text[4] == '-' && strspn (words[n - 1].text, DIGITS ":.") == words[n - 1].length)
    n -= 2;
  if (n >= 2 && strspn (words[n - 1].text, "KUHGgMESp") == words[n - 1].length &&
      words[n - 1].length <= 3 && is_place (words[n - 2]))
    n--;
  if (n >= 1 && is_cpu (words[n - 1])) {
    gint64 cpu = g_ascii_strtoll (words[--n].text + 1, NULL, 10);
    header->cpu = cpu >= 0 && cpu < EMBER_NO_CPU ? (EmberCpu) cpu : EMBER_NO_CPU;
  }
  header->has_tid = may_have_tid && n >= 1 && parse_ids (words[n - 1], &header->pid, &header->tid);
  if (header->has_tid)
    n--;
  if (n >= 1)
    header->comm = (EmberScriptSpan){ words[0].text, (gsize) (words[n - 1].text - words[0].text) +
                                                         words[n - 1].length };
}

/* In what follows the event: a tracepoint's payload or a data address may come first. */
static char *
find_frame (char *rest)
{
  char *cursor = rest, *found = NULL;
  gboolean has_module = *rest != '\0' && rest[strlen (rest) - 1] == ')';

  for (gboolean is_first = TRUE; *cursor != '\0'; is_first = FALSE) {
    Word word = take_word (&cursor);

    if (is_first ? is_address (word) || (is_hex (word) && has_module)
                 : is_address (word) && (has_module || word.length < 16))
      found = word.text;
  }
  return found;
}

static void
parse_after_time (char *cursor, EmberScriptHeader *header)
{
  char *rest = cursor;
  Word word = take_word (&cursor);
  char *after = cursor;

  if (is_number (word) && (!is_address (word) || is_event (take_word (&after)))) {
    set_period (header, word);
    rest = cursor;
    word = take_word (&cursor);
  }
  if (is_record (word)) {
    header->record = word.text;
    return;
  }
  if (is_event (word)) {
    header->event = (EmberScriptSpan){ word.text, word.length - 1 };
    rest = cursor;
  }
  header->frame = find_frame (rest);
}

/* The place of the event among @words, or else of the address, or else @n. */
static guint
find_end_without_time (const Word *words, guint n, EmberScriptEvidence *evidence)
{
  guint end = n;

  for (guint i = 0; i < n; i++) {
    if (is_record (words[i]))
      return i;
    if (is_event (words[i]) && i > 0 && is_place (words[i - 1])) {
      *evidence = EMBER_SCRIPT_NUMBERED;
      return i;
    }
    if (is_address (words[i]) && !(i + 1 < n && is_event (words[i + 1])))
      return MIN (end, i);
    /* Only a tracepoint, which is "group:name", has text after it. */
    if (is_event (words[i]) && (i + 1 == n || is_address (words[i + 1]) ||
                                memchr (words[i].text, ':', words[i].length - 1) != NULL)) {
      *evidence = EMBER_SCRIPT_EVENT;
      end = i;
    }
  }
  return end;
}

void
ember_script_parse_header (char *line, gboolean may_have_tid, EmberScriptHeader *header)
{
  Word words[MAX_WORDS];
  char *cursor = line;
  guint n = 0;

  *header = (EmberScriptHeader){ .comm = { line, 0 },
                                 .event = { line, 0 },
                                 .pid = EMBER_NO_PID,
                                 .tid = EMBER_NO_PID,
                                 .cpu = EMBER_NO_CPU,
                                 .time_ns = -1 };
  for (; n < MAX_WORDS && *cursor != '\0'; n++) {
    words[n] = take_word (&cursor);
    if (is_time (words[n])) {
      header->evidence = EMBER_SCRIPT_TIMED;
      header->time_ns = parse_time (words[n].text);
      parse_thread (words, n, may_have_tid, header);
      parse_after_time (cursor, header);
      return;
    }
  }

  guint end = find_end_without_time (words, n, &header->evidence);
  if (end < n && is_record (words[end])) {
    header->record = words[end].text;
  } else if (end < n && is_event (words[end])) {
    header->event = (EmberScriptSpan){ words[end].text, words[end].length - 1 };
    header->frame = find_frame (words[end].text + words[end].length);
  } else if (end < n) {
    header->frame = words[end].text;
  }
  /* A thread's name is padded to 16 columns, and a pid that stands alone is followed by blanks. */
  if (end > 0 && is_number (words[end - 1]) &&
      ((words[end - 1].width >= PERIOD_WIDTH && (end > 1 || words[0].width < 16)) ||
       (end > 1 && (is_cpu (words[end - 2]) ||
                    (is_place (words[end - 2]) &&
                     memchr (words[end - 2].text, '/', words[end - 2].length) != NULL)))))
    set_period (header, words[--end]);
  parse_thread (words, end, may_have_tid, header);
}

gboolean
ember_script_begins_with_address (const char *line, gsize *width)
{
  char *cursor = (char *) line;
  Word word = take_word (&cursor);

  *width = word.width;
  return is_hex (word);
}

static gboolean
cut_suffix (char *text, const char *suffix)
{
  if (!g_str_has_suffix (text, suffix))
    return FALSE;
  text[strlen (text) - strlen (suffix)] = '\0';
  return TRUE;
}

static void
cut_offset (char *text)
{
  char *plus = strrchr (text, '+');

  if (plus != NULL && plus[1] == '0' && plus[2] == 'x' &&
      plus[3 + strspn (plus + 3, HEX_DIGITS)] == '\0')
    *plus = '\0';
}

/* The bracket before the module in @text, which begins with a blank. Both the symbol and the path
 * may have brackets of their own, and other fields may follow. */
static char *
find_module (char *text, char **close)
{
  char *open = NULL;
  gsize depth = 0;

  *close = strrchr (text, ')');
  if (*close == NULL)
    return NULL;
  for (char *c = *close; c > text && open == NULL; c--) {
    depth += *c == ')';
    if (*c == '(' && --depth == 0)
      open = c;
  }

  gboolean stands_alone = open != NULL && ember_is_blank (open[-1]);
  if (stands_alone && (open[1] == '/' || (open[1] == '[' && (*close)[-1] == ']')))
    return open;

  char *path = g_strrstr_len (text, *close - text, " (/");
  if (path != NULL)
    return path + 1;
  return stands_alone && (*close)[1] == '\0' ? open : NULL;
}

void
ember_script_parse_frame (char *line, EmberScriptFrame *frame)
{
  char *rest, *close;

  *frame = (EmberScriptFrame){ .address = g_ascii_strtoull (line, &rest, 16) };
  frame->is_inlined = cut_suffix (rest, INLINED);

  char *open = frame->is_inlined && !strstr (rest, " (/") ? NULL : find_module (rest, &close);
  if (open != NULL) {
    *open = *close = '\0';
    cut_offset (open + 1);
    frame->module = open + 1;
  }
  rest = g_strchomp (rest + strspn (rest, BLANKS));
  cut_offset (rest);
  frame->symbol = g_str_equal (rest, "[unknown]") ? "" : rest;
}

gboolean
ember_script_parse_source (char *line, EmberScriptSource *source)
{
  if (line[0] != ' ' || line[1] != ' ' || ember_is_blank (line[2]))
    return FALSE;

  gboolean is_inlined = g_str_has_suffix (line, INLINED);
  char *end = line + strlen (line) - (is_inlined ? strlen (INLINED) : 0), *number = end;
  while (number > line && g_ascii_isdigit (number[-1]))
    number--;

  /* Without a line, perf prints "module[address]" or "symbol+12". */
  if (number <= line + 2 || (number == end ? end[-1] != ']' : !strchr (":+", number[-1])))
    return FALSE;
  *source = (EmberScriptSource){ "", 0, is_inlined };
  if (number[-1] == ':' && !g_str_has_prefix (line + 2, "??:")) {
    number[-1] = '\0';
    source->file = line + 2;
    source->line = (guint32) MIN (g_ascii_strtoull (number, NULL, 10), G_MAXINT32);
  }
  return TRUE;
}
