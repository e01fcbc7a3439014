"""Where does this message belong? The button, sorting a folder, and filing by itself."""
