/* Opening FILE, and the options that find more symbols for it. */
#pragma once

#include "document/document.h"

/* All zeros is no option given. */
typedef struct {
  GStrv symbol_dirs;
  char *sysroot;
  gboolean download;
} EmberInputOptions;

void ember_input_options_add (EmberInputOptions *options, GOptionContext *context);
void ember_input_options_clear (EmberInputOptions *options);

/* Fails unless @path, the value of @option, is a folder or NULL. */
gboolean ember_input_check_folder (const char *option, const char *path, GError **error);

/* Says on standard error which modules got better names. */
EmberDocument *ember_input_open (const EmberInputOptions *options, const char *path,
                                 GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberInputOptions, ember_input_options_clear)
