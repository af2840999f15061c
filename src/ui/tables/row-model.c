#include "ui/tables/row-model.h"

struct _EmberRowModel {
  GObject parent_instance;

  guint length;
};

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return EMBER_ROW_MODEL (model)->length;
}

static gpointer
get_item (GListModel *model, guint position)
{
  return position < get_n_items (model) ? g_object_new (G_TYPE_OBJECT, NULL) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (EmberRowModel, ember_row_model, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
ember_row_model_class_init (EmberRowModelClass *klass)
{
}

static void
ember_row_model_init (EmberRowModel *self)
{
}

EmberRowModel *
ember_row_model_new (void)
{
  return g_object_new (EMBER_TYPE_ROW_MODEL, NULL);
}

void
ember_row_model_set_length (EmberRowModel *self, guint length)
{
  guint old = self->length;
  guint kept = MIN (old, length);

  self->length = length;
  if (length != old)
    g_list_model_items_changed (G_LIST_MODEL (self), kept, old - kept, length - kept);
}
