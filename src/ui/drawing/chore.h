/* Work that a widget needs done on a worker: one job at a time, and none while it is off screen. */
#pragma once

#include <gtk/gtk.h>

typedef struct {
  /* The job that would bring the widget up to date, or NULL if it is. */
  gpointer (*plan) (GtkWidget *widget);
  /* On a worker. */
  void (*work) (gpointer job);
  /* May take parts of @job. Not called if the widget has left its window. */
  void (*show) (GtkWidget *widget, gpointer job);
  GDestroyNotify free;
} EmberChore;

/* plan() is asked whenever @widget comes on screen, and after each job. */
void ember_chore_attach (GtkWidget *widget, const EmberChore *chore);
/* Has it asked now, unless one of those is yet to come. */
void ember_chore_check (GtkWidget *widget);
