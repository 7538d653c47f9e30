"""Every command as an `Action` record, in a module for each menu."""
