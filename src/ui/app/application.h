/* The process: its command line, style and windows. */
#pragma once

#include <adwaita.h>

#define EMBER_TYPE_APPLICATION (ember_application_get_type ())
G_DECLARE_FINAL_TYPE (EmberApplication, ember_application, EMBER, APPLICATION, AdwApplication)

EmberApplication *ember_application_new (void);
