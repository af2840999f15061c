/* emberline query */
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/summary.h"
#include "store/sql.h"

static void
end_field (const EmberSql *sql, guint column)
{
  putc_unlocked (column + 1 < ember_sql_get_n_columns (sql) ? ',' : '\n', stdout);
}

static void
print_headings (const EmberSql *sql)
{
  for (guint i = 0; i < ember_sql_get_n_columns (sql); i++) {
    g_autofree char *heading = g_utf8_make_valid (ember_sql_get_heading (sql, i), -1);

    ember_print_csv_text (stdout, heading);
    end_field (sql, i);
  }
}

static void
print_value (const EmberSql *sql, guint column)
{
  gboolean is_number;
  gint64 integer;

  if (ember_sql_get_integer (sql, column, &integer) && integer >= 0) {
    ember_print_number (stdout, (guint64) integer);
    return;
  }

  g_autofree char *value = ember_sql_dup_value (sql, column, &is_number);
  if (is_number)
    fputs (value, stdout);
  else if (value != NULL && value[0] != '\0')
    ember_print_csv_text (stdout, value);
  else if (ember_sql_get_n_columns (sql) == 1)
    fputs ("\"\"", stdout); /* readers skip an empty line */
}

static void
print_row (const EmberSql *sql)
{
  for (guint i = 0; i < ember_sql_get_n_columns (sql); i++) {
    print_value (sql, i);
    end_field (sql, i);
  }
}

static gboolean
print_result (EmberSql *sql, GError **error)
{
  GError *failure = NULL;
  gboolean has_row = ember_sql_next (sql, &failure);

  if (failure == NULL)
    print_headings (sql);
  for (; has_row && !ferror (stdout); has_row = ember_sql_next (sql, &failure))
    print_row (sql);
  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}

int
ember_command_query (char **argv, GError **error)
{
  g_auto (EmberInputOptions) input = { 0 };
  const GOptionEntry entries[] = { G_OPTION_ENTRY_NULL };
  g_autoptr (GOptionContext) context =
      ember_command_new_context (N_ ("FILE SQL"),
                                 N_ ("Runs one SELECT on a capture, and writes CSV. “SELECT sql "
                                     "FROM sqlite_schema” lists the tables."),
                                 entries);

  ember_input_options_add (&input, context);
  g_auto (GStrv) words = ember_command_parse (context, argv, error);
  if (words == NULL ||
      (g_strv_length (words) != 2 &&
       !ember_usage_error (error, _ ("Give a file, and the SQL as one quoted argument."))))
    return EMBER_EXIT_USAGE;

  g_autoptr (EmberDocument) document = ember_input_open (&input, words[0], error);
  if (document == NULL)
    return EMBER_EXIT_FAILURE;

  g_autoptr (EmberProfile) profile = ember_document_ref_profile (document);
  g_autoptr (EmberSql) sql = ember_sql_new (profile, words[1], error);
  if (sql == NULL || !print_result (sql, error))
    return EMBER_EXIT_FAILURE;

  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
  g_autoptr (EmberQuery) query = ember_query_new ();
  g_autoptr (EmberCallTree) tree = ember_analyzer_build_tree (analyzer, query, NULL);
  ember_warn_about_quality (tree);
  return EMBER_EXIT_SUCCESS;
}
