ui_sources += files(
  'code-page.c',
  'code-view.c',
  'cost-gutter.c',
  'listings.c',
  'source-pane.c',
  'text-scroller.c',
)
