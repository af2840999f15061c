<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/emberline/Emberline">
  </gresource>
  <gresource prefix="/org/emberline/Emberline/css">
    <file alias="views.css">drawing/views.css</file>
  </gresource>
</gresources>
