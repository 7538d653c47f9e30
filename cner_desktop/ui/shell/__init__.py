"""The main window around the screens: its start, menus, status bar and event loop."""
