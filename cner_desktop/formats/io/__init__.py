"""Where bytes come from and go to: sources, archives, limits and safe writing."""
