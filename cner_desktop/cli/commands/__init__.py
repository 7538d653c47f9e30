"""The commands, in a module for each subject. `cli/app.py` names them."""
