"""One person at work: their notes, entities, relations and open suggestions."""
