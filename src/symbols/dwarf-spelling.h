/* Spells a function that has no linkage name from its scopes and types, as a demangler would.
 * Private to this module. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

/* The attribute @name, be it of @die or of what that is a copy or a definition of. */
const char *ember_die_get_string (Dwarf_Die *die, guint name); /* or NULL */
const char *ember_die_get_linkage_name (Dwarf_Die *die);       /* or NULL */
guint32 ember_die_get_number (Dwarf_Die *die, guint name);     /* or 0 */

/* The end of the chain of references by the attribute @name that starts at @die. */
Dwarf_Die ember_die_follow (Dwarf_Die die, guint name);

/* Remembers the entries that it has passed, which must outlive it. */
typedef struct _EmberSpeller EmberSpeller;

EmberSpeller *ember_speller_new (void);
void ember_speller_free (EmberSpeller *self);

/* The scope in which @die was declared, past any blocks. FALSE if that is the unit. */
gboolean ember_speller_find_scope (EmberSpeller *self, Dwarf_Die *die, Dwarf_Die *scope);

/* "ns::Shape::area(int) const"; without the parameters unless it is @overloadable. */
char *ember_speller_spell (EmberSpeller *self, Dwarf_Die *function, gboolean overloadable);
