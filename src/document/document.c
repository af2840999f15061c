#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "document/document-private.h"
#include "store/store.h"

struct _EmberDocument {
  GMutex lock;
  EmberProfile *profile;
  EmberProfile *saved; /* what the user's file holds, or NULL */
  char *path;
  char *working_path;
};

EmberDocument *
ember_document_new (EmberProfile *profile, const char *path, gboolean is_working_file)
{
  EmberDocument *document = g_atomic_rc_box_new0 (EmberDocument);

  g_mutex_init (&document->lock);
  document->profile = ember_profile_ref (profile);
  if (is_working_file) {
    document->working_path = g_strdup (path);
  } else {
    document->path = g_strdup (path);
    document->saved = ember_profile_ref (profile);
  }
  return document;
}

EmberDocument *
ember_document_ref (EmberDocument *document)
{
  return g_atomic_rc_box_acquire (document);
}

static void
document_clear (gpointer data)
{
  EmberDocument *document = data;

  ember_profile_unref (document->profile);
  g_clear_pointer (&document->saved, ember_profile_unref);
  g_free (document->path);
  g_free (document->working_path);
  g_mutex_clear (&document->lock);
}

void
ember_document_unref (EmberDocument *document)
{
  g_atomic_rc_box_release_full (document, document_clear);
}

EmberProfile *
ember_document_ref_profile (EmberDocument *document)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&document->lock);

  return ember_profile_ref (document->profile);
}

char *
ember_document_dup_path (EmberDocument *document)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&document->lock);

  return g_strdup (document->path);
}

gboolean
ember_document_is_unsaved (EmberDocument *document)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&document->lock);

  return document->saved != document->profile;
}

gboolean
ember_fail_to_write (const char *path, GError *cause, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  g_set_error (error, cause->domain, cause->code, _ ("Cannot write “%s”: %s."), name,
               cause->message);
  g_error_free (cause);
  return FALSE;
}

gboolean
ember_document_save_as (EmberDocument *document, const char *path, GError **error)
{
  EmberProfile *profile = ember_document_ref_profile (document);
  GError *cause = NULL;

  if (!ember_store_write (profile, path, &cause)) {
    ember_profile_unref (profile);
    return ember_fail_to_write (path, cause, error);
  }

  g_mutex_lock (&document->lock);
  g_clear_pointer (&document->saved, ember_profile_unref);
  document->saved = profile;
  if (g_strcmp0 (path, document->working_path) == 0)
    g_clear_pointer (&document->working_path, g_free);
  g_free (document->path);
  document->path = g_strdup (path);
  g_mutex_unlock (&document->lock);

  ember_document_discard (document);
  return TRUE;
}

void
ember_document_discard (EmberDocument *document)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&document->lock);

  if (document->working_path != NULL)
    g_unlink (document->working_path);
  g_clear_pointer (&document->working_path, g_free);
}

EmberProfile *
ember_name_profile (EmberProfile *profile, EmberSymbolizer *symbolizer, GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (EmberNames) names =
      ember_symbolizer_name (symbolizer, profile, NULL, NULL, cancellable, error);

  return names != NULL ? ember_profile_with_names (profile, names) : NULL;
}

gboolean
ember_document_add_symbols (EmberDocument *document, const EmberSymbolOptions *options,
                            EmberSymbolProgress progress, gpointer data, guint *n_improved,
                            GCancellable *cancellable, GError **error)
{
  g_autoptr (EmberProfile) profile = ember_document_ref_profile (document);
  g_autoptr (EmberSymbolizer) symbolizer = ember_symbolizer_new (options);
  g_autoptr (EmberNames) names =
      ember_symbolizer_name (symbolizer, profile, progress, data, cancellable, error);
  guint n = 0;

  if (names == NULL)
    return FALSE;
  for (EmberModuleId i = 0; i < names->n_modules; i++)
    n += names->naming[i] > MAX (profile->names->naming[i], EMBER_NAMING_WRONG_FILE);
  if (n_improved != NULL)
    *n_improved = n;

  if (n > 0) {
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&document->lock);
    ember_profile_unref (document->profile);
    document->profile = ember_profile_with_names (profile, names);
  }
  return TRUE;
}
