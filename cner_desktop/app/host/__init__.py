"""What the application needs of whatever shows it: answers, an event loop and screens."""
