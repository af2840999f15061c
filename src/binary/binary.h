/* One ELF file, held open so that it stays readable after it is deleted or replaced.
 *
 * An EmberBinary never changes, and any thread may use it. libelf handles are not shareable, so
 * each reader opens its own. */
#pragma once

#include <gio/gio.h>
#include <libelf.h>

typedef struct _EmberBinary EmberBinary;

/* Takes @fd, also on failure. @path is where the file was found, for finding its debug file. */
EmberBinary *ember_binary_new_from_fd (int fd, const char *path, GError **error);
/* Opens regular files only, and never blocks on a pipe or a device. */
EmberBinary *ember_binary_open (const char *path, GError **error);
EmberBinary *ember_binary_new_from_bytes (GBytes *image, const char *path, GError **error);
/* This kernel's vDSO for 64-bit processes. */
EmberBinary *ember_binary_new_vdso (GError **error);
/* The vDSO of a running process, such as a 32-bit one. It takes the right to trace that process. */
EmberBinary *ember_binary_new_vdso_of_process (int pid, guint64 address, guint64 size,
                                               GError **error);
EmberBinary *ember_binary_ref (EmberBinary *binary);
void ember_binary_unref (EmberBinary *binary);

const char *ember_binary_get_path (const EmberBinary *binary);
const char *ember_binary_get_build_id (const EmberBinary *binary); /* lowercase hex, or NULL */
guint ember_binary_get_machine (const EmberBinary *binary);        /* EM_X86_64 and so on */
guint64 ember_binary_get_size (const EmberBinary *binary);
gint64 ember_binary_get_mtime_ns (const EmberBinary *binary);
guint32 ember_binary_get_owner (const EmberBinary *binary); /* a uid */

/* Whether the file has been written to in place since it was opened, and is another build now. */
gboolean ember_binary_is_overwritten (const EmberBinary *binary);

/* Between file offsets and the addresses that symbols and DWARF use, through PT_LOAD. */
gboolean ember_binary_offset_to_address (const EmberBinary *binary, guint64 offset,
                                         guint64 *address);
gboolean ember_binary_address_to_offset (const EmberBinary *binary, guint64 address,
                                         guint64 *offset);

/* Copies bytes of the file, and returns how many there were. */
gsize ember_binary_read (const EmberBinary *binary, guint64 offset, gpointer buffer, gsize size);

/* A handle for one thread, or NULL, as when the file is overwritten. elf_end() it before the binary
 * goes. It reads each section whole on first use; avoid elf_rawfile(), which reads everything. */
Elf *ember_binary_open_elf (const EmberBinary *binary);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberBinary, ember_binary_unref)
