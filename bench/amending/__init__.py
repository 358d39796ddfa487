"""undo, forget and import on the whole star."""
