<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/emberline/Emberline/export">
    <file>flame.css</file>
    <file>flame.js</file>
  </gresource>
</gresources>
