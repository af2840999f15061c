ui_sources += files('../model/palette.c')
