"""drag_source.py FILE: a small window from which FILE can be dragged, as from a file manager."""

import sys

import gi

gi.require_version("Gdk", "4.0")
gi.require_version("Gtk", "4.0")
from gi.repository import Gdk, Gio, GLib, Gtk

uris = GLib.Bytes(f"{Gio.File.new_for_path(sys.argv[1]).get_uri()}\r\n".encode())
source = Gtk.DragSource(content=Gdk.ContentProvider.new_for_bytes("text/uri-list", uris))
source.connect("drag-begin", lambda *_: print("dragging", flush=True))
label = Gtk.Label(label="Drag me")
label.add_controller(source)
pointer = Gtk.EventControllerMotion()
pointer.connect("enter", lambda *_: print("entered", flush=True))
label.add_controller(pointer)
Gtk.Window(title="Drag Source", child=label, default_width=200, default_height=200).present()
GLib.MainLoop().run()
