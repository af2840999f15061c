/* What the views of a call tree all say in the same words. */
#pragma once

#include <gtk/gtk.h>

#include "analysis/compare/comparison.h"

/* A node of a tree, or a function. The strings belong to the profile. */
typedef struct {
  const char *name;
  const EmberFunction *function; /* NULL for the root, a process or a thread */
  EmberNodeKind kind;
  EmberOrigin origin;
  gboolean inlined;
  gboolean truncated;
  gboolean unnamed;
  guint64 self;
  guint64 total;
  guint64 whole;
  guint64 waited;        /* of a node: the part of its total that is waits */
  guint64 runnable;      /* the part of that which is for a CPU */
  const char *wait_kind; /* the title of what most of its self cost waited for, or NULL */
  EmberUnit unit;
  gboolean compared; /* the two below hold its costs, and the weights above are only widths */
  EmberChange self_change;
  EmberChange total_change;
} EmberSubject;

EmberSubject ember_subject_of_node (const EmberCallTree *tree, EmberNodeId node);
/* Gives @subject, which is of @node, its changes. Does nothing without a @comparison. */
void ember_subject_compare (EmberSubject *subject, const EmberComparison *comparison,
                            EmberNodeId node);
/* @kind may be EMBER_N_WAIT_KINDS, for none. */
void ember_subject_set_wait_kind (EmberSubject *subject, EmberWaitKind kind);
/* Without costs. */
EmberSubject ember_subject_of_function (const EmberCallTree *tree, EmberFunctionId function);

/* "main, total 1.43 s (27.0%), self 12 ms (0.2%)" */
char *ember_subject_describe (const EmberSubject *subject);
/* Its module, or what else it is. */
char *ember_subject_describe_place (const EmberSubject *subject);
void ember_subject_fill_tooltip (const EmberSubject *subject, GtkTooltip *tooltip);

/* A heading over lines of plain text, wrapped so that the longest name stays on screen. */
void ember_tooltip_fill (GtkTooltip *tooltip, const char *heading, const char *note,
                         const char *body);

/* The label that shows them. */
GtkWidget *ember_tooltip_label_new (void);
void ember_tooltip_label_set (GtkWidget *label, const char *heading, const char *note,
                              const char *body);

/* Something to lay over a view while it is empty. It starts hidden. */
GtkWidget *ember_empty_notice_new (void);
/* Says why @tree (optional) has no weight, or hides if it has some. */
void ember_empty_notice_update (GtkWidget *notice, const EmberCallTree *tree);
void ember_empty_notice_show (GtkWidget *notice, const char *title, const char *reason);
/* For a view of time, in place of which a profile without times gets this. */
GtkWidget *ember_timeless_notice_new (void);
