"""The questions that an adjudicator answers: one at a time, or all like ones by a ruling."""
