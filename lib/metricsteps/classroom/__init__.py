"""Tools for teaching a class: worksheets, marking and lesson updates."""
