"""What passes between a lead and the annotators: the inbox, updates, and new labels to catch up."""
