"""The window, which draws `cner_desktop.app` and sends it commands. The only Qt."""
